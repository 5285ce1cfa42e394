"""What went wrong in a vertex, or in all those folded into a node."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from curator.analysis.descriptions import status_of
from curator.model.prov.graph import Graph


class Marks(NamedTuple):
    """Counts of problems. The fields run from worst to mildest, so a greater tuple is worse."""

    failed: int = 0
    unfinished: int = 0
    errors: int = 0
    warnings: int = 0
    # Whether `why` found something else in it, such as a number outside its range.
    unusual: int = 0

    @classmethod
    def total(cls, each: Iterable["Marks"]) -> "Marks":
        return cls(*map(sum, zip(*each, strict=True)))

    @property
    def worst(self) -> str:
        """Return the name of the worst problem, or an empty string if there is none."""
        return next(iter(self.words()), "")

    def words(self, is_one_vertex: bool = True) -> dict[str, str]:
        """Return the badge text of each problem that is present, by field name."""
        words = {}
        for name, count in self._asdict().items():
            if name in ("errors", "warnings") and count:
                words[name] = f"{count:,} {name[:-1] if count == 1 else name}"
            elif count:
                words[name] = f"{'' if is_one_vertex else f'{count:,} '}{name}"
        return words


def marks_of(
    graph: Graph, levels: Mapping[str, Mapping[str, int]], unusual: Collection[str] = ()
) -> dict[str, Marks]:
    """Return the marks of each vertex that has any. `levels` counts each activity's lines."""
    found = {}
    for id, vertex in graph.vertices.items():
        status, lines = status_of(vertex), levels.get(id, {})
        errors = lines.get("ERROR", 0) + lines.get("CRITICAL", 0)
        marks = Marks(
            int(status == "failed"), int(status == "unfinished"), errors, lines.get("WARNING", 0)
        )
        if any(marks) or id in unusual:
            found[id] = marks if any(marks) else Marks(unusual=1)
    return found
