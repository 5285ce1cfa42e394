"""How a step's runs ended, for the map and for histories."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from curator.analysis.baseline.facts import Touched
from curator.analysis.baseline.values import parts_of
from curator.analysis.runs.liveness import PRESUMED_DEAD, RUNNING, states_of
from curator.analysis.runs.spark_crashes import crashes_of
from curator.analysis.runs.steps import start_of
from curator.formats.openlineage.data_tests import failed_tests
from curator.formats.openlineage.terms import FACET, TEST, was_skipped
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import EXIT_STATUS, TASK
from curator.store import Database

SKIPPED = "skipped"


def outcomes_of(database: Database, runs: Iterable[Vertex]) -> dict[str, str]:
    """Return each run's status or liveness. dbt reports what it has skipped as a failure."""
    states = states_of(database, runs := list(runs))
    states |= dict.fromkeys(crashes_of(database, runs), "failed")
    for run in (run for run in runs if run.status == "failed"):
        if was_skipped(run) or (TEST in run.attributes and not failed_tests(run)):
            states[run.id] = SKIPPED
    return states


def last_batch(runs: Sequence[Vertex]) -> list[Vertex]:
    """Return the runs since the last long pause, such as one for each store on the same night."""
    starts = list(map(start_of, runs))
    longest = max((later - earlier for earlier, later in pairwise(starts)), default=0)
    return [run for run in runs if starts[-1] - start_of(run) <= longest / 2]


def standing_failures(
    runs: Sequence[Vertex], outcomes: Mapping[str, str], touched: Mapping[str, Touched]
) -> list[Vertex]:
    """Return the failed runs of the last batch whose work no later run has taken up."""
    batch = last_batch(runs)

    def is_retried(at: int) -> bool:
        later = (run for run in batch[at + 1 :] if outcomes[run.id] in ("ok", RUNNING, "failed"))
        return any(_work(batch[at], touched) <= _work(run, touched) for run in later)

    failed = (at for at, run in enumerate(batch) if outcomes[run.id] in ("failed", PRESUMED_DEAD))
    return [batch[at] for at in failed if not is_retried(at)]


def _work(run: Vertex, touched: Mapping[str, Touched]) -> set[object]:
    """Return what tells a run's work from that of its siblings. A retry has all of it too."""
    if task := run.text(TASK):
        return {task}
    own = (each for each in parts_of(run) if each[0] != EXIT_STATUS and FACET not in each[0])
    inputs = touched[run.id].inputs if run.id in touched else []
    return {*own, *(entity.label for entity in inputs)}
