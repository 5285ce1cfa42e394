"""Says what `why` could not see of steps that were made from ids."""

from collections.abc import Iterator
from itertools import islice

from curator.analysis.descriptions import counted, first_line
from curator.analysis.lineage.id_lines import other_links
from curator.analysis.runs.steps import StepName, end_of, start_of
from curator.analysis.why.case import Case
from curator.model.event import Event
from curator.model.id_vertices import REQUEST, is_id_step, kind_and_value, request_of
from curator.model.prov.vertices import Vertex
from curator.model.times import SECOND, to_iso
from curator.store import LogFilter

_MOST_STEPS, _MOST_LINES = 50, 1000


def id_caveats(case: Case) -> list[str]:
    if not (steps := [step for step in case.steps.values() if is_id_step(step.id)]):
        return []
    services = ", ".join(sorted({StepName.of(step).service for step in steps}))
    seen = f"Only lines that carry an id were read. They came from {services}."
    if case.window:
        return [seen, *_unlinked_trouble(case, [case.window])]
    periods = [(start_of(step), (end_of(step) or 0) + SECOND) for step in steps[:_MOST_STEPS]]
    unlinked = _unlinked_trouble(case, periods)
    return [seen, *_batches(case, steps), *_other_steps(case, steps), *unlinked]


def _batches(case: Case, steps: list[Vertex]) -> Iterator[str]:
    """Yield a sentence if a request was also about other entities of a kind that was asked for."""
    requests = {f"{REQUEST}{request_of(step.id)}" for step in steps} if case.subjects else ()
    named = (kind_and_value(e.source or "") for e in case.database.graph.edges_of(requests, False))
    entities = set(filter(None, named))
    for kind, values in sorted(case.subjects.items()):
        if count := sum(other == kind and value not in values for other, value in entities):
            yield (
                f"These requests also named {counted(count, f'other {kind} id')}. The lines that "
                "name only those are left out, but a line that names none may be about any."
            )


def _other_steps(case: Case, steps: list[Vertex]) -> Iterator[str]:
    """Yield a sentence if some lines belong to steps whose own provenance is known."""
    links = {link for step in steps for link in other_links(step)}
    if known := sorted(case.database.graph.subgraph(links, frozenset()).vertices):
        yield (
            f"Some of these lines belong to {counted(len(known), 'recorded step')}, whose "
            f"provenance this answer does not follow. Ask `why` of such a step: {known[0]}"
        )


def _unlinked_trouble(case: Case, periods: list[tuple[int, int]]) -> Iterator[str]:
    """Yield a sentence if errors with no id were logged meanwhile, as a crash is."""
    found: dict[int | None, Event] = {}
    for since, until in periods:
        errors = case.database.logs.events(LogFilter(level="ERROR", since=since, until=until))
        found |= {event.id: event for event in islice(errors, _MOST_LINES) if not event.activity}
    if found:
        first = min(found.values(), key=lambda event: event.time or 0)
        yield (
            f"{counted(len(found), 'error')} with no id fell in that time, and may be unrelated. "
            f"The first is from {first.service or 'an unknown service'} at "
            f"{to_iso(first.time or 0)}: {first_line(first.message, 120)}"
        )
