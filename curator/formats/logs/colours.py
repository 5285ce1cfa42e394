"""The colour codes that programs write for a terminal."""

import re

from curator.formats.logs.new_markers import without_new_markers

_colour_code = re.compile(r"\x1b\[[\d;]*+[mK]")


def without_colours(text: str) -> str:
    return _colour_code.sub("", text)


def decoloured_message(message: str) -> str:
    """Drop the colour codes of a JSON message, without uncovering a marker or a link.

    A logger cannot escape a marker that has a code inside it, once JSON has escaped that code.
    """
    plain = without_colours(message)
    if _colour_code.search(plain):  # One code was inside another, and a later pass would drop it.
        plain = plain.replace("\x1b", "\\x1b")
    return without_new_markers(plain, message)
