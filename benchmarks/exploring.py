"""The explorer in Chromium, on the store that ingest made, filled up with ordinary lines."""

import random
from collections.abc import Iterator
from pathlib import Path

from curator.model.event import Event
from curator.model.times import SECOND, now
from curator.store import connect

_BATCH = 20_000
_LEVELS = ["INFO"] * 80 + ["DEBUG"] * 17 + ["WARNING"] * 2 + ["ERROR"]


def add_lines(store: Path, count: int) -> None:
    """A day's lines from 8 services on 4 hosts, each linked to one of the activities."""
    chance, start = random.Random(1), now() - 86_400 * SECOND
    with connect(store) as database:
        activities = [vertex.id for vertex in database.graph.recent_activities(count)]

        def lines(numbers: range) -> Iterator[Event]:
            for number in numbers:
                yield Event(
                    f"resized {number}.jpg to {chance.randrange(2000)} px in {number % 97} ms",
                    start + number * 86_400 * SECOND // count,
                    chance.choice(_LEVELS),
                    f"service-{number % 8}",
                    f"host-{number % 4}",
                    activities[number * len(activities) // count],
                    origin=f"/var/log/service-{number % 8}.log",
                )

        for first in range(0, count, _BATCH):
            with database.logs.transaction() as transaction:
                transaction.append(list(lines(range(first, min(first + _BATCH, count)))), {})
