"""The panel beside the drawing: a vertex, an edge, a fold, or the lineage as a whole."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from dash import html

from curator.analysis.descriptions import Describer, failure_of, kinds_of
from curator.analysis.runs.steps import duration_of, end_of, start_of
from curator.analysis.runtime_descriptions import other_attributes, runtime_rows
from curator.model.event import Event
from curator.model.prov import vocabulary as term
from curator.model.prov.edges import Edge
from curator.model.prov.values import Attributes
from curator.model.prov.vertices import Vertex
from curator.model.times import SECOND, from_iso
from curator.queries.questions.logs import EventsRequest
from curator.queries.questions.vertices import EdgeRequest, ShowRequest, VertexDetails
from curator.queries.questions.why import WhyRequest
from curator_viz.address import Address
from curator_viz.explorer import Explorer
from curator_viz.graph.captions import caption_of
from curator_viz.graph.hubs import OPENED_AT_ONCE, DrawnNode, key_of
from curator_viz.graph.lineage import DrawnLineage
from curator_viz.graph.marks import Marks
from curator_viz.pages.findings import findings_list
from curator_viz.pages.statements import LINES_LISTED, stated_at
from curator_viz.widgets import (
    badges,
    change,
    cut,
    facts,
    faint,
    link,
    section,
    selecting,
    status_badge,
    vertex_name,
)

_LISTED = 8
_ATTRIBUTES = 100
# The top of the panel already shows these attributes, so the list of attributes omits them.
_SAID_ABOVE = (term.LABEL, term.STATUS, term.PARENT, term.SERVICE, term.HOST)
_TIMES = term.START_TIME, term.END_TIME


class DetailsPanel:
    def __init__(self, explorer: Explorer, lineage: DrawnLineage, here: Address, words: Describer):
        self._explorer = explorer
        self._lineage, self._here, self._words = lineage, here, words

    def panel(self) -> tuple[list[Any], str | None]:
        """Return the panel's contents, and the key of the element to highlight in the drawing."""
        here, picture = self._here, self._lineage.picture
        if node := picture.nodes.get(here.get("fold") or ""):
            return self._fold(node), node.key
        if not (id := here.get("sel")):
            return self._whole(), None
        if edge_id := here.get("edge"):
            reply = self._explorer.ask(EdgeRequest(source=id, edge=edge_id, listed=LINES_LISTED))
            if edge := reply.edge or self._lineage.graph.edge(edge_id):
                ends = (picture.place.get(end or "", "") for end in (id, edge.target))
                return self._edge(edge, reply.stated_by), key_of(*ends, edge.relation)
        if details := self._details_of(id):
            return self._vertex(details), picture.place.get(id)
        return [self._title("Not in the graph"), faint(f"No record of {cut(id)} has come.")], None

    def _details_of(self, id: str) -> VertexDetails | None:
        request = ShowRequest(id=[id], exactly=True, listed=_LISTED, with_family=True)
        return next(iter(self._explorer.ask(request).vertices), None)

    def _whole(self) -> list[Any]:
        """Describe the lineage as a whole, for when nothing is selected."""
        lineage, here = self._lineage, self._here
        direction = here.get("dir") or "up"
        starts = [lineage.graph.vertices[id] for id in lineage.starts]
        parts, details = [], self._details_of(starts[0].id) if len(starts) == 1 else None
        if direction != "down":
            answer = self._explorer.ask(
                WhyRequest(id=lineage.starts, at=here.get("when"), limit=_LISTED)
            )
            parts.append(section("What went wrong", *findings_list(answer, here, self._words)))
        if direction != "up":
            parts.append(section("Trouble in this drawing", self._trouble()))
        return [
            html.Div(_questions(lineage.starts, here.get("when")), className="row"),
            *parts,
            section("Starting from", self._names(starts, len(starts))),
            *(self._versions(details) if details else ()),
            faint("Select a vertex, an edge or a log line to see more."),
        ]

    def _trouble(self) -> Any:
        """List the vertices that have marks, worst first."""
        graph, marks = self._lineage.graph, self._lineage.marks
        worst = sorted(marks, key=marks.__getitem__, reverse=True)
        trouble = [
            html.Li([self._name(vertex), *badges(marks[vertex.id]), *self._worst_line(vertex)])
            for vertex in (graph.vertices[id] for id in worst[:_LISTED])
        ]
        caveat = " The lineage is cut: steps further out may have." if graph.truncated else ""
        none = faint(f"No step here failed, is unfinished or logged a warning.{caveat}")
        return _some(trouble, len(worst)) if worst else none

    def _worst_line(self, vertex: Vertex) -> list[Any]:
        if failure := failure_of(vertex):
            return [html.P(failure, className="quote")]
        level = "ERROR" if self._lineage.marks[vertex.id].errors else "WARNING"
        request = EventsRequest(id=[vertex.id], level=level, page_size=1)
        if not (events := self._explorer.ask(request).events):
            return []
        event = events[0]
        text = cut(event.message.partition("\n")[0], 160)
        return [change(text, self._here, "quote", **selecting(vertex.id) | {"event": event.id})]

    def _vertex(self, details: VertexDetails) -> list[Any]:
        vertex = details.vertex
        here, id, picture = self._here, vertex.id, self._lineage.picture
        marks = self._lineage.marks.get(id, Marks())
        actions: list[Any] = [
            change("Expand ←", here, "button", up=[*dict.fromkeys([*here.all("up"), id])]),
            change("Expand →", here, "button", down=[*dict.fromkeys([*here.all("down"), id])]),
            link("Start here", "button", id=id, dir="both"),
        ]
        actions += _questions([id])
        if "activity" in vertex.kinds:
            actions.append(
                link("Timeline", "button", view="runs", under=vertex.text(term.PARENT) or id)
            )
        if id not in picture.place:
            actions[:2] = [html.Span("Not in this drawing.", className="faint")]
        if id not in self._lineage.starts:
            actions.append(change("Add", here, "button", id=[*here.all("id"), id]))
        node = picture.nodes.get(picture.place.get(id, ""))
        if node and node.vertex == id and node.folded:
            actions.append(change("Unfold", here, "button", open=[*here.all("open"), node.key]))
        said = [*_SAID_ABOVE, *(name for name in _TIMES if from_iso(vertex.text(name)))]
        shown = {k: v for k, v in other_attributes(vertex).items() if k not in said or len(v) > 1}
        ran = [(k.capitalize(), cut(text)) for k, text in runtime_rows(details.runtime or vertex)]
        name = vertex_name(vertex, self._words, self._lineage.graph)
        return [
            self._title(html.Span(name, className="vertex")),
            html.Div(status_badge(vertex) + badges(Marks(0, 0, *marks[2:])), className="row"),
            html.P(failure_of(vertex), className="quote") if failure_of(vertex) else None,
            html.Div(actions, className="row"),
            facts(self._facts(vertex, details.parent)),
            *self._attributes(shown),
            *([section("What ran", facts(ran))] if ran else []),
            *self._relations(details),
            *self._versions(details),
            stated_at(details.stated_by, self._words),
        ]

    def _facts(self, vertex: Vertex, parent: Vertex | None) -> list[tuple[str, Any]]:
        started = from_iso(vertex.text(term.START_TIME)) and start_of(vertex)
        ended, took = end_of(vertex), duration_of(vertex)
        times = {"Started": started, "Ended": ended}
        if not (started or ended):
            times = {"First seen": vertex.first_seen, "Last seen": vertex.last_seen}
        return [
            ("Kind", kinds_of(vertex)),
            *((name, time and self._words.time(time)) for name, time in times.items()),
            ("Took", None if took is None else f"{took / SECOND:,.3f} s"),
            ("Service", cut(vertex.text(term.SERVICE) or "")),
            ("Host", cut(vertex.text(term.HOST) or "")),
            ("Inside", parent and self._name(parent)),
            ("Bundles", cut(", ".join(map(self._words.name, vertex.to_dict()["bundles"])))),
            ("Id", html.Code(vertex.id)),
        ]

    def _attributes(self, attributes: Attributes) -> list[Any]:
        words = self._words
        rows = [
            (words.name(name), cut("\n".join(map(words.value, values))) or "(empty)")
            for name, values in sorted(attributes.items())[:_ATTRIBUTES]
        ]
        more = len(attributes) - len(rows)
        rest = [faint(f"And {more:,} more. `curator show` lists all.")] if more else []
        return [section("Attributes", facts(rows), *rest)] if rows else []

    def _relations(self, details: VertexDetails) -> list[Any]:
        groups = details.relations | ({"nested steps": details.nested} if details.nested else {})
        return [
            section(words.capitalize(), self._names(each.listed, each.total))
            for words, each in groups.items()
            if each.total
        ]

    def _versions(self, details: VertexDetails) -> list[Any]:
        vertex, others = details.vertex, details.other_versions
        if not others:
            return []
        items = []
        for other in others.listed:
            version = link(html.Code(self._words.short_handle(other) or "unversioned"), id=other.id)
            time = html.Time(self._words.time(other.first_seen or 0)[:19])
            items.append(html.Li([version, time]))
        this = faint(f"This is {self._words.short_handle(vertex) or 'unversioned'}.")
        return [section("Other versions", this, _some(items, others.total))]

    def _edge(self, edge: Edge, stated_by: list[Event]) -> list[Any]:
        effect, cause = (self._explorer.vertex(end) for end in (edge.source, edge.target))
        rows = [
            ("Effect", effect and self._name(effect)),
            ("Cause", cause and self._name(cause)),
            ("PROV id", edge.identifier and cut(self._words.name(edge.identifier))),
            ("Id", html.Code(edge.id)),
        ]
        return [
            self._title(edge.relation),
            facts(rows),
            *self._attributes(edge.attributes),
            stated_at(stated_by, self._words),
        ]

    def _fold(self, node: DrawnNode) -> list[Any]:
        lineage, here = self._lineage, self._here
        caption = caption_of(node, lineage.graph, lineage.marks, self._words)
        members = sorted(node.folded, key=lambda id: lineage.marks.get(id, Marks()), reverse=True)
        items = []
        for id in members[:OPENED_AT_ONCE]:
            vertex, marks = lineage.graph.vertices[id], lineage.marks.get(id, Marks())
            handle = html.Code(cut(self._words.short_handle(vertex), 24))
            items.append(html.Li([self._name(vertex), handle, *badges(marks)]))
        opened = [*here.all("open"), node.key]
        unfold = change(f"Unfold {OPENED_AT_ONCE}", here, "button", open=opened)
        return [
            self._title(f"{caption.title} {caption.holds}"),
            html.Div(badges(caption.marks, is_one_vertex=False), className="row"),
            html.Div(unfold, className="row"),
            faint("To bring out a certain one, type its name or KEY=VALUE in Highlight."),
            section("Folded here", _some(items, len(members))),
        ]

    def _title(self, name: Any) -> html.Div:
        unselected = dict.fromkeys(selecting(""))
        close = change("Close", self._here, "close", **unselected)
        return html.Div([html.H2(name), close], className="title")

    def _names(self, vertices: Iterable[Vertex], total: int) -> html.Ul:
        return _some([html.Li(self._name(vertex)) for vertex in islice(vertices, _LISTED)], total)

    def _name(self, vertex: Vertex) -> html.A:
        name = vertex_name(vertex, self._words, self._lineage.graph)
        return change(name, self._here, "vertex", **selecting(vertex.id))


def _questions(ids: list[str], when: str | None = None) -> list[html.A]:
    return [
        link("Why", "button", view="why", id=ids, when=when),
        link("Impact", "button", view="impact", id=ids),
        link("Compare", "button", view="diff", bad=ids[0], when=when),
    ]


def _some(items: list[html.Li], total: int) -> html.Ul:
    """Render a list, ending with how many of the total are left out, if any."""
    more = html.Li(f"and {total - len(items):,} more", className="faint")
    return html.Ul([*items, more] if total > len(items) else items)
