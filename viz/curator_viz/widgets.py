"""Small parts that the pages share. Text goes in as children, which Dash never reads as markup."""

import json
from collections.abc import Iterable
from itertools import chain, repeat
from typing import Any

from dash import html

from curator.analysis.descriptions import Describer, status_of
from curator.analysis.titles import title_and_place
from curator.model.prov.graph import Graph
from curator.model.prov.vertices import Vertex
from curator_viz.address import Address, Change, values_of
from curator_viz.graph.captions import kind_of
from curator_viz.graph.marks import Marks
from curator_viz.status import badge

_LONGEST_TEXT, _LONGEST_OPENED = 2000, 200_000


def attributes(**named: object) -> dict[str, Any]:
    """Turn underscores into hyphens, because Dash needs `data-` and `aria-` names spelt so."""
    return {name.replace("_", "-"): value for name, value in named.items()}


def link(children: Any, css_class: str = "", **parameters: Change) -> html.A:
    """Link to another view, which has only these parameters."""
    return html.A(children, href=Address().changed(**parameters).query, className=css_class)


def change(children: Any, here: Address, css_class: str = "", **changes: Change) -> html.A:
    """Link to this view with some changes. A click applies them to the address as it is then."""
    href = here.changed(**changes).query
    to_set = json.dumps({name: values_of(value) for name, value in changes.items()})
    return html.A(children, href=href, className=css_class, **attributes(data_set=to_set))


def selecting(id: str) -> dict[str, Any]:
    """Return the address changes that select a vertex and list its lines."""
    return {
        "sel": id,
        "of": id,
        "scope": "own",
        "edge": None,
        "fold": None,
        "event": None,
        "listed": None,
    }


def shape(kind: str) -> html.Span:
    return html.Span(
        className=f"shape {kind}", role="img", title=kind, **attributes(aria_label=kind)
    )


def vertex_name(vertex: Vertex, words: Describer, graph: Graph | None = None) -> list[Any]:
    title, place = title_and_place(vertex, words)
    return [
        shape(kind_of(vertex, graph or Graph())),
        html.Span(cut(title, 200), className="name"),
        html.Span(cut(place, 200), className="faint"),
    ]


def badges(marks: Marks, is_one_vertex: bool = True) -> list[html.Span]:
    return [badge(name, text) for name, text in marks.words(is_one_vertex).items()]


def status_badge(vertex: Vertex) -> list[html.Span]:
    return [badge(status)] if (status := status_of(vertex)) else []


def facts(rows: Iterable[tuple[str, Any]]) -> html.Dl:
    """Render names and values as a definition list, skipping empty values."""
    pairs = ((html.Dt(cut(name, 200)), html.Dd(value)) for name, value in rows if value)
    return html.Dl([part for pair in pairs for part in pair])


def table(
    headings: Iterable[str], rows: Iterable[Iterable[Any]], marks: Iterable[dict[str, Any]] = ()
) -> html.Table:
    """Render a table. `marks` has attributes for its rows, in their order."""
    head = html.Thead(html.Tr([html.Th(text, scope="col") for text in headings]))
    marked = zip(rows, chain(marks, repeat({})), strict=False)
    body = [html.Tr(list(map(html.Td, row)), **named) for row, named in marked]
    return html.Table([head, html.Tbody(body)])


def panel_title(name: Any, here: Address, **unselected: None) -> html.Div:
    close = change("Close", here, "close", **unselected | {"listed": None})
    return html.Div([html.H2(name), close], className="title")


def section(title: str, *children: Any) -> html.Section:
    return html.Section([html.H3(title), *children])


def notice(title: str, *paragraphs: Any) -> html.Div:
    return html.Div(
        [html.H2(title), *(html.P(with_code(p)) for p in paragraphs)],
        className="notice",
        role="alert",
    )


def faint(text: Any) -> html.P:
    return html.P(with_code(text), className="faint")


def with_code(text: Any) -> Any:
    """Render what a sentence has between backticks as code. All of it stays text."""
    if not isinstance(text, str) or not (parts := text.split("`"))[2::2] or len(parts) % 2 == 0:
        return text
    return [html.Code(part) if at % 2 else part for at, part in enumerate(parts)]


def cut(text: str, letters: int = _LONGEST_TEXT) -> str:
    return text if len(text) <= letters else f"{text[:letters]}…"


def whole(text: str, letters: int = _LONGEST_TEXT) -> Any:
    """Render text. If it is long, show its start, which opens to the rest."""
    if len(text) <= letters:
        return text
    return html.Details(
        [html.Summary(cut(text, letters)), cut(text, _LONGEST_OPENED)], className="whole"
    )
