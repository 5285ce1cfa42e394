"""The lineage that an address asks for, folded into a picture."""

from dataclasses import dataclass
from typing import Any

from curator.analysis.names import Choice
from curator.analysis.why.answer import Why
from curator.analysis.why.finding import Finding
from curator.model.prov.graph import Graph
from curator.queries.questions.drawing import DrawingReply, DrawingRequest
from curator_viz.address import Address
from curator_viz.graph.marks import Marks, marks_of
from curator_viz.graph.picture import Picture, fold

LINEAGE_PARAMETERS = (
    *("id", "when", "dir", "depth", "relation", "history", "edges"),
    *("match", "only", "up", "down", "open", "limit"),
)
MOST_VERTICES = 30_000
NODES = 150
MOST_NODES = 1350


@dataclass(frozen=True)
class DrawnLineage:
    graph: Graph
    starts: list[str]
    choices: list[Choice]
    # The marks of the vertices that failed, are unfinished, or logged warnings or errors.
    marks: dict[str, Marks]
    # The vertices to highlight, or None if nothing is being looked for.
    matching: set[str] | None
    picture: Picture
    has_lines: bool
    # Whether the lineage builds on earlier runs that are left out.
    has_history: bool
    # The answer to `why` of the starts, unless it is still to come or the drawing is downstream.
    why: Why | None
    # Where a column could not be followed exactly, in sentences.
    caveats: list[str]

    def route(self, selected: str | None) -> list[str]:
        """Return the keys of the nodes from a finding to the start.

        That is the first finding of the selected step, or else the first of all.
        """
        findings = _unusual(self.why)
        own = [finding for finding in findings if finding.step.id == selected]
        path = (own or findings)[0].path if findings else []
        return list(
            dict.fromkeys(self.picture.place[v.id] for v in path if v.id in self.picture.place)
        )


def drawing_request(address: Address) -> DrawingRequest:
    direction: Any = address.choice("dir", "up", "down", "both")
    return DrawingRequest(
        id=address.all("id"),
        at=address.get("when"),
        direction=direction,
        depth=address.number("depth"),
        limit=MOST_VERTICES,
        relation=address.all("relation"),
        history=address.number("history") or 0,
        all_edges=bool(address.get("edges")),
        up=address.all("up"),
        down=address.all("down"),
        match=address.get("match"),
    )


def drawn_lineage(reply: DrawingReply, why: Why | None, address: Address) -> DrawnLineage:
    graph, matching, findings = reply.graph, reply.matching, _unusual(why)
    # A finding nearby, such as a failed test, is marked where it touches the lineage.
    paths = (each.path[:2] if each.nearby else each.path[:1] for each in findings)
    places = {next((vertex.id for vertex in path if vertex.id in graph), "") for path in paths}
    marks = marks_of(graph, reply.levels, places)
    picture = fold(
        graph,
        reply.start,
        marks,
        pinned=[*address.all("up"), *address.all("down")],
        sought=matching or (),
        route=[vertex.id for finding in findings[:1] for vertex in finding.path],
        only=matching if address.get("only") else None,
        opened=address.all("open"),
        limit=min(address.number("limit") or NODES, MOST_NODES),
        is_tidy=not address.get("relation"),
    )
    has_lines, has_history = bool(reply.levels), bool(reply.folded)
    return DrawnLineage(
        graph,
        reply.start,
        reply.choices,
        marks,
        matching,
        picture,
        has_lines,
        has_history,
        why,
        reply.caveats,
    )


def _unusual(why: Why | None) -> list[Finding]:
    return [finding for finding in why.findings if not finding.usual] if why else []
