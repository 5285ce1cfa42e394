"""Tracks who wrote the provenance lines."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec
from sqlalchemy import delete, select

from curator.model.event import Event
from curator.model.producers import Producer
from curator.model.text.templates import hash_of
from curator.model.times import END_OF_TIME
from curator.store.sql.counters import read_counters, reserve
from curator.store.sql.engine import SqlDatabase
from curator.store.sql.logs.sequences import note_numbers
from curator.store.sql.names import intern, keys_of, pin, release
from curator.store.sql.schema import (
    PRODUCER_COUNTERS,
    archived_lines,
    events,
    pins,
    producers,
    repeaters,
    sequences,
)
from curator.store.sql.session import Session

_PAGE = 500

_is_random = re.compile(r"[0-9a-f]{16}").fullmatch
_decode = msgspec.json.Decoder(Producer).decode


def note_lines(session: Session, lines: Sequence[Event], keys: Mapping[Any, int]) -> None:
    """Update the producers and their ranges of `seq` with these new lines."""
    by_src = defaultdict(list)
    for event in lines:
        if event.src and (not event.rejected or event.records):
            by_src[event.src].append(event)
    if not by_src:
        return
    heard = {src: Producer.of(src, own) for src, own in by_src.items()}
    before = _read(session, [keys[src] for src in heard])
    for known in map(replace, before):
        known.merge(heard[known.src])
        heard[known.src] = known
    _write(session, before, heard.values(), keys)
    note_numbers(session, by_src, keys)


def read_producers(session: Session, srcs: Collection[str] | None) -> list[Producer]:
    if srcs is None:
        return list(map(_decode, session.scalars(select(producers.c.detail))))
    return _read(session, keys_of(session, srcs).values())


def read_repeaters(session: Session) -> list[Producer]:
    return _read(session, session.scalars(select(repeaters.c.src)).all())


def recent_producers(
    database: SqlDatabase,
    service: str | None,
    is_closed: bool | None,
    after: tuple[int, str] | None,
) -> Iterator[Producer]:
    """Yield the producers in pages, each of which has all those heard at its last time."""
    columns, until = producers.c, -after[0] if after else END_OF_TIME
    wanted = [] if service is None else [columns.service == hash_of(service)]
    wanted += [] if is_closed is None else [columns.is_closed == int(is_closed)]
    while True:
        earlier = select(columns.last_heard).where(*wanted, columns.last_heard <= until)
        last = earlier.order_by(columns.last_heard.desc()).offset(_PAGE).limit(1)
        with database.reading() as session:
            since = session.scalar(last)
            page = earlier if since is None else earlier.where(columns.last_heard >= since)
            found = list(map(_decode, session.scalars(page.with_only_columns(columns.detail))))
        for each in sorted(found, key=lambda each: (-each.last_heard, each.src)):
            is_later = after is None or (-each.last_heard, each.src) > after
            if is_later and service in (None, each.service):
                yield each
        if since is None:
            return
        until = since - 1


def count_producers(session: Session) -> tuple[int, int]:
    numbered, still_open = map(read_counters(session).__getitem__, PRODUCER_COUNTERS)
    return numbered, still_open


def restore_producers(
    session: Session, known: Collection[Producer], gaps: Mapping[str, list[tuple[int, int]]]
) -> None:
    keys, _ = intern(session, {producer.src for producer in known})
    own = [keys[producer.src] for producer in known]
    pin(session, own)
    _write(session, _read(session, own), known, keys)
    session.execute(delete(sequences).where(session.dialect.among(sequences.c.src, "keys", own)))
    ranges = []
    for producer in known:
        first = 1
        for low, high in (*gaps.get(producer.src, ()), (producer.last_seq + 1, 0)):
            if first < low:
                ranges.append((keys[producer.src], first, low - 1))
            first = high + 1
    session.insert_rows(sequences, ranges)


def remove_producers(session: Session, srcs: Collection[str]) -> None:
    among, keys = session.dialect.among, keys_of(session, srcs)
    gone = set(keys.values())
    for src in (events.c.src, archived_lines.c.src):
        gone -= set(session.scalars(select(src).where(among(src, "keys", gone)).distinct()))
    _write(session, _read(session, gone), [], keys)
    for src in (producers.c.src, sequences.c.src, repeaters.c.src):
        session.execute(delete(src.table).where(among(src, "keys", gone)))
    # A `src` that someone chose may be the name of a service or a host too.
    random = [key for name, key in keys.items() if key in gone and _is_random(name)]
    session.execute(delete(pins).where(among(pins.c.name, "keys", random)))
    release(session, random)


def _write(
    session: Session, old: Iterable[Producer], new: Collection[Producer], keys: Mapping[Any, int]
) -> None:
    """Store producers in place of what was known of them, and keep their counts."""
    rows = [producer_row(keys[each.src], each) for each in new]
    session.insert_rows(producers, rows, "REPLACE")
    for counter, before, after in zip(
        PRODUCER_COUNTERS, counts_of(old), counts_of(new), strict=True
    ):
        if after != before:
            reserve(session, counter, after - before)


def producer_row(key: int, producer: Producer) -> tuple[Any, ...]:
    detail = msgspec.json.encode(producer).decode()
    indexed = producer.last_heard, int(producer.is_closed), hash_of(producer.service or "")
    return key, producer.lines, detail, *indexed


def counts_of(known: Iterable[Producer]) -> tuple[int, int]:
    """Return what these producers add to `PRODUCER_COUNTERS`."""
    numbered = [producer for producer in known if producer.last_seq]
    return len(numbered), sum(not producer.is_closed for producer in numbered)


def _read(session: Session, keys: Collection[int]) -> list[Producer]:
    found = select(producers.c.detail).where(session.dialect.among(producers.c.src, "keys", keys))
    return list(map(_decode, session.scalars(found)))
