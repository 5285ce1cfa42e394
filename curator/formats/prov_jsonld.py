"""PROV-JSONLD. Its context is fixed, so reading never fetches one from the network."""

import json
from collections.abc import Iterator

from prov.model import ProvDocument

from curator.formats.sorted_graph import SortedGraph
from curator.formats.through_prov import pieces_of, read_with, spliced, write_with
from curator.model.notations.json_reader import Document


def read(text: str) -> Document:
    return read_with(
        lambda: ProvDocument.deserialize(content=text, format="jsonld"), text, "PROV-JSONLD"
    )


def write(graph: SortedGraph) -> Iterator[str]:
    """Yield the graph as PROV-JSONLD, without mentionOf edges, which the format lacks."""
    return spliced(map(_converted, pieces_of(graph, False, without="mentionOf")), ", ")


def _converted(prov_json: str) -> tuple[str, str, str]:
    text = write_with(lambda piece: piece.serialize(format="jsonld"), prov_json, "PROV-JSONLD")
    document = json.loads(text)
    head = f'{{"@context": {json.dumps(document["@context"])}, "@graph": ['
    return head, ", ".join(map(json.dumps, document["@graph"])), "]}"
