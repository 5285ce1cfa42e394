"""The versions or runs to choose from, when both sides of a comparison mean the same one."""

from typing import NamedTuple

from curator.analysis.names import Asked, labels_of, versions_of
from curator.analysis.namesakes import made_last, times_made
from curator.model.datasets.records import NAMESPACE
from curator.model.errors import BadRequest
from curator.model.prov.vertices import Vertex
from curator.model.times import to_iso
from curator.store import Query
from curator.store.graph_store import Sizes

_RUNS = Sizes(near=200, far=20)
_IN_THE_MESSAGE = 5


class Version(NamedTuple):
    vertex: Vertex
    made: int
    # The time that tells it from other generations of the same content, if there are any.
    at: int | None


class NothingToCompare(BadRequest):
    """Both names mean `asked`. `versions` has the others that are near it, newest first."""

    def __init__(self, graph: Query, asked: Asked) -> None:
        self.versions = _versions(graph, asked)
        own = [each for each in self.versions if each.vertex.id == asked.ids[0]] or self.versions
        by_then = (each for each in own if asked.at is None or each.made <= asked.at)
        self.asked = next(by_then, own[-1])
        super().__init__(self._message())

    def _message(self) -> str:
        noun = "run" if "activity" in self.asked.vertex.kinds else "version"
        if not (others := [each for each in self.versions if each is not self.asked]):
            return f"Both names mean the only {noun} that is known. Give two different vertices."
        lines = [f"{to_iso(each.made)}  {each.vertex.id}" for each in others[:_IN_THE_MESSAGE]]
        more = ["and more"] if len(others) > _IN_THE_MESSAGE else []
        advice = (
            f"Both names mean the same {noun}. Give one name to compare with an earlier run, or "
            "two different ones. Choose the good one by its id, or by its time in `good_at`:"
        )
        return "\n  ".join([advice, *lines, *more])


def _versions(graph: Query, asked: Asked) -> list[Version]:
    (vertex,) = graph.subgraph(asked.ids[:1], frozenset()).vertices.values()
    found = {vertex, *(other for choice in asked.choices for other in choice.others)}
    if "activity" in vertex.kinds:
        found.update(*(graph.runs_beside([vertex], way, _RUNS) for way in (True, False)))
    else:
        found.update(versions_of(graph, vertex, _RUNS.near))
        if len(found) >= _RUNS.near:
            # The versions just before an old one are the likeliest to be compared with it.
            made = min(times_made(graph, [vertex])[vertex.id])
            found.update(made_last(graph, labels_of(graph, vertex), _RUNS.far, made).vertices)
    # No run made a dataset itself, so only its versions can be compared.
    vertices = [each for each in found if NAMESPACE not in each.attributes] or [vertex]
    times = times_made(graph, vertices)
    versions = (
        Version(each, time, time if len(set(times[each.id])) > 1 else None)
        for each in vertices
        for time in set(times[each.id])
    )
    return sorted(versions, key=lambda each: (each.made, each.vertex.id), reverse=True)
