"""What a store's search index holds for a vertex."""

import re
from hashlib import sha256

from curator.model.id_vertices import REQUEST_KEY, is_from_ids, is_id_step
from curator.model.prov.values import value_text
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import HOST, LABEL, SERVICE

FILE_NAME = "curator:file_name"
MAX_TERM_LENGTH = 64
# A step from ids is indexed by these alone, since its times change as its lines arrive.
_OF_AN_ID_STEP = (LABEL, SERVICE, HOST, REQUEST_KEY)
# For a vertex with no label, these attributes make a better title than its id.
is_title_attribute = re.compile(r"prov:value|(?:.*[#/:])?(?:filename|basename)").fullmatch


def search_terms(vertex: Vertex) -> list[tuple[str, str]]:
    """Return the distinct (attribute name, term) pairs under which the vertex is indexed.

    The terms of a merged vertex are the union of the terms of its statements, except that a step
    from ids keeps only one of their labels.
    """
    terms, attributes = [], vertex.attributes
    if is_id_step(vertex.id):
        attributes = {name: attributes[name] for name in _OF_AN_ID_STEP if name in attributes}
    for name, values in attributes.items():
        for value in values:
            text = value if type(value) is str else value_text(value)
            terms.append((name, text if len(text) < MAX_TERM_LENGTH else term(text)))
    if LABEL in vertex.attributes or _may_be_path(vertex.id):
        terms += [(FILE_NAME, term(name)) for name in file_names(vertex)]
    return list(dict.fromkeys(terms)) if len(terms) > len(attributes) else terms


def _may_be_path(id: str) -> bool:
    return "/" in id or "@" in id or "\\" in id


def term(text: str) -> str:
    """Return the text if it is short, or else its start and a hash, to keep index rows small."""
    if len(text) < MAX_TERM_LENGTH:
        return text
    return text[: MAX_TERM_LENGTH - 16] + sha256(text.encode()).hexdigest()[:16]


def file_names(vertex: Vertex) -> set[str]:
    """Return the last part of each path that names the vertex, unless that is its id or label."""
    if is_from_ids(vertex.id):
        return set()
    labels = {value_text(label) for label in vertex.attributes.get(LABEL, ())}
    names = {last_part(path) for path in (without_version(vertex.id), *labels)}
    return names - {"", vertex.id, *labels}


def stated_title(vertex: Vertex) -> str | None:
    """Return the file name or the value that stands in for a missing label."""
    keys = filter(is_title_attribute, vertex.attributes) if vertex.label == vertex.id else ()
    return next(map(vertex.text, keys), None)


def has_in_name(vertex: Vertex, text: str) -> bool:
    """Return whether the vertex's id, label or title holds the text, in any letter case."""
    labels = map(value_text, vertex.attributes.get(LABEL, ()))
    names = vertex.id, *labels, stated_title(vertex) or ""
    return any(text.lower() in name.lower() for name in names)


def last_part(path: str) -> str:
    return path.rpartition("/")[2].rpartition("\\")[2]


def without_version(id: str) -> str:
    name, at, version = id.rpartition("@")
    return name if at and "/" not in version else id
