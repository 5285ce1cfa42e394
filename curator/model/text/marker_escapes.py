"""Makes the markers and links in an application's own text harmless."""

import re
from typing import Any

# The reader drops colour codes, so they could hide inside a marker.
_COLOURS = r"(?:\x1b\[[\d;]*+[mK])*+"
_marker = re.compile(_COLOURS.join("@prov:")).sub
_link = re.compile(_COLOURS.join([r"\[", *"prov", r"(?:=|\\u003[dD])"])).sub
# A record of journald can spell its message, and so a marker, as a list of numbers.
_spelt_message = re.compile(r'MESSAGE(?=\\*+"\s*+:\s*+\[\s*+\d)').sub
# A continuation line that contains one of these could be mistaken for a linked record, or for a
# piece of a container's line.
_record_like_line = re.compile(
    r"(\n|\r(?!\n))(?![ \t])(?=[^\r\n]*?(?:prov_activity|std(?:out|err) [PF]\b"
    r'|\\u00|"(?:stdout|stderr|logtag|_p|partial_last)"))'
).sub


def defused(text: str) -> str:
    """Return the text with `@prov%3A` for each marker, and `[prov%3D` for each link.

    A continuation line that could be mistaken for a record of its own is also indented.
    """
    if "prov" in text or "\x1b" in text:
        text = _link("[prov%3D", _marker("@prov%3A", text))
    if "MESSAGE" in text:
        text = _spelt_message("MESSAGE_", text)
    return _record_like_line(r"\1 ", text) if "\n" in text or "\r" in text else text


def defused_value(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: defused_value(inner) for name, inner in value.items()}
    return defused(value) if isinstance(value, str) else value
