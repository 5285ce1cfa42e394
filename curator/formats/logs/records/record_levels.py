"""Reads the value of a record's level, which may be a word or a number."""

import re
from collections.abc import Callable
from typing import Any

from curator.formats.logs.colours import without_colours
from curator.formats.logs.levels import level_of_number, level_of_word

_LONGEST_LEVEL = 40
# Go's slog writes a level between two named ones as `ERROR+2`.
_level_offset = re.compile(r"[+-]\d++$")


def level_reader(levels: dict[str, str]) -> Callable[[Any], str | None]:
    """Return a function that reads a level. `levels` has one logger's own words and numbers."""
    own = {written.lower(): level_of_word(level) for written, level in levels.items()}

    def read(value: Any) -> str | None:
        if type(value) is int:
            return own.get(str(value)) or level_of_number(value)
        if type(value) is not str:
            return None
        word = value[:_LONGEST_LEVEL]
        return own.get(word.lower()) or level_of_word(word) or _unusual_level(word)

    return read


def _unusual_level(word: str) -> str | None:
    if word.isascii() and word.isdigit():
        return level_of_number(int(word))
    return level_of_word(_level_offset.sub("", without_colours(word)))
