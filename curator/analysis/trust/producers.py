"""The status of each process that writes provenance."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from curator.analysis.explorer_links import link_of
from curator.analysis.reply_fields import Link, Time
from curator.model.times import SECOND, now
from curator.store import Database

State = Literal["live", "silent", "closed"]
STATES = get_args(State)


@dataclass
class ProducerStatus:
    src: str
    service: str | None
    host: str | None
    pid: int | None
    state: str
    first_heard: Time
    last_heard: Time
    # The longest silence that it promised, in seconds.
    heartbeat: float | None
    lines: int
    missing: int
    link: Link


def producers(
    database: Database, state: str | None, service: str | None, after: tuple[int, str] | None = None
) -> Iterator[ProducerStatus]:
    """Yield the matching producers, the most recently heard first."""
    time, gaps = now(), database.logs.gaps()
    is_closed = None if state is None else state == "closed"
    return (
        ProducerStatus(
            p.src,
            p.service,
            p.host,
            p.pid,
            p.state(time),
            Time(p.first_heard),
            Time(p.last_heard),
            p.heartbeat and p.heartbeat / SECOND,
            p.lines,
            sum(last - first + 1 for first, last in gaps.get(p.src, ())),
            link_of(view="logs", prov="1", text=f"src={p.src}"),
        )
        for p in database.logs.recent_producers(service, is_closed, after)
        if state in (None, p.state(time))
    )
