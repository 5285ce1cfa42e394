"""The drawing's heading and notes, and the same lineage as a table."""

from collections import defaultdict
from typing import Any

from dash import html

from curator.analysis.descriptions import Describer, counted, relation_words
from curator_viz.address import Address
from curator_viz.choices import choice_notes
from curator_viz.graph.captions import Caption, captions_of
from curator_viz.graph.hubs import DrawnNode
from curator_viz.graph.layout import columns_of
from curator_viz.graph.lineage import MOST_NODES, MOST_VERTICES, NODES, DrawnLineage
from curator_viz.widgets import (
    attributes,
    badges,
    change,
    cut,
    selecting,
    shape,
    table,
    vertex_name,
    whole,
)

DEEPEST = 30
_NAMED_STARTS = 3
_CAUSES_LETTERS = 160


def heading(lineage: DrawnLineage, here: Address, words: Describer) -> html.H2:
    starts, graph = lineage.starts, lineage.graph
    names = [
        html.Span(
            [*vertex_name(graph.vertices[id], words, graph), removal(lineage, id, here)],
            className="vertex",
        )
        for id in starts[:_NAMED_STARTS]
    ]
    every = dict.fromkeys(selecting("")) | {"listed": len(starts)}
    more = change(f"and {len(starts) - len(names)} more", here, "", **every)
    count = len(lineage.picture.place) + lineage.picture.cut
    size = html.Span(counted(count, "vertex", "vertices"), className="faint")
    return html.H2([*names, more if len(starts) > len(names) else None, size])


def removal(lineage: DrawnLineage, start: str, here: Address) -> html.A | None:
    """Link to the lineage without this start, if it has others."""
    if len(here.all("id")) < 2:
        return None
    removing = change("✕", here, "remove", id=[id for id in lineage.starts if id != start])
    removing.title = "Remove this start"  # type: ignore[attr-defined]
    return removing


def notes(lineage: DrawnLineage, here: Address, words: Describer) -> list[Any]:
    """Return notes on what the drawing leaves out, with links that show more."""
    graph, picture = lineage.graph, lineage.picture
    limit, depth = here.number("limit") or NODES, here.number("depth")
    found = choice_notes(lineage.choices, here, words)
    found += [[caveat] for caveat in lineage.caveats]
    if lineage.has_history:
        runs = 2 * (here.number("history") or 0) + 1
        more = change(f"Show {counted(runs, 'earlier run')}", here, history=runs)
        found.append(["It builds on earlier runs, which are folded. ", more])
    if here.number("history"):
        found.append([change("Fold earlier runs", here, history=None)])
    if picture.cut:
        more = change("Show more", here, limit=min(3 * limit, MOST_NODES))
        cure = more if limit < MOST_NODES else "Start from a vertex further out to see them."
        found.append([f"Cut: {picture.cut:,} more vertices are not drawn. ", cure])
    if graph.truncated and len(graph.vertices) >= MOST_VERTICES:
        found.append([f"Cut at the nearest {MOST_VERTICES:,}. Start further out to see more."])
    elif graph.truncated and depth is not None:
        more = change("Go deeper", here, depth=depth + 2 if depth + 2 <= DEEPEST else None)
        found.append([f"Cut at depth {depth}. ", more])
    if lineage.matching is not None:
        count = len(lineage.matching)
        found.append([f"{count:,} match{'' if count == 1 else 'es'}."])
    elif not picture.links and not graph.truncated:
        if here.get("relation"):
            found.append(["No such relation here. ", change("Follow all", here, relation=None)])
        elif here.get("dir") != "both":
            side = "downstream" if here.get("dir") == "down" else "upstream"
            found.append([f"Nothing is {side}. ", change("Look both ways", here, dir="both")])
    if any(map(here.get, ("open", "up", "down"))):
        found.append([change("Undo all expanding", here, open=None, up=None, down=None)])
    return list(map(html.Span, found))


def lineage_table(lineage: DrawnLineage, here: Address, words: Describer) -> html.Table:
    """List the nodes of the drawing in a table, from cause to effect."""
    graph, picture = lineage.graph, lineage.picture
    captions = captions_of(picture, graph, lineage.marks, words)
    causes = defaultdict(list)
    for (effect, cause, _), edges in picture.links.items():
        causes[effect].append(f"{relation_words(edges[0], True)} {cut(captions[cause].title, 60)}")
    columns = columns_of(picture.nodes, [(link.cause, link.effect) for link in picture.links])

    def row(key: str) -> list[Any]:
        node, caption, listed = picture.nodes[key], captions[key], causes[key]
        seen = graph.vertices[node.ids[0]].first_seen
        return [
            node_link(node, caption, here),
            badges(caption.marks, not node.folded),
            whole("; ".join(listed), _CAUSES_LETTERS),
            html.Time(words.time(seen)) if seen else "",
        ]

    def marked(key: str) -> dict[str, Any]:
        is_match = not (lineage.matching or set()).isdisjoint(picture.nodes[key].ids)
        return attributes(data_key=key, data_match=is_match or None)

    keys = sorted(picture.nodes, key=columns.__getitem__)
    return table(("Name", "Trouble", "Comes from", "First seen"), map(row, keys), map(marked, keys))


def node_link(node: DrawnNode, caption: Caption, here: Address) -> html.A:
    about = html.Span(cut(f"{caption.where} {caption.holds}", 200), className="faint")
    name = [shape(caption.kind), html.Span(cut(caption.title, 200), className="name"), about]
    if node.vertex:
        return change(name, here, "vertex", **selecting(node.vertex))
    return change(name, here, "vertex", fold=node.key, sel=None, edge=None)
