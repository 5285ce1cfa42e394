"""Finds the vertex that a person means by a name."""

import os
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

from curator.analysis.descriptions import counted
from curator.analysis.namesakes import Namesakes, Unread, paths_of, times_made
from curator.analysis.reply_fields import Internal
from curator.model.datasets.identities import identity_of
from curator.model.datasets.records import IDENTITY, NAMESPACE, SHORT_NAME
from curator.model.errors import NotFound
from curator.model.id_vertices import about_id, is_from_ids, kind_and_value, kind_of
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import LABEL, PARENT, TYPE, UNREADABLE, VERSION
from curator.model.span_ids import TRACE_ID, is_trace_id, trace_of
from curator.model.text.credentials import masked
from curator.model.text.jsontext import storable_text
from curator.model.times import to_iso
from curator.store import Query
from curator.store.aliases import alias_groups
from curator.store.graph_store import Term
from curator.store.search_terms import FILE_NAME, file_names, last_part, stated_title

_SHOWN = 5
_OTHERS_LISTED = 100
# This many of a name's vertices are enough for a `Choice`.
FOR_A_CHOICE = _OTHERS_LISTED + 1
_CANDIDATES = 2000
_DEEPEST_PARTITION = 5


class UnknownName(NotFound):
    pass


class Resolved(NamedTuple):
    vertex: Vertex
    # The other vertices that have this label or file name, newest first.
    others: list[Vertex]
    is_by_part: bool = False
    # A trace's spans that are known only as parents. No edge leads to them from its root.
    unsent: Sequence[str] = ()
    # The older ones that are not in `others`, if only the newest were asked for.
    unread: Unread = Unread()


@dataclass
class Choice:
    """What a name was taken to mean, where it could mean several things."""

    name: str
    taken: Vertex
    # The newest of the other meanings, and how many more there are.
    others: list[Vertex]
    more: int
    # Counting stopped, so there may be more than that.
    uncounted: bool = False
    # When each of the first few others was last made, by its id.
    offered: Internal[dict[str, int]] = field(default_factory=dict)
    # The time for which it was chosen, as the user typed it.
    at: Internal[str | None] = None
    is_by_part: Internal[bool] = False

    @classmethod
    def of(cls, name: str, found: Resolved) -> "Choice":
        more = max(len(found.others) - _OTHERS_LISTED, 0) + found.unread.number
        listed, uncounted = found.others[:_OTHERS_LISTED], found.unread.is_uncounted
        return cls(name, found.vertex, listed, more, uncounted, is_by_part=found.is_by_part)

    @property
    def how_many(self) -> str:
        """Return the start of a sentence about the others, such as "2 others have"."""
        others = counted(len(self.others) + self.more, "other has", "others have")
        return f"At least {others}" if self.uncounted else others


class Asked(NamedTuple):
    """The vertices that a question is about."""

    ids: list[str]
    # An entity that was generated several times means the generation that was current then.
    at: int | None = None
    choices: Sequence[Choice] = ()


def resolve(
    graph: Query, name: str, at: int | None = None, folder: str = "", size: int | None = None
) -> Resolved:
    """Try the name as an id, a prefixed name, a label or file name, and a part of an id.

    A relative path starts from `folder`, or else from the working folder. With a `size`, only that
    many of the newest vertices of a name are sure to be read.
    """
    name = storable_text(name)
    if not name:
        raise UnknownName("The name is empty.")
    if found := resolve_whole(graph, name, at, folder, size):
        return found
    # A shell completes a folder's name with a slash.
    if name.rstrip("/") not in ("", name) and (
        found := resolve_whole(graph, name.rstrip("/"), at, folder, size)
    ):
        return found
    if ids := graph.ids_containing(name, _SHOWN + 1):
        return _only(graph, name, ids)._replace(is_by_part=True)
    if not graph.ids_containing("", 1):
        raise UnknownName(
            f"Nothing is named {name!r}: the graph is empty. No provenance has been accepted "
            "(see `curator rejects`), or it is kept apart and needs --graph. For logs that have "
            "only ids, add a [[links]] rule to curator.toml and run `curator rebuild`."
        )
    if dataset := _dataset_around(graph, name, folder):
        raise UnknownName(
            f"Nothing is named {name!r}. It lies in the dataset {dataset!r}, whose partitions and "
            "files are not tracked one by one. Ask about that."
        )
    partly = (stated_title(v) or v.label for v in named_in_part(graph, name, _SHOWN))
    close = list(dict.fromkeys(partly)) or suggestions(graph, name)
    hint = f" Did you mean: {', '.join(close)}?" if close else ""
    raise UnknownName(f"Nothing is named {name!r}.{hint}")


def _dataset_around(graph: Query, path: str, folder: str) -> str | None:
    """Return the start of this path that names a dataset, if one does."""
    for _ in range(_DEEPEST_PARTITION):
        if not (path := path.rpartition("/")[0]):
            break
        with suppress(UnknownName):
            found = resolve_whole(graph, path, None, folder, 1)
            dataset = found and graph.vertex(found.vertex.label)
            if dataset and NAMESPACE in dataset.attributes:
                return path
    return None


def resolve_whole(
    graph: Query, name: str, at: int | None = None, folder: str = "", size: int | None = None
) -> Resolved | None:
    """Resolve as `resolve` does, but not by part of an id, which would read every id."""
    if is_trace_id(name.lower()) and (trace := _trace(graph, name.lower())):
        return trace
    # The logger masks credentials in names, so the masked spelling is tried too.
    for spelling in dict.fromkeys((name, masked(name))):
        namesakes = Namesakes(graph, size, at)
        if found := _as_spelt(namesakes, spelling, folder):
            return found._replace(unread=namesakes.unread())
    namesakes = Namesakes(graph, size, at)
    if shown := shown_as(namesakes, name):
        return _current(namesakes, name, shown)._replace(unread=namesakes.unread())
    return None


def shown_as(namesakes: Namesakes, name: str) -> list[Vertex]:
    """Return the vertices that pages show under this name, though it is not their label."""
    labels = [(LABEL, iri) for iri in expansions(namesakes.graph, name)]
    return [*namesakes.graph.find_titled(name), *namesakes.find(labels)]


def named_in_part(graph: Query, text: str, limit: int) -> list[Vertex]:
    """Return up to `limit` vertices, one for each name that holds the text in any letter case."""
    # Pages show an IRI with its prefix.
    prefix, colon, local = text.partition(":")
    spaces = graph.namespaces() if colon else ()
    iris = sorted({iri + local for bound, iri in spaces if bound.lower() == prefix.lower()})
    found = (v for each in (text, *iris[:_SHOWN]) for v in graph.find_by_part(each, limit))
    return list(dict.fromkeys(found))[:limit]


def _as_spelt(namesakes: Namesakes, name: str, folder: str) -> Resolved | None:
    graph = namesakes.graph
    if vertex := graph.vertex(name):
        # A dataset, or a file that once could not be read, has its bare name as an id.
        if vertex.attributes.keys() & {UNREADABLE, NAMESPACE}:
            return _current(namesakes, name, list({vertex, *namesakes.find([(LABEL, name)])}))
        return Resolved(vertex, entities_from_ids(graph, name))
    if ids := list(graph.subgraph(expansions(graph, name), frozenset()).vertices):
        return _only(graph, name, ids)
    every = _named(namesakes, name, folder)
    named = [vertex for vertex in every if not is_from_ids(vertex.id)]
    from_ids = [vertex for vertex in every if is_from_ids(vertex.id)]
    # A job is often called after the table that it builds.
    if all("activity" in vertex.kinds for vertex in named):
        with suppress(UnknownName) if named else nullcontext():
            if datasets := _datasets_called(graph, name):
                named = datasets
                namesakes.forget()
    if not named:
        return _from_ids(namesakes, name, from_ids)
    # Unsigned lines must not take a name from stated provenance.
    found = _current(namesakes, name, named)
    return found._replace(others=[*found.others, *from_ids])


def entities_from_ids(graph: Query, value: str) -> list[Vertex]:
    """Return the entities that `[[links]]` rules have made of this value, in any field."""
    return [vertex for vertex in graph.find({LABEL: value}) if kind_and_value(vertex.id)]


def _from_ids(namesakes: Namesakes, name: str, named: list[Vertex]) -> Resolved | None:
    """Resolve a value that a rule has found, or a field and its value, as in `order_id=42`."""
    graph, (field, equals, value) = namesakes.graph, name.partition("=")
    if equals and not named:
        if vertex := graph.vertex(about_id(kind_of(field), value)):
            return Resolved(vertex, [])
        named = [v for v in graph.find({LABEL: value, TYPE: kind_of(field)}) if is_from_ids(v.id)]
    entities = {"=".join(parts): v for v in named if (parts := kind_and_value(v.id))}
    if len(entities) > 1:
        choices = ", ".join(sorted(entities))
        raise UnknownName(f"{name!r} is an id in several fields. Give one of these: {choices}")
    if entity := next(iter(entities.values()), None):
        return Resolved(entity, [vertex for vertex in named if vertex is not entity])
    return _current(namesakes, name, named) if named else None


def expansions(graph: Query, name: str) -> list[str]:
    """Return the IRIs that a prefixed name may mean. Documents can bind one prefix to many."""
    prefix, colon, local = name.partition(":")
    if not colon:
        prefix, local = "default", name
    return sorted(iri + local for bound, iri in graph.namespaces() if bound == prefix)


def _trace(graph: Query, id: str) -> Resolved | None:
    """Resolve a trace id, including the spans below any span that has not arrived.

    Such a span may have been lost or sent elsewhere, or may still be running.
    """
    inside = graph.find({TRACE_ID: id})
    parents = {parent for step in inside if trace_of(parent := step.text(PARENT) or "") == id}
    unsent = sorted(parents - {step.id for step in inside})
    known = graph.subgraph([id, *unsent], frozenset()).vertices
    tops = [each for each in (id, *unsent) if each in known]
    return Resolved(known[tops[0]], [], tops[0] != id, tops[1:]) if tops else None


def _only(graph: Query, name: str, ids: list[str]) -> Resolved:
    if len(ids) > 1 or not (vertex := graph.vertex(ids[0])):
        raise _ambiguous(name, ids)
    return Resolved(vertex, [])


def _ambiguous(name: str, ids: list[str]) -> UnknownName:
    listed = "".join(f"\n  {id}" for id in sorted(ids)[:_SHOWN])
    more = "\n  and more" if len(ids) > _SHOWN else ""
    return UnknownName(f"{name!r} could be any of these. Give the whole id.{listed}{more}")


def _named(namesakes: Namesakes, name: str, folder: str) -> list[Vertex]:
    """Return the vertices that have this label, file name or path."""
    files, whole = [(FILE_NAME, last_part(name))], [(LABEL, name), ("filename", name)]
    if last_part(name) == name:
        return namesakes.find(whole + files)
    # A path that leads from here to a known file means that file, and no other of its name.
    typed = os.path.join(folder, name)
    # `curator run` knows a file by its real path, with no symbolic link in it.
    meant = {os.path.abspath(typed), os.path.realpath(typed.replace("\0", ""))}
    ending = "/" + name.replace("\\", "/").removeprefix("./")

    def may_be_meant(path: str) -> bool:
        return path in meant or path == name or f"/{path}".replace("\\", "/").endswith(ending)

    labelled = namesakes.find([(LABEL, path) for path in sorted(meant)])
    labelled = [vertex for vertex in labelled if last_part(name) in file_names(vertex)]
    found = namesakes.find(files, meant.__contains__ if labelled else may_be_meant)
    here = [vertex for vertex in (*labelled, *found) if meant & paths_of(vertex)]
    return list(dict.fromkeys(here or [*namesakes.find(whole), *found]))


def _datasets_called(graph: Query, name: str) -> list[Vertex]:
    """Return a dataset by another spelling of its id, or a table by the end of its name."""
    if "://" in name:
        return graph.find({IDENTITY: identity_of(name)})
    found = graph.find({SHORT_NAME: name.lower()})
    groups = alias_groups(graph, [vertex.id for vertex in found], IDENTITY) if found else []
    if len(groups) > 1:
        raise _ambiguous(name, list(map(min, groups)))
    return found


def _with_versions(namesakes: Namesakes, named: list[Vertex]) -> list[Vertex]:
    """Add each dataset's versions, under all its names.

    The dataset itself stands for what it held before them, so it stays only if that was read.
    """
    graph = namesakes.graph
    named = [*named, *namesakes.datasets({vertex.label for vertex in named})]
    found = {vertex.id: vertex for vertex in named}
    datasets = [id for id, vertex in found.items() if NAMESPACE in vertex.attributes]
    for group in alias_groups(graph, datasets, IDENTITY) if datasets else ():
        theirs = [*namesakes.find([(LABEL, id) for id in group]), *namesakes.datasets(group)]
        found |= {vertex.id: vertex for vertex in theirs}
        is_read = bool(graph.some_arriving([min(group)], "used", 1))
        is_kept = is_read or all(vertex.id in group for vertex in theirs)
        for id in group - ({min(group)} if is_kept else set()):
            found.pop(id, None)
    return list(found.values())


def versions_of(graph: Query, vertex: Vertex, size: int) -> list[Vertex]:
    """Return the newest `size` versions of this one's name, newest first."""
    return _versions(Namesakes(graph, size), vertex)[:size]


def current_version(graph: Query, vertex: Vertex, at: int | None) -> Vertex | None:
    """Return the newest version of this one's name, or the one that was newest `at` a time."""
    return next(iter(_versions(Namesakes(graph, 1, at), vertex)), None)


def labels_of(graph: Query, vertex: Vertex) -> list[Term]:
    """Return the terms that the versions of this one's name have, under all a dataset's aliases."""
    labels = {vertex.label}.union(*alias_groups(graph, [vertex.label], IDENTITY))
    return [(LABEL, label) for label in sorted(labels)]


def other_versions(graph: Query, vertex: Vertex, size: int) -> Resolved:
    """Return the vertex with the newest `size` or more of its other versions."""
    namesakes = Namesakes(graph, size + 1)
    others = [each for each in _versions(namesakes, vertex) if each.id != vertex.id]
    return Resolved(vertex, others, unread=namesakes.unread(besides=[vertex]))


def _versions(namesakes: Namesakes, vertex: Vertex) -> list[Vertex]:
    if vertex.attributes.keys().isdisjoint({VERSION, UNREADABLE, NAMESPACE}):
        return []
    named = _with_versions(namesakes, namesakes.find([(LABEL, vertex.label)]))
    return _newest_first(namesakes.graph, named, namesakes.at)


def _current(namesakes: Namesakes, name: str, named: list[Vertex]) -> Resolved:
    """Choose the newest of the named vertices, or the one that was newest at the time asked."""
    graph, at, named = namesakes.graph, namesakes.at, _with_versions(namesakes, named)
    if not (existing := _newest_first(graph, named, at)):
        first = to_iso(min(map(min, times_made(graph, named).values())))
        raise UnknownName(f"{name!r} did not exist at that time. It first appears at {first}.")
    every = existing if at is None else _newest_first(graph, named, None)
    return Resolved(existing[0], [vertex for vertex in every if vertex is not existing[0]])


def _newest_first(graph: Query, named: list[Vertex], at: int | None) -> list[Vertex]:
    """Return those that had been made by then. A dataset comes after all its versions."""
    times = times_made(graph, named)
    made = {id: [time for time in own if at is None or time <= at] for id, own in times.items()}
    return sorted(
        (vertex for vertex in named if made[vertex.id]),
        key=lambda vertex: (NAMESPACE not in vertex.attributes, max(made[vertex.id]), vertex.id),
        reverse=True,
    )


def suggestions(graph: Query, name: str) -> list[str]:
    wanted = last_part(name) or name
    candidates = {
        candidate
        for start in ("", wanted[:1], wanted[:3])
        for candidate in graph.labels_from(start, _CANDIDATES)
    }
    for part in (wanted[:3], wanted[-4:]):
        candidates.update(id for id in graph.ids_containing(part, _CANDIDATES) if len(id) < 100)
    by_lower_case = {candidate.lower(): candidate for candidate in sorted(candidates)}
    close = get_close_matches(wanted[:100].lower(), by_lower_case, n=3)
    return [by_lower_case[text] for text in close]
