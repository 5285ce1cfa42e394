"""Activities as a list of jobs."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from math import isfinite
from typing import Literal

from curator.analysis.descriptions import counted, failure_of, status_of
from curator.analysis.explorer_links import link_to
from curator.analysis.lineage.logs import with_nested
from curator.analysis.reply import Row, row_time
from curator.analysis.reply_fields import Internal, Link, Time
from curator.analysis.runs.imported import imported, with_stated_times
from curator.analysis.runs.liveness import PRESUMED_DEAD, RUNNING, UNFINISHED, Life, lives_of
from curator.analysis.runs.spark_crashes import Crash, crashes_of, may_have_crashed
from curator.analysis.runs.steps import duration_of, end_of, last_lines, start_of, stated_start
from curator.formats.openlineage.spark import SPARK
from curator.formats.openlineage.terms import INTEGRATION
from curator.model.event import LEVELS, Event, EventKind
from curator.model.line import read_line
from curator.model.prov import vocabulary as term
from curator.model.prov.values import has_values
from curator.model.prov.vertices import Vertex
from curator.model.times import EARLIEST, END_OF_TIME, SECOND, now
from curator.store import Database, LogFilter, Query
from curator.store.graph_store import Batch

Status = Literal["ok", "failed", "running", "dead", "unfinished"]
# What is asked for -> the states that it selects.
STATUSES = {
    "ok": {"ok"},
    "failed": {"failed"},
    RUNNING: {RUNNING},
    "dead": {PRESUMED_DEAD},
    UNFINISHED: {RUNNING, PRESUMED_DEAD, UNFINISHED},
}
_OF_OPEN_RUNS = RUNNING, "dead", UNFINISHED
_GROWTH, _SPARK_RUNS = 4, 5000


@dataclass(frozen=True, kw_only=True)
class RunFilter:
    name: str | None = None
    service: str | None = None
    host: str | None = None
    # Those three match any part of a value, in any letter case.
    partial: bool = False
    status: str | None = None
    # The run was in progress at some time between these.
    since: int | None = None
    until: int | None = None
    # Select only this activity and those nested in it.
    under: str | None = None
    # List the earliest started first. It needs `under`.
    as_timeline: bool = False
    # Begin after the run that has this `position`.
    after: tuple[int, str] | None = None

    @property
    def texts(self) -> dict[str, str]:
        wanted = {term.LABEL: self.name, term.SERVICE: self.service, term.HOST: self.host}
        return {name: text for name, text in wanted.items() if text}

    @property
    def attributes(self) -> dict[str, str]:
        """Return the whole values that a run must have, by which the index can find it."""
        return {} if self.partial else self.texts

    def position(self, activity: Vertex) -> tuple[int, str]:
        """Return the key by which runs are sorted and paged, the greatest first."""
        return -start_of(activity) if self.as_timeline else activity.last_seen or 0, activity.id

    def admits(self, activity: Vertex) -> bool:
        """Return whether the activity matches, as far as its vertex alone can tell."""
        status = activity.status or UNFINISHED
        return (
            "activity" in activity.kinds
            and has_values(activity.attributes, {k: [v] for k, v in self.attributes.items()})
            and (not self.partial or self._has_parts(activity, self.texts))
            and (
                self.status in (None, "", status)
                or status == UNFINISHED
                or may_have_crashed(activity)
            )
            and (self.after is None or self.position(activity) < self.after)
            and (self.until is None or start_of(activity) <= self.until)
        )

    def admits_life(self, life: Life) -> bool:
        is_recent = self.since is None or life.state == RUNNING or life.last_sign >= self.since
        return is_recent and (not self.status or life.state in STATUSES[self.status])

    def may_admit_step(self, run: Vertex) -> bool:
        """Return whether any run of this one's step may hold the parts that are asked for."""
        # A run with no label is listed by its id, which the step's other runs do not share.
        shared = [term.SERVICE, term.LABEL] if run.text(term.LABEL) else [term.SERVICE]
        return self._has_parts(run, shared)

    def _has_parts(self, activity: Vertex, names: Iterable[str]) -> bool:
        for name in self.texts.keys() & names:
            shown = activity.label if name == term.LABEL else activity.text(name) or ""
            if self.texts[name].casefold() not in shown.casefold():
                return False
        return True


@dataclass
class Progress:
    done: int | float | None
    total: int | float | None
    note: str | None
    time: Time

    def __str__(self) -> str:
        done, total = (f"{n:,}" if n is not None else "" for n in (self.done, self.total))
        return " ".join(filter(None, (f"{done}/{total}" if total else done, self.note)))


@dataclass
class Run:
    id: str
    name: str
    service: str | None
    host: str | None
    status: str | None
    failure: str | None
    started: Time
    ended: Time | None
    last_seen: Time
    # The duration. For a run that has not ended, it is until now or its last sign of life.
    seconds: float | None
    parent: Vertex | None
    progress: Progress | None
    # How many lines it logged, in all and at each level.
    lines: int
    levels: dict[str, int]
    link: Link
    # No record says when it began, so `started` is only when its document was imported.
    is_undated: Internal[bool] = False

    def to_row(self) -> Row:
        plain = "id", "name", "service", "host", "status", "failure", "seconds", "lines"
        times = {"started": row_time(self.started), "ended": row_time(self.ended)}
        parent = {"parent": self.parent.id if self.parent else None}
        return {name: getattr(self, name) for name in plain} | times | parent

    @property
    def logged(self) -> str:
        errors = self.levels.get("ERROR", 0) + self.levels.get("CRITICAL", 0)
        counts = (self.levels.get("WARNING", 0), "warning"), (errors, "error")
        worst = ", ".join(counted(*each) for each in counts if each[0])
        return f"{self.lines:,} ({worst})".removesuffix(" ()")


def runs(
    database: Database, where: RunFilter, limit: int = 0
) -> tuple[list[Run], tuple[int, str] | None]:
    """Return the runs that match the filter, and the position of the last if more follow it."""
    wanted = limit + 1 if limit else 0
    chosen, lives, seen = list[Vertex](), dict[str, Life](), set[str]()
    crashes: dict[str, Crash] = {}
    for candidates, horizon in _candidates(database.graph, where, wanted or sys.maxsize):
        timed = with_stated_times(database.graph, [c for c in candidates if c.id not in seen])
        seen.update(each.id for each in timed)
        admitted = sorted(filter(where.admits, timed), key=where.position, reverse=True)
        is_sure = not where.status and where.since is None
        admitted = admitted[: wanted or None] if is_sure else admitted
        lives |= lives_of(database, admitted)
        crashes |= crashes_of(database, admitted)
        crashed = (each for each in admitted if each.id in crashes)
        lives |= {run.id: _life(run, {})._replace(state="failed") for run in crashed}
        chosen += [each for each in admitted if where.admits_life(_life(each, lives))]
        chosen = sorted(chosen, key=where.position, reverse=True)[: wanted or None]
        is_full = limit and len(chosen) > limit
        if is_full and horizon is not None and (chosen[-1].last_seen or 0) > horizon:
            break
    page = chosen[: limit or None]
    last = where.position(page[-1]) if len(page) < len(chosen) else None
    return _described(database, page, lives, crashes), last


def _life(activity: Vertex, lives: dict[str, Life]) -> Life:
    ended = Life(status_of(activity), end_of(activity) or activity.last_seen or 0)
    return lives.get(activity.id, ended)


def _candidates(graph: Query, where: RunFilter, size: int) -> Iterator[Batch]:
    """Yield the runs that may match, the last seen first. A run may come more than once."""
    if where.under:
        nested = graph.subgraph(with_nested(graph, [where.under]), frozenset())
        yield Batch(list(nested.vertices.values()), None)
    elif where.status in _OF_OPEN_RUNS:
        yield from _unfinished(graph, where, size)
    else:
        yield from _last_active(graph, where, size)
        if where.since is not None and not where.status:
            # Its lines or its process may show that a run is alive long after its last record.
            yield from _unfinished(graph, where, size)


def _unfinished(graph: Query, where: RunFilter, size: int) -> Iterator[Batch]:
    """Yield them in growing batches, since it is slow to find out which of them are alive."""
    waiting = sorted(graph.unfinished_activities(), key=where.position, reverse=True)
    while waiting:
        some, waiting, size = waiting[:size], waiting[size:], size * _GROWTH
        yield Batch(some, waiting[0].last_seen or 0 if waiting else None)


def _last_active(graph: Query, where: RunFilter, size: int) -> Iterator[Batch]:
    since = EARLIEST if where.since is None else where.since
    ends = where.until, where.after[0] if where.after else None
    until = min((time for time in ends if time is not None), default=END_OF_TIME)
    terms = list(where.attributes.items())
    if where.status == "failed":
        # Only its log shows that a Spark application has failed, so no index lists it.
        sparks = graph.last_active((), [(INTEGRATION, SPARK), *terms], since, until, _SPARK_RUNS)
        found = (run for batch in sparks for run in batch.vertices)
        yield Batch(list(islice(found, _SPARK_RUNS)), END_OF_TIME)
        # The store begins with the first term, and a failure is rarer than a name.
        terms.insert(0, (term.STATUS, "failed"))
    batches = graph.last_active((), terms, since, until, size)
    if not (where.partial and (where.name or where.service)):
        yield from batches
        return
    yield (first := next(batches))
    if first.horizon is None:
        return
    # The part is rare, so read the runs of its steps instead of every step's.
    name = term.LABEL if where.name else term.SERVICE
    steps = list(filter(where.may_admit_step, graph.latest_runs(END_OF_TIME, sys.maxsize)))
    unnamed = graph.recent_runs([s for s in steps if not s.text(name)], END_OF_TIME, sys.maxsize)
    yield Batch([run for own in unnamed for run in own], END_OF_TIME)
    if names := {(name, text) for step in steps if (text := step.text(name))}:
        yield from graph.last_active(names, terms, since, until, size)


def _described(
    database: Database, activities: list[Vertex], lives: dict[str, Life], crashes: dict[str, Crash]
) -> list[Run]:
    ids, logs = [activity.id for activity in activities], database.logs
    levels = logs.count_by_activity(LogFilter(activities=ids))
    progress = last_lines(logs, ids, 1, LogFilter(only_provenance=True))
    parent_ids = {id for activity in activities if (id := activity.text(term.PARENT))}
    parents = database.graph.subgraph(parent_ids, frozenset()).vertices
    undated = imported(logs, [each for each in activities if not stated_start(each)])

    def described(activity: Vertex) -> Run:
        id, start, end = activity.id, start_of(activity), end_of(activity)
        state, last_sign = _life(activity, lives)
        until = now() if state == RUNNING else last_sign
        took = max(until - start, 0) if id in lives else duration_of(activity)
        counts = levels.get(id, Counter())
        return Run(
            id,
            activity.label,
            activity.text(term.SERVICE),
            activity.text(term.HOST),
            state or None,
            crashes[id].summary if id in crashes else failure_of(activity) or None,
            Time(start),
            None if end is None else Time(end),
            Time(last_sign if id in lives else activity.last_seen or 0),
            None if took is None else took / SECOND,
            parents.get(activity.text(term.PARENT) or ""),
            _progress(progress[id][0]) if id in progress else None,
            counts.total(),
            {level: counts[level] for level in LEVELS if counts[level]},
            link_to(activity),
            id in undated,
        )

    return list(map(described, activities))


def _progress(event: Event) -> Progress | None:
    words = (read_line(event.message).words or {}) if event.kind is EventKind.PROVENANCE else {}
    if "done" not in words or event.rejected:
        return None
    done, total = (_number(words.get(name, "")) for name in ("done", "total"))
    return Progress(done, total, words.get("note"), Time(event.time or 0))


def _number(text: str) -> float | None:
    with suppress(ValueError):
        if isfinite(number := float(text)):
            return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return None
