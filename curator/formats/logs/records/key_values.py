"""structlog's key-value form, whose values are written as Python's `repr` writes them."""

import re

_QUOTED = r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?"""
_begins_with_key = re.compile(r"[\w.]++=").match
_marks = re.compile(rf"{_QUOTED}|(?P<opens>[(\[{{])|(?P<closes>[)\]}}])|(?:^| )(?P<key>[\w.]++)=")
_is_quoted = re.compile(_QUOTED).fullmatch
# Other escapes stay as they are, so that none can spell a marker.
_escape = re.compile(r"""\\([\\'"nt])""")
_ESCAPED = {"n": "\n", "t": "\t"}


def read_key_values(text: str) -> dict[str, str] | None:
    """Return a line's pairs, or None unless it is all pairs and quotes an event or a level."""
    if not (_begins_with_key(text) and ("event='" in text or "level='" in text)):
        return None
    keys, depth = [], 0
    for mark in _marks.finditer(text):
        if mark["key"] and not depth:
            keys.append(mark)
        elif mark["opens"] or mark["closes"]:
            depth = max(0, depth + (1 if mark["opens"] else -1))
    ends = [key.start() for key in keys[1:]] + [len(text)]
    record = {key["key"]: text[key.end() : end] for key, end in zip(keys, ends, strict=True)}
    has_event = any(_is_quoted(record.get(key, "")) for key in ("event", "level"))
    if len(record) < len(keys) or not has_event:
        return None
    return {key: _unquoted(value) for key, value in record.items()}


def _unquoted(value: str) -> str:
    if len(value) < 2 or value[0] != value[-1] or not _is_quoted(value):
        return value
    return _escape.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), value[1:-1])
