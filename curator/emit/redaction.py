"""Passes every attribute through the application's `redact` function."""

from collections.abc import Callable
from typing import TypeAlias

from curator.emit.faults import warn
from curator.model.prov.edges import Edge, Record
from curator.model.prov.values import Attributes, Value, to_values
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import EXCEPTION_TEXT, EXCEPTION_TRACEBACK

Redact: TypeAlias = Callable[[str, Value], object]


def redacted_attributes(given: Attributes, redact: Redact) -> Attributes:
    attributes: Attributes = {}
    for name, values in given.items():
        try:
            # A traceback quotes exceptions, so what hides their text must see it too.
            if name == EXCEPTION_TRACEBACK:
                values = to_values(name, [redact(EXCEPTION_TEXT, value) for value in values])
            if kept := to_values(name, [redact(name, value) for value in values]):
                attributes[name] = kept
        except Exception as error:
            # The error's text may quote the secret.
            warn(f"the attribute {name!r} was left out: redact raised {type(error).__name__}")
    return attributes


def redacted(record: Record, redact: Redact) -> Record:
    attributes = redacted_attributes(record.attributes, redact)
    if isinstance(record, Vertex):
        return Vertex(record.id, record.declarations, attributes)
    return Edge(
        record.relation, record.source, record.target, attributes, record.identifier, record.bundles
    )
