"""A step of the job that did not write what it usually does, or that did not run."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from curator.analysis.baseline.values import content_id, role_of
from curator.analysis.descriptions import first_line, is_checkpoint, short_label
from curator.analysis.lineage.cache import GraphCache
from curator.analysis.runs.steps import start_of
from curator.analysis.why.case import Case
from curator.analysis.why.detectors.stale import allow_for_rest
from curator.analysis.why.missing_writes import MissingWrite, Task
from curator.analysis.why.suspect import Suspect
from curator.analysis.why.weights import WEIGHTS
from curator.model.prov.vertices import Vertex

_RUNS_READ, _INPUTS_NAMED = 5, 3


def unwritten(case: Case) -> Iterator[Suspect]:
    if not (upstream := case.upstream):
        return
    told = set[tuple[str, Task]]()
    for write in case.missing_writes:
        task = Task.of(next(iter(write.writers.values())))
        # A limit on the lineage's size may have left them out.
        is_read = all(v.id in upstream.vertices for v in (write.entity, write.step or write.job))
        if not is_read or _is_rerun(write) or (write.job.id, task) in told:
            continue
        told.add((write.job.id, task))
        if write.step:
            suspect = _idle(write, write.step, task)
        else:
            suspect = _skipped(upstream.links.cache, write, task)
        if allow_for_rest(suspect, case.baseline.starts):
            yield suspect


def _is_rerun(write: MissingWrite) -> bool:
    """Return whether the job ran again well before it was due, and so has nothing new to write."""
    pause = median(start_of(b) - start_of(a) for a, b in pairwise(write.earlier))
    return start_of(write.job) - max(map(start_of, write.writers)) < pause / 2


def _idle(write: MissingWrite, step: Vertex, task: Task) -> Suspect:
    summary = f"did not write {short_label(write.entity)}, though it usually does"
    among = {run.id for own in write.earlier.values() for run in own if Task.of(run) == task}
    alike = among - {run.id for run in write.writers.values()}
    suspect = Suspect("short", summary, step, WEIGHTS["idle"], repr(task), alike)
    suspect.among, suspect.related = among, [write.entity]
    return suspect


def _skipped(cache: GraphCache, write: MissingWrite, task: Task) -> Suspect:
    fresh, last = _fresh_inputs(cache, write), [*write.writers.values()][-1]
    name, kind = first_line(last.label, 80), "stale" if fresh else "short"
    summary = f"did not run {name}, which usually writes {short_label(write.entity)}"
    if fresh:
        summary += f" from a new {' and '.join(map(short_label, fresh))}"
    alike = {run.id for run in write.earlier if run not in write.writers}
    suspect = Suspect(kind, summary, write.job, WEIGHTS[kind], repr(task), alike)
    suspect.among, suspect.related = {run.id for run in write.earlier}, [*fresh, last]
    suspect.near, suspect.time = write.entity.id, start_of(write.job)
    return suspect


def _fresh_inputs(cache: GraphCache, write: MissingWrite) -> list[Vertex]:
    """Return the last version of each outside input that was new each time the step ran."""
    runs = [*write.writers.items()][-_RUNS_READ:]
    cache.load_edges((step.id for run, _ in runs for step in write.earlier[run]), upstream=True)
    sources = [_sources(cache, step, write.earlier[run]) for run, step in runs]
    return [
        entity
        for role, entity in sorted(sources[-1].items())
        if len({content_id(own[role]) for own in sources if role in own}) > len(sources) / 2 >= 1
    ][:_INPUTS_NAMED]


def _sources(cache: GraphCache, step: Vertex, steps: list[Vertex]) -> dict[str, Vertex]:
    """Return by role the inputs from outside the job that led to the step's work.

    A file that a step changes in place only holds the results, and is not followed.
    """
    makers = {id: each.id for each in steps for id in cache.outputs(each.id)}
    found, waiting, seen = {}, [step.id], {step.id}
    while waiting:
        inputs = cache.inputs(run := waiting.pop())
        cache.load_vertices(inputs)
        written = {cache.vertex(id).label for id in cache.outputs(run)}
        for entity in map(cache.vertex, sorted(inputs)):
            if entity.label in written or is_checkpoint(entity):
                continue
            if not (maker := makers.get(entity.id)):
                found[role_of(entity)] = entity
            elif maker not in seen:
                seen.add(maker)
                waiting.append(maker)
    return found
