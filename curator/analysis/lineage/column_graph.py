"""A lineage as it is shown: each column that was followed is a vertex in place of its table."""

from collections import defaultdict

from curator.analysis.lineage.columns import INDIRECT
from curator.analysis.lineage.lineage import Lineage
from curator.analysis.lineage.links import Node, NodeLink
from curator.analysis.lineage.projection import project
from curator.model.prov.edges import Edge
from curator.model.prov.graph import Graph
from curator.model.prov.values import Value


def column_graph(lineage: Lineage) -> Graph:
    if not lineage.columns:
        return lineage.graph
    shown = {node: node._replace(id=node.shown_id) for node in lineage.reached}
    graph = Graph()
    graph.vertices = {node.shown_id: lineage.links.vertex(node) for node in lineage.reached}
    graph.truncated = lineage.truncated
    # A step's edges do not say which of its inputs' columns feeds which of its outputs'. These do.
    stated = (edge for each in lineage.columns for edge in lineage.links.columns.derivations(each))
    derivations = [edge for edge in stated if edge.target in graph]
    indirect = _indirect_uses(derivations)

    def shown_link(near: Node, link: NodeLink) -> NodeLink:
        if edge := link.edge:
            effect, cause = (near, link.far) if lineage.upstream else (link.far, near)
            attributes = edge.attributes
            if ways := indirect.get((effect.id, cause.shown_id)):
                attributes = attributes | {INDIRECT: ways}
            source, target = effect.shown_id, cause.shown_id
            if (source, target) != (edge.source, edge.target):
                edge = Edge(edge.relation, source, target, attributes)
        return link._replace(far=shown[link.far], edge=edge)

    reached = {shown[node]: before and shown[before] for node, before in lineage.reached.items()}
    onward = {
        shown[node]: [shown_link(node, link) for link in links]
        for node, links in lineage.onward.items()
    }
    edges = [*project(reached, onward, lineage.upstream), *derivations]
    graph.edges = {edge.id: edge for edge in edges}
    return graph


def _indirect_uses(derivations: list[Edge]) -> dict[tuple[Value, str | None], list[Value]]:
    """Return the ways in which a step used a column, if it took no value from it."""
    by_use = defaultdict(list)
    for edge in derivations:
        by_use[edge.attributes["prov:activity"][0], edge.target].append(edge)
    return {
        use: sorted({way for edge in edges for way in edge.attributes[INDIRECT]}, key=str)
        for use, edges in by_use.items()
        if all(INDIRECT in edge.attributes for edge in edges)
    }
