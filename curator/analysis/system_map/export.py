"""A map as a graph, for the formats that drawing programs read."""

from curator.analysis.system_map.answer import SystemMap
from curator.model.prov import vocabulary as term
from curator.model.prov.graph import Graph
from curator.model.prov.relations import Used, WasGeneratedBy, WasInformedBy
from curator.model.prov.vertices import Activity, Entity
from curator.model.times import to_iso

# By the kinds of the effect and the cause.
_RELATIONS = {
    ("step", "dataset"): Used,
    ("dataset", "step"): WasGeneratedBy,
    ("step", "step"): WasInformedBy,
}


def map_graph(answer: SystemMap) -> Graph:
    graph, kinds = Graph(), {node.key: node.kind for node in answer.nodes}
    for node in answer.nodes:
        attributes = {
            term.LABEL: node.name,
            term.SERVICE: node.service,
            term.STATUS: node.state,
            "time": node.time and to_iso(node.time),
        } | {name: getattr(node, name) for name in ("runs", "seconds", "rows", "size")}
        vertex = Activity if node.kind == "step" else Entity
        graph.add([vertex(node.key, attributes=attributes)])
        graph.add(_RELATIONS[node.kind, kinds[key]](node.key, key) for key in node.causes)
    return graph
