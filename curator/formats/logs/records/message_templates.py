"""Fills in the message of a logger that writes its template and its values apart."""

import re
from collections import Counter
from typing import Any

from curator.formats.logs.new_markers import without_new_markers
from curator.model.fields import as_text
from curator.model.line import MARKER
from curator.model.text.marker_escapes import defused

# Serilog has `{Name}`, `{@Name}` and `{Name,8:0.00}`, and doubles a brace that is text.
_named_hole = re.compile(r"\{\{|\}\}|\{[@$]?+(\w[\w.]*+)(?:,-?\d++)?+(:[^{}]++)?+\}")
# SLF4J has `{}`, and puts a backslash before one that is text.
_unnamed_hole = re.compile(r"(\\\\|\\)?\{\}")
# This keeps a message in proportion to its record.
_MOST_USES = 8


def rendered(template: str, properties: object, arguments: object) -> str:
    """Return the message. Only the template can give it a marker or a link, and no value can.

    The holes are named if there are `properties`. `arguments` then has the text of each hole that
    has a format. Otherwise it has the value of each hole.
    """
    # Only a program's own provenance line begins so, and its document must stay as it is.
    is_provenance = template.startswith(MARKER)
    values = iter(arguments if isinstance(arguments, list) else ())
    uses = Counter[str]()

    def text_of(value: Any) -> str:
        return as_text(value) if is_provenance else defused(as_text(value))

    def fill_unnamed(hole: re.Match[str]) -> str:
        if hole[1] == "\\":
            return "{}"
        return (hole[1] or "")[:1] + text_of(next(values, "{}"))

    def fill_named(hole: re.Match[str]) -> str:
        assert isinstance(properties, dict)
        if not (name := hole[1]):
            return hole[0][0]
        uses[name] += 1
        if name not in properties or uses[name] > _MOST_USES:
            return hole[0]
        return text_of(next(values, properties[name]) if hole[2] else properties[name])

    if not isinstance(properties, dict):
        message = _unnamed_hole.sub(fill_unnamed, template) if arguments else template
    elif is_provenance and template.startswith('{"', template.find("{")):
        # The whole line was logged as the template, so its doubled braces are the document's.
        message = template
    else:
        message = _named_hole.sub(fill_named, template)
    return message if is_provenance else without_new_markers(message, template)
