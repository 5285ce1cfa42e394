"""A rule's `every`: finds the steps and outputs that should recur, and are overdue."""

import re
from collections.abc import Collection
from typing import NamedTuple

from curator.analysis.checks.verdicts import Fault, Pending
from curator.analysis.descriptions import length_of_time
from curator.analysis.namesakes import times_made
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import SERVICE
from curator.model.times import to_iso
from curator.store import Query

MISSING = "missing"
# A single digit after a letter is part of a name, as in `s3` or `orders_v2`.
_dates_numbers_and_ids = re.compile(r"[0-9a-f]{8}[0-9a-f-]{8,}|\d{2,}|(?<![A-Za-z])\d").sub


class Latest(NamedTuple):
    """A step's last run, or a name's newest version."""

    time: int
    item: str


def latest_by_name(store: Query, items: Collection[Vertex], until: int) -> dict[str, Latest]:
    """Return each name's latest run or version, ignoring dates, numbers and ids in names."""
    found: dict[str, Latest] = {}
    times = times_made(store, list(items))
    for item in items:
        if made := [time for time in times[item.id] if time <= until]:
            name, latest = _name_of(item), Latest(max(made), item.id)
            found[name] = max(latest, found.get(name, latest))
    return found


def verdict_on(item: Vertex, last: int, every: int, time: int) -> Fault | Pending:
    if time <= last + every:
        return Pending(last + every)
    is_step = "activity" in item.kinds
    since = f"since {to_iso(last)[:16].replace('T', ' ')} UTC"
    summary = f"has {'not run' if is_step else 'had no new version'} {since}"
    return Fault(MISSING, f"{summary}, and is due every {length_of_time(every)}", None)


def never_seen(every: int) -> Fault:
    return Fault(MISSING, f"has never been seen, and is due every {length_of_time(every)}", None)


def _name_of(item: Vertex) -> str:
    name = _dates_numbers_and_ids("0", item.label)
    return f"{item.text(SERVICE)} {name}" if "activity" in item.kinds else name
