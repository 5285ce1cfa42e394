"""The work that every benchmark shares."""

import logging
from pathlib import Path

from curator import Activity, Entity, Used, WasAssociatedWith, WasDerivedFrom, WasGeneratedBy
from curator.model.edges import Record

STEP_RECORDS = 7
# Each step reads the last one's output. 49 steps, a first input and an agent are 100 vertices.
CHAIN_STEPS = 49


def file_attributes(number: int) -> dict[str, object]:
    return {"filename": f"{number}.jpg", "size": number * 7, "owner": "ann"}


def step(
    of_source: dict[str, object], of_output: dict[str, object], source_id: str | None = None
) -> tuple[Record, ...]:
    """An activity, two entities with these attributes, and four edges. The ids are new."""
    activity, source, output = Activity(), Entity(source_id, of_source), Entity(None, of_output)
    return (
        activity,
        source,
        output,
        Used(activity, source),
        WasGeneratedBy(output, activity),
        WasDerivedFrom(output, source),
        WasAssociatedWith(activity, "resizer"),
    )


def file_logger(path: Path) -> logging.Logger:
    handler = logging.FileHandler(path)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s %(message)s"))
    log = logging.getLogger(path.stem)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    return log
