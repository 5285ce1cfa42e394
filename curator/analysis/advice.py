"""Advice for when an answer cannot see some steps' lines or inputs, by the steps' source."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import islice

from curator.analysis.descriptions import counted, short_label
from curator.analysis.lineage.lineage import Lineage
from curator.formats.openlineage.terms import EPHEMERAL, INTEGRATION, JOB, REPORTED_LATE
from curator.model.id_vertices import is_id_step
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import COMMAND, EXIT_STATUS, HOST, LOG_FILE, SERVICE, UNWATCHED
from curator.model.span_ids import is_span_activity
from curator.store import LogFilter
from curator.store.log_store import EventReader

_STEPS_CHECKED, _LINES_CHECKED = 20, 50
_BY_TOOL = {
    "airflow": "No task log is linked to these Airflow runs. Give Airflow's logs folder to "
    "`curator ingest`, or ship its files with their paths.",
    "dbt": "No log line is linked to these dbt runs. Give the project's logs/dbt.log to "
    "`curator ingest`, or ship that file.",
    "spark": "No driver log is linked to these Spark runs. Save it as spark-RUN.log, where RUN is "
    "the UUID that you give as spark.openlineage.applicationRunId, and ingest or ship that file.",
}
_OPENLINEAGE = (
    "No log line is linked to these OpenLineage runs. A line joins its run if it ends with "
    "[prov=RUN_ID], or has that id in the field prov_activity."
)
_SPANS = (
    "No log line is linked to these spans. Export logs to /v1/logs too, or ship log files whose "
    "lines hold the trace's and the span's id."
)
_LOGGER = (
    "No log line is linked to these steps, though their service logged while they ran. "
    "To link its lines, it must call link_logs()."
)
_OTHER = (
    "No log line is linked to these steps. A line joins a step if it ends with [prov=ID], or has "
    "that id in the field prov_activity."
)


def linking_advice(
    logs: EventReader, steps: Iterable[Vertex], with_lines: Collection[str] = ()
) -> list[str]:
    """Return a sentence of advice for each source none of whose steps has a linked line.

    `with_lines` holds the ids of steps that are already known to have one.
    """
    by_advice = defaultdict(list)
    for step in steps:
        if advice := _advice_for(step):
            by_advice[advice].append(step)
    unlinked = {
        text: own for text, own in by_advice.items() if not any(s.id in with_lines for s in own)
    }
    return [
        text
        for text, own in unlinked.items()
        if not any(logs.events(LogFilter(activities=[step.id for step in own])))
        and (text != _LOGGER or any(_lacks_links(logs, step) for step in own[:_STEPS_CHECKED]))
    ]


def ephemeral_advice(lineage: Lineage) -> list[str]:
    """Return a sentence if the lineage stops at a model that dbt-ol has not reported."""
    ends = (lineage.vertices[node.id] for node in lineage.reached if not node.maker)
    names = sorted({short_label(vertex) for vertex in ends if EPHEMERAL in vertex.attributes})
    advice = "To see past it, run `dbt-ol --consume-structured-logs`."
    return [f"This is incomplete: it stops at the ephemeral model {n}. {advice}" for n in names[:1]]


def unsent_advice(lineage: Lineage) -> list[str]:
    """Return a sentence if some spans are known only as the parents of others."""
    unsent = [id for id, v in lineage.vertices.items() if is_span_activity(id) and not v.attributes]
    said = f"This is incomplete: {counted(len(unsent), 'span')} of the trace never arrived."
    return [said] if unsent else []


def unwatched_advice(steps: Iterable[Vertex]) -> list[str]:
    """Return a sentence for each thing that `curator run` could not see of these steps."""
    gaps = {(step.label, gap) for step in steps if (gap := step.text(UNWATCHED))}
    return [f"This is incomplete: in {name}, {gap}." for name, gap in sorted(gaps)]


def _lacks_links(logs: EventReader, step: Vertex) -> bool:
    """Return whether the step's service logged while it ran, and linked none of those lines."""
    stating = LogFilter(stating=[step.id], only_provenance=True)
    if not (first := next(logs.events(stating), None)):
        return False
    last = next(logs.events(stating, newest_first=True), first)
    during = LogFilter(
        after=(first.time or 0, first.id or 0), until=last.time if step.status else None
    )
    # Its lines may be in the same file under other loggers' names, or in a file of their own.
    sources = [replace(during, services=[step.text(SERVICE) or ""])]
    sources += [replace(during, origins=[first.origin])] if first.origin else []
    lines = [
        event
        for source in sources
        for event in islice(logs.events(source), _LINES_CHECKED)
        if not step.status or (event.time, event.id) < (last.time, last.id)
    ]
    return bool(lines) and not any(event.activity for event in lines)


def _advice_for(step: Vertex) -> str | None:
    if path := step.text(LOG_FILE):
        return f"Some of these steps logged to {path}. Give it to `curator ingest`, or ship it."
    # `curator run` has taken whatever else a program logged.
    if COMMAND in step.attributes and EXIT_STATUS in step.attributes:
        return None
    # Airflow's queries log nothing of their own. Their lines are those of their task.
    if is_id_step(step.id) or REPORTED_LATE in step.attributes:
        return None
    if is_span_activity(step.id):
        return _SPANS
    if JOB in step.attributes:
        return _BY_TOOL.get(step.text(INTEGRATION) or "", _OPENLINEAGE)
    return _LOGGER if HOST in step.attributes else _OTHER
