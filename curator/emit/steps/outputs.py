"""Finds the files that changed after a step had named them as its outputs."""

import itertools
from collections.abc import Iterator, Sequence

from curator.model.prov.vertices import FileEntity, Vertex
from curator.model.prov.vocabulary import LABEL, SIZE, UNREADABLE, VERSION
from curator.model.statistics.tables import ATTRIBUTES as STATISTICS

_MAX_PATHS = 10_000
_serials = itertools.count()
# For each path, the serial of the last time that any step in this process named it as an output.
_last_named: dict[str, int] = {}


class OutputFiles:
    """The files that a step has named as outputs, to be hashed again when it ends.

    A file that is named before it is flushed has a different hash from the one its readers find.
    """

    def __init__(self) -> None:
        self._named: dict[str, tuple[int, FileEntity, Sequence[Vertex]]] = {}

    def note(self, outputs: Sequence[Vertex], sources: Sequence[Vertex]) -> None:
        for output in outputs:
            if isinstance(output, FileEntity):
                if len(_last_named) >= _MAX_PATHS:
                    _last_named.clear()
                _last_named[output.path] = serial = next(_serials)
                self._named[output.path] = serial, output, sources

    def __contains__(self, path: str) -> bool:
        return path in self._named

    def changed(self) -> Iterator[tuple[Vertex, Sequence[Vertex]]]:
        """Yield each changed file's new version and sources, unless another step wrote it since."""
        named, self._named = self._named, {}
        for path, (serial, old, sources) in named.items():
            if _last_named.get(path, serial) != serial:
                continue
            new = FileEntity.read(path, old.name)
            if new.id != old.id and UNREADABLE not in new.attributes:
                own = old.attributes.keys() - {LABEL, SIZE, UNREADABLE, VERSION}
                if old.has_statistics:
                    new, own = FileEntity.read(path, old.name, statistics=True), own - STATISTICS
                new.attributes |= {name: old.attributes[name] for name in own}
                yield new, sources
