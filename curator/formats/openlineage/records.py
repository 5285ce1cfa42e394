"""The PROV records that one event states. `ingest.openlineage` adds what follows from several."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from curator.formats.link_keys import RunKeys, keys_of_run
from curator.formats.openlineage import spark, terms
from curator.formats.openlineage.data_tests import attributes_of_tests
from curator.formats.openlineage.events import (
    Dataset,
    Facets,
    Job,
    LineageEvent,
    LineageRun,
    dig,
    items_at,
)
from curator.formats.openlineage.writes import Write, is_replaced, stated_pairs
from curator.model.datasets.identities import dataset_id
from curator.model.datasets.records import (
    REPLACES,
    Alias,
    dataset_attributes,
    generation,
    inferred_read,
    version_of,
)
from curator.model.errors import BadInput
from curator.model.event import TRACEBACK
from curator.model.notations.json_reader import Document
from curator.model.notations.names import check_id
from curator.model.prov import vocabulary as term
from curator.model.prov.edges import Record
from curator.model.prov.relations import Used, WasAssociatedWith, WasGeneratedBy, WasInformedBy
from curator.model.prov.values import Literal
from curator.model.prov.vertices import Activity, Entity, Vertex, service_agent
from curator.model.text.jsontext import AS_DICTS, read_json
from curator.model.times import from_iso, to_iso

_STATUSES = {"COMPLETE": "ok", "FAIL": "failed", "ABORT": "failed"}
_TYPES = ("START", "RUNNING", *_STATUSES, "OTHER")
# These facets seldom change, so they go on the dataset. Others would add a value for each read.
_LASTING = ("schema", "dataSource", "documentation", "ownership", "storage", "symlinks", "tags")
# A run may send RUNNING for ever, so only these facets, which measure nothing, are kept from it.
_STEADY = {*_LASTING, "columnLineage", "jobType", "lifecycleStateChange", "lineage", "parent"}
_STEADY |= {"processing_engine", "sourceCode", "sourceCodeLocation"}

_last_exception = re.compile(r"^([A-Za-z_][\w.]*)(?::|$)", re.MULTILINE).findall
_java_exception = re.compile(r"((?:[\w$]++\.)++[\w$]++)(?::|\n|$)").match


def read(text: str) -> Document:
    given = read_json(text, 0, AS_DICTS)[0]
    try:
        event = msgspec.convert(given, LineageEvent)
    except msgspec.ValidationError as error:
        raise BadInput(f"not an OpenLineage event: {error}") from None
    if (time := from_iso(event.event_time)) is None:
        raise BadInput(f"not an OpenLineage event: {event.event_time[:40]!r} is no eventTime")
    if (event.event_type or "OTHER").upper() not in _TYPES:
        raise BadInput(f"not an OpenLineage event: its eventType is none of {', '.join(_TYPES)}")
    if event.dataset:
        records: list[Record] = [_dataset(event.dataset, event.dataset.facets)]
    elif not event.job:
        raise BadInput("not an OpenLineage event: it has neither a job nor a dataset")
    elif spark.is_noise(event):
        records = []
    elif event.run:
        records = list(_run(event, event.run, event.job, time, keys_of_run(given)))
    else:
        records = list(_plan(event, event.job))
    for record in records:
        if isinstance(record, Vertex):
            check_id(record.id)
    return Document(records)


def _plan(event: LineageEvent, job: Job) -> Iterator[Record]:
    """Yield the records of a job event that has no run. The job becomes a `prov:Plan`."""
    attributes = {term.LABEL: job.name, term.TYPE: Literal.name("prov:Plan")}
    named = {
        f"openlineage:{role}": list(map(_id, datasets or ()))
        for role, datasets in (("input", event.inputs), ("output", event.outputs))
    }
    id = f"openlineage:job/{job.namespace}/{job.name}"
    yield Entity(id, attributes | named | _facets("job.", job.facets))
    yield from (_dataset(d, d.facets) for d in (*(event.inputs or ()), *(event.outputs or ())))


def _run(
    event: LineageEvent, run: LineageRun, job: Job, time: int, keys: RunKeys
) -> Iterator[Record]:
    """Yield the records of a run event: the activity, its datasets, and its reads and writes."""
    kind, id = (event.event_type or "").upper(), run.run_id
    pairs = list(stated_pairs(event))
    inputs = _with_others(event.inputs or [], [source for _, source in pairs])
    named = _with_others(event.outputs or [], [output for output, _ in pairs])
    outputs = [] if spark.only_defines(event) else named
    is_continuous = dig(job.facets, "jobType", "processingType") in ("STREAMING", "SERVICE")
    has_written = kind == "COMPLETE" or (is_continuous and kind in ("START", "RUNNING"))
    written = {(_id(dataset), _stated_version(dataset)) for dataset in outputs if has_written}
    attributes = _named(job.namespace, job.name) | _times(kind, run, time)
    attributes[term.LABEL] = spark.step_name(event, job.name)
    attributes |= {term.KEY: keys.keys, term.TASK: keys.tasks} | _behaviour(event, job, kind)
    attributes[terms.CONTINUOUS] = is_continuous or None
    attributes[terms.PAIR] = [{"output": _id(made), "input": _id(read)} for made, read in pairs]
    attributes |= _facets("run.", _facets_to_keep(run.facets, kind))
    attributes |= _facets("job.", _facets_to_keep(job.facets, kind))
    attributes[terms.READ_FACETS] = _with_facets(inputs, _LASTING, kind)
    if kind == "COMPLETE":
        attributes[terms.COMPLETED] = {"time": time, "outputs": sorted(map(_id, outputs))}
    if not has_written:
        attributes[terms.PLANNED] = list(map(_id, outputs))
        attributes["openlineage:output"] = _with_facets(outputs, (), kind)
    writes = [_write(event, id, dataset, kind, time) for dataset in outputs if has_written]
    if kind == "COMPLETE" and spark.is_wrapper(event):
        attributes[terms.WRAPPED_WRITE] = msgspec.to_builtins(writes)
        writes = []
    if parent := _parent(run):
        attributes[term.PARENT] = parent.id
        yield parent
        if kind in _STATUSES:
            yield WasInformedBy(parent, id)
    agent = service_agent(job.namespace)
    yield from (Activity(id, attributes=attributes), agent, WasAssociatedWith(id, agent))
    for dataset in (*inputs, *named):
        yield _dataset(dataset, {name: dig(dataset.facets, name) for name in _LASTING})
    for dataset in inputs:
        # When a run ends, Spark reports an input's version as it is after the run's own write.
        if (version := _stated_version(dataset)) and (_id(dataset), version) not in written:
            entity, link = version_of(_id(dataset), version)
            yield from (entity, link, Used(id, entity))
        else:
            yield inferred_read(id, _id(dataset), time)
    for write in writes:
        entity, link = version_of(write.dataset, write.version)
        # RUNNING gives no time to the edge, or else every periodic event would add another edge.
        made = WasGeneratedBy(entity, id) if kind == "RUNNING" else generation(entity, id, time)
        yield from (entity, Entity(entity.id, write.attributes), link, made)


def _write(event: LineageEvent, run: str, dataset: Dataset, kind: str, time: int) -> Write:
    version = None if spark.may_state_old_version(event) else _stated_version(dataset)
    every = (dataset.facets or {}) | (dataset.output_facets or {})
    facets = _facets("", _facets_to_keep(every, kind))
    columns = {"openlineage:column": list(_columns(dataset))}
    check_id(Entity.version(_id(dataset), version or run).id)
    return Write(_id(dataset), version or run, time, facets | columns)


def _with_others(listed: list[Dataset], others: list[Dataset]) -> list[Dataset]:
    """Return `listed` and those of `others` that it lacks. A pair may name an unlisted dataset."""
    known = set(map(_id, listed))
    return [*listed, *{_id(each): each for each in others if _id(each) not in known}.values()]


def _behaviour(event: LineageEvent, job: Job, kind: str) -> dict[str, object]:
    """Return the attributes of a run that version joins and analysis depend on."""
    tool, job_type = (dig(job.facets, "jobType", name) for name in ("integration", "jobType"))
    tool = tool.lower() if isinstance(tool, str) else None
    is_dbt = tool == "dbt" or "/integration/dbt" in str(event.producer)
    return attributes_of_tests(event, is_dbt, has_values=kind != "RUNNING") | {
        terms.INTEGRATION: tool,
        REPLACES: [_id(each) for each in event.outputs or () if is_replaced(each, event)],
        terms.REPORTED_LATE: (tool, job_type) == ("airflow", "QUERY") or None,
    }


def _facets_to_keep(facets: Facets, kind: str) -> dict[str, Any]:
    return {
        name: body for name, body in (facets or {}).items() if kind != "RUNNING" or name in _STEADY
    }


def _named(namespace: str, name: str) -> dict[str, object]:
    return {term.LABEL: name, term.SERVICE: namespace, terms.JOB: name}


def _times(kind: str, run: LineageRun, time: int) -> dict[str, object]:
    """Return the attributes for a run's start, or for its end and outcome."""
    if kind not in _STATUSES:
        return {term.START_TIME: to_iso(time)} if kind == "START" else {}
    outcome: dict[str, object] = {term.END_TIME: to_iso(time), term.STATUS: _STATUSES[kind]}
    if kind != "COMPLETE":
        error = dig(run.facets, "errorMessage") or dig(run.facets, "spark.exception")
        # Spark sends COMPLETE after FAIL.
        outcome[term.FINAL_STATUS] = _STATUSES[kind]
        outcome[term.EXCEPTION_TYPE] = _exception_type(str(dig(error, "stackTrace"))) or kind
        outcome[term.EXCEPTION_TEXT] = spark.cause_in(dig(error, "message"))
    return outcome


def _exception_type(trace: str) -> str | None:
    """Return the class of the exception, which ends Python's traceback and begins Java's."""
    if trace.startswith(TRACEBACK):
        return next(reversed(_last_exception(trace)), None)
    return found[1].rpartition(".")[2] if (found := _java_exception(trace)) else None


def _parent(run: LineageRun) -> Activity | None:
    facet = dig(run.facets, "parent") or dig(run.facets, "parentRun")
    id, job = dig(facet, "run", "runId"), dig(facet, "job")
    if not (id and isinstance(id, str)) or id == run.run_id:
        return None
    namespace, name = dig(job, "namespace"), dig(job, "name")
    return Activity(id, attributes=_named(namespace, name) if name else None)


def _id(dataset: Dataset) -> str:
    return dataset_id(dataset.namespace, dataset.name)


def _dataset(dataset: Dataset, facets: Facets) -> Entity:
    named = dataset_attributes(dataset.namespace, dataset.name, list(_symlinks(dataset)))
    materialized = dig(dataset.facets, "dbt_model", "config", "materialized")
    named[terms.EPHEMERAL] = materialized == "ephemeral" or None
    return Entity(_id(dataset), named | _facets("", facets))


def _symlinks(dataset: Dataset) -> Iterator[Alias]:
    for link in items_at(dataset.facets, "symlinks", "identifiers"):
        match link:
            case {"namespace": str(namespace), "name": str(name)} if name:
                yield Alias(namespace, name, link.get("type") == "TABLE")


def _stated_version(dataset: Dataset) -> str | None:
    version = dig(dataset.facets, "version", "datasetVersion")
    return None if version in (None, "") else str(version)


def _facets(start: str, facets: Facets) -> dict[str, object]:
    return {
        f"openlineage:facet.{start}{name}": _without_metadata(body)
        for name, body in (facets or {}).items()
    }


def _without_metadata(facet: Any) -> Any:
    """Return a facet without its producer and schema URL, which the stored event still has."""
    if not isinstance(facet, dict):
        return facet
    return {key: value for key, value in facet.items() if key not in ("_producer", "_schemaURL")}


def _with_facets(datasets: list[Dataset], left_out: tuple[str, ...], kind: str) -> list[object]:
    """Return the id and the facets of each dataset that has any besides those in `left_out`."""
    found: list[object] = []
    for dataset in datasets:
        every = (dataset.facets or {}) | (dataset.input_facets or dataset.output_facets or {})
        if own := {
            name: _without_metadata(body)
            for name, body in _facets_to_keep(every, kind).items()
            if name not in left_out
        }:
            found.append({"dataset": _id(dataset), "facets": own})
    return found


def _columns(dataset: Dataset) -> Iterator[str]:
    """Yield a dataset's column lineage, as `column <- dataset#field`."""
    fields = dig(dataset.facets, "columnLineage", "fields")
    for name, field in fields.items() if isinstance(fields, dict) else ():
        for source in items_at(field, "inputFields"):
            place = dataset_id(str(dig(source, "namespace")), str(dig(source, "name")))
            yield f"{name} <- {place}#{dig(source, 'field')}"
