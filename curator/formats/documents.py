"""The reader and the writer of each document format. Each is imported on first use."""

import pkgutil
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, NamedTuple

from curator.formats.sorted_graph import SortedGraph, sorted_graph
from curator.model.errors import BadInput, CuratorError
from curator.model.notations.json_reader import Document
from curator.model.notations.provn_reader import starts_provn
from curator.model.prov.graph import Graph
from curator.model.text.jsontext import AS_DICTS, read_json

# The field in which a stored document names its format.
FORMAT_FIELD = "curator:format"
OPENLINEAGE, SPAN, ID_STEP = "openlineage", "span", "id-step"
ENDINGS = (".json", ".jsonl", ".ndjson", ".jsonld", ".provn", ".provx", ".xml", ".ttl", ".trig")
Written = Literal["json", "provn", "xml", "ttl", "trig", "jsonld", "dot", "graphml"]


class _Writer(NamedTuple):
    function: str
    media_type: str


_READERS = {
    "json": "prov_json:read_prov_json",
    "provn": "provn:read",
    "xml": "prov_xml:read",
    "trig": "prov_o:read",
    "jsonld": "prov_jsonld:read",
    OPENLINEAGE: "openlineage.records:read",
    SPAN: "otlp.spans:read",
    ID_STEP: "id_steps:read",
    "remainder": "remainders:read",
}
WRITERS: dict[Written, _Writer] = {
    "json": _Writer("prov_json:write", "application/json"),
    "provn": _Writer("provn:write", "text/provenance-notation"),
    "xml": _Writer("prov_xml:write", "application/provenance+xml"),
    "ttl": _Writer("prov_o:write_turtle", "text/turtle"),
    "trig": _Writer("prov_o:write_trig", "application/trig"),
    "jsonld": _Writer("prov_jsonld:write", "application/ld+json"),
    "dot": _Writer("drawings:write_dot", "text/vnd.graphviz"),
    "graphml": _Writer("drawings:write_graphml", "application/graphml+xml"),
}

_starts_json = re.compile(r"\s*+(\[\s*+)?(?=\{)").match
# Turtle may begin with an IRI in angle brackets.
_starts_xml = re.compile(r"\s*+<(?:[?!]|[\w:.-]++\s)").match
_starts_turtle = re.compile(r"\s*+(?:[#<]|@?(?:prefix|base)\s|_:)", re.IGNORECASE).match


class MissingExtra(CuratorError):
    """A format's library is not installed. Unlike bad input, this never rejects a document."""


def format_of(text: str) -> str:
    """Detect the format from the content, since a pipe has no name and three formats use .json."""
    if start := _starts_json(text):
        keys = read_json(text, start.end(), AS_DICTS)[0].keys()
        if start[1] or keys & {"eventTime", "eventType", "schemaURL"}:
            return OPENLINEAGE
        return "jsonld" if keys & {"@context", "@graph"} else "json"
    for name, starts in (("provn", starts_provn), ("xml", _starts_xml), ("trig", _starts_turtle)):
        if starts(text):
            return name
    if not text.strip():
        raise BadInput("it is empty")
    hint = ". For a log, use `curator ingest`"
    raise BadInput(
        f"not PROV-JSON, PROV-N, PROV-XML, PROV-O, PROV-JSONLD, OpenLineage or OTLP{hint}"
    )


def read(text: str, format: str) -> Document:
    document: Document = _function(_READERS[format])(text)
    return document


def write(graph: Graph, format: Written) -> str:
    with sorted_graph([graph], graph.namespaces) as whole:
        return "".join(pieces(whole, format))


def pieces(graph: SortedGraph, format: Written) -> Iterator[str]:
    """Yield the document's text, a little at a time."""
    yield from _function(WRITERS[format].function)(graph)


def losses(graph: SortedGraph, format: Written) -> list[str]:
    """Return warnings about the parts of the graph that the format cannot hold."""
    if format == "jsonld" and "mentionOf" in graph.relations:
        return ["PROV-JSONLD has no mentionOf, so those edges are left out."]
    if format == "ttl" and graph.has_bundles:
        return ["Turtle has no bundles, so their records stand with the others. TriG keeps them."]
    return []


@cache
def _function(name: str) -> Any:
    try:
        return pkgutil.resolve_name(f"{__package__}.{name}")
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"This format needs {error.name}. Install Curator with the extra [formats]: "
            "pip install '.[formats]' in its folder"
        ) from error
