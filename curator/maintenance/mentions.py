"""Masks the names of forgotten vertices in the lines, documents and attributes that stay."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from copy import deepcopy
from typing import NamedTuple

from curator.analysis.checks.findings import OPEN, RESOLVED, WAITING
from curator.formats.remainders import ids_in
from curator.formats.statements import statement_of
from curator.ingest.provenance_redaction import ProvenanceRedactor
from curator.ingest.redaction import Redactor
from curator.maintenance.lease import Lease
from curator.maintenance.segment_files import replacing
from curator.maintenance.vertex_removal import chunks
from curator.maintenance.windows import windows
from curator.model.event import AUDIT_LOG, Event
from curator.model.fields import field_texts
from curator.model.id_vertices import is_from_ids
from curator.model.prov.vocabulary import LABEL, VERSION
from curator.store import Database, Query
from curator.store.log_store import LogTransaction, State
from curator.store.search_terms import file_names

FORGOTTEN = "[forgotten]"
_is_distinct = re.compile(r".+@.+|(?=.*\d).{12,}").fullmatch
_is_short_number = re.compile(r"\d{1,6}").fullmatch
_plain_parts = re.compile(r"[A-Za-z0-9_.-]+").findall


class Mention(NamedTuple):
    # The event, with the names masked.
    event: Event
    # The vertices whose attributes or edges the masking changes.
    vertices: set[str]


def names_of(graph: Query, ids: Collection[str]) -> set[str]:
    """Return the vertices' ids, labels and file names.

    An activity's label is left out, since all its runs share it.
    """
    things = [
        v for v in graph.subgraph(ids, frozenset()).vertices.values() if "activity" not in v.kinds
    ]
    # An email address looks like `file@version`, but has no file name in it.
    files = [each for each in things if VERSION in each.attributes or "@" not in each.id]
    return {*ids, *(each.label for each in things), *(n for v in files for n in file_names(v))}


def own_names_of(graph: Query, ids: Collection[str]) -> list[str]:
    """Return the vertices' names, except those that a remaining vertex shares."""
    erased = set(ids)

    def is_shared(name: str) -> bool:
        others = (*graph.find({LABEL: name}), *graph.find_files(name))
        return any(vertex.id not in erased for vertex in others)

    # A short number from a rule's field, as of order 42, means other things in other lines.
    from_ids = names_of(graph, list(filter(is_from_ids, ids)))
    names = names_of(graph, ids) - {name for name in from_ids if _is_short_number(name)}
    return sorted(name for name in names if name in erased or not is_shared(name))


def whole_words(names: Collection[str]) -> re.Pattern[str]:
    """Return a pattern that matches any of the names as a whole word."""
    return re.compile(rf"(?<![\w-])(?:{_any_of(names)})(?![\w-]|\.\w)")


def _anywhere(names: Collection[str]) -> re.Pattern[str]:
    """Return a pattern that matches the names as whole words, and distinctive ones more widely.

    An email address or a long id also matches inside a file's name, or after an escape.
    """
    distinct = _any_of([name for name in names if _is_distinct(name)]) or "(?!)"
    inside = rf"(?:(?<![^\W_])|(?<=\\[nrt]))(?:{distinct})(?![^\W_])"
    return re.compile(f"{inside}|{whole_words(names).pattern}")


def _any_of(names: Collection[str]) -> str:
    """Return a pattern for any of the names. An email address matches in any letter case."""
    longest_first = sorted(names, key=lambda name: (-len(name), name))
    return "|".join(f"(?{'i' if '@' in name else ''}:{re.escape(name)})" for name in longest_first)


class Mentions:
    """Finds and masks the stored events that mention some names."""

    def __init__(self, database: Database, names: Collection[str]) -> None:
        self._database, self._names = database, names
        self._redactor = Redactor([_anywhere(names)], FORGOTTEN)
        self._provenance = ProvenanceRedactor(self._redactor, str, self._name)
        # This quick filter looks for each name's longest part that no format would escape.
        parts = {max(_plain_parts(name), key=len, default="") for name in names}
        self._may_have_one = re.compile("|".join(map(re.escape, parts)), re.IGNORECASE).search

    def __iter__(self) -> Iterator[Mention]:
        """Yield every mention. This reads the whole log, including the archive."""
        for events, _, _ in windows(self._database.logs, 0) if self._names else ():
            yield from filter(None, map(self._masked, events))

    def mask(self, lease: Lease, on_masked: Callable[[LogTransaction, set[str]], None]) -> None:
        """Rewrite the live and archived events that mention the names.

        `on_masked` is called in each transaction with the vertices that must be rebuilt.
        """
        live, archived = dict[int, Mention](), defaultdict[int, dict[int, Mention]](dict)
        for mention in self:
            event = mention.event
            (archived[event.segment] if event.segment else live)[event.id or 0] = mention
        for some in chunks(live.values()):
            with lease.transaction() as transaction:
                transaction.rewrite([mention.event for mention in some])
                on_masked(transaction, _vertices(some))
        for segment in (each for each in lease.logs.segments() if each.id in archived):
            own, rows = archived[segment.id], lease.logs.segment_rows(segment.id)
            masked = [own[row.id].event if row.id in own else row for row in rows]
            with replacing(lease, segment, masked) as transaction:
                on_masked(transaction, _vertices(own.values()))

    def mask_findings(self, lease: Lease) -> None:
        """Mask the names in the checks' findings, which quote steps' errors and last lines."""
        keys = [key for kind in (WAITING, OPEN, RESOLVED) for key in lease.logs.state_keys(kind)]
        for some in chunks(keys):
            with lease.transaction() as transaction:
                stored = transaction.states(some)
                masked = {key: self._redactor.value(value, "") for key, value in stored.items()}
                transaction.set_states([State(k, v) for k, v in masked.items() if v != stored[k]])

    def _masked(self, event: Event) -> Mention | None:
        texts = field_texts([event.message, event.rejected, event.fields])
        if event.log == AUDIT_LOG or not any(map(self._may_have_one, texts)):
            return None
        masked = deepcopy(event)
        if not event.is_accepted:
            self._redactor.event(masked)
            return None if masked == event else Mention(masked, set())
        self._provenance.redact(masked)
        masked.rejected = masked.rejected and self._redactor.text(masked.rejected)
        if masked == event:
            return None
        old, new = (set(statement_of(each).document.records) for each in (event, masked))
        return Mention(masked, {id for record in old - new for id in ids_in(record)[:1]})

    def _name(self, text: str) -> str:
        """Mask a name, but not the id of a remaining vertex, whose records must still join."""
        if (masked := self._redactor.text(text)) == text or text in self._names:
            return masked
        graph = self._database.graph
        is_in_an_id = any(vertex.id.startswith(text) for vertex in graph.find({LABEL: text}))
        return text if is_in_an_id or graph.vertex(text) else masked


def _vertices(mentions: Iterable[Mention]) -> set[str]:
    return {id for mention in mentions for id in mention.vertices}
