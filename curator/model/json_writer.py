"""Writes PROV-JSON: ASCII, one line, and valid whatever the records hold.

It joins strings because that takes half the time of building dicts for `json.dumps`, and this
runs inside the application.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from json.encoder import encode_basestring_ascii as json_string
from typing import TypeAlias

from curator.model import vocabulary as term
from curator.model.edges import Edge, Record
from curator.model.names import NameWriter, encode_name
from curator.model.times import from_iso
from curator.model.values import Attributes, Value, value_json, value_text
from curator.model.vertices import Vertex

# Section -> written id -> its statements, joined by NUL, which written JSON never holds.
_Container: TypeAlias = defaultdict[str, dict[str, str]]

_is_xsd_time = re.compile(
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,6})?(?:Z|[+-](?:0\d|1[0-3]):[0-5]\d|[+-]14:00)?",
    re.ASCII,
).fullmatch


def write_document(records: Iterable[Record], names: NameWriter) -> str:
    top: _Container = defaultdict(dict)
    bundles: dict[str, _Container] = {}
    blanks = 0
    for record in records:
        if isinstance(record, Edge):
            if record.identifier is None:
                blanks += 1
                key = f'"_:{blanks}"'
            else:
                key = names[record.identifier]
            body = _edge_body(record, names)
            for bundle in record.bundles:
                container = bundles.setdefault(bundle, defaultdict(dict)) if bundle else top
                section = container[record.relation]
                section[key] = f"{section[key]}\0{body}" if key in section else body
        else:
            key, body = names[record.id], _vertex_body(record, names)
            for kind, bundle in record.declarations:
                container = bundles.setdefault(bundle, defaultdict(dict)) if bundle else top
                section = container[kind]
                section[key] = f"{section[key]}\0{body}" if key in section else body
    for bundle in sorted(bundles):
        top["bundle"][names[bundle]] = f"{{{_sections(bundles[bundle])[1:]}}}"
    return f'{{"prefix":{{{",".join(names.declarations.values())}}}{_sections(top)}}}'


def _sections(container: _Container) -> str:
    parts = []
    for section, statements in container.items():
        separator = f',"{section}":{{'
        for key, body in statements.items():
            if "\0" in body:
                body = f"[{body.replace(chr(0), ',')}]"
            parts.append(f"{separator}{key}:{body}")
            separator = ","
        parts.append("}")
    return "".join(parts)


def _edge_body(edge: Edge, names: NameWriter) -> str:
    ends = source_key, target_key = term.RELATIONS[edge.relation]
    if edge.source is not None and edge.target is not None and not edge.attributes:
        return f'{{"{source_key}":{names[edge.source]},"{target_key}":{names[edge.target]}}}'
    stated = zip(ends, (edge.source, edge.target), strict=True)
    members = [f'"{key}":{names[id]}' for key, id in stated if id is not None]
    return f"{{{','.join(members + _members(edge.attributes, names, ends))}}}"


def _vertex_body(vertex: Vertex, names: NameWriter) -> str:
    attributes = vertex.attributes
    if vertex.exit and len(attributes[term.STATUS]) > 1:
        return _exits_apart(attributes, vertex.exit, names)
    return f"{{{','.join(_members(attributes, names))}}}"


def _exits_apart(attributes: Attributes, exit: tuple[int, str], names: NameWriter) -> str:
    """Two statements, so that a reader can again tell which status came last."""
    ended, status = exit
    statuses, ends = attributes[term.STATUS], attributes.get(term.END_TIME, [])
    latest = attributes | {term.STATUS: [v for v in statuses if value_text(v) == status]}
    earlier = {term.STATUS: [v for v in statuses if value_text(v) != status]}
    if earlier_ends := [end for end in ends if from_iso(end) != ended]:
        earlier[term.END_TIME] = earlier_ends
    first = ",".join(_members(latest, names))
    return f"{{{first}}}\0{{{','.join(_members(earlier, names, (term.END_TIME,)))}}}"


def _members(attributes: Attributes, names: NameWriter, taken: tuple[str, ...] = ()) -> list[str]:
    members = []
    for name, values in attributes.items():
        if name in term.ARGUMENTS:
            members += _argument_members(name, values, names, name in taken)
        elif len(values) == 1 and type(value := values[0]) is str:
            members.append(f"{names[name]}:{json_string(value)}")
        elif values:
            members.append(f"{names[name]}:{_values(values, names)}")
    return members


def _values(values: list[Value], names: NameWriter) -> str:
    if len(values) == 1:
        return value_json(values[0], names.__getitem__)
    return f"[{','.join(value_json(value, names.__getitem__) for value in values)}]"


def _argument_members(name: str, values: list[Value], names: NameWriter, taken: bool) -> list[str]:
    """PROV allows one well-formed value here. The rest go under the percent-encoded name."""
    is_time = name in term.TIME_ARGUMENTS
    fitting = [
        value
        for value in (() if taken else values)
        if isinstance(value, str) and value and (not is_time or _is_time(value))
    ]
    members = []
    if fitting:
        chosen = fitting[-1 if name == term.END_TIME else 0]
        members.append(f'"{name}":{json_string(chosen) if is_time else names[chosen]}')
        values = [value for value in values if value is not chosen]
    if values:
        members.append(f'"{encode_name(name)}":{_values(values, names)}')
    return members


def _is_time(text: str) -> bool:
    return bool(_is_xsd_time(text)) and from_iso(text) is not None
