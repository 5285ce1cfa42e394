"""DOT and GraphML, for programs that draw or analyse graphs. Edges point from effect to cause."""

import re
from collections.abc import Iterator, Mapping
from xml.sax.saxutils import escape, quoteattr

from curator.formats.sorted_graph import SortedGraph, as_key
from curator.model.prov.values import Attributes, value_text
from curator.model.prov.vertices import Vertex

# These are the shapes and colours of PROV's own diagrams.
_STYLES = {
    "activity": 'shape=box, fillcolor="#9fb1fc"',
    "agent": 'shape=house, fillcolor="#fed37f"',
    "entity": 'shape=ellipse, fillcolor="#fffc87"',
}
_LONGEST_LABEL = 80
# Graphviz cannot read a much longer string.
_LONGEST_STRING = 2000
_GRAPHML_START = """<?xml version='1.0' encoding='utf-8'?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
"""

_unprintable = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f\ufffe\uffff]")


def write_dot(graph: SortedGraph) -> Iterator[str]:
    yield "digraph provenance {\n  rankdir=RL;\n  node [style=filled];\n"
    run = graph.scratch.execute
    run("CREATE TABLE numbers (id PRIMARY KEY, number) WITHOUT ROWID")
    for number, vertex in enumerate(graph.vertices()):
        run("INSERT INTO numbers VALUES (?, ?)", (as_key(vertex.id), number))
        yield f"  v{number} [{', '.join(_node(vertex))}];\n"
    for edge in graph.edges():
        if edge.source and edge.target:
            [source], [target] = (
                run("SELECT number FROM numbers WHERE id = ?", [as_key(id)]).fetchone()
                for id in (edge.source, edge.target)
            )
            yield f"  v{source} -> v{target} [label={edge.relation}];\n"
    yield "}"


def write_graphml(graph: SortedGraph) -> Iterator[str]:
    """Yield the graph as GraphML. An attribute's values become text, one on each line."""
    names = [
        *(("node", name) for name in ("label", "kinds", "status")),
        *(("node", f"attribute:{name}") for name in sorted(graph.vertex_attributes)),
        ("edge", "relation"),
        *(("edge", f"attribute:{name}") for name in sorted(graph.edge_attributes)),
    ]
    keys = {name: f"d{number}" for number, name in enumerate(names)}
    yield _GRAPHML_START
    for (tag, name), key in keys.items():
        yield f'  <key id="{key}" for="{tag}" attr.name={_xml(name)} attr.type="string" />\n'
    yield '  <graph edgedefault="directed">\n'
    for vertex in graph.vertices():
        kinds = "\n".join(sorted(vertex.kinds))
        own = {"label": vertex.label, "kinds": kinds, "status": vertex.status}
        yield _element("node", f"id={_xml(vertex.id)}", own, vertex.attributes, keys)
    for edge in graph.edges():
        if edge.source and edge.target:
            ends = f'source={_xml(edge.source)} target={_xml(edge.target)} id="{edge.id}"'
            yield _element("edge", ends, {"relation": edge.relation}, edge.attributes, keys)
    yield "  </graph>\n</graphml>"


def _element(
    tag: str,
    identity: str,
    own: Mapping[str, str | None],
    attributes: Attributes,
    keys: Mapping[tuple[str, str], str],
) -> str:
    texts = {f"attribute:{name}": "\n".join(map(value_text, v)) for name, v in attributes.items()}
    data = "".join(
        f'      <data key="{keys[tag, name]}">{escape(_printable(text))}</data>\n'
        for name, text in (*own.items(), *sorted(texts.items()))
        if text
    )
    return f"    <{tag} {identity}>\n{data}    </{tag}>\n"


def _xml(text: str) -> str:
    return quoteattr(_printable(text))


def _node(vertex: Vertex) -> Iterator[str]:
    """Yield the DOT attributes of a vertex."""
    label = vertex.label
    if len(label) > _LONGEST_LABEL:
        label = f"…{label[-_LONGEST_LABEL:]}"
    yield f"label={_quoted(label)}"
    yield f"tooltip={_quoted(vertex.id[:_LONGEST_STRING])}"
    yield _STYLES[min(vertex.kinds)] if vertex.kinds else "style=dashed"
    if vertex.status == "failed":
        yield "color=red, penwidth=3"


def _quoted(text: str) -> str:
    """Quote a DOT string. Graphviz interprets backslashes and HTML entities, so escape those."""
    escaped = re.sub(r'["\\]', r"\\\g<0>", _printable(text)).replace("&", "&amp;")
    return '"' + re.sub(r"\r\n?|\n", r"\\n", escaped) + '"'


def _printable(text: str) -> str:
    return _unprintable.sub(lambda found: ascii(found[0])[1:-1], text)
