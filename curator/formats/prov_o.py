"""PROV-O, as Turtle or TriG."""

import logging
from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import Any

import rdflib
from prov.model import ProvDocument
from prov.serializers.provrdf import ProvRDFSerializer
from rdflib import OWL, PROV, RDF, RDFS, BNode, Dataset, URIRef
from rdflib.plugins.parsers.notation3 import BadSyntax

from curator.formats.sorted_graph import SortedGraph
from curator.formats.through_prov import pieces_of, read_with, write_with
from curator.model.errors import BadInput
from curator.model.notations.json_reader import Document
from curator.model.notations.names import CURATOR_NAMESPACE

# Keep values as they were written, and hide rdflib's stack trace for one that it cannot convert.
rdflib.NORMALIZE_LITERALS = False
logging.getLogger("rdflib").addHandler(logging.NullHandler())

_KINDS = frozenset({PROV.Entity, PROV.Activity, PROV.Agent})
_ENTITIES = {PROV.Collection, PROV.EmptyCollection, PROV.Plan, PROV.Bundle}
_MERGED = (
    (PROV.wasAssociatedWith, "Association", PROV.agent),
    (PROV.wasAttributedTo, "Attribution", PROV.agent),
    (PROV.actedOnBehalfOf, "Delegation", PROV.agent),
    (PROV.wasInformedBy, "Communication", PROV.activity),
    (PROV.wasInfluencedBy, "Influence", PROV.influencer),
)
# What implies each kind: its subclasses, its properties, and the properties that point at it.
_SIGNS = {
    PROV.Agent: (
        "Person Organization SoftwareAgent",
        "actedOnBehalfOf qualifiedDelegation",
        "wasAssociatedWith wasAttributedTo actedOnBehalfOf agent",
    ),
    PROV.Activity: (
        "",
        "used generated invalidated wasAssociatedWith wasInformedBy startedAtTime endedAtTime "
        "qualifiedUsage qualifiedAssociation qualifiedStart qualifiedEnd",
        "wasGeneratedBy wasInvalidatedBy wasInformedBy activity hadActivity",
    ),
}


def read(text: str) -> Document:
    return read_with(lambda: _parse(text), text, "PROV-O")


def _parse(text: str) -> ProvDocument:
    dataset = Dataset(default_union=True)
    try:
        # With no base of its own, a relative IRI would depend on the working folder.
        dataset.parse(data=text, format="trig", publicID="file:///")
    except BadSyntax as error:
        reason = str(error).partition("(")[2].partition(") at ^")[0]
        raise BadInput(f"not valid Turtle or TriG at line {error.lines + 1}: {reason}") from None
    except (AssertionError, IndexError):
        raise BadInput("not valid Turtle or TriG: it ends in the middle of a statement") from None
    if not any(str(term).startswith(str(PROV)) for quad in dataset for term in quad[1:3]):
        raise BadInput("not PROV-O: it uses none of PROV's terms")
    for graph in list(dataset.graphs()):
        graph += [(subject, RDF.type, kind) for subject, kind in _implied_kinds(graph, dataset)]
        _qualify_plain_relations(graph)
        _name_blank_vertices(graph, sha256(text.encode()).hexdigest()[:16])
    serializer = ProvRDFSerializer(document := ProvDocument())
    serializer.decode_document(dataset, document)
    return document


def write_turtle(graph: SortedGraph) -> Iterator[str]:
    """Yield the graph as Turtle. Turtle has no bundles, so their records join the others."""
    return _write(
        graph, "Turtle", lambda each: each.flattened().serialize(format="rdf", rdf_format="turtle")
    )


def write_trig(graph: SortedGraph) -> Iterator[str]:
    return _write(graph, "TriG", lambda each: each.serialize(format="rdf", rdf_format="trig"))


def _write(
    graph: SortedGraph, title: str, serialize: Callable[[ProvDocument], str | None]
) -> Iterator[str]:
    """Yield one piece after another, since RDF may declare a prefix or open a graph again."""
    for at, piece in enumerate(pieces_of(graph, splits_bundles=True)):
        yield ("\n\n" if at else "") + write_with(serialize, piece, title)


def _implied_kinds(graph: Any, dataset: Any) -> Iterator[tuple[Any, URIRef]]:
    """Yield (subject, kind) for each vertex that has no PROV kind but implies one.

    Real files often type a vertex only with a class of their own, and `prov` would skip it.
    """
    for subject in set(graph.subjects(RDF.type)) | set(graph.subjects(RDFS.label)):
        types = set(graph.objects(subject, RDF.type))
        classes = {c for own in types for c in dataset.transitive_objects(own, RDFS.subClassOf)}
        signs = classes, set(graph.predicates(subject)), set(graph.predicates(None, subject))
        is_relation = any(name.startswith(f"{PROV}qualified") for name in signs[2])
        is_a_term = any(own.startswith((str(OWL), str(RDFS), str(RDF))) for own in types)
        if types & _KINDS or is_relation or is_a_term or signs[1] & {RDFS.subClassOf}:
            continue
        implied = [
            kind
            for kind, words in _SIGNS.items()
            if any(
                PROV[w] in has for some, has in zip(words, signs, strict=True) for w in some.split()
            )
        ]
        of_prov = {own for own in types if own.startswith(str(PROV))}
        if kinds := sorted(classes & _KINDS) or implied:
            yield subject, kinds[0]
        elif isinstance(subject, URIRef) and of_prov <= _ENTITIES:
            yield subject, PROV.Entity


def _qualify_plain_relations(graph: Any) -> None:
    """Give a plain relation its own qualified node if its subject has other qualified ones.

    Otherwise `prov` would merge it into one of those, and a relation would be lost.
    """
    for plain, kind, influencer in _MERGED:
        qualified: URIRef = PROV[f"qualified{kind}"]
        for subject, cause in list(graph.subject_objects(plain)):
            nodes = list(graph.objects(subject, qualified))
            if nodes and not any((node, influencer, cause) in graph for node in nodes):
                graph.add((subject, qualified, own := BNode()))
                graph += [(own, RDF.type, PROV[kind]), (own, influencer, cause)]


def _name_blank_vertices(graph: Any, document: str) -> None:
    """Give blank vertices ids that are the same each time the document is read.

    The parser's own names are a random part and then a counter, so only the counter is used.
    """
    blank = {s for kind in _KINDS for s in graph.subjects(RDF.type, kind) if isinstance(s, BNode)}
    for node in blank:
        name = URIRef(f"{CURATOR_NAMESPACE}blank/{document}/{node.rpartition('b')[2]}")
        for triple in [*graph.triples((node, None, None)), *graph.triples((None, None, node))]:
            graph.remove(triple)
            graph.add(tuple(name if term == node else term for term in triple))
