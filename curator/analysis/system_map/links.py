"""Finds which steps depend on which others directly, with no named dataset between them."""

from collections.abc import Iterator
from itertools import pairwise

from curator.analysis.baseline.id_steps import read_requests
from curator.analysis.dataset_names import DatasetNames
from curator.analysis.system_map.steps import RecentSteps
from curator.model.id_vertices import is_id_step
from curator.model.prov.vocabulary import PARENT
from curator.model.span_ids import is_span_activity
from curator.store import Query


def step_links(graph: Query, steps: RecentSteps, names: DatasetNames) -> set[tuple[str, str]]:
    """Return the keys of each step and of a step that it depends on."""
    runs = {run.id: run for step in steps.by_key.values() for run, _ in step.touched}
    pairs = [*_informed(graph, steps), *_passed(graph, steps, names)]
    for request in read_requests(graph, [r for r in runs.values() if is_id_step(r.id)]).values():
        runs |= {run.id: run for run in request}
        pairs += [(later.id, earlier.id) for earlier, later in pairwise(request)]
    runs |= graph.subgraph({id for pair in pairs for id in pair} - set(runs), frozenset()).vertices
    found = set()
    for effect, cause in ((runs[a], runs[b]) for a, b in pairs if a in runs and b in runs):
        # A job is informed by every step in it, which says nothing. A span's calls say a lot.
        if cause.text(PARENT) != effect.id or is_span_activity(effect.id):
            found.add((steps.key_of(effect), steps.key_of(cause)))
    return {(effect, cause) for effect, cause in found if effect and cause and effect != cause}


def _informed(graph: Query, steps: RecentSteps) -> Iterator[tuple[str, str]]:
    """Yield each run with those that informed it, looking from both ends to catch rare calls."""
    runs = [run for step in steps.by_key.values() for run, _ in step.touched]
    for run in runs:
        if is_span_activity(run.id) and (caller := run.text(PARENT)):
            yield caller, run.id
    # A job may have a million steps, and each would name it here.
    ids = {run.id for run in runs} - {run.text(PARENT) for run in runs}
    for edge in graph.edges_of(ids, upstream=True):
        if edge.relation == "wasInformedBy" and edge.source and edge.target:
            yield edge.source, edge.target


def _passed(graph: Query, steps: RecentSteps, names: DatasetNames) -> Iterator[tuple[str, str]]:
    """Yield each run with the makers of the unnamed entities that it used, such as messages."""
    users = {
        entity.id: run.id
        for step in steps.by_key.values()
        for run, touched in step.touched
        for entity in touched.inputs
        if not names.own_name(entity)
    }
    for edge in graph.edges_of(users, upstream=True):
        if edge.relation == "wasGeneratedBy" and edge.source and edge.target:
            yield users[edge.source], edge.target
