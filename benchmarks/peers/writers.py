"""Writers for other tools. Each builds a step and writes it to a file as a line of JSON."""

import logging
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from typing import TextIO

from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import output_statistics_output_dataset as statistics
from openlineage.client.facet_v2 import ownership_dataset as ownership
from openlineage.client.transport.console import ConsoleConfig, ConsoleTransport
from openlineage.client.uuid import generate_new_uuid
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor
from opentelemetry.trace import Tracer
from prov.model import ProvDocument

Attributes = dict[str, object]


def _tracer(file: TextIO) -> Tracer:
    provider = TracerProvider()
    exporter = ConsoleSpanExporter(out=file, formatter=lambda made: made.to_json(None) + "\n")
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    return provider.get_tracer("resizer")


def span_in_context(file: TextIO) -> Callable[[], None]:
    """Return a writer of a span that names one input as it starts, and one output inside."""
    tracer = _tracer(file)

    def write() -> None:
        with tracer.start_as_current_span("resize", attributes={"input": str(uuid.uuid4())}) as run:
            run.set_attribute("output", str(uuid.uuid4()))

    return write


def span(file: TextIO, source: Attributes, output: Attributes) -> Callable[[], None]:
    tracer = _tracer(file)
    named = {f"source.{name}": value for name, value in source.items()}
    named |= {f"output.{name}": value for name, value in output.items()}

    def write() -> None:
        ids = {"source.id": str(uuid.uuid4()), "output.id": str(uuid.uuid4()), "agent": "resizer"}
        with tracer.start_as_current_span("step", attributes=named | ids):
            pass

    return write


def _lineage_client(log: logging.Logger) -> OpenLineageClient:
    console = logging.getLogger("openlineage.client.transport.console")
    console.setLevel(logging.INFO)
    console.handlers = log.handlers
    return OpenLineageClient(transport=ConsoleTransport(ConsoleConfig()))


def lineage_run(log: logging.Logger) -> Callable[[], None]:
    """Return a writer of a run's START, with one input, and its COMPLETE, with one output."""
    client, job = _lineage_client(log), Job("resizer", "resize")

    def emit(state: RunState, run: Run, **datasets: list) -> None:
        time = datetime.now(UTC).isoformat()
        client.emit(RunEvent(eventType=state, eventTime=time, run=run, job=job, **datasets))

    def write() -> None:
        run = Run(str(generate_new_uuid()))
        emit(RunState.START, run, inputs=[InputDataset("file", str(uuid.uuid4()))])
        emit(RunState.COMPLETE, run, outputs=[OutputDataset("file", str(uuid.uuid4()))])

    return write


def lineage_event(
    log: logging.Logger, source: Attributes, output: Attributes
) -> Callable[[], None]:
    """Return a writer of one COMPLETE event, although OpenLineage's docs also ask for a START."""
    client = _lineage_client(log)

    def owned(file: Attributes) -> dict[str, object]:
        return {"ownership": ownership.OwnershipDatasetFacet([ownership.Owner(file["owner"])])}

    def write() -> None:
        size = {
            "outputStatistics": statistics.OutputStatisticsOutputDatasetFacet(size=output["size"])
        }
        event = RunEvent(
            eventType=RunState.COMPLETE,
            eventTime=datetime.now(UTC).isoformat(),
            run=Run(str(generate_new_uuid())),
            job=Job("resizer", "step"),
            inputs=[InputDataset("file", source["filename"], facets=owned(source))],
            outputs=[
                OutputDataset("file", output["filename"], facets=owned(output), outputFacets=size)
            ],
        )
        client.emit(event)

    return write


def prov_document(
    log: logging.Logger, source: Attributes, output: Attributes
) -> Callable[[], None]:
    def write() -> None:
        document = ProvDocument()
        document.set_default_namespace("urn:example:")
        activity = document.activity(str(uuid.uuid4()))
        used, made = (document.entity(str(uuid.uuid4()), each) for each in (source, output))
        document.used(activity, used)
        document.wasGeneratedBy(made, activity)
        document.wasDerivedFrom(made, used)
        document.wasAssociatedWith(activity, "resizer")
        log.info(document.serialize())

    return write
