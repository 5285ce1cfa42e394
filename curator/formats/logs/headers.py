"""Finds the level and the time in a header that no layout knows.

A header is a row of times, numbers, names and bracketed notes. It ends where plain words begin, so
a word in the message is not taken for a level.
"""

import re
from functools import cache
from typing import NamedTuple

from curator.formats.logs.layouts import NO_BREAK_SPACE, expanded
from curator.formats.logs.levels import HEADER_LEVELS, LEVEL_WORDS

_MOST_CHARACTERS = 400
_MOST_TOKENS = 24
# A host and a program may stand before a level. More plain words than that are a sentence.
_MOST_WORDS = 2
_OPENING, _CLOSING = "[<", "]>"

_LEVELS = frozenset(word.encode() for word in HEADER_LEVELS)
_LETTERS = set(b"".join(_LEVELS))
_OTHERS_TO_SPACES = bytes(byte if byte in _LETTERS else ord(" ") for byte in range(256))
_TOKEN = r'{time}|[\[\]<>]|"[^"]*+"?|[^\s\[\]<>|]++'
_LATER_TIME = r"[\]>: |\[-]{1,9}+{time}"
_begins_with_words = re.compile(rf"[A-Za-z][a-z]*+ (?:[a-z]++ ){{{_MOST_WORDS}}}(?=\w)").match
_is_word = re.compile(r"[^\W\d_][^\W\dA-Z_]*+[:,.]?").fullmatch
_column_ends = re.compile(r"\t| *+\|| {2}| - ").match
_closes = re.compile(r" *+[\]>]").match


class Header(NamedTuple):
    level: str
    # The time's text, if the header has one.
    time: str | None
    # The level, if it is in lower case with no mark, and so may be the message's first word.
    unmarked: str | None = None


def may_have_level(text: str) -> bool:
    """Return whether any word names a level, which is far quicker to learn than `read_header`."""
    capitals = text[:_MOST_CHARACTERS].upper().encode("ascii", "replace")
    return not _LEVELS.isdisjoint(capitals.translate(_OTHERS_TO_SPACES).split())


def read_header(text: str, follows_time: bool) -> Header | None:
    """Return the header at the start of the text, or None if it has no level."""
    text = text[:_MOST_CHARACTERS].replace(NO_BREAK_SPACE, " ")
    if (plain := _begins_with_words(text)) and not may_have_level(plain[0]):
        return None
    time, words, depth, has_header = None, 0, 0, follows_time
    for count, found in enumerate(_compiled(_TOKEN).finditer(text)):
        token = found[0]
        if found["time"]:
            time, has_header = time or token, True
        elif token in _OPENING or token in _CLOSING:
            depth, has_header = max(0, depth + (1 if token in _OPENING else -1)), True
        elif (name := token.removesuffix(":")).upper() in HEADER_LEVELS:
            is_marked = _is_level(found, name, words, depth, has_header)
            is_unmarked = name.islower() and bool(follows_time or time) and not (words or depth)
            if not (is_marked or is_unmarked):
                return None
            if time is None and (later := _compiled(_LATER_TIME).match(text, found.end())):
                time = later["time"]
            return Header(LEVEL_WORDS[name.upper()], time, None if is_marked else name)
        elif not depth and _is_word(token) and not _column_ends(text, found.end()):
            words += 1
        else:
            has_header = True
        if words > _MOST_WORDS or count == _MOST_TOKENS:
            break
    return None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Compile a pattern when a line first needs it, since one that reads times is large."""
    return re.compile(expanded(pattern), re.ASCII)


def _is_level(found: re.Match[str], name: str, words: int, depth: int, has_header: bool) -> bool:
    """Return whether a level's name is set off enough from the plain words before it."""
    text, end = found.string, found.end()
    if depth:
        is_alone = _closes(text, end) and text[: found.start()].rstrip()[-1:] in _OPENING
        return name.isupper() or bool(is_alone)
    is_marked = found[0] != name or bool(_column_ends(text, end))
    if not name.isupper():
        return is_marked and not words
    if is_marked:
        return words < _MOST_WORDS or has_header
    return not words or (words == 1 and has_header and end < len(text))
