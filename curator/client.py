"""The Python API: ask a store or a server what the commands ask. See docs/python.md."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Any, Self, TypeAlias

from curator.analysis.diff.answer import Diff
from curator.analysis.history.answer import History
from curator.analysis.impact import Impact
from curator.analysis.system_map.answer import SystemMap
from curator.analysis.why.answer import EARLIER_RUNS, Why
from curator.formats.typed_times import read_zone
from curator.model.errors import BadRequest
from curator.model.prov.vertices import Vertex
from curator.queries.log_pages import event_pages
from curator.queries.questions import lineage
from curator.queries.questions.checks import DismissRequest, FindingsReply, FindingsRequest
from curator.queries.questions.diff import DiffRequest
from curator.queries.questions.impact import ImpactRequest
from curator.queries.questions.logs import EventsReply, EventsRequest
from curator.queries.questions.runs import RunsReply, RunsRequest
from curator.queries.questions.sequences import SequencesReply, SequencesRequest
from curator.queries.questions.system_map import ENTRIES, HistoryRequest, MapRequest
from curator.queries.questions.why import WhyRequest
from curator.queries.request import R, Request
from curator.queries.service import open_service
from curator.settings import load_settings

__all__ = ["Client", "connect"]

Name: TypeAlias = str | os.PathLike[str] | Vertex
# A time is a date, a datetime, or text as the commands take it, such as "2h".
When: TypeAlias = str | date | None
Texts: TypeAlias = str | Sequence[str]


def connect(
    url: str | os.PathLike[str] | None = None,
    *,
    graph: str | None = None,
    token: str | None = None,
    timezone: str | None = None,
) -> "Client":
    """Open a store's path or URL, or a server's URL, for questions.

    What is left out is found as the commands find it: in CURATOR_DB, CURATOR_GRAPH and
    CURATOR_READ_TOKEN, and in curator.toml.
    """
    db = os.fspath(url) if url else os.environ.get("CURATOR_DB")
    return Client(db, graph or os.environ.get("CURATOR_GRAPH"), token, timezone)


class Client:
    """What `connect` gives. Each method takes the options of the command that has its name."""

    def __init__(
        self, db: str | None, graph: str | None, token: str | None, timezone: str | None
    ) -> None:
        settings = load_settings().with_store(db, graph)
        self._zone = read_zone(timezone) if timezone else settings.zone
        self._service = open_service(settings, token)

    def map(
        self, *, since: When = None, until: When = None, service: str | None = None
    ) -> SystemMap:
        """Return the steps and datasets by name, and what is unusual now."""
        return self._ask(MapRequest, since=since, until=until, service=service)

    def history(
        self, name: Name, *, since: When = None, until: When = None, limit: int = ENTRIES
    ) -> History:
        """Return a step's last runs or a dataset's last versions, oldest first."""
        return self._ask(HistoryRequest, id=name, since=since, until=until, limit=limit)

    def why(
        self,
        *names: Name,
        at: When = None,
        since: When = None,
        until: When = None,
        service: str | None = None,
        history: int = EARLIER_RUNS,
        limit: int = 0,
    ) -> Why:
        """Return what was unusual upstream of these, or with no name, in an incident."""
        window = {"since": since, "until": until, "service": service}
        return self._ask(
            WhyRequest, id=names or None, at=at, history=history, limit=limit, **window
        )

    def diff(
        self, bad: Name, *, good: Name | None = None, at: When = None, good_at: When = None
    ) -> Diff:
        """Return where a wrong output's lineage parts from a right one's, or an earlier run's."""
        return self._ask(DiffRequest, bad=bad, good=good, at=at, good_at=good_at)

    def impact(
        self, *names: Name, at: When = None, since: When = None, until: When = None
    ) -> Impact:
        """Return the final outputs that these inputs, runs or agents led to."""
        return self._ask(ImpactRequest, id=names, at=at, since=since, until=until)

    def ancestors(self, *names: Name, **options: Any) -> lineage.LineageReply:
        """Return what these came from. It takes at, depth, relation, limit, history, all_edges."""
        return self._ask(lineage.AncestorsRequest, id=names, **options)

    def descendants(self, *names: Name, **options: Any) -> lineage.LineageReply:
        """Return what came from these. It takes at, depth, relation, limit and all_edges."""
        return self._ask(lineage.DescendantsRequest, id=names, **options)

    def paths(self, a: Name, b: Name, **options: Any) -> lineage.LineageReply:
        """Return every route by which one came from the other. It takes what `descendants` does."""
        return self._ask(lineage.PathsRequest, id=(a, b), **options)

    def runs(
        self,
        name: str | None = None,
        *,
        service: str | None = None,
        host: str | None = None,
        status: str | None = None,
        since: When = None,
        until: When = None,
        under: Name | None = None,
        limit: int = 0,
        partial: bool = False,
    ) -> RunsReply:
        """Return activities, the one last seen first."""
        wanted = {"name": name, "service": service, "host": host, "status": status, "under": under}
        size = _checked_limit(limit) or None
        return self._ask(
            RunsRequest, since=since, until=until, partial=partial, page_size=size, **wanted
        )

    def logs(
        self,
        *names: Name,
        upstream: bool = False,
        downstream: bool = False,
        level: str | None = None,
        service: Texts = (),
        grep: str | None = None,
        since: When = None,
        until: When = None,
        field: Mapping[str, object] | None = None,
        limit: int = 0,
        **options: Any,
    ) -> EventsReply:
        """Return log events, oldest first. With names, those of their steps or their lineage.

        It also takes at, host, log, pattern, provenance, history and all_edges.
        """
        options |= {"upstream": upstream, "downstream": downstream, "level": level, "grep": grep}
        options |= {"service": service, "since": since, "until": until, "id": names or None}
        request = EventsRequest(for_display=True, field=_pairs(field), **options).pinned(self._zone)
        pages: list[EventsReply] = list(
            event_pages(self._service.ask, request, _checked_limit(limit))
        )
        first, later = pages[0], pages[1:]
        for page in later:
            first.events += page.events
            first.labels |= page.labels
        return replace(first, next=later[-1].next) if later else first

    def sequences(
        self,
        *names: Name,
        grep: str,
        then: Texts,
        within: str | timedelta | None = None,
        by: str = "step",
        field: Mapping[str, object] | None = None,
        limit: int = 0,
        **options: Any,
    ) -> SequencesReply:
        """Return where a line that holds `grep` is followed by a line for each of `then`.

        `by` is step, source or service. It also takes the filters that `logs` does.
        """
        if isinstance(within, timedelta):
            within = _duration_text(within)
        options |= {"id": names or None, "grep": grep, "then": then, "within": within, "by": by}
        request = SequencesRequest(for_display=True, field=_pairs(field), **options)
        pages: Iterator[SequencesReply] = event_pages(
            self._service.ask, request.pinned(self._zone), _checked_limit(limit)
        )
        whole = next(pages)
        for page in pages:
            whole.matches += page.matches
            whole.labels |= page.labels
            whole.next = page.next
        return whole

    def findings(self, state: str | None = None, *, limit: int = 0) -> FindingsReply:
        """Return what a server's rules have found: by default, all that is open or late."""
        return self._ask(FindingsRequest, state=state, page_size=_checked_limit(limit) or None)

    def dismiss(self, *ids: str, undo: bool = False) -> None:
        """Dismiss the findings that have these ids, or take that back."""
        self._ask(DismissRequest, id=ids, undo=undo)

    def close(self) -> None:
        self._service.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, request: type[Request[R]], **parameters: Any) -> R:
        return self._service.ask(request(for_display=True, **parameters).pinned(self._zone))


def _pairs(field: Mapping[str, object] | None) -> list[str]:
    return [
        f"{key}={value}"
        for key, given in (field or {}).items()
        for value in (given if isinstance(given, list | tuple | set) else [given])
    ]


def _duration_text(length: timedelta) -> str:
    if length.days < 0:
        raise BadRequest("A length of time cannot be negative.", "within")
    return f"{length.days}d{length.seconds}.{length.microseconds:06}s"


def _checked_limit(limit: int) -> int:
    if limit < 0:
        raise BadRequest("The limit must be 0, which is no limit, or more.", "limit")
    return limit
