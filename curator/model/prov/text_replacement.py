"""Copies records with their text rewritten, for masking and redaction."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from curator.model.prov import vocabulary as term
from curator.model.prov.edges import Edge, Record
from curator.model.prov.values import QUALIFIED_NAME, Attributes, Literal, Value, as_set, value_text
from curator.model.prov.vertices import Vertex

# These attributes name a vertex, or distinguish its versions from those of others.
_NAMING = {
    *term.ARGUMENTS,
    term.PARENT,
    term.LABEL,
    term.VERSION,
    term.SERVICE,
    term.HOST,
    term.KEY,
}
# These are never rewritten: answers depend on them, and they hold no application text.
_FIXED = {*term.TIME_ARGUMENTS, term.STATUS}


class Rewriter(NamedTuple):
    """The functions that rewrite a record's ids, names and values."""

    # Rewrites an id. It must be deterministic, and keep different ids distinct.
    id: Callable[[str], str]
    # Rewrites an attribute's name, or a value that names a vertex, under the same rules.
    name: Callable[[str], str]
    # Rewrites any other value, given its text and the attribute's name.
    value: Callable[[str, str], str]

    def record(self, record: Record) -> Record:
        attributes = self._attributes(record.attributes)
        if isinstance(record, Vertex):
            declared = frozenset((kind, self.id(bundle)) for kind, bundle in record.declarations)
            return Vertex(
                self.id(record.id), declared, attributes, record.first_seen, record.last_seen
            )
        source, target, identifier = (
            id and self.id(id) for id in (record.source, record.target, record.identifier)
        )
        bundles = frozenset(map(self.id, record.bundles))
        return Edge(record.relation, source, target, attributes, identifier, bundles)

    def _attributes(self, attributes: Attributes) -> Attributes:
        return {
            name if name.startswith(("prov:", "curator:")) else self.name(name): (
                values if name in _FIXED else as_set(self._value(name, each) for each in values)
            )
            for name, values in attributes.items()
        }

    def _value(self, name: str, value: Value) -> Value:
        if isinstance(value, bool):
            return value
        text = value_text(value)
        is_id = name in _NAMING or (isinstance(value, Literal) and value.datatype == QUALIFIED_NAME)
        new = self.name(text) if is_id else self.value(text, name)
        if new == text:
            return value
        return replace(value, text=new) if isinstance(value, Literal) else new
