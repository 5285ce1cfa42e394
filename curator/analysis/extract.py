"""The part of the graph to hand to someone who asks how something was made."""

from collections.abc import Collection

from curator.model.graph import Graph
from curator.store import Query


def extract(graph: Query, ids: Collection[str]) -> Graph:
    """The ancestors, and every relation among them: also those not followed or with no cause."""
    found = graph.ancestors(ids)
    leaving = graph.edges_of(found.vertices, upstream=True)
    found.add([edge for edge in leaving if edge.target is None or edge.target in found])
    found.namespaces = graph.namespaces()
    return found
