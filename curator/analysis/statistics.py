"""What a store holds."""

from dataclasses import asdict
from typing import Any

from curator.model.times import to_iso
from curator.store import Database


def statistics(database: Database) -> dict[str, Any]:
    logs = database.logs.summary()
    span = {"first_time": logs.first_time, "last_time": logs.last_time}
    times = {key: None if time is None else to_iso(time) for key, time in span.items()}
    return database.graph.counts() | asdict(logs) | times
