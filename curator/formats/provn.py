"""Whole PROV-N documents."""

import json
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from curator.formats.prov_json import sorted_statements
from curator.formats.sorted_graph import SortedGraph
from curator.model.errors import BadInput
from curator.model.notations.json_reader import Document
from curator.model.notations.provn_reader import read_provn, starts_provn
from curator.model.notations.provn_writer import provn_name, provn_prefixes, provn_statement


def read(text: str) -> Document:
    document, end = read_provn(text)
    # Only spaces and comments may follow.
    if (rest := starts_provn(f"{text[end:]}\ndocument")) is None or rest.end() < len(text) - end:
        line = text.count("\n", 0, end) + 1
        raise BadInput(f"more text follows the document, which ends at line {line}")
    return document


def write(graph: SortedGraph) -> Iterator[str]:
    prefixes, statements = sorted_statements(graph)
    yield "\n".join(["document", *provn_prefixes(json.loads(prefixes)), ""])
    for bundle, own in groupby(statements, attrgetter("bundle")):
        if bundle:
            yield f"bundle {provn_name(json.loads(bundle))}\n"
        for _, section, key, body in own:
            yield f"{provn_statement(section, json.loads(key), json.loads(body))}\n"
        if bundle:
            yield "endBundle\n"
    yield "endDocument"
