"""The part of the graph to hand to someone who asks how something was made."""

from collections.abc import Iterable

from curator.analysis.lineage.column_caveats import column_caveats
from curator.analysis.lineage.columns import COLUMN
from curator.analysis.lineage.walk import ancestors, links_of
from curator.analysis.names import Asked
from curator.model.prov.graph import Graph
from curator.model.prov.relations import HadMember
from curator.model.prov.vertices import Vertex
from curator.store import Query


def extract(graph: Query, asked: Asked) -> tuple[Graph, list[str]]:
    """Return the ancestors as their records state them, and the caveats of any column's lineage."""
    lineage = ancestors(links_of(graph), asked.ids, asked.at)
    columns = map(lineage.links.columns.vertex, lineage.columns)
    return as_stated(graph, [*lineage.vertices.values(), *columns]), column_caveats(lineage)


def as_stated(graph: Query, vertices: Iterable[Vertex]) -> Graph:
    """Return these vertices with every relation among them.

    That includes relations that a walk does not follow, and those that name no cause. A column
    comes with its table, which is what the records are about.
    """
    found, links = Graph(vertices), links_of(graph)
    columns = links.columns.with_ids(
        [id for id, v in found.vertices.items() if COLUMN in v.attributes]
    )
    found.add(links.cache.vertex(column.table) for column in columns)
    leaving = graph.edges_of(found.vertices, upstream=True)
    for column in columns:
        leaving += [HadMember(column.table, column.id), *links.columns.derivations(column)]
    found.add([edge for edge in leaving if edge.target is None or edge.target in found])
    found.namespaces = graph.namespaces()
    return found
