"""Attribute values. An attribute is a set of typed values: 1, 1.0 and True differ."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from json.encoder import encode_basestring_ascii as json_string
from numbers import Integral
from typing import Any, TypeAlias

from curator.model.prov.vocabulary import TIME_ARGUMENTS

QUALIFIED_NAME = "xsd:QName"
DATE_TIME = "xsd:dateTime"
JSON_TEXT = "http://www.w3.org/1999/02/22-rdf-syntax-ns#JSON"
INT32 = range(-(2**31), 2**31)
# An integer past this becomes a Literal, which every store and JSON reader keeps exactly.
BIG = 2**63
_INT64 = range(-BIG, BIG)
# A request can hold 1e999999999, whose digits would fill the memory. Such a decimal becomes text.
_MOST_ZEROS = 60_000


@dataclass(frozen=True, slots=True)
class Literal:
    """A value that Python has no plain type for: text with a datatype or a language."""

    text: str
    datatype: str | None = None
    language: str | None = None

    @classmethod
    def name(cls, name: str) -> "Literal":
        """Return a qualified name as a value, such as `Literal.name("prov:Plan")`."""
        return cls(name, QUALIFIED_NAME)


Value: TypeAlias = str | int | float | bool | Literal
Attributes: TypeAlias = dict[str, list[Value]]


def to_attributes(given: Mapping[str, object]) -> Attributes:
    """Convert an application's values to attributes. A collection gives several values."""
    attributes: Attributes = {}
    for name, value in given.items():
        # Every logged attribute passes here, so the usual types skip the calls.
        if type(name) is str and (type(value) is str or (type(value) is int and abs(value) < BIG)):
            attributes[name] = [value]
        elif values := to_values(name, value):
            attributes[str(name)] = values
    return attributes


def to_values(name: str, given: object) -> list[Value]:
    items = given if isinstance(given, list | tuple | set | frozenset) else (given,)
    values = [_to_value(item) for item in items if item is not None]
    if name in TIME_ARGUMENTS:
        values = [_plain_time(value) for value in values]
    return as_set(values) if len(values) > 1 else values


def as_set(values: Iterable[Value]) -> list[Value]:
    """Return each value once, in an order that does not depend on the order given."""
    by_json = {value_json(value): value for value in values}
    return [by_json[key] for key in sorted(by_json)]


def merge_attributes(ours: Attributes, theirs: Attributes) -> Attributes:
    merged = theirs | ours
    for name, new in theirs.items():
        old = merged[name]
        # Usually one value is restated. `==` alone would equate 1 with 1.0, and 0.0 with -0.0.
        if old is not new and not (
            old == new and len(new) == 1 and type(old[0]) is type(new[0]) is not float
        ):
            merged[name] = as_set(old + new)
    return merged


def value_text(value: Value) -> str:
    """Return the value as a person would type it, which is what searches compare."""
    if isinstance(value, Literal):
        return value.text
    return ("true" if value else "false") if isinstance(value, bool) else str(value)


def value_json(value: Value, name_json: Callable[[str], str] = json_string) -> str:
    """Return the value as PROV-JSON in ASCII. `name_json` writes the names inside it."""
    if isinstance(value, str):
        return json_string(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if not isinstance(value, Literal):
        return repr(value)
    if value.language:
        return f'{{"$":{json_string(value.text)},"lang":{json_string(value.language)}}}'
    text = name_json(value.text) if value.datatype == QUALIFIED_NAME else json_string(value.text)
    return f'{{"$":{text},"type":{name_json(value.datatype or "xsd:string")}}}'


def attributes_json(attributes: Attributes) -> str:
    """Return the attributes as canonical JSON, for hashing and comparing."""
    members = (
        f"{json_string(name)}:[{','.join(map(value_json, attributes[name]))}]"
        for name in sorted(attributes)
    )
    return f"{{{','.join(members)}}}"


def attributes_to_dict(attributes: Attributes) -> dict[str, list[Any]]:
    return {
        name: [json.loads(value_json(v)) if isinstance(v, Literal) else v for v in attributes[name]]
        for name in sorted(attributes)
    }


def has_values(attributes: Attributes, wanted: Attributes) -> bool:
    """Return whether every wanted value is present, compared as text."""
    return all(
        set(map(value_text, values)) <= set(map(value_text, attributes.get(name, ())))
        for name, values in wanted.items()
    )


def _plain_time(value: Value) -> Value:
    return value.text if isinstance(value, Literal) and value.datatype == DATE_TIME else value


def _to_value(given: object) -> Value:
    try:
        return _converted(given)
    except Exception:  # an application's object must not break its logging
        return f"<unprintable {type(given).__name__}>"


def _converted(given: object) -> Value:
    match given:
        case Enum():
            return _to_value(given.value)
        case bool():
            return given
        # numpy registers `timedelta64` as an Integral, though it has no `__index__`.
        case Integral() if hasattr(given, "__index__"):
            number = int(given)
            return number if number in _INT64 else Literal(str(Decimal(number)), "xsd:integer")
        case float():
            return _double(float(given))
        case Literal():
            return _simplest(given)
        case datetime():
            return Literal(given.isoformat(), DATE_TIME)
        case date():
            return Literal(given.isoformat(), "xsd:date")
        case Decimal() if abs(given.adjusted()) <= _MOST_ZEROS:
            return Literal(f"{given:f}", "xsd:decimal")
        case bytes():
            return Literal(given.hex(), "xsd:hexBinary")
    if isinstance(given, dict | list | tuple):
        return Literal(json.dumps(given, default=str, separators=(",", ":")), JSON_TEXT)
    return str.__str__(str(given))


def _double(number: float) -> Value:
    if math.isfinite(number):
        return number
    return Literal({"inf": "INF", "-inf": "-INF", "nan": "NaN"}[repr(number)], "xsd:double")


def _simplest(literal: Literal) -> Value:
    """Return the plain value that a literal stands for, if any, so that both spellings merge."""
    if literal.language:
        return Literal(literal.text, language=literal.language)
    try:
        match literal.datatype:
            case None | "xsd:string":
                return literal.text
            case "prov:QUALIFIED_NAME":
                return Literal.name(literal.text)
            case "xsd:boolean":
                return {"true": True, "1": True, "false": False, "0": False}[literal.text]
            case "xsd:double":
                return _double(float(literal.text))
            case "xsd:int" if int(literal.text) in INT32:
                return int(literal.text)
            case "xsd:long" if (number := int(literal.text)) in _INT64 and number not in INT32:
                return number
    except (KeyError, ValueError):
        pass
    return literal
