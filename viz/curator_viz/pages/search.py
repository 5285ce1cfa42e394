"""The search results page, and the suggestions shown while typing."""

from collections.abc import Mapping
from typing import Any

from dash import html

from curator.analysis.titles import distinct_titles
from curator.model.prov.graph import Graph
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import LABEL
from curator.queries.questions.search import SearchReply, SuggestRequest
from curator_viz.address import Address
from curator_viz.explorer import Explorer
from curator_viz.graph.captions import kind_of
from curator_viz.widgets import change, cut, faint, link, shape, status_badge, table

_OPENED_TOGETHER = 20
_SUGGESTED = 7


def lineage_address(vertex: Vertex, direction: str | None) -> Address:
    return Address().changed(id=vertex.id, dir=direction)


def results_page(explorer: Explorer, text: str, found: SearchReply) -> list[Any]:
    words, count = explorer.describer(), len(found.vertices)
    if not count:
        close = [link(name, "chip", q=name) for name in found.close]
        return [
            html.H2(f"Nothing is named “{cut(text, 100)}”"),
            html.P(cut(found.problem)) if found.problem else None,
            html.Div(["Did you mean", *close] if close else [], className="row"),
            faint(
                "Try a file name, part of a label or an id, or KEY=VALUE. Any log lines are below."
            ),
        ]
    many = f"More than {count:,}" if found.is_cut else f"{count:,}"
    matches = "matches" if count > 1 else "match"
    heading: list[Any] = [html.H2(f"{many} {matches} for “{cut(text, 100)}”")]
    if 1 < count <= _OPENED_TOGETHER:
        heading.append(link("Open them together", "button", id=[v.id for v in found.vertices]))
    titles = distinct_titles(found.vertices, words)

    def row(vertex: Vertex) -> list[Any]:
        seen = words.time(vertex.last_seen)[:19] if vertex.last_seen else ""
        return [
            named_link(vertex, titles, _opening(vertex, text if found.is_by_part else None)),
            status_badge(vertex),
            html.Code(cut(words.short_handle(vertex), 60)),
            html.Time(f"imported {seen}" if vertex.id in found.imported else seen),
        ]

    here = Address().changed(q=text)
    return [
        html.Div(heading, className="row"),
        table(("Name", "Status", "Id", "Last seen"), map(row, found.vertices[: found.limit])),
        *more_link(None if found.is_cut else count, found.limit, here),
    ]


def suggested(explorer: Explorer, text: str) -> list[Any]:
    if not text:
        return []
    found = explorer.ask(SuggestRequest(text=text, listed=_SUGGESTED))
    titles = distinct_titles(found.vertices, explorer.describer())
    return [
        *(link(name, q=name) for name in found.labels),
        *(named_link(vertex, titles, _opening(vertex, text)) for vertex in found.vertices),
        link(f"Search the logs for “{cut(text, 60)}”", "faint", view="logs", text=text),
    ]


def named_link(vertex: Vertex, titles: Mapping[str, tuple[str, str]], href: str) -> html.A:
    """Link to a vertex under the title and the place that tell it from others in its list."""
    title, place = titles[vertex.id]
    name = [
        shape(kind_of(vertex, Graph())),
        html.Span(cut(title, 200), className="name"),
        html.Span(cut(place, 200), className="faint"),
    ]
    return html.A(name, href=href, className="vertex", title=cut(vertex.label))


def more_link(total: int | None, listed: int, here: Address) -> list[Any]:
    """Return a link that lists more, if there are more. A `total` of None is not known."""
    if total is not None and total <= listed:
        return []
    text = "Show more" if total is None else f"And {total - listed:,} more"
    return [html.P(change(text, here, "", listed=10 * listed))]


def _opening(vertex: Vertex, part: str | None) -> str:
    """Return a match's address. One that was found by its label stands for all of that label."""
    if part and LABEL in vertex.attributes and part.lower() in vertex.label.lower():
        return Address().changed(q=vertex.label).query
    # A search for such an id might lead back to this list, or on to a later version.
    if vertex.id == vertex.label:
        return lineage_address(vertex, "both").query
    return Address().changed(q=vertex.id).query
