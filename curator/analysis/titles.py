"""The short names under which pages show vertices: a title, and a place that tells them apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from curator.analysis.descriptions import Describer
from curator.model.prov import vocabulary as term
from curator.model.prov.vertices import Vertex
from curator.store.search_terms import stated_title

HASH = "sha256:"

_folder_and_file = re.compile(r"(?:\S*[/\\])?([^/\\\s]*[/\\])([^/\\]+)").fullmatch
_folders = re.compile(r"[^/\\]*[/\\]").findall


def title_and_place(vertex: Vertex, words: Describer) -> tuple[str, str]:
    """Return a vertex's title and subtitle, such as a file's name and its folder."""
    name = words.name(vertex.label)
    if title := stated_title(vertex):
        return title, name if len(name) <= 12 else f"…{name[-8:]}"
    if "activity" in vertex.kinds:
        return name, f"in {service}" if (service := vertex.text(term.SERVICE)) else ""
    folder, name = _split(name)
    return name, _with_version(folder, vertex, words)


def distinct_titles(vertices: Iterable[Vertex], words: Describer) -> dict[str, tuple[str, str]]:
    """Return each vertex's title and place, by its id.

    Where different paths would look alike, the place reaches back to the folder that differs.
    """
    titles, alike = {}, defaultdict[tuple[str, str], list[Vertex]](list)
    for vertex in vertices:
        titles[vertex.id] = title, _ = title_and_place(vertex, words)
        folder, name = _split(words.name(vertex.label))
        if folder and name == title:
            alike[folder, name].append(vertex)
    for (_, title), group in alike.items():
        paths = {vertex: tuple(_folders(words.name(vertex.label))) for vertex in group}
        folders = _telling_folders(set(paths.values()))
        for vertex, path in paths.items():
            titles[vertex.id] = title, _with_version(folders[path], vertex, words)
    return titles


def has_version_in_place(vertex: Vertex) -> bool:
    """Return whether the vertex has a version that is not a hash, which its subtitle shows."""
    return term.VERSION in vertex.attributes and not is_hashed(vertex)


def is_hashed(vertex: Vertex) -> bool:
    return (vertex.text(term.VERSION) or "").startswith(HASH)


def _split(name: str) -> tuple[str, str]:
    """Return the last folder and the file's name. A name that is no path has no folder."""
    path = _folder_and_file(name[-300:])
    return (path[1], path[2]) if path else ("", name)


def _with_version(folder: str, vertex: Vertex, words: Describer) -> str:
    version = words.short_handle(vertex) if has_version_in_place(vertex) else ""
    return f"{folder} {version}".strip()


def _telling_folders(paths: Collection[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """Return the shortest end of each path that no other has, less a middle that all share."""
    ends = Counter(path[-size:] for path in paths for size in range(1, len(path) + 1))
    shared = max((len(end) for end, count in ends.items() if count == len(paths)), default=0)
    shown = {}
    for path in paths:
        own = (path[-size:] for size in range(1, len(path)) if ends[path[-size:]] == 1)
        end = next(own, path)
        if len(end) > shared > 2:
            end = (*end[:-shared], f"…{end[-1][-1]}", end[-1])
        shown[path] = "".join(end)
    return shown
