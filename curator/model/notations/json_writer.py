"""Writes PROV-JSON: ASCII, one line, and valid whatever the records hold.

It joins strings because that takes half the time of building dicts for `json.dumps`, and this
runs inside the application.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from json.encoder import encode_basestring_ascii as json_string

from curator.model.notations.names import NameWriter, encode_name
from curator.model.prov import vocabulary as term
from curator.model.prov.edges import NO_BUNDLE, Edge, Record
from curator.model.prov.values import Attributes, Value, value_json, value_text
from curator.model.prov.vertices import DECLARED_AS, Vertex
from curator.model.prov.vocabulary import ARGUMENTS
from curator.model.times import from_iso, is_xsd_time

# For each relation, the JSON text before its first end, and between its two ends.
_EDGE_TEXT = {name: (f'{{"{ends[0]}":', f',"{ends[1]}":') for name, ends in term.RELATIONS.items()}
_BLANK_KEYS = [f'"_:{number}":' for number in range(1, 65)]
_OPENINGS = {section: f',"{section}":{{' for section in (*term.KINDS, *term.RELATIONS)}
_PLAIN_KINDS = {declarations: kind for kind, declarations in DECLARED_AS.items()}


def write_document(records: Sequence[Record], names: NameWriter) -> str:
    """Return the records as one PROV-JSON document.

    The records of a typical line go straight into their sections. Others need grouping first.
    """
    if len(records) > len(_BLANK_KEYS):
        return _write_grouped(records, names)
    sections: dict[str, str] = {}
    written = set()
    for record, blank_key in zip(records, _BLANK_KEYS):  # noqa: B905 (a keyword slows it)
        if isinstance(record, Edge):
            if record.identifier is not None or record.bundles is not NO_BUNDLE:
                return _write_grouped(records, names)
            section, source, target = record.relation, record.source, record.target
            if source and target and not record.attributes:
                before, between = _EDGE_TEXT[section]
                member = f"{blank_key}{before}{names[source]}{between}{names[target]}}}"
            else:
                member = blank_key + _edge_body(record, names)
        else:
            id, kind = record.id, _PLAIN_KINDS.get(record.declarations)
            if not kind or record.exit or id in written:
                return _write_grouped(records, names)
            written.add(id)
            members = _members(record.attributes, names)[1:] if record.attributes else ""
            section, member = kind, f"{names[id]}:{{{members}}}"
        if section in sections:
            sections[section] = f"{sections[section]},{member}"
        else:
            sections[section] = _OPENINGS[section] + member
    closing = "}}" if sections else "}"
    return f'{{"prefix":{{{names.declared}}}{"}".join(sections.values())}{closing}'


def _write_grouped(records: Sequence[Record], names: NameWriter) -> str:
    """Write any records, including bundles, repeated ids and very long lists."""
    bodies: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for bundle, section, key, body in json_statements(records, names):
        bodies[bundle, section, key].append(body)
    containers: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for (bundle, section, key), stated in bodies.items():
        body = stated[0] if len(stated) == 1 else f"[{','.join(stated)}]"
        containers[bundle][section].append(f"{key}:{body}")
    top = containers.pop("", {})
    if containers:
        top["bundle"] = [
            f"{names[bundle]}:{{{_sections(containers[bundle])[1:]}}}"
            for bundle in sorted(containers)
        ]
    return f'{{"prefix":{{{names.declared}}}{_sections(top)}}}'


def json_statements(
    records: Iterable[Record], names: NameWriter
) -> Iterator[tuple[str, str, str, str]]:
    """Yield each statement's bundle and section, and the JSON text of its key and of its body."""
    for number, record in enumerate(records, 1):
        if isinstance(record, Edge):
            key = f'"_:{number}"' if record.identifier is None else names[record.identifier]
            for bundle in sorted(record.bundles):
                yield bundle, record.relation, key, _edge_body(record, names)
        else:
            for kind, bundle in sorted(record.declarations):
                key = names[record.id]
                yield from ((bundle, kind, key, body) for body in _vertex_bodies(record, names))


def _sections(sections: dict[str, list[str]]) -> str:
    return "".join([f',"{name}":{{{",".join(members)}}}' for name, members in sections.items()])


def _edge_body(edge: Edge, names: NameWriter) -> str:
    ends = term.RELATIONS[edge.relation]
    stated = ((ends[0], edge.source), (ends[1], edge.target))
    members = "".join([f',"{key}":{names[id]}' for key, id in stated if id is not None])
    return f"{{{(members + _members(edge.attributes, names, ends))[1:]}}}"


def _vertex_bodies(vertex: Vertex, names: NameWriter) -> list[str]:
    """Return the JSON objects that state a vertex.

    A vertex with several statuses takes two statements, so that a reader can tell which came last.
    """
    attributes = vertex.attributes
    if not vertex.exit or len(statuses := attributes.get(term.STATUS, [])) < 2:
        return [f"{{{_members(attributes, names)[1:]}}}"]
    ended, status = vertex.exit
    latest = attributes | {term.STATUS: [v for v in statuses if value_text(v) == status]}
    earlier = {term.STATUS: [v for v in statuses if value_text(v) != status]}
    if earlier_ends := [v for v in attributes.get(term.END_TIME, []) if from_iso(v) != ended]:
        earlier[term.END_TIME] = earlier_ends
    statements = _members(latest, names), _members(earlier, names, (term.END_TIME,))
    return [f"{{{members[1:]}}}" for members in statements]


def _members(attributes: Attributes, names: NameWriter, taken: tuple[str, ...] = ()) -> str:
    """Return the attributes as JSON members, each preceded by a comma."""
    text = ""
    for name, values in attributes.items():
        if name in ARGUMENTS:
            text += _argument_members(name, values, names, name in taken)
        elif len(values) != 1:
            text += f",{names[name]}:{_values(values, names)}"
        elif type(value := values[0]) is str:
            text += f",{names[name]}:{json_string(value)}"
        else:
            text += f",{names[name]}:{value if type(value) is int else _values(values, names)}"
    return text


def _values(values: list[Value], names: NameWriter) -> str:
    if len(values) == 1:
        return value_json(values[0], names.__getitem__)
    return f"[{','.join(value_json(value, names.__getitem__) for value in values)}]"


def _argument_members(name: str, values: list[Value], names: NameWriter, taken: bool) -> str:
    """Return the JSON members for one of PROV's formal arguments.

    PROV allows only one well-formed value here. The rest go under the percent-encoded name.
    """
    is_time = name in term.TIME_ARGUMENTS
    text, rest = "", []
    for value in reversed(values) if name == term.END_TIME else values:
        if (
            text
            or taken
            or not isinstance(value, str)
            or not (is_xsd_time(value) if is_time else value)
        ):
            rest.append(value)
        else:
            text = f',"{name}":{json_string(value) if is_time else names[value]}'
    return f'{text},"{encode_name(name)}":{_values(rest, names)}' if rest else text
