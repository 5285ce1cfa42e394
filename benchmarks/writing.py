"""What a service pays to write a step."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.results import Result, median_micros
from benchmarks.workload import file_attributes, file_logger, step
from curator import Entity, ProvenanceLogger, ProvJsonSerializer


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

    floor, ours, nested = median_micros(
        lambda: log.info(same_size),
        lambda: prov.log(*step(*attributes)),
        in_context,
        repeats=200,
    )
    prov.close()
    yield Result("Build and write a 7-record step", "µs", ours, floor, at_most=3)
    yield Result("`with activity()`, one input, one output (3 lines)", "µs", nested, floor)
