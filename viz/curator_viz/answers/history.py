"""The page of `history`: a step's runs or a dataset's versions, as plots and as a table."""

import json
from collections.abc import Iterator
from math import ceil
from typing import Any, get_args

from dash import html

from curator.analysis.baseline.plots import Plot, PlotPoint, amount_text
from curator.analysis.descriptions import Describer
from curator.analysis.explorer_links import link_of, time_in_link
from curator.analysis.history.answer import History
from curator.analysis.history.changes import Kind
from curator.analysis.history.entries import Entry
from curator.analysis.history.schemas import SchemaColumn
from curator.model.errors import BadInput, NotFound
from curator.model.prov.vocabulary import TABLES
from curator.queries.questions.system_map import ENTRIES, HistoryRequest
from curator_viz.address import Address
from curator_viz.answers import parts
from curator_viz.answers.parts import card, title
from curator_viz.explorer import Explorer
from curator_viz.plots import drawn_by_script, plot_data, point_text
from curator_viz.status import badge, look_of
from curator_viz.widgets import (
    attributes,
    change,
    cut,
    faint,
    link,
    section,
    table,
    vertex_name,
    whole,
)

_TIMES_SHOWN = 8
_ROWS_AT_FIRST = 15


def history_page(explorer: Explorer, here: Address, words: Describer) -> Iterator[Any]:
    asking = title("How has it fared?"), parts.form(here, "Show", id="A step, a table or a file")
    if not (id := here.get("id")):
        yield from asking
        return
    narrowing = parts.form(here, "Narrow", since="7d, or a date", until="now")
    try:
        answer = explorer.ask(HistoryRequest(id=id, limit=ENTRIES, **here.window()))
    except (BadInput, NotFound) as error:
        yield from asking if isinstance(error, NotFound) else [narrowing]
        raise
    yield narrowing
    name = html.Code(cut(words.name(answer.name), 300), className="faint")
    yield html.Div([html.B(answer.headline), *_pages(answer, here), name], className="row")
    yield from _namesakes(answer, words)
    sections = [_schema(answer, words)] if answer.schema_columns else []
    if answer.entries:
        sections = [_lanes(answer, words), *sections, _entries(answer, here, words)]
    yield html.Div(sections, className="history")


def _namesakes(answer: History, words: Describer) -> Iterator[Any]:
    """Link to the other steps and datasets that have the name which was asked for."""
    if others := [other for choice in answer.choices for other in choice.others]:
        names = (link(vertex_name(v, words), "vertex", view="history", id=v.id) for v in others)
        yield html.Div(["These have that name too:", *names], className="row wide faint")


def _pages(answer: History, here: Address) -> Iterator[Any]:
    if answer.truncated:
        until = time_in_link(answer.entries[0].time - 1)
        yield change("← Earlier", here, "button", until=until, pick=None)
    if here.get("until"):
        yield change("Latest →", here, "button", until=None, pick=None)


def _lanes(answer: History, words: Describer) -> html.Section:
    """Render the plots above one another, with a column for each entry."""
    entries, keys = answer.entries, [entry.key for entry in answer.entries]
    lanes = [
        (plot.title, drawn_by_script("plot", plot.title, plot_data(plot, keys, words)))
        for plot in answer.plots
    ]
    for kind in get_args(Kind):
        if any(marks := [_change_mark(entry, kind, words) for entry in entries]):
            lanes.append((f"{kind.title()} changed", drawn_by_script("marks", kind, marks)))
    if any(marks := [_logged_mark(entry, words) for entry in entries]):
        lanes.append(("Logged", drawn_by_script("marks", "Logged", marks)))
    statuses = [_status_mark(entry, words) for entry in entries]
    lanes.append(("Status", drawn_by_script("marks", "Status", statuses)))
    every = ceil(len(entries) / _TIMES_SHOWN)
    times = [
        {"tone": "time", "sign": words.time(entry.time)[5:16]} if at % every == every // 2 else None
        for at, entry in enumerate(entries)
    ]
    lanes.append(("", drawn_by_script("marks", "Times", times)))
    rows = [part for name, lane in lanes for part in (html.Dt(cut(name, 60)), html.Dd(lane))]
    key = html.Span([html.I(className="key-band"), "usual range"], className="faint")
    top = html.Div([_picker(answer, words), key if answer.plots else None], className="row")
    return card(top, html.Dl(rows, className="lanes"))


def _change_mark(entry: Entry, kind: str, words: Describer) -> dict[str, str] | None:
    said = [cut(change.summary, 300) for change in entry.changes if change.kind == kind]
    text = "\n".join([words.time(entry.time)[:19], *said[:5]])
    return {"tone": "", "sign": "◆", "text": text} if said else None


def _logged_mark(entry: Entry, words: Describer) -> dict[str, str] | None:
    text = f"{words.time(entry.time)[:19]}\n{entry.logged}"
    return look_of(_worst_level(entry))._asdict() | {"text": text} if entry.logged else None


def _worst_level(entry: Entry) -> str:
    return "errors" if entry.errors else "warnings"


def _status_mark(entry: Entry, words: Describer) -> dict[str, str]:
    tone, sign = look_of(entry.status)
    said = words.time(entry.time)[:19], entry.failure or entry.status
    return {"tone": tone, "sign": sign or "•", "text": "\n".join(filter(None, said))}


def _picker(answer: History, words: Describer) -> html.Div:
    """Render the place where runs-picker.js offers what to do with the entries that are picked."""
    unusual = answer.unusual()
    entries = [
        {
            "key": entry.key,
            "id": entry.vertex.id,
            "when": time_in_link(entry.at),
            "time": words.time(entry.time)[:19],
            "isTroubled": entry.status == "failed" or entry.key in unusual,
        }
        for entry in answer.entries
    ]
    return html.Div(id="picked", role="status", **attributes(data_entries=json.dumps(entries)))


def _entries(answer: History, here: Address, words: Describer) -> html.Section:
    """List the entries, newest first. At first, older ones are listed only if they stand out."""
    points = [{point.run: point for point in plot.points} for plot in answer.plots]
    unusual, rows = answer.unusual(), []
    for at, entry in reversed(list(enumerate(answer.entries))):
        is_plain = not (
            entry.changes or entry.errors or entry.key in unusual or entry.status == "failed"
        )
        if is_plain and len(answer.entries) - at > _ROWS_AT_FIRST and not here.get("all"):
            continue
        time = words.time(entry.time)[:19]
        notes = [html.Div([badge(None, c.kind), whole(c.summary, 200)]) for c in entry.changes]
        cells = (_cell(p, own.get(entry.key)) for p, own in zip(answer.plots, points, strict=True))
        rows.append(
            [
                html.Button(
                    className="pick", **attributes(data_at=at, aria_label=f"Choose {time}")
                ),
                html.A(time, href=link_of(id=entry.vertex.id, when=time_in_link(entry.at))),
                [badge(entry.status), entry.logged and badge(_worst_level(entry), entry.logged)],
                *cells,
                [entry.failure, *notes],
            ]
        )
    headings = "", "Time", "Status", *(cut(plot.title, 40) for plot in answer.plots), "What changed"
    left_out = len(answer.entries) - len(rows)
    more = faint(change(f"and {left_out:,} more", here, all=1))
    return card(table(headings, rows), more if left_out else None, css_class="entries")


def _cell(plot: Plot, point: PlotPoint | None) -> Any:
    if point and point.unusual:
        return badge("unusual", point_text(plot, point))
    return point and amount_text(point.value, plot.unit)


def _schema(answer: History, words: Describer) -> html.Section:
    versions = [entry.vertex for entry in answer.entries if entry.vertex is not entry.run]
    latest = versions[-1] if versions else answer.of

    def row(column: SchemaColumn) -> list[Any]:
        name: Any = cut(column.name, 200)
        if column.dropped:
            name = html.S(name)
        elif TABLES not in latest.attributes:
            name = link(name, id=f"{latest.id}#{column.name}", dir="both")
        time = html.Time(words.time(column.changed)[:19]) if column.changed else None
        said = column.change and [badge("unusual", column.change), time]
        return [name, html.Code(cut(column.type or "", 200)), said]

    columns = table(("Name", "Type", "Last change"), map(row, answer.schema_columns))
    return card(section("Columns", columns), css_class="entries")
