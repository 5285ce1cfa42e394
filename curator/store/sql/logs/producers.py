"""Tracks who wrote the provenance lines, and which of their sequence numbers have arrived."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import Select, delete, func, select, union_all

from curator.model.event import Event, EventKind
from curator.model.producers import Producer
from curator.store.log_store import SeqRange
from curator.store.sql.logs.conditions import IS_REJECTED
from curator.store.sql.names import NONE, intern, keys_of, names_of, pin, release
from curator.store.sql.schema import archived_lines, events, pins, producers, sequences, statements
from curator.store.sql.session import Session

_IS_ACCEPTED = ~IS_REJECTED | (events.c.records > 0)
_IS_NUMBERED = (events.c.src != NONE) & (events.c.seq > 0) & _IS_ACCEPTED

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
    for known in _read(session, [keys[src] for src in heard]):
        known.merge(heard[known.src])
        heard[known.src] = known
    _write(session, heard.values(), keys)
    numbers = {keys[src]: [e.seq for e in own if e.seq] for src, own in by_src.items()}
    if numbers := {key: seqs for key, seqs in numbers.items() if seqs}:
        _extend_sequences(session, numbers)


def read_producers(session: Session, srcs: Collection[str] | None) -> list[Producer]:
    if srcs is None:
        return list(map(_decode, session.scalars(select(producers.c.detail))))
    return _read(session, keys_of(session, srcs).values())


def read_gaps(session: Session) -> dict[str, list[tuple[int, int]]]:
    with_gaps = select(sequences.c.src).where(sequences.c.first > 1)
    if not (names := names_of(session, set(session.scalars(with_gaps)))):
        return {}
    ranges = select(sequences).where(session.dialect.among(sequences.c.src, "keys", names))
    gaps, reached = defaultdict(list), dict.fromkeys(names, 0)
    for key, first, last in sorted(map(tuple, session.execute(ranges))):
        if first > 1:
            gaps[names[key]].append((reached[key] + 1, first - 1))
        reached[key] = last
    return dict(gaps)


def repeated_ids(session: Session) -> list[int]:
    """Return the ids of the lines that share their `src` and `seq` with another.

    The log is read only if some producer has more lines than sequence numbers.
    """
    numbers = select(func.sum(sequences.c.last - sequences.c.first + 1))
    numbers = numbers.where(sequences.c.src == producers.c.src)
    suspects = select(producers.c.src).where(producers.c.lines > numbers.scalar_subquery())
    if not (keys := session.scalars(suspects).all()):
        return []
    among, old = session.dialect.among, archived_lines.c
    theirs = union_all(
        select(events.c.id, events.c.src, events.c.seq).where(
            _IS_NUMBERED, among(events.c.src, "keys", keys)
        ),
        select(old.id, old.src, old.seq).where(old.seq > 0, among(old.src, "old_keys", keys)),
    ).subquery()
    times = func.count().over(partition_by=(theirs.c.src, theirs.c.seq))
    counted = select(theirs, times.label("times")).subquery()
    found: Select[Any] = select(counted.c.id).where(counted.c.times > 1)
    return list(session.scalars(found.order_by(counted.c.src, counted.c.seq, counted.c.id)))


def count_unnumbered(session: Session) -> int:
    live, old = events.c, archived_lines.c
    conditions = (
        (live.kind != int(EventKind.LOG)) & _IS_ACCEPTED & ~_IS_NUMBERED,
        (old.src == NONE) | (old.seq <= 0),
    )
    return sum(session.scalar(select(func.count()).where(each)) or 0 for each in conditions)


def read_spans(session: Session, ids: Collection[str], has_archive: bool) -> list[SeqRange]:
    named = {key: id for id, key in keys_of(session, ids).items()}
    found = defaultdict(list)
    for table in (events, archived_lines) if has_archive else (events,):
        line, name = table.c, statements.c.name
        ends = func.min(line.time), func.min(line.id), func.min(line.seq), func.max(line.seq)
        for key, src, *own_ends in session.execute(
            select(name, line.src, *ends)
            .join_from(statements, table, line.id == statements.c.event)
            .where(session.dialect.among(name, "keys", named), line.src != NONE)
            .group_by(name, line.src)
        ):
            found[key, src].append(own_ends)
    srcs, spans = names_of(session, {src for _, src in found}), []
    for (key, src), both in found.items():
        times, firsts, lows, highs = zip(*both, strict=True)
        spans.append(
            (min(times), min(firsts), SeqRange(named[key], srcs[src], min(lows), max(highs)))
        )
    return [span for *_, span in sorted(spans)]


def restore_producers(
    session: Session, known: Collection[Producer], gaps: Mapping[str, list[tuple[int, int]]]
) -> None:
    keys, _ = intern(session, {producer.src for producer in known})
    own = [keys[producer.src] for producer in known]
    pin(session, own)
    _write(session, known, keys)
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
    for src in (producers.c.src, sequences.c.src):
        session.execute(delete(src.table).where(among(src, "keys", gone)))
    # A `src` that someone chose may be the name of a service or a host too.
    random = [key for name, key in keys.items() if key in gone and _is_random(name)]
    session.execute(delete(pins).where(among(pins.c.name, "keys", random)))
    release(session, random)


def _write(session: Session, known: Iterable[Producer], keys: Mapping[Any, int]) -> None:
    rows = [(keys[p.src], p.lines, msgspec.json.encode(p).decode()) for p in known]
    session.insert_rows(producers, rows, "REPLACE")


def _read(session: Session, keys: Collection[int]) -> list[Producer]:
    found = select(producers.c.detail).where(session.dialect.among(producers.c.src, "keys", keys))
    return list(map(_decode, session.scalars(found)))


def _extend_sequences(session: Session, numbered: Mapping[int, list[int]]) -> None:
    # Only ranges that end near or after the new numbers can touch them.
    is_near = sequences.c.last >= min(map(min, numbered.values())) - 1
    touched = session.dialect.among(sequences.c.src, "keys", numbered), is_near
    ranges = {src: [(seq, seq) for seq in seqs] for src, seqs in numbered.items()}
    for src, first, last in session.execute(select(sequences).where(*touched)):
        ranges[src].append((first, last))
    session.execute(delete(sequences).where(*touched))
    session.insert_rows(
        sequences, [(src, *span) for src in ranges for span in _joined(ranges[src])]
    )


def _joined(ranges: Iterable[tuple[int, int]]) -> list[list[int]]:
    """Merge the ranges that overlap or touch."""
    joined: list[list[int]] = []
    for first, last in sorted(ranges):
        if not joined or first > joined[-1][1] + 1:
            joined.append([first, last])
        elif last > joined[-1][1]:
            joined[-1][1] = last
    return joined
