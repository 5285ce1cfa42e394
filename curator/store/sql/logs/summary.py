"""Counts what the whole log holds."""

from collections import Counter
from collections.abc import Iterator

from sqlalchemy import func, select

from curator.model.event import LEVEL_NUMBERS, EventKind
from curator.store.log_filter import LogFilter
from curator.store.log_store import LogSummary
from curator.store.sql.counters import read_counter
from curator.store.sql.names import NONE, names_of
from curator.store.sql.schema import archived_lines, block_counts, blocks, segments
from curator.store.sql.session import Session
from curator.store.sql.totals.reader import Totals
from curator.store.sql.totals.rows import REJECTED, UNNUMBERED
from curator.store.sql.totals.views import Entry, View, summed


def summarise(session: Session) -> LogSummary:
    entries = list(summed(_entries(session)[0]))
    names = names_of(session, {key[at] for key, *_ in entries for at in (0, 1, 5)})
    levels, counts = Counter[int](), [Counter[str]() for _ in range(3)]
    spans: dict[str, tuple[int, int]] = {}
    provenance = rejected = 0
    for (log, service, kind, level, flags, host), size, earliest, latest, _ in entries:
        if kind == EventKind.LOG:
            levels[level] += size
        else:
            provenance += size
        rejected += size if flags & REJECTED else 0
        for count, key in zip(counts, (service, host, log), strict=True):
            if key in names:
                count[names[key]] += size
        first, last = spans.get(name := names.get(log, ""), (earliest, latest))
        spans[name] = min(first, earliest), max(last, latest)
    services, hosts, logs = (
        dict(sorted(count.items(), key=lambda item: (-item[1], item[0]))) for count in counts
    )
    return LogSummary(
        events=provenance + levels.total(),
        provenance=provenance,
        rejected=rejected,
        first_time=min((first for first, _ in spans.values()), default=None),
        last_time=max((last for _, last in spans.values()), default=None),
        levels={name: levels[n] for name, n in LEVEL_NUMBERS.items() if name and levels[n]},
        services=services,
        hosts=hosts,
        logs=logs,
        spans=spans,
    )


def count_unnumbered(session: Session) -> int:
    entries, others = _entries(session)
    count = sum(size for key, size, *_ in entries if key[4] & UNNUMBERED)
    line, is_theirs = archived_lines.c, session.dialect.among(blocks.c.segment, "ids", others)
    old = select(func.count()).where(line.block == blocks.c.id, is_theirs)
    return count + (session.scalar(old.where((line.src == NONE) | (line.seq <= 0))) or 0)


def _entries(session: Session) -> tuple[list[Entry], set[int]]:
    """Return the entries of the whole log, and the segments that have no totals."""
    everything = LogFilter(provenance=True, as_of=read_counter(session, "events"))
    totals = Totals(session, everything, View.SOURCES)
    every_segment = set(session.scalars(select(segments.c.id)))
    archived, counted = totals.of_segments(every_segment)
    live = totals.of_live_events(at_any_cost=True) or []
    others = every_segment - counted
    return [*live, *archived, *_of_blocks(session, others)], others


def _of_blocks(session: Session, of_segments: set[int]) -> Iterator[Entry]:
    """Count segments by their blocks, which do not tell how many lines are unnumbered."""
    old = block_counts.c
    key = old.log, old.service, old.kind, old.level, old.is_rejected, old.host
    found = select(
        *key, func.sum(old.events), func.min(blocks.c.first_time), func.max(blocks.c.last_time)
    )
    is_theirs = session.dialect.among(blocks.c.segment, "ids", of_segments)
    for *own, size, first, last in session.execute(
        found.where(old.block == blocks.c.id, is_theirs).group_by(*key)
    ):
        yield tuple(own), int(size), first, last, 0
