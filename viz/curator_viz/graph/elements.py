"""The conversion of a picture to positioned Cytoscape elements."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import chain
from typing import Any, NamedTuple

from curator.analysis.descriptions import Describer, is_checkpoint, relation_words
from curator.model.prov.edges import Edge
from curator.model.prov.graph import Graph
from curator_viz.graph.captions import Caption, captions_of
from curator_viz.graph.hubs import key_of
from curator_viz.graph.layout import LONGEST_ROUTED, GraphLayout, Point, lay_out
from curator_viz.graph.marks import Marks
from curator_viz.graph.picture import DrawnEdge, Picture
from curator_viz.status import look_of

_LETTERS, _TITLE_LETTERS, _TITLE_LINES = 22, 17, 3
_LETTER_WIDTH, _LINE_HEIGHT = 7.0, 15
# For each kind, how many times wider and taller than its text the shape must be.
_ROOM = {"activity": (1.0, 1.0), "group": (1.0, 1.1), "agent": (1.0, 1.45)}
_ELLIPSE_ROOM = 1.16, 1.35
# These relations need no label, because the shapes at their ends identify them.
_UNLABELLED = ("used", "wasGeneratedBy")

# The name of a table, a job or a route has no spaces, so a line may also end at its marks.
_words = re.compile(r"(?s).+?(?:[\s./:]+|$)").findall
_parts = re.compile(r"(?s).+?(?:[_-]+|(?<=[a-z]{3})(?=[A-Z])|$)").findall


class DrawnLink(NamedTuple):
    effect: str
    cause: str
    data: dict[str, Any]


def elements_of(
    graph: Graph,
    picture: Picture,
    starts: Collection[str],
    marks: Mapping[str, Marks],
    matching: set[str] | None,
    words: Describer,
) -> list[dict[str, Any]]:
    """Return the Cytoscape nodes and edges of a picture.

    Flags are stored as data, because dash-cytoscape drops classes whenever it reports a change.
    """
    nodes: dict[str, dict[str, Any]] = {}
    for key, caption in captions_of(picture, graph, marks, words).items():
        node = picture.nodes[key]
        is_dot = bool(node.vertex and is_checkpoint(graph.vertices[node.vertex]))
        lines = [] if is_dot else _lines(caption, is_one_vertex=not node.folded)
        kind, tone = "checkpoint" if is_dot else caption.kind, look_of(caption.marks.worst).tone
        nodes[key] = node_data(key, kind, lines, tone) | {
            "vertex": node.vertex,
            "hint": node.vertex and words.name(graph.vertices[node.vertex].label)[:300],
            "isStart": node.vertex in starts,
            "isFold": bool(node.folded),
            "match": "" if matching is None else "no" if matching.isdisjoint(node.ids) else "yes",
        }
        # This mark comes after the drawing does, and a line of its own would move the nodes.
        if caption.marks.worst == "unusual":
            nodes[key]["label"] = f"{look_of('unusual').sign} {nodes[key]['label']}"
    links = [DrawnLink(*link[:2], _edge_data(link, edges)) for link, edges in picture.links.items()]
    return placed(nodes, links)


def node_data(
    key: str, kind: str, lines: list[str], tone: str, sign: str | None = None
) -> dict[str, Any]:
    """Return a node with these lines. Room is kept for a `sign`, so that it can change in place."""
    lines = [_short(text) for text in lines if text]
    width, height = _size(lines if sign is None else [f"W {lines[0]}", *lines[1:]], kind)
    label = "\n".join(lines)
    label = f"{sign} {label}" if sign else label
    return {"id": key, "label": label, "kind": kind, "tone": tone, "width": width, "height": height}


def placed(nodes: Mapping[str, dict[str, Any]], links: list[DrawnLink]) -> list[dict[str, Any]]:
    """Lay out the nodes and the links between them, and return both as Cytoscape elements."""
    sizes = {key: (data["width"], data["height"]) for key, data in nodes.items()}
    layout = lay_out(sizes, [(link.cause, link.effect) for link in links])
    elements = [
        {"data": data, "position": dict(zip("xy", map(round, layout.centres[key]), strict=True))}
        for key, data in nodes.items()
    ]
    parallel = Counter[frozenset[str]]()
    for link in links:
        data = {
            "id": key_of(link.effect, link.cause),
            "source": link.effect,
            "target": link.cause,
            "words": "",
            "isLoop": link.effect == link.cause,
            "isForward": layout.columns[link.cause] < layout.columns[link.effect],
            "reach": max(sizes[link.effect]) * 0.6,
        }
        ends = frozenset(link[:2])
        elements.append({"data": data | link.data | _curve(link, layout, sizes, parallel[ends])})
        parallel[ends] += 1
    return elements


def title_lines(title: str) -> list[str]:
    """Break a title into a few short lines, since a drawing has more height to spare than width."""
    lines = [""]
    pieces = (_parts(w) if len(w) > _TITLE_LETTERS + 1 else [w] for w in _words(title.strip()))
    for word in chain.from_iterable(pieces):
        is_full = lines[-1] and len((lines[-1] + word).rstrip()) > _TITLE_LETTERS
        if is_full and len(lines) < _TITLE_LINES:
            lines.append("")
        lines[-1] += word
    return lines if lines[0] else ["␣"]


def _edge_data(link: DrawnEdge, edges: list[Edge]) -> dict[str, Any]:
    count = f" ({len(edges):,})" if len(edges) > 1 else ""
    return {
        "id": key_of(*link),
        "edge": edges[0].id,
        "from": edges[0].source,
        "words": relation_words(edges[0], True) + count,
        "isPlain": link.relation in _UNLABELLED,
    }


def _lines(caption: Caption, is_one_vertex: bool) -> list[str]:
    said = caption.marks._replace(unusual=0).words(is_one_vertex)
    marks = [f"{look_of(name).sign} {text}" for name, text in said.items()][:2]
    return [*title_lines(caption.title), caption.where, caption.holds, *marks]


def _short(text: str) -> str:
    """Shorten text by cutting out its middle, because similar names mostly differ at their ends."""
    text = " ".join(text.split())
    return (
        text if len(text) <= _LETTERS else f"{text[: _LETTERS // 2 - 1]}…{text[-_LETTERS // 2 :]}"
    )


def _size(lines: list[str], kind: str) -> Point:
    if not lines:
        return 12, 12
    wider, taller = _ROOM.get(kind, _ELLIPSE_ROOM)
    letters = max(sum(map(_letter_width, line)) for line in lines)
    width, height = letters * _LETTER_WIDTH * wider + 16, len(lines) * _LINE_HEIGHT * taller + 14
    return round(max(width, 56)), round(height)


def _letter_width(letter: str) -> float:
    return 1.8 if unicodedata.east_asian_width(letter) in "WF" else 1.25 if letter.isupper() else 1


def _curve(
    link: DrawnLink, layout: GraphLayout, sizes: Mapping[str, Point], earlier: int
) -> dict[str, Any]:
    """Return an edge's bends in Cytoscape's form: a fraction along it, and a sideways distance.

    `earlier` counts the edges already drawn between the same two nodes.
    """
    (x1, y1), (x2, y2) = layout.centres[link.effect], layout.centres[link.cause]
    length = math.hypot(x2 - x1, y2 - y1) or 1
    along, across = (x2 - x1) / length, (y2 - y1) / length
    bends = layout.bends.get((link.cause, link.effect), [])[::-1]
    shares = [((x - x1) * along + (y - y1) * across) / length for x, y in bends]
    sides = [(y - y1) * along - (x - x1) * across for x, y in bends]
    is_long = abs(layout.columns[link.effect] - layout.columns[link.cause]) > LONGEST_ROUTED
    bow = 24 * earlier + (min(length / 8, 260) + 60 if is_long else 0)
    if bow and not bends and x1 != x2:
        # Bend midway between the borders, because an edge that bends inside a node is not drawn.
        middle = 0.5 + (sizes[link.effect][0] - sizes[link.cause][0]) / 4 / abs(x2 - x1)
        shares, sides = [middle + bow * across / (x2 - x1)], [0.0]
    return {
        "isLong": is_long,
        "isBent": bool(shares),
        "shares": [round(share, 3) for share in shares],
        "sides": [round(side + bow, 1) for side in sides],
    }
