"""The work that every benchmark shares."""

import logging
import random
import uuid
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from curator import (
    Activity,
    Entity,
    ProvenanceLogger,
    Used,
    WasAssociatedWith,
    WasDerivedFrom,
    WasGeneratedBy,
    link_logs,
)
from curator.model.prov.edges import Record

STEP_RECORDS = 7
# Each step reads the last one's output. 49 steps, a first input and an agent are 100 vertices.
CHAIN_STEPS = 49


def file_attributes(number: int) -> dict[str, object]:
    return {"filename": f"{number}.jpg", "size": number * 7, "owner": "ann"}


def step(
    of_source: dict[str, object], of_output: dict[str, object], source_id: str | None = None
) -> tuple[Record, ...]:
    """Return an activity, two entities with these attributes, and four edges.

    All the ids are new, except the source's if `source_id` is given.
    """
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


def ordinary_lines(pick: random.Random) -> Iterator[tuple[int, str]]:
    """Yield endless (level, message) pairs like a web service's, with random ids and numbers."""
    while True:
        number, path = pick.randrange, pick.choice(["orders", "images", "users", "carts"])
        address = f"10.0.{number(4)}.{number(256)}"
        yield pick.choices(
            [
                (20, f"GET /api/{path}/{number(10**5)} 200 in {number(900)} ms from {address}"),
                (20, f"request {uuid.UUID(int=pick.getrandbits(128), version=4)} accepted"),
                (10, f"cache {pick.choice(['hit', 'miss'])} for key '{path}:{number(10**4)}'"),
                (20, f"resized {number(10**5)}.jpg to {pick.choice([128, 256, 512])} pixels"),
                (10, f"pool has {number(20)} of 20 connections in use, {number(3)} waiting"),
                (20, "the queue is empty, so the worker sleeps"),
                (30, f"slow query on {path} took {pick.uniform(1, 9):.2f} s"),
                (40, f"upstream {address}:8080 refused the connection, try {number(1, 4)} of 3"),
            ],
            weights=[30, 10, 20, 15, 10, 10, 4, 1],
        )[0]


def write_mix(path: Path, steps: int) -> str:
    """Log chains of steps, each with three linked lines and three others.

    Return the id of the last output.
    """
    log, lines = file_logger(path), ordinary_lines(random.Random(1))
    log.setLevel(logging.DEBUG)
    link_logs()
    prov, output = ProvenanceLogger(log), Entity()
    for number in range(steps):
        source = output if number % CHAIN_STEPS else Entity(None, file_attributes(number))
        with prov.activity("resize", used=[source]) as running:
            for level, text in islice(lines, 3):
                log.log(level, text)
            running.generated(output := Entity(None, file_attributes(number + 1)))
        for level, text in islice(lines, 3):
            log.log(level, text)
    prov.close()
    return output.id
