"""Converts PROV-JSON, in which every name is already encoded, to PROV-N.

It does not use the `prov` package, because writing a line must need only the standard library.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from curator.model.notations.provn_grammar import ESCAPES, POSITIONS
from curator.model.prov.values import INT32, QUALIFIED_NAME, value_text
from curator.model.prov.vocabulary import KINDS, TIME_ARGUMENTS

_LETTERS = {character: letter for letter, character in ESCAPES.items()}

_special_in_name = re.compile(r"[=',;:()\[\]]|^[-.]|\.$")
_special_in_text = re.compile(r'[^ -~]|["\\]')


def write_provn(prov_json: str, separator: str) -> str:
    """Return the document as PROV-N, in ASCII unless a namespace or a prefixed name is not."""
    return separator.join(["document", *_statements(json.loads(prov_json)), "endDocument"])


def _statements(container: dict[str, Any]) -> Iterator[str]:
    yield from provn_prefixes(container.pop("prefix", {}))
    bundles = container.pop("bundle", {})
    for keyword, records in container.items():
        for id, stated in records.items():
            for body in stated if isinstance(stated, list) else [stated]:
                yield provn_statement(keyword, id, body)
    for id, bundle in bundles.items():
        yield from (f"bundle {provn_name(id)}", *_statements(bundle), "endBundle")


def provn_prefixes(prefixes: dict[str, str]) -> Iterator[str]:
    for prefix, iri in prefixes.items():
        yield f"default <{iri}>" if prefix == "default" else f"prefix {prefix} <{iri}>"


def provn_statement(keyword: str, id: str, body: dict[str, Any]) -> str:
    parts = [
        "-" if (given := body.pop(key, None)) is None else _argument(key, given)
        for key in POSITIONS[keyword]
    ]
    pairs = [
        f"{provn_name(name)}={_value(value)}"
        for name, values in body.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    if pairs:
        parts.append(f"[{', '.join(pairs)}]")
    if keyword in KINDS:
        return f"{keyword}({', '.join([provn_name(id), *parts])})"
    own_id = "" if id.startswith("_:") else f"{provn_name(id)}; "
    prefix = "prov:" if keyword == "mentionOf" else ""
    return f"{prefix}{keyword}({own_id}{', '.join(parts)})"


def _argument(key: str, given: str) -> str:
    return given if key in TIME_ARGUMENTS else provn_name(given)


def provn_name(name: str) -> str:
    prefix, colon, local = name.partition(":") if ":" in name else ("", "", name)
    if not colon and local.startswith("//"):  # `//` would begin a comment
        local = f"%2F{local[1:]}"
    return prefix + colon + _special_in_name.sub(r"\\\g<0>", local)


def _value(value: Any) -> str:
    if isinstance(value, str):
        return _quoted(value)
    if isinstance(value, dict):
        if value.get("type") == QUALIFIED_NAME:
            return f"'{provn_name(value['$'])}'"
        after = f"@{value['lang']}" if "lang" in value else f" %% {provn_name(value['type'])}"
        return _quoted(value["$"]) + after
    if type(value) is int and value in INT32:
        return str(value)
    datatype = {bool: "boolean", int: "long", float: "double"}[type(value)]
    return f'"{value_text(value)}" %% xsd:{datatype}'


def _quoted(text: str) -> str:
    return f'"{_special_in_text.sub(_escape, text)}"'


def _escape(found: re.Match[str]) -> str:
    if (code := ord(found[0])) > 0xFFFF:
        return f"\\U{code:08X}"
    if 0xD800 <= code <= 0xDFFF:
        return f"\\\\u{code:04x}"
    return f"\\{_LETTERS[found[0]]}" if found[0] in _LETTERS else f"\\u{code:04X}"
