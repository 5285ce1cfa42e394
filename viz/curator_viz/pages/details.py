"""The panel beside the drawing: a vertex, an edge, a fold, or the lineage as a whole."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from dash import html

from curator.analysis.descriptions import Describer, failure_of, kinds_of
from curator.analysis.runs.tracebacks import holds_traceback
from curator.analysis.runtime_descriptions import other_attributes, runtime_rows
from curator.analysis.table_text import split_statistics
from curator.analysis.why.finding import Finding
from curator.model.event import Event
from curator.model.prov import vocabulary as term
from curator.model.prov.edges import Edge
from curator.model.prov.values import Attributes
from curator.model.prov.vertices import Vertex
from curator.model.times import SECOND, from_iso
from curator.queries.questions.logs import EventsRequest
from curator.queries.questions.vertices import EdgeRequest, ShowRequest, VertexDetails
from curator_viz.address import Address
from curator_viz.explorer import Explorer
from curator_viz.graph.captions import caption_of
from curator_viz.graph.hubs import OPENED_AT_ONCE, DrawnNode, key_of
from curator_viz.graph.lineage import DrawnLineage
from curator_viz.graph.marks import Marks
from curator_viz.pages.findings import findings_list, findings_panel
from curator_viz.pages.lineage import removal
from curator_viz.pages.statements import statement_item
from curator_viz.pages.tracebacks import traceback_block
from curator_viz.widgets import (
    badges,
    change,
    cut,
    facts,
    faint,
    link,
    panel_title,
    section,
    selecting,
    status_badge,
    vertex_name,
    whole,
)

_LISTED, _MOST_LISTED = 8, 1000
_ATTRIBUTES, _LETTERS = 100, 300
# The top of the panel already shows these attributes, so the list of attributes omits them.
_SAID_ABOVE = (term.LABEL, term.STATUS, term.PARENT, term.SERVICE, term.HOST)
_TIMES = term.START_TIME, term.END_TIME


class DetailsPanel:
    def __init__(self, explorer: Explorer, lineage: DrawnLineage, here: Address, words: Describer):
        self._explorer = explorer
        self._lineage, self._here, self._words = lineage, here, words
        self._listed = min(here.number("listed") or _LISTED, _MOST_LISTED)

    def panel(self) -> tuple[list[Any], str | None]:
        """Return the panel's contents, and the key of the element to highlight in the drawing."""
        here, picture = self._here, self._lineage.picture
        if node := picture.nodes.get(here.get("fold") or ""):
            return self._fold(node), node.key
        if not (id := here.get("sel")):
            return self._whole(), None
        if edge_id := here.get("edge"):
            reply = self._explorer.ask(EdgeRequest(source=id, edge=edge_id, listed=self._listed))
            if edge := reply.edge or self._lineage.graph.edge(edge_id):
                ends = (picture.place.get(end or "", "") for end in (id, edge.target))
                return self._edge(edge, reply.stated_by), key_of(*ends, edge.relation)
        if details := self._details_of(id):
            return self._vertex(details), picture.place.get(id)
        return [self._title("Not in the graph"), faint(f"No record of {cut(id)} has come.")], None

    def _details_of(self, id: str) -> VertexDetails | None:
        request = ShowRequest(id=[id], exactly=True, listed=self._listed, with_family=True)
        return next(iter(self._explorer.ask(request).vertices), None)

    def _whole(self) -> list[Any]:
        """Describe the lineage as a whole, for when nothing is selected."""
        lineage, here = self._lineage, self._here
        direction = here.get("dir") or "up"
        starts = [lineage.graph.vertices[id] for id in lineage.starts]
        parts, details = list[Any](), self._details_of(starts[0].id) if len(starts) == 1 else None
        if lineage.why:
            parts += [html.H2("What went wrong"), *findings_panel(lineage.why, here, self._words)]
        elif direction != "down":
            parts += [
                html.H2("What went wrong"),
                faint("Comparing its steps with their other runs…"),
            ]
        if direction != "up":
            parts.append(section("Trouble in this drawing", self._trouble()))
        listed = [
            html.Li([self._name(each), removal(lineage, each.id, here)])
            for each in starts[: self._listed]
        ]
        return [
            *parts,
            section("Starting from", self._some(listed, len(starts))),
            *(self._versions(details) if details else ()),
            faint("Select a vertex, an edge or a log line to see more."),
        ]

    def _trouble(self) -> Any:
        """List the vertices that have marks, worst first."""
        graph, marks = self._lineage.graph, self._lineage.marks
        worst = sorted(marks, key=marks.__getitem__, reverse=True)
        trouble = [
            html.Li([self._name(vertex), *badges(marks[vertex.id]), *self._worst_line(vertex)])
            for vertex in (graph.vertices[id] for id in worst[: self._listed])
        ]
        caveat = " The lineage is cut: steps further out may have." if graph.truncated else ""
        none = faint(f"No step here failed, is unfinished or logged a warning.{caveat}")
        return self._some(trouble, len(worst)) if worst else none

    def _worst_line(self, vertex: Vertex) -> list[Any]:
        if failure := failure_of(vertex):
            return [html.P(failure, className="quote")]
        if self._lineage.marks[vertex.id].unusual:
            return []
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
        if id not in picture.place:
            actions[:2] = [html.Span("Not in this drawing.", className="faint")]
        if id not in self._lineage.starts:
            actions.append(change("Add", here, "button", id=[*here.all("id"), id]))
        node = picture.nodes.get(picture.place.get(id, ""))
        if node and node.vertex == id and node.folded:
            actions.append(change("Unfold", here, "button", open=[*here.all("open"), node.key]))
        said = [*_SAID_ABOVE, *(name for name in _TIMES if from_iso(vertex.text(name)))]
        shown = {k: v for k, v in other_attributes(vertex).items() if k not in said or len(v) > 1}
        ran = [
            (k.capitalize(), whole(text, _LETTERS))
            for k, text in runtime_rows(details.runtime or vertex)
        ]
        shown = {k: v for k, v in shown.items() if not holds_traceback(k, vertex)}
        statistics, shown = split_statistics(shown)
        name = vertex_name(vertex, self._words, self._lineage.graph)
        return [
            self._title(html.Span(name, className="vertex")),
            html.Div(status_badge(vertex) + badges(Marks(0, 0, *marks[2:])), className="row"),
            html.P(failure_of(vertex), className="quote") if failure_of(vertex) else None,
            html.Div(_questions(vertex), className="row questions"),
            html.Div(actions, className="row"),
            findings_list(self._findings_about(id), here, self._words),
            *traceback_block(details.traceback),
            facts(self._facts(details)),
            *self._statistics(statistics),
            *self._attributes(shown),
            *([section("What ran", facts(ran))] if ran else []),
            *self._relations(details),
            *self._versions(details),
            self._stated(details.stated_by),
        ]

    def _findings_about(self, id: str) -> list[Finding]:
        found = self._lineage.why.findings if self._lineage.why else []
        return [each for each in found if id in (v.id for v in (each.step, *each.related))]

    def _facts(self, details: VertexDetails) -> list[tuple[str, Any]]:
        vertex, parent = details.vertex, details.parent
        started, ended = details.started, details.ended
        took = ended - started if started and ended and ended >= started else None
        times = {"Started": started, "Ended": ended}
        if not (started or ended):
            seen = {"First seen": vertex.first_seen, "Last seen": vertex.last_seen}
            times = {"Imported": vertex.first_seen} if details.is_imported else seen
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

    def _statistics(self, statistics: list[tuple[str, list[str]]]) -> list[Any]:
        rows = [
            (heading[0].upper() + heading[1:], [html.Div(whole(line, _LETTERS)) for line in lines])
            for heading, lines in statistics
        ]
        return [section("Data", facts(rows))] if rows else []

    def _attributes(self, attributes: Attributes) -> list[Any]:
        words = self._words
        rows = [
            (words.name(name), whole("\n".join(map(words.value, values)), _LETTERS) or "(empty)")
            for name, values in sorted(attributes.items())[: max(_ATTRIBUTES, self._listed)]
        ]
        more = self._more(len(rows), len(attributes))
        return [section("Attributes", facts(rows), more)] if rows else []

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
        total = None if others.uncounted else others.total
        return [section("Other versions", this, self._some(items, total))]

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
            self._stated(stated_by),
        ]

    def _fold(self, node: DrawnNode) -> list[Any]:
        lineage, here = self._lineage, self._here
        caption = caption_of(node, lineage.graph, lineage.marks, self._words)
        members = sorted(node.folded, key=lambda id: lineage.marks.get(id, Marks()), reverse=True)
        items = []
        for id in members[: max(OPENED_AT_ONCE, self._listed)]:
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
            section("Folded here", self._some(items, len(members))),
        ]

    def _title(self, name: Any) -> html.Div:
        return panel_title(name, self._here, **dict.fromkeys(selecting("")))

    def _names(self, vertices: Iterable[Vertex], total: int) -> html.Div:
        return self._some(
            [html.Li(self._name(vertex)) for vertex in islice(vertices, self._listed)], total
        )

    def _name(self, vertex: Vertex) -> html.A:
        name = vertex_name(vertex, self._words, self._lineage.graph)
        return change(name, self._here, "vertex", **selecting(vertex.id))

    def _stated(self, events: list[Event]) -> html.Section:
        """List the lines that stated something. One more than is listed has been read."""
        items = [statement_item(event, self._words) for event in events[: self._listed]]
        more = self._more(len(items), None) if len(events) > len(items) else None
        return section("Stated in", html.Ul(items) if items else faint("No kept line."), more)

    def _some(self, items: list[html.Li], total: int | None) -> html.Div:
        return html.Div([html.Ul(items), self._more(len(items), total)])

    def _more(self, listed: int, total: int | None) -> Any:
        """Link to a longer list, if any of the total are left out."""
        if listed == total:
            return None
        text = "and more" if total is None else f"and {total - listed:,} more"
        if listed >= _MOST_LISTED:
            return faint(f"{text}, which `curator show --json` lists.")
        return change(text, self._here, listed=10 * listed)


def _questions(vertex: Vertex) -> list[html.A]:
    id, parent = vertex.id, vertex.text(term.PARENT)
    links = [
        link("Why", view="why", id=id),
        link("Impact", view="impact", id=id),
        link("Compare", view="diff", bad=id),
    ]
    if "agent" not in vertex.kinds:
        links.append(link("History", view="history", id=id))
    if "activity" in vertex.kinds:
        links.append(link("Timeline", view="runs", under=parent or id))
    return links
