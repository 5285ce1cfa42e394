"""The time that a service spends to write a step."""

from collections.abc import Iterator
from logging import Handler, Logger
from pathlib import Path

from benchmarks.peers import writers
from benchmarks.results import Result, median_micros
from benchmarks.workload import file_attributes, file_logger, step
from curator import Entity, ProvenanceLogger, ProvJsonSerializer, link_logs


def measure(folder: Path, _records: int) -> Iterator[Result]:
    log = file_logger(folder / "writer.log")
    prov = ProvenanceLogger(log)
    attributes = file_attributes(1000), file_attributes(1001)
    same_size = "x" * len(
        f"@prov: src={'0' * 16} seq=1000 {ProvJsonSerializer().serialize(step(*attributes))}"
    )

    def in_context() -> None:
        with prov.activity("resize", used=[Entity()]) as running:
            running.generated(Entity())

    def with_attributes() -> None:
        with prov.activity("resize", used=[Entity(None, attributes[0])]) as running:
            running.generated(Entity(None, attributes[1]))

    with (folder / "spans.log").open("w") as spans:
        floor, everyday, described, span_block, run, records, span, event, document = median_micros(
            lambda: log.info(same_size),
            in_context,
            with_attributes,
            writers.span_in_context(spans),
            writers.lineage_run(log),
            lambda: prov.log(*step(*attributes)),
            writers.span(spans, *attributes),
            writers.lineage_event(log, *attributes),
            writers.prov_document(log, *attributes),
            repeats=100,
        )
    work = "`with activity()`, one input and one output (3 lines), against one `logger.info`"
    yield Result(work, "µs", everyday, floor, at_most=7)
    yield _against("an OpenTelemetry span in a `with`", everyday, span_block)
    yield _against("openlineage-python's `START` and `COMPLETE`", everyday, run)
    yield Result("`with activity()`, and three attributes on each entity", "µs", described, floor)
    yield Result("`prov.log()` of a 7-record step, against one `logger.info`", "µs", records, floor)
    yield _against("an OpenTelemetry span", records, span)
    yield _against("openlineage-python", records, event)
    yield _against("`prov`", records, document)
    yield _linked_line(log, prov)
    prov.close()


def _against(peer: str, our_micros: float, their_micros: float) -> Result:
    return Result(f"The same, against {peer}", "steps/s", 1e6 / our_micros, 1e6 / their_micros)


def _linked_line(log: Logger, prov: ProvenanceLogger) -> Result:
    unlinked = Logger.makeRecord, Handler.format
    link_logs()
    linked = Logger.makeRecord, Handler.format

    def write(methods: tuple) -> None:
        Logger.makeRecord, Handler.format = methods
        for number in range(200):
            log.info("resized %s to %d pixels in %.1f ms", "in/a.jpg", number, 3.25)

    with prov.activity("resize"):
        times = median_micros(lambda: write(unlinked), lambda: write(linked), repeats=1)
    floor, ours = (each / 200 for each in times)
    return Result("An ordinary line under `link_logs()`", "µs", ours, floor, at_most=1.25)
