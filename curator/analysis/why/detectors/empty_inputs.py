"""Whether an empty input explains that a step made the same as before."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from curator.analysis.baseline.values import INPUT, is_empty
from curator.analysis.why.case import Case
from curator.model.prov.vertices import Vertex

_MOST_INPUTS = 50


class _Empty(NamedTuple):
    # The ids of the entities that came of it.
    effects: set[str]
    # For each earlier run of the step that read it, its start and whether its input was empty too.
    earlier: list[tuple[int, bool]]


class EmptyInputs:
    def __init__(self, case: Case) -> None:
        self._case = case

    def explain(self, entity: Vertex, earlier: Vertex) -> bool:
        """Return whether the entity is what an earlier run had, because an input is empty.

        That is so if the input was empty then too, or has never been before.
        """
        time = self._case.baseline.starts[earlier.id]
        for empty in self._empty:
            until_then = [was_empty for start, was_empty in empty.earlier if start <= time]
            is_first = not any(was_empty for _, was_empty in empty.earlier)
            if entity.id in empty.effects and (is_first or any(until_then[-1:])):
                return True
        return False

    @cached_property
    def _empty(self) -> list[_Empty]:
        return list(islice(self._find(), _MOST_INPUTS))

    def _find(self) -> Iterator[_Empty]:
        """Yield the inputs that are empty, and that mostly are not."""
        case = self._case
        for name, runs in case.compared():
            for (side, _), entities in case.values(name).entities.items():
                empty = {id for id, own in entities.items() if all(map(is_empty, own))}
                if side != INPUT or 2 * len(empty) > len(entities):
                    continue
                for run in (run for run in runs if run.id in empty):
                    ids = (each.id for each in case.baseline.of(run).earlier if each.id in entities)
                    earlier = [(case.baseline.starts[id], id in empty) for id in ids]
                    yield _Empty(self._effects(run), earlier)

    def _effects(self, run: Vertex) -> set[str]:
        found = {entity.id for entity in self._case.facts.touched[run.id].outputs}
        if upstream := self._case.upstream:
            lineage = upstream.lineage
            found.update(node.id for node in lineage.before([lineage.nodes[run.id]]))
        return found
