"""The captions of nodes, for the drawing and the table."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from curator.analysis.descriptions import Describer
from curator.analysis.titles import HASH, distinct_titles, is_hashed, title_and_place
from curator.model.prov import vocabulary as term
from curator.model.prov.graph import Graph
from curator.model.prov.vertices import Vertex
from curator_viz.graph.hubs import DrawnNode
from curator_viz.graph.marks import Marks
from curator_viz.graph.picture import Picture

PLURALS = {"entity": "entities", "activity": "activities", "agent": "agents", "vertex": "vertices"}


class Caption(NamedTuple):
    kind: str
    title: str
    # A file's folder, or an activity's service.
    where: str
    # A summary of what is folded into the node.
    holds: str
    marks: Marks


def captions_of(
    picture: Picture, graph: Graph, marks: Mapping[str, Marks], words: Describer
) -> dict[str, Caption]:
    """Return each node's caption by key, adding the start of a content hash where two are alike."""
    captions = {key: caption_of(node, graph, marks, words) for key, node in picture.nodes.items()}
    drawn = {node.vertex: key for key, node in picture.nodes.items() if node.vertex}
    labels = Counter(graph.vertices[id].label for id in drawn)
    for id, (_, where) in distinct_titles(map(graph.vertices.__getitem__, drawn), words).items():
        # A random version tells a reader nothing, unless two versions are drawn.
        is_alone = labels[graph.vertices[id].label] == 1
        place = where.partition("@…")[0].rstrip() if is_alone else where
        captions[drawn[id]] = captions[drawn[id]]._replace(where=place)
    alike = Counter((caption.title, caption.where) for caption in captions.values())
    for key, caption in captions.items():
        id = picture.nodes[key].vertex or ""
        if id and alike[caption.title, caption.where] > 1 and is_hashed(graph.vertices[id]):
            start = (graph.vertices[id].text(term.VERSION) or "").removeprefix(HASH)[:6]
            captions[key] = caption._replace(where=f"{caption.where} @{start}")
    return captions


def caption_of(
    node: DrawnNode, graph: Graph, marks: Mapping[str, Marks], words: Describer
) -> Caption:
    total = Marks.total(marks[id] for id in node.ids if id in marks)
    folded = [graph.vertices[id] for id in node.folded]
    if node.vertex is None:
        neighbours, beyond = folded[: node.neighbours], len(folded) - node.neighbours
        kinds = {kind_of(vertex, graph) for vertex in neighbours}
        kind = kinds.pop() if len(kinds) == 1 else "vertex"
        (label, count), *_ = Counter(vertex.label for vertex in neighbours).most_common(1)
        title = f"{node.neighbours:,} {PLURALS[kind]}"
        where = words.name(label) if count == node.neighbours else ""
        return Caption(kind, title, where, f"and {beyond:,} beyond" if beyond else "", total)
    vertex = graph.vertices[node.vertex]
    steps = sum("activity" in each.kinds for each in folded)
    holds = f"+ {steps:,} nested steps" if steps else ""
    return Caption(kind_of(vertex, graph), *title_and_place(vertex, words), holds, total)


def kind_of(vertex: Vertex, graph: Graph) -> str:
    """Return the kind that a vertex is drawn as. If it has none, infer one from its edges."""
    for kind in ("activity", "agent", "entity"):
        if kind in vertex.kinds:
            return kind
    for upstream in (True, False):
        for edge in graph.edges_of([vertex.id], upstream):
            if kind := _KIND_OF_END.get(term.RELATIONS[edge.relation][not upstream], ""):
                return kind
    return "vertex"


_KIND_OF_END = {
    f"prov:{end}": kind
    for kind, ends in {
        "entity": "entity generatedEntity usedEntity trigger collection",
        "activity": "activity informed informant",
        "agent": "agent delegate responsible",
    }.items()
    for end in ends.split()
}
