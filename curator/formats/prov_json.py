"""Whole PROV-JSON documents."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from curator.formats.sorted_graph import SortedGraph, sorted_graph
from curator.model.errors import BadInput
from curator.model.notations.json_reader import Document, read_document
from curator.model.notations.json_writer import json_statements
from curator.model.notations.names import NameWriter
from curator.model.prov.edges import Record
from curator.model.prov.graph import Graph
from curator.model.prov.vocabulary import KINDS


class Statement(NamedTuple):
    """A statement's place in a document, and its body. All but the section are JSON text."""

    # This is empty for a statement that is in no bundle.
    bundle: str
    section: str
    key: str
    body: str


def read_prov_json(text: str) -> Document:
    document, end = read_document(text, len(text) - len(text.lstrip()))
    if rest := text[end:].lstrip():
        line = text.count("\n", 0, len(text) - len(rest)) + 1
        raise BadInput(f"more text follows the document, at line {line}")
    if document.unknown_sections and not document.records:
        found = ", ".join(map(repr, document.unknown_sections[:5]))
        raise BadInput(f"not PROV-JSON: it has no PROV records, only the keys {found}")
    return document


def write_prov_json(graph: Graph) -> str:
    """Return the graph as PROV-JSON. The same graph always gives the same text."""
    with sorted_graph([graph], graph.namespaces) as whole:
        return "".join(write(whole))


def write(graph: SortedGraph) -> Iterator[str]:
    return document_of(*sorted_statements(graph))


def sorted_statements(graph: SortedGraph) -> tuple[str, Iterator[Statement]]:
    """Return the JSON of the prefixes that are used, and the statements by bundle and section."""
    names, ranks = NameWriter(graph.namespaces), dict[str, int]()

    def rows() -> Iterator[tuple[object, ...]]:
        for bundle, section, key, body in json_statements(_records(graph), names):
            # Edges that have the same identifier must come together.
            shared = "" if section in KINDS or key.startswith('"_:') else key
            rank = ranks.setdefault(section, len(ranks))
            yield bundle and names[bundle], section, key, body, rank, shared

    graph.scratch.execute("CREATE TABLE statements (bundle, section, key, body, rank, shared)")
    graph.scratch.executemany("INSERT INTO statements VALUES (?, ?, ?, ?, ?, ?)", rows())
    query = "SELECT bundle, section, key, body FROM statements ORDER BY bundle, rank, shared, rowid"
    return f"{{{names.declared}}}", map(Statement._make, graph.scratch.execute(query))


def document_of(prefixes: str, statements: Iterable[Statement]) -> Iterator[str]:
    """Yield the pieces of a document, given statements in the order of `sorted_statements`."""
    yield f'{{"prefix":{prefixes}'
    has_bundles = False
    for bundle, own in groupby(statements, attrgetter("bundle")):
        if bundle:
            yield f",{bundle}:{{" if has_bundles else f',"bundle":{{{bundle}:{{'
            has_bundles = True
        for at, (section, members) in enumerate(groupby(own, attrgetter("section"))):
            yield f',"{section}":{{' if at or not bundle else f'"{section}":{{'
            yield from _members(members)
            yield "}"
        if bundle:
            yield "}"
    yield "}}" if has_bundles else "}"


def _members(statements: Iterable[Statement]) -> Iterator[str]:
    for at, (key, same) in enumerate(groupby(statements, attrgetter("key"))):
        bodies = [statement.body for statement in same]
        body = bodies[0] if len(bodies) == 1 else f"[{','.join(bodies)}]"
        yield f",{key}:{body}" if at else f"{key}:{body}"


def _records(graph: SortedGraph) -> Iterator[Record]:
    for vertex in graph.vertices():
        if vertex.declarations:
            vertex.attributes = dict(sorted(vertex.attributes.items()))
            yield vertex
    yield from graph.edges()
