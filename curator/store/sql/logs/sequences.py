"""Tracks which of each producer's sequence numbers have arrived, and which have come twice."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import Select, delete, func, select, union_all

from curator.model.event import Event, EventKind
from curator.model.producers import Producer
from curator.store.log_store import SeqRange
from curator.store.sql.logs.conditions import IS_REJECTED
from curator.store.sql.logs.event_rows import read_events
from curator.store.sql.names import NONE, keys_of, names_of
from curator.store.sql.schema import (
    archived_lines,
    events,
    repeaters,
    sequences,
    statements,
)
from curator.store.sql.session import Session

_IS_ACCEPTED = ~IS_REJECTED | (events.c.records > 0)
_IS_NUMBERED = (events.c.src != NONE) & (events.c.seq > 0) & _IS_ACCEPTED
IS_UNNUMBERED = (events.c.kind != int(EventKind.LOG)) & _IS_ACCEPTED & ~_IS_NUMBERED


def note_numbers(
    session: Session, by_src: Mapping[str, list[Event]], keys: Mapping[Any, int]
) -> None:
    """Add the numbers of these new lines, which are stored already, to their producers' ranges."""
    numbered = {keys[src]: [event for event in own if event.seq] for src, own in by_src.items()}
    numbered = {key: own for key, own in numbered.items() if own}
    if numbered and (repeats := _extend_sequences(session, numbered)):
        _note_repeats(session, repeats, keys)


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


def repeated_ids(session: Session, suspects: Collection[Producer]) -> list[int]:
    """Return the ids of the lines that share their `src` and `seq` with another.

    The log is read only for the suspects, and only from when they were first heard.
    """
    if not suspects:
        return []
    keys = keys_of(session, [producer.src for producer in suspects]).values()
    since = min(producer.first_heard for producer in suspects)
    among, old = session.dialect.among, archived_lines.c
    theirs = union_all(
        select(events.c.id, events.c.src, events.c.seq).where(
            _IS_NUMBERED, among(events.c.src, "keys", keys), events.c.time >= since
        ),
        select(old.id, old.src, old.seq).where(old.seq > 0, among(old.src, "old_keys", keys)),
    ).subquery()
    times = func.count().over(partition_by=(theirs.c.src, theirs.c.seq))
    counted = select(theirs, times.label("times")).subquery()
    found: Select[Any] = select(counted.c.id).where(counted.c.times > 1)
    return list(session.scalars(found.order_by(counted.c.src, counted.c.seq, counted.c.id)))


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


def _note_repeats(session: Session, lines: list[Event], keys: Mapping[Any, int]) -> None:
    """List the producers of these stored lines, unless each is a copy of an earlier line.

    Shippers often send a line twice. The copy has the same time, by which the first is found.
    """
    among = session.dialect.among
    same_time = select(events).where(
        among(events.c.time, "times", {line.time or 0 for line in lines}),
        among(events.c.src, "keys", {keys[line.src] for line in lines}),
        _IS_NUMBERED,
    )
    firsts: dict[object, int] = {}
    for event in read_events(session, session.execute(same_time.order_by(events.c.id)).all()):
        firsts.setdefault((event.src, event.seq, event.message), event.id or 0)
    differing = {keys[e.src] for e in lines if firsts.get((e.src, e.seq, e.message), e.id) == e.id}
    session.insert_columns(repeaters, [list(differing)], "IGNORE")


def _extend_sequences(session: Session, numbered: Mapping[int, list[Event]]) -> list[Event]:
    """Add the lines' numbers to their producers' ranges. Return the lines that repeat a number."""
    # Only ranges that end near or after the new numbers can touch them.
    least = min(line.seq or 0 for lines in numbered.values() for line in lines)
    touched = (
        session.dialect.among(sequences.c.src, "keys", numbered),
        sequences.c.last >= least - 1,
    )
    known = defaultdict(list)
    for src, first, last in sorted(map(tuple, session.execute(select(sequences).where(*touched)))):
        known[src].append((first, last))
    session.execute(delete(sequences).where(*touched))
    rows, repeats = [], list[Event]()
    for src, lines in numbered.items():
        seqs = [line.seq or 0 for line in lines]
        joined = _joined([*known[src], *zip(seqs, seqs, strict=True)])
        rows += [(src, *span) for span in joined]
        if _size(joined) < _size(known[src]) + len(seqs):
            repeats += _repeating(lines, known[src])
    session.insert_rows(sequences, rows)
    return repeats


def _repeating(lines: list[Event], known: list[tuple[int, int]]) -> Iterator[Event]:
    seen = set()
    for line in lines:
        at = bisect_right(known, line.seq or 0, key=itemgetter(0))
        if line.seq in seen or (at and (line.seq or 0) <= known[at - 1][1]):
            yield line
        seen.add(line.seq)


def _size(ranges: Iterable[Sequence[int]]) -> int:
    return sum(last - first + 1 for first, last in ranges)


def _joined(ranges: Iterable[tuple[int, int]]) -> list[list[int]]:
    """Merge the ranges that overlap or touch."""
    joined: list[list[int]] = []
    for first, last in sorted(ranges):
        if not joined or first > joined[-1][1] + 1:
            joined.append([first, last])
        elif last > joined[-1][1]:
            joined[-1][1] = last
    return joined
