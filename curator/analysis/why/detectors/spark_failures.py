"""The failures of Spark applications, which the listener reports as complete."""

from collections.abc import Iterator

from curator.analysis.baseline.spark_lines import is_spark_run
from curator.analysis.dataset_contents import volume_of
from curator.analysis.descriptions import short_label
from curator.analysis.lineage.history import undated
from curator.analysis.lineage.walk import links_of
from curator.analysis.runs.spark_crashes import Crash, crashes_of, last_crashes
from curator.analysis.runs.steps import end_of, start_of
from curator.analysis.upstream import Upstream
from curator.analysis.why.case import Case
from curator.analysis.why.detectors.failed_writes import matters_until, tables_of
from curator.analysis.why.suspect import Suspect
from curator.analysis.why.weights import WEIGHTS
from curator.formats.openlineage.terms import PLANNED
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import PARENT
from curator.model.times import END_OF_TIME
from curator.store.graph_store import Sizes

_MOST_APPLICATIONS, _MOST_QUERIES = 50, 1000
# So many runs show what an application usually writes, and so many later ones are looked at.
_FEWEST_RUNS, _EARLIER_RUNS, _LATER_RUNS = 3, Sizes(4, 0), 20


def spark_failures(case: Case) -> Iterator[Suspect]:
    if not (applications := [step for step in case.steps.values() if _is_application(case, step)]):
        return
    failures = _Failures(case)
    crashed = last_crashes(case.database.logs, [step.id for step in applications])
    case.baseline.add(case.steps[id] for id in crashed)
    for id in crashed:
        yield from failures.in_this_run(case.steps[id])
    if upstream := case.upstream:
        current = [step for step in applications if not upstream.lineage.age(step.id)]
        for application in current[:_MOST_APPLICATIONS]:
            yield from failures.in_later_runs(application, upstream)


def _is_application(case: Case, step: Vertex) -> bool:
    """Return whether this is an application. Its parent, if it has one, is a scheduler's task."""
    parent = case.steps.get(step.text(PARENT) or "")
    return is_spark_run(step) and not (parent and is_spark_run(parent))


class _Failures:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._links = case.upstream.links if case.upstream else links_of(case.database.graph)

    def in_this_run(self, application: Vertex) -> Iterator[Suspect]:
        """Yield the application's crash, naming the write that it interrupted if there is one."""
        if not (crash := self._crash(application)):
            return
        queries = self._queries([application])[application.id]
        if queries and queries[-1].status == "failed":
            return
        made = [entity for query in queries[-1:] for entity in self._outputs(query)]
        if made and not self._has_counted(queries[-1]) and queries[-1].id in self._case.steps:
            # A write that succeeds has a count of rows, unless its sink never gives one.
            before = self._links.cache.store.runs_beside([queries[-1]], True, _EARLIER_RUNS)
            self._links.cache.load_outputs([run.id for run in before])
            when = "while" if any(map(self._has_counted, before)) else "while or after"
            what = f"failed {when} it wrote {short_label(made[0])}"
            suspect = self._suspect(application, what, crash)
            suspect.related = [made[0], queries[-1]]
            yield suspect
        elif application.id not in self._case.ends:
            yield self._suspect(application, "failed", crash)

    def in_later_runs(self, application: Vertex, upstream: Upstream) -> Iterator[Suspect]:
        """Yield the last run that should have replaced one of this run's tables, and did not."""
        store = self._links.cache.store
        [recent] = store.recent_runs([application], self._case.at or END_OF_TIME, _LATER_RUNS)
        later = [r for r in recent if start_of(r) > start_of(application) and end_of(r)]
        if not (later := [run for run in later if run.id not in upstream.steps]):
            return
        earlier = [application, *store.runs_beside([application], True, _EARLIER_RUNS)]
        queries, tables = self._queries([*earlier, *later]), tables_of(upstream)
        written = {id: self._names(own) for id, own in queries.items()}
        own = {entity.id for query in queries[application.id] for entity in self._outputs(query)}
        for table in (table for table in tables if table.id in own):
            name, until = undated(table.label), matters_until(upstream, table, self._case.at)
            due = [run for run in later if (end_of(run) or 0) <= until]
            writers = [run for run in earlier if name in written[run.id]]
            # Different programs may share an application's name.
            if not due or name in written[due[-1].id] or 2 * len(writers) <= len(earlier):
                continue
            run = due[-1]
            failed = [query for query in queries[run.id] if query.status == "failed"]
            planned = {id for query in failed for id in query.attributes.get(PLANNED, ())}
            # The failed write is a finding already.
            if any(each.label in planned for each in tables):
                return
            if crash := self._crash(run):
                suspect = self._suspect(run, f"failed before it wrote {short_label(table)}", crash)
            elif len(writers) >= _FEWEST_RUNS:
                summary = (
                    f"ran again and did not write {short_label(table)}, though it usually does"
                )
                alike = {id for id, names in written.items() if name not in names}
                suspect = Suspect("short", summary, run, WEIGHTS["short"], name, alike)
                suspect.among = written.keys()
            else:
                continue
            suspect.near, suspect.related = table.id, [table]
            yield suspect
            return

    def _crash(self, application: Vertex) -> Crash | None:
        return crashes_of(self._case.database, [application]).get(application.id)

    def _suspect(self, application: Vertex, what: str, crash: Crash) -> Suspect:
        others = [run.id for run in self._case.baseline.of_step(application).all]
        theirs = last_crashes(self._case.database.logs, others) if others else {}
        alike = {id for id, each in theirs.items() if each.error == crash.error}
        summary, weight = f"{what}: {crash.summary}", WEIGHTS["failed"]
        return Suspect("failed", summary, application, weight, crash.error, alike, crash.events)

    def _queries(self, applications: list[Vertex]) -> dict[str, list[Vertex]]:
        found = self._links.nesting.some_nested([each.id for each in applications], _MOST_QUERIES)
        self._links.cache.load_outputs([query.id for own in found.values() for query in own])
        return {id: sorted(own, key=start_of) for id, own in found.items()}

    def _outputs(self, query: Vertex) -> list[Vertex]:
        return [self._links.cache.vertex(id) for id in sorted(self._links.cache.outputs(query.id))]

    def _has_counted(self, query: Vertex) -> bool:
        return volume_of(self._outputs(query)).rows is not None

    def _names(self, queries: list[Vertex]) -> set[str]:
        return {undated(entity.label) for query in queries for entity in self._outputs(query)}
