"""The data tests that failed on a lineage's tables."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from curator.analysis.descriptions import short_label
from curator.analysis.names import current_version
from curator.analysis.namesakes import made_last, made_next
from curator.analysis.runs.steps import last_lines, start_of
from curator.analysis.upstream import Upstream
from curator.analysis.why.case import Case
from curator.analysis.why.suspect import CITED_LINES, Suspect
from curator.analysis.why.weights import WEIGHTS
from curator.formats.openlineage.data_tests import FailedTest, failed_tests
from curator.formats.openlineage.terms import FAILED_ON, IDENTITY, was_skipped
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import LABEL, PARENT
from curator.model.times import DAY, END_OF_TIME, now
from curator.store import LogFilter
from curator.store.aliases import alias_groups

# A test that runs more than this long after a read says nothing about what was read.
_TESTED_AFTER = DAY // 2
_NEAREST_RUNS = 5
_LINES_READ = 50


class DataTestFailure(NamedTuple):
    run: Vertex
    test: FailedTest
    # The version that it tested, and the vertex of the lineage that it bears on.
    tested: Vertex | None
    near: str

    @property
    def summary(self) -> str:
        test = self.test
        table = short_label(self.tested) if self.tested else ""
        subject = ".".join(filter(None, (table, test.column)))
        found = {"found": test.actual, "expected": test.expected, "severity": test.severity}
        details = ", ".join(f"{word} {value}" for word, value in found.items() if value)
        said = f"failed the test {test.test}" + (f" on {subject}" if subject else "")
        said += f" ({details})" if details else ""
        if self.tested and self.tested.id != self.near:
            said += ". That was on a newer version, and this has not been rebuilt since"
        return said


def failed_tests_near(case: Case) -> Iterator[Suspect]:
    if case.upstream:
        failures = list(_failed_data_tests(case.upstream, case.at))
    else:
        runs = case.steps.values()
        failures = [
            DataTestFailure(run, test, None, run.id) for run in runs for test in failed_tests(run)
        ]
    case.baseline.add(failure.run for failure in failures)
    ids = {failure.run.id for failure in failures}
    lines = last_lines(case.database.logs, ids, _LINES_READ, LogFilter(level="WARNING"))
    for failure in failures:
        run, test = failure.run, failure.test
        alike = {
            other.id
            for other in case.baseline.of(run).all
            if any(each.key == test.key for each in failed_tests(other))
        }
        # One run may stand for several tests, each with lines of its own.
        own = [e for e in lines.get(run.id, []) if test.name and test.name in e.message]
        cited = (own or lines.get(run.id, []))[:CITED_LINES]
        suspect = Suspect(
            "test", failure.summary, run, WEIGHTS["test"], str(test.key), alike, cited
        )
        suspect.near = None if run.id in case.steps else failure.near
        suspect.related = [failure.tested] if failure.tested else []
        # A failed test of uniqueness shows extra rows, which bear on every column.
        suspect.column = None if "unique" in test.test.lower() else test.column
        yield suspect


def _failed_data_tests(upstream: Upstream, at: int | None) -> Iterator[DataTestFailure]:
    """Yield the failed tests of the lineage's steps, and of other runs on its versions."""
    cache = upstream.links.cache
    labels = {vertex.label for id, vertex in upstream.vertices.items() if id not in upstream.steps}
    # Only OpenLineage reports tests, and each of its datasets has a scheme.
    ids = [label for label in labels if "://" in label]
    groups = alias_groups(cache.store, ids, IDENTITY) if ids else []
    aliases = {id: min(group) for group in groups for id in group}
    runs = set(cache.store.find_any(FAILED_ON, aliases)) if aliases else set()
    cache.load_edges((run.id for run in runs), upstream=True)
    cache.load_edges((run.id for run in runs), upstream=False)
    touched = {run.id: _touched(upstream, run) for run in runs}
    cache.load_vertices(id for ids in touched.values() for id in ids)
    in_lineage = defaultdict(list)
    for id, vertex in upstream.vertices.items():
        in_lineage[aliases.get(vertex.label)].append(id)
    reported = set()
    for run in sorted(runs, key=lambda run: (len(failed_tests(run)), start_of(run), run.id)):
        for test in failed_tests(run):
            # dbt reports a singular test both by itself and among its model's.
            same = run.text(PARENT) or run.id, test.dataset, test.name or test.key
            if not (dataset := aliases.get(test.dataset or "")) or same in reported:
                continue
            reported.add(same)
            versions = map(cache.vertex, touched[run.id])
            for version in (each for each in versions if aliases.get(each.label) == dataset):
                if version.id in upstream.vertices:
                    if version.id != version.label or _is_nearest(upstream, run, version, at):
                        yield DataTestFailure(run, test, version, version.id)
                elif _has_held_up(upstream, run, version, at):
                    yield DataTestFailure(run, test, version, in_lineage[dataset][0])
    for id, step in upstream.steps.items():
        tests = failed_tests(step)
        yield from (
            DataTestFailure(step, test, None, id) for test in tests if test.dataset not in aliases
        )


def _touched(upstream: Upstream, run: Vertex) -> list[str]:
    """Return the versions that the run wrote, and those that it read of other tables.

    A writer tests what it has written.
    """
    cache = upstream.links.cache
    made = [e.source or "" for e in cache.edges(run.id, False) if e.relation == "wasGeneratedBy"]
    read = (e.target or "" for e in cache.edges(run.id, True) if e.relation == "used")
    rewritten = {id.rpartition("@")[0] for id in made}
    return made + [
        id for id in read if id not in rewritten and id.rpartition("@")[0] not in rewritten
    ]


def _is_nearest(upstream: Upstream, run: Vertex, source: Vertex, at: int | None) -> bool:
    """Return whether, of all the runs of that test, this one saw what the lineage read.

    A table that no known run writes has no versions, though its rows change.
    """
    readers = (upstream.vertices[id] for id, ids in upstream.inputs.items() if source.id in ids)
    read = max(map(start_of, readers), default=at or now())
    latest = min(read + _TESTED_AFTER, at or END_OF_TIME)
    store, terms = upstream.links.cache.store, [(LABEL, run.label)]

    def has_run(each: Vertex) -> bool:
        return not was_skipped(each)

    runs = made_last(store, terms, _NEAREST_RUNS, min(read, latest), has_run).vertices
    runs += made_next(store, terms, _NEAREST_RUNS, read, keep=has_run).vertices
    ran = [each for each in runs if start_of(each) <= latest]
    return bool(ran) and min(ran, key=lambda each: abs(start_of(each) - read)).id == run.id


def _has_held_up(upstream: Upstream, run: Vertex, tested: Vertex, at: int | None) -> bool:
    """Return whether the test failed its run on the newest version, after the start was last made.

    dbt then skips all that depends on that table, so the start is stale.
    """
    starts = [node for node in upstream.lineage.starts if node.maker]
    made = [upstream.links.generations.time(node.id, node.maker) or 0 for node in starts]
    if run.status != "failed" or not made or not max(made) < start_of(run) <= (at or END_OF_TIME):
        return False
    store = upstream.links.cache.store
    newest = (tested, *(upstream.vertices[node.id] for node in starts))
    return all(current_version(store, vertex, at) == vertex for vertex in newest)
