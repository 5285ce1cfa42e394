"""The answer to `history`."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from curator.analysis.baseline.plots import LEARNED_FROM, Plot, plot_of
from curator.analysis.descriptions import counted
from curator.analysis.explorer_links import link_of, time_in_link
from curator.analysis.history.entries import Entries, Entry, dataset_entries, step_entries
from curator.analysis.history.schemas import SchemaColumn, schema_history
from curator.analysis.reply import Reply, Row, row_time
from curator.analysis.reply_fields import Link, Time
from curator.analysis.runs.liveness import RUNNING
from curator.analysis.system_map.steps import Step, last_time
from curator.model.errors import NotFound
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import SERVICE
from curator.model.times import EARLIEST, END_OF_TIME, now
from curator.store import Database
from curator.store.collector import collector_paused


@dataclass
class History(Reply):
    cites = True
    columns = "time", "id", "status", "unusual", "changes"

    of: Vertex
    kind: Literal["step", "dataset"]
    # A dataset whose runs each write a file of their own is named by a pattern, as `out/*.csv` is.
    name: str
    service: str | None
    # Oldest first.
    entries: list[Entry]
    # Whether the limit left out earlier entries of the range.
    truncated: bool
    plots: list[Plot]
    schema_columns: list[SchemaColumn]
    # Whether it is a dataset that no known step writes.
    source: bool
    # How late its next run or version is, if it keeps a schedule and has missed it.
    overdue: str | None
    link: Link
    headline: str = field(init=False)

    def __post_init__(self) -> None:
        self.headline = self._headline()

    def unusual(self) -> dict[str, list[str]]:
        """Return, for each entry that has any, the titles of the plots whose range it left."""
        found: dict[str, list[str]] = {}
        for plot in self.plots:
            for point in (point for point in plot.points if point.unusual):
                found.setdefault(point.run, []).append(plot.title)
        return found

    def to_rows(self) -> list[Row]:
        """Return a row for each run or version, with a column for each plot."""
        unusual = self.unusual()
        plots = {p.title.lower(): {each.run: each.value for each in p.points} for p in self.plots}
        return [
            {title: values.get(entry.key) for title, values in plots.items()}
            | {
                "time": row_time(entry.time),
                "id": entry.vertex.id,
                "status": entry.status,
                "unusual": ", ".join(unusual.get(entry.key, ())),
                "changes": "; ".join(change.summary for change in entry.changes),
            }
            for entry in self.entries
        ]

    def remarks(self) -> list[str]:
        return [self.headline]

    def _headline(self) -> str:
        noun = "run" if self.kind == "step" else "version"
        if not self.entries:
            return f"It has no {noun} in this range."
        failed = sum(entry.status == "failed" for entry in self.entries)
        count = sum(self.kind == "step" or e.vertex is not e.run for e in self.entries)
        said = [f"{'The last ' if self.truncated else ''}{counted(count, noun)}."]
        if failed:
            said.append(f"{counted(failed, 'run')} failed.")
        if erring := sum(bool(entry.errors) for entry in self.entries):
            said.append(f"{counted(erring, 'run')} logged errors.")
        if unusual := len(self.unusual()):
            said.append(f"{unusual:,} left the usual range.")
        elif any(point.high is not None for plot in self.plots for point in plot.points):
            said.append("None left the usual range.")
        elif self.plots:
            said.append("They are too few to show a usual range.")
        if self.source:
            said.append("No known step writes it, so this is only what its readers found.")
        return " ".join([*said, self.overdue] if self.overdue else said)


@collector_paused()
def history(
    database: Database, vertex: Vertex, since: int | None, until: int | None, limit: int
) -> History:
    """Return the last `limit` runs of the vertex's step, or versions of its dataset, in a range."""
    if vertex.kinds == {"agent"}:
        raise NotFound(f"{vertex.label} is an agent. Only a step or a dataset has a history.")
    is_step, last = "activity" in vertex.kinds, END_OF_TIME if until is None else until
    # The earlier runs are read too, so that the first entries have a usual range and changes.
    read = step_entries if is_step else dataset_entries
    found = read(database, vertex, last, limit + LEARNED_FROM)
    every = sorted((e for e in found.entries if e.time <= last), key=lambda e: (e.time, e.key))
    in_range = [each for each in every if each.time >= (EARLIEST if since is None else since)]
    shown = in_range[-limit:]
    _tell_generations_apart(every)
    versions = [] if is_step else [(e.key, e.time, e.vertex) for e in every]
    schema, schema_changes = schema_history(versions)
    for entry in (entry for entry in shown if entry.key in schema_changes):
        entry.changes = [*entry.changes, schema_changes[entry.key]]
    return History(
        vertex,
        "step" if is_step else "dataset",
        found.name,
        vertex.text(SERVICE) if is_step else None,
        shown,
        len(in_range) > len(shown),
        _plots(found, every, {entry.key for entry in shown}),
        schema,
        found.is_source,
        _overdue(database, every, is_step) if until is None and not found.is_source else None,
        link_of(view="history", id=vertex.id, since=time_in_link(since), until=time_in_link(until)),
    )


def _overdue(database: Database, entries: list[Entry], is_step: bool) -> str | None:
    runs = [entry.run for entry in entries if entry.run]
    if not runs or entries[-1].status == RUNNING:
        return None
    said = Step(database.graph, runs).overdue(now())
    return said and f"{'It' if is_step else 'Its step'} {said}."


def _tell_generations_apart(entries: list[Entry]) -> None:
    counts = Counter(entry.vertex.id for entry in entries)
    for entry in entries:
        if counts[entry.vertex.id] > 1 and entry.run:
            entry.at = Time(last_time(entry.run))


def _plots(found: Entries, entries: list[Entry], shown: set[str]) -> list[Plot]:
    times, plots = {entry.key: int(entry.time) for entry in entries}, []
    for (title, unit), column in found.numbers.items():
        values = {key: value for key, value in column.items() if key in times}
        plot = plot_of(title, unit, values, times, found.lanes)
        plot.points = [point for point in plot.points if point.run in shown]
        if plot.points:
            plots.append(plot)
    # A dataset's own numbers come before the duration of its step.
    return sorted(plots, key=lambda plot: plot.unit == "seconds" and plot.title != "Duration")
