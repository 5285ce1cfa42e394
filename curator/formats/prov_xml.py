"""PROV-XML. Reading opens no file and no connection."""

import io
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree
from prov.model import ProvDocument
from prov.serializers.provxml import ProvXMLSerializer

from curator.formats.sorted_graph import SortedGraph
from curator.formats.through_prov import pieces_of, read_with, spliced, write_with
from curator.model.errors import BadInput
from curator.model.notations.json_reader import Document
from curator.model.notations.names import CURATOR_NAMESPACE, encode_name, is_local_part

_PROV = "{http://www.w3.org/ns/prov#}"
_OWN_PREFIX = "curator_name"

# Matches PROV-JSON's escapes of the characters that XML cannot hold.
_illegal = re.compile(r"(\\\\)|\\(?=[bf]|u00[01]|ufff[ef])")


def read(text: str) -> Document:
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        tree: Any = etree.parse(io.BytesIO(text.lstrip().encode()), parser)
    except etree.XMLSyntaxError as error:
        raise BadInput(f"not valid XML: {error.msg}") from None
    if tree.docinfo.doctype:
        raise BadInput("it has a DOCTYPE, which could name other files. Remove that")
    if (root := tree.getroot()).tag != f"{_PROV}document":
        raise BadInput(f"not PROV-XML: its root is {root.tag[:80]}, and not prov:document")
    _encode_awkward_ids(root)

    def parse() -> ProvDocument:
        ProvXMLSerializer().deserialize_subtree(root, document := ProvDocument())
        return document

    return read_with(parse, text, "PROV-XML")


def write(graph: SortedGraph) -> Iterator[str]:
    # An element's name cannot be a prefix alone.
    names = graph.vertex_attributes | graph.edge_attributes
    graph.namespaces = {pair for pair in graph.namespaces if pair[1] not in names}
    return spliced(map(_converted, pieces_of(graph, splits_bundles=False)), "")


def _converted(prov_json: str) -> tuple[str, str, str]:
    """Return a document's text up to its root's first child, its children, and its end."""
    text = write_with(_serialize, _illegal.sub(r"\\\\", prov_json), "PROV-XML")
    # The declaration and each of the root's tags have a line to themselves.
    declaration, root, *rest = text.split("\n", 2)
    children, line_break, end = "".join(f"\n{each}" for each in rest).rpartition("\n")
    return f"{declaration}\n{root}", children, line_break + end


def _serialize(document: ProvDocument) -> str:
    """Serialise through bytes: as text, `prov` writes ASCII, which cannot hold every tag name."""
    document.serialize(written := io.BytesIO(), format="xml")
    return written.getvalue().decode()


def _encode_awkward_ids(root: Any) -> None:
    """Encode the ids that `prov` would refuse, such as those with spaces, as Curator's own are."""
    prefixes = {prefix for element in root.iter() for prefix in element.nsmap if prefix}
    own = {_OWN_PREFIX: CURATOR_NAMESPACE}
    etree.cleanup_namespaces(root, top_nsmap=own, keep_ns_prefixes=[*prefixes, *own])
    for element in root.iter():
        for key in (f"{_PROV}id", f"{_PROV}ref"):
            if not (name := element.get(key)):
                continue
            prefix, _, local = name.partition(":") if ":" in name else (None, "", name)
            namespace = element.nsmap.get(prefix)
            if namespace is None or not is_local_part(local):
                id = namespace + local if namespace else name
                element.set(key, f"{_OWN_PREFIX}:{encode_name(id)}")
