"""What the steps that were made from ids logged, and which other steps shared their requests."""

from collections import defaultdict
from collections.abc import Collection
from itertools import islice

from curator.analysis.lineage.id_lines import Subjects, is_about_others, lines_of, named_in
from curator.analysis.runs.steps import duration_of, end_of, start_of
from curator.model.event import Event
from curator.model.id_vertices import REQUEST_KEY, digest, request_of
from curator.model.prov.vertices import Vertex
from curator.model.times import END_OF_TIME
from curator.store import Query
from curator.store.log_store import MOST_LINE_STARTS, EventReader


def read_lines(
    logs: EventReader, steps: Collection[Vertex], subjects: Subjects, examined: Collection[str]
) -> dict[str, list[Event]]:
    """Return each step's lines. A step whose lines could not all be read has no entry.

    Of a batch, only the lines that bear on the subjects count. To compare like with like, a batch
    of the baseline is narrowed to one of its own entities.
    """
    read = list(islice(lines_of(logs, steps), MOST_LINE_STARTS))
    until = (read[-1][1].time or 0) if len(read) == MOST_LINE_STARTS else END_OF_TIME
    found: dict[str, list[Event]] = {s.id: [] for s in steps if (end_of(s) or 0) < until}
    for step, event in read:
        if step and step.id in found:
            found[step.id].append(event)
    for step in (step for step in steps if subjects and step.id in found):
        lines = found[step.id]
        about = subjects if step.id in examined else _stand_in(step, lines, subjects)
        found[step.id] = [line for line in lines if not is_about_others(line, step, about)]
    return found


def _stand_in(step: Vertex, lines: list[Event], kinds: Collection[str]) -> Subjects:
    """Return one of the step's entities, chosen evenly but always the same."""
    named = {entity for line in lines for entity in named_in(line, step, kinds)}
    chosen = min(named, key=lambda entity: digest(*entity), default=None)
    return {chosen[0]: [chosen[1]]} if chosen else {}


def read_requests(graph: Query, steps: Collection[Vertex]) -> dict[str, list[Vertex]]:
    """Return for each step all the steps of its request, beginning with the one that began it."""
    by_request = defaultdict[str | None, list[Vertex]](list)
    keys = {key for step in steps if (key := step.text(REQUEST_KEY))}
    found = graph.find_any(REQUEST_KEY, keys) if keys else []
    for step in sorted(found, key=lambda s: (start_of(s), -(duration_of(s) or 0), s.id)):
        by_request[request_of(step.id)].append(step)
    return {step.id: by_request[request_of(step.id)] for step in steps}
