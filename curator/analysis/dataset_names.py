"""The name that a dataset's versions have in common, even if each run writes a file of its own."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from curator.analysis.baseline.facts import Touched
from curator.analysis.baseline.values import MANY_FILES, folder_of
from curator.model.datasets.records import IDENTITY
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import LABEL
from curator.model.span_ids import is_trace_id
from curator.store import Query
from curator.store.aliases import alias_groups
from curator.store.search_terms import last_part, stated_title

# So many runs must use a name for it to be a lasting one, and so many others make a series.
_LASTING = _SERIES = 3

_dates_and_ids = re.compile(
    r"(?i)\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|(?<![\da-z])[\da-f]{16,}(?![\da-z])"
    r"|(?<!\d)(?:19|20)\d\d[-/_]?[01]\d[-/_]?[0-3]\d(?:[T _-]?\d\d(?:[:-]?\d\d){0,2})?(?!\d)"
).sub
_numbers = re.compile(r"\d+").sub
_parts_of_path = re.compile(r"(?s)(.*[/\\])?([^/\\]*[/\\])[^/\\]*?(\.\w{1,7}(?:\.gz)?)?").fullmatch


class DatasetNames:
    def __init__(self, graph: Query, steps: Iterable[Sequence[Touched]]) -> None:
        """`steps` has, for each step, what some of its runs read and wrote."""
        sides = [side for runs in steps for side in zip(*runs, strict=True)]
        tables = {e.label for side in sides for own in side for e in own if "://" in e.label}
        groups = alias_groups(graph, tables, IDENTITY) if tables else []
        self._aliases = {id: min(group) for group in groups for id in group}
        self._lasting, self._series, self._crowds = set[str](), set[str](), set[str]()
        for side in sides:
            self._learn(side)

    def of(self, entity: Vertex) -> str | None:
        """Return the entity's name, or a pattern such as `out/*.csv` if it is one of a series.

        An entity that has only an id, as a message may, has no name.
        """
        if not (name := self.own_name(entity)):
            return None
        known = self._crowds if name in self._lasting else self._series
        return next((each for each in _patterns(name) if each in known), name)

    def own_name(self, entity: Vertex) -> str | None:
        """Return the entity's name with `*` for its dates and ids."""
        if is_trace_id(entity.id):
            return None
        name = stated_title(entity) or self._aliases.get(entity.label, entity.label)
        masked = _dates_and_ids("*", name)
        is_bare_id = name == entity.id != masked and LABEL not in entity.attributes
        return None if masked == "*" or (is_bare_id and "." not in last_part(name)) else masked

    def _learn(self, runs: Sequence[list[Vertex]]) -> None:
        """Find the series among what one step's runs read, or among what they wrote."""
        uses = Counter(name for own in runs for name in set(map(self.own_name, own)) if name)
        self._lasting.update(name for name in uses if uses[name] >= min(_LASTING, len(runs)) > 1)
        passing = [name for name in uses if uses[name] < _LASTING <= len(runs)]
        shared = Counter(pattern for name in passing for pattern in _patterns(name))
        for name in passing:
            if pattern := next((p for p in _patterns(name) if shared[p] >= _SERIES), None):
                self._series.add(pattern)
        for own in (own for own in runs if len(own) > MANY_FILES):
            # A step may well read a hundred tables, and each keeps its name.
            items = (each for each in own if folder_of(each) or "://" not in each.label)
            names = set(filter(None, map(self.own_name, items)))
            shared = Counter(pattern for name in names for pattern in _patterns(name))
            crowds = {pattern for pattern in shared if shared[pattern] > MANY_FILES}
            self._crowds |= crowds
            self._series |= crowds


def _patterns(name: str) -> Iterator[str]:
    """Yield the series that a name may belong to, narrowest first."""
    if (numbered := _numbers("*", name)) != name:
        # The digits in a host or a port are not what tells the members apart.
        head, tail = name.removesuffix(last := last_part(name)), _numbers("*", last)
        if tail != last:
            yield head + tail
        if head + tail != numbered:
            yield numbered
    if path := _parts_of_path(name):
        above, folder, extension = path[1] or "", path[2], path[3]
        if extension:
            yield f"{above}{folder}*{extension}"
        # What follows `://` is a host, and no folder.
        if not above.endswith("://"):
            yield f"{above}*{folder[-1]}{last_part(name)}"
