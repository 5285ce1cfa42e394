"""Which of a step's other runs it is compared with, and since when they have been like this one."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from curator.analysis.runs.steps import StepName, end_of, start_of
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import LABEL
from curator.store import Query
from curator.store.graph_store import Sizes

# With fewer earlier runs than this, later ones are used too.
_ENOUGH, _ENOUGH_FOR_A_WINDOW = 5, 20
# Each step gets its share of a budget of runs, but at least four weeks of a daily job.
_RUNS_IN_ALL, _FEWEST, _MOST, _FAR = 330, 28, 100, 12
_WINDOW_SIZES = (30, 80, 200)
_MOST_STEPS = 2000
_FEWEST_IN_A_LANE = 2


class Window(NamedTuple):
    since: int
    until: int

    def holds(self, run: Vertex) -> bool:
        start = start_of(run)
        return start <= self.until and (end_of(run) or run.last_seen or start) >= self.since


class Others(NamedTuple):
    """A run's baseline, in the order of time."""

    earlier: list[Vertex]
    # Empty, unless the earlier ones are too few.
    later: list[Vertex]

    @property
    def all(self) -> list[Vertex]:
        return self.earlier + self.later

    def only(self, ids: Collection[str]) -> "Others":
        return Others(*([run for run in side if run.id in ids] for side in self))


class Baseline:
    """The other runs that some runs are compared with. Pass all at once, to read them together."""

    def __init__(
        self,
        store: Query,
        runs: Iterable[Vertex],
        window: Window | None = None,
        other_names: Mapping[StepName, list[str]] | None = None,
    ) -> None:
        """`other_names` gives the labels of other runs that count as a step's own."""
        self._store, self._window, self._other_names = store, window, other_names or {}
        self._pooled: set[tuple[StepName, str]] = set()
        self._enough = _ENOUGH_FOR_A_WINDOW if window else _ENOUGH
        self.starts: dict[str, int] = {}
        # The runs in question, and the others that have been read. Both are in the order of time.
        self.examined: dict[StepName, list[Vertex]] = {}
        self.pools = defaultdict[StepName, list[Vertex]](list)
        self._others: dict[tuple[StepName, int], Others] = {}
        # Where a step fans out, each run's lane, and the part of a baseline that is in a lane.
        self.lanes: dict[str, Hashable] = {}
        self._in_lane: dict[tuple[int, Hashable], Others] = {}
        self.add(runs)

    def add(self, runs: Iterable[Vertex]) -> None:
        """Read the baselines of more steps. Past the first 2,000, a step has none."""
        new = defaultdict(list)
        for run in runs:
            if (name := StepName.of(run)) not in self.examined:
                new[name].append(run)
                self.starts[run.id] = start_of(run)
                self._pooled.add((name, run.id))
        self.examined |= {name: sorted(own, key=self._place) for name, own in new.items()}
        names = list(new)[:_MOST_STEPS]
        self._read(names, earlier=True)
        firsts = {name: self.of_step(self.examined[name][0]) for name in names}
        self._read([name for name in names if len(firsts[name].earlier) < self._enough], False)

    def read_before(self, run: Vertex) -> bool:
        """Read the runs just before this baseline run. Return whether any of them was new."""
        return self._keep(self._beside([run], True, Sizes(_FEWEST, _FAR)))

    def of(self, run: Vertex) -> Others:
        """Return the runs to compare this one with: those of its lane, if that has enough."""
        others, lane = self.of_step(run), self.lanes.get(run.id)
        if lane is None:
            return others
        if (key := (id(others), lane)) not in self._in_lane:
            own = others.only({r.id for r in others.all if self.lanes.get(r.id) == lane})
            self._in_lane[key] = own if len(own.all) >= _FEWEST_IN_A_LANE else others
        return self._in_lane[key]

    def of_step(self, run: Vertex) -> Others:
        """Return the step's other runs, whatever their lane."""
        name = StepName.of(run)
        pool = self.pools[name]
        at = bisect_left(pool, (start_of(run), run.id), key=self._place)
        if (name, at) not in self._others:
            later = pool[at:] if at < self._enough else []
            # The shards of a job that has run only once can be compared with each other.
            if len(pool) < self._enough and not self._window:
                later = sorted([*later, *self.examined.get(name, ())[:_MOST]], key=self._place)
            self._others[name, at] = Others(pool[:at], later)
        return self._others[name, at]

    def _place(self, run: Vertex) -> tuple[int, str]:
        return self.starts[run.id], run.id

    def _read(self, names: list[StepName], earlier: bool) -> None:
        by_size = defaultdict[int, list[Vertex]](list)
        for name in names:
            by_size[self._size(len(self.examined[name]), len(names))] += self.examined[name]
        for size, runs in by_size.items():
            self._keep(self._beside(runs, earlier, Sizes(size, _FAR)))

    def _beside(self, runs: list[Vertex], earlier: bool, sizes: Sizes) -> list[Vertex]:
        """Read the runs beside these, including those that have a step's other names."""
        plain, by_name = list[Vertex](), defaultdict[StepName, list[Vertex]](list)
        for run in runs:
            name = StepName.of(run)
            (by_name[name] if name in self._other_names else plain).append(run)
        found = self._store.runs_beside(plain, earlier, sizes)
        for name, own in by_name.items():
            labels = name.name, *self._other_names[name]
            probes = [_renamed(run, label) for label in labels for run in own]
            same = {r for r in self._store.runs_beside(probes, earlier, sizes) if r.label in labels}
            # Taking only the nearest keeps each name's share of the runs.
            nearest = sorted(same, key=lambda run: (start_of(run), run.id), reverse=earlier)
            found += [_renamed(run, name.name) for run in nearest[: sizes.near]]
        return found

    def _size(self, runs: int, steps: int) -> int:
        if self._window:
            return next((size for size in _WINDOW_SIZES if size >= 2 * runs), _WINDOW_SIZES[-1])
        return min(max(_RUNS_IN_ALL // steps, _FEWEST), _MOST)

    def _keep(self, found: list[Vertex]) -> bool:
        names = set()
        for run in found:
            is_inside = self._window and self._window.holds(run)
            name = StepName.of(run)
            if (name, run.id) not in self._pooled and "activity" in run.kinds and not is_inside:
                self.starts[run.id] = start_of(run)
                self._pooled.add((name, run.id))
                names.add(name)
                self.pools[name].append(run)
        for name in names:
            self.pools[name].sort(key=self._place)
        self._others.clear()
        self._in_lane.clear()
        return bool(names)


def _renamed(run: Vertex, label: str) -> Vertex:
    copy = run.stated_at(None)
    copy.attributes[LABEL] = [label]
    return copy


def onset(flags: Sequence[bool]) -> int:
    """Return how many of the earlier runs came before the onset of something that this run has.

    `flags` says which of them have it. If nothing shows a beginning, all of them count.
    """
    count = streak = len(flags)
    if not any(flags):
        return count
    first, times = flags.index(True), sum(flags) + 1
    # At its rate since then, the runs before would hardly all have lacked it by chance.
    if first >= 3 and times >= 3 and first * times / (count - first + 1) >= 5:
        return first
    while streak and flags[streak - 1]:
        streak -= 1
    is_enough = streak >= 3 or (streak == 2 and count <= 5)
    return streak if is_enough and sum(flags[:streak]) <= streak / 10 else count
