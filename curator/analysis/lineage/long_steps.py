"""Steps that go on reading after they have written: a loop, or a stream's job.

An output does not come from what its step read later. A node's `time` carries that along a walk:
upstream it is the last moment that counts, and downstream the first.
"""

from bisect import bisect_right

from curator.analysis.lineage.cache import GraphCache
from curator.analysis.lineage.generations import Generations
from curator.analysis.runs.steps import end_of, time_of
from curator.formats.openlineage.terms import CONTINUOUS, JOB
from curator.model.prov.edges import Edge
from curator.model.times import END_OF_TIME


class LongSteps:
    def __init__(self, cache: GraphCache, generations: Generations) -> None:
        self._cache, self._generations = cache, generations
        self._uses: dict[str, list[int]] = {}
        self._outputs: dict[str, tuple[int, int]] = {}

    def until(self, step: str, output: str, asked: int | None) -> int | None:
        """Return the last moment of the step that bears on this output, if some of it does not."""
        if self._is_continuous(step):
            return asked
        uses, made = self._use_times(step), self._generations.time(output, step)
        if made is None or not uses or uses[-1] <= made:
            return None
        next_use = uses[bisect_right(uses, made)]
        return next_use - 1 if next_use <= self._output_times(step)[1] else None

    def is_too_late(self, use: Edge, until: int) -> bool:
        """Return whether the input was used too late to count for an output made by `until`.

        An input that no output follows was only reported late, and so counts for all of them.
        """
        step = use.source or ""
        if self._is_continuous(step):
            return self._first_made(use.target or "") > until
        return until < (time_of(use) or 0) <= self._output_times(step)[1]

    def read_until(self, use: Edge, maker: str | None, until: int | None) -> int | None:
        """Return how much of a stream's version, which is still being written, a step has read."""
        if not (maker and self._is_continuous(maker)):
            return None
        return min(
            filter(None, (until, end_of(self._cache.vertex(use.source or "")))), default=None
        )

    def since(self, use: Edge, reached: int | None) -> int | None:
        """Return the moment from which this input bears on the step's outputs, if not on all."""
        step = use.source or ""
        if self._is_continuous(step):
            return max(reached or 0, self._first_made(use.target or "")) or None
        if (time := time_of(use)) is None or JOB in self._cache.vertex(step).attributes:
            return None
        first, last = self._output_times(step)
        return time if first < time <= last else None

    def passed_on(self, step: str, since: int | None) -> int | None:
        """Return the moment from which the step's output holds what reached the step."""
        return since if since and self._is_continuous(step) else None

    def is_too_early(self, edge: Edge, since: int) -> bool:
        """Return whether the output was made, or the reader had ended, before that moment."""
        source, target = edge.source or "", edge.target or ""
        if edge.relation == "used":
            return (end_of(self._cache.vertex(source)) or END_OF_TIME) < since
        if edge.relation != "wasGeneratedBy" or self._is_continuous(target):
            return False
        return (self._generations.time(source, target) or END_OF_TIME) < since

    def _is_continuous(self, step: str) -> bool:
        return CONTINUOUS in self._cache.vertex(step).attributes

    def _first_made(self, entity: str) -> int:
        return (
            self._cache.vertex(entity).first_seen or 0 if self._generations.of(entity).makers else 0
        )

    def _use_times(self, step: str) -> list[int]:
        if step not in self._uses:
            is_reported = JOB in self._cache.vertex(step).attributes
            edges = () if is_reported else self._cache.edges(step, upstream=True)
            times = [time_of(e) for e in edges if e.attributes and e.relation == "used"]
            self._uses[step] = sorted(filter(None, times))
        return self._uses[step]

    def _output_times(self, step: str) -> tuple[int, int]:
        """Return when its first and its last output were made."""
        if step not in self._outputs:
            edges = self._cache.edges(step, upstream=False)
            made = (time_of(edge) for edge in edges if edge.relation == "wasGeneratedBy")
            times = list(filter(None, made))
            self._outputs[step] = min(times, default=0), max(times, default=0)
        return self._outputs[step]
