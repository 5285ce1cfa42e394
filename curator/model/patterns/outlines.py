"""Splits a template into its wording and its values, by looking at that template alone."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from curator.model.patterns.vocabulary import (
    CONSTANTS,
    DATE_PARTS,
    DAYS,
    MONTHS,
    OUTCOMES,
    UNITS,
    VERDICTS,
)
from curator.model.text.templates import VARIABLE

_PIECE = r"(?:<\*>|[\w$])++"
_words = re.compile(
    rf"""
      [a-z]++:<\*>[?\#][^\s,;)\]]*+     # A URL with a query.
    | <(?:_|\.\.\.|except)>             # Text that looks like a part of a pattern.
    | {_PIECE}(?:[.'-]{_PIECE})*+
    """,
    re.VERBOSE,
).finditer
_brackets = re.compile(r"[][(){}]").finditer
_is_list = re.compile(r"[^\s,(\[]++(?:, ?[^\s,(\[]++)++").fullmatch
_is_hexadecimal = re.compile(r"[a-f]{8,}|[A-F]{8,}|f{2,}|F{2,}").fullmatch
_is_zone = re.compile(r"[A-Z]{2,3}T").fullmatch
_lacks_value = re.compile(r"=(?:[,;)\]]|$| [\w.-]++=)").match
_colon_pairs = re.compile(r"(?<![^ ,])\w++:[\w<]").findall
_CALENDAR = DAYS | MONTHS


class Word(NamedTuple):
    """A word of a template's wording, or a run of values, which has no text."""

    text: str
    start: int
    end: int


def outline_of(template: str) -> list[Word]:
    """Return the template's wording, and the places of its values."""
    return joined_values(_classified(template))


def joined_values(words: Iterable[Word]) -> list[Word]:
    """Make one of neighbouring values, so that a list or a date may have any length."""
    outline: list[Word] = []
    for word in words:
        if word.text or not outline or outline[-1].text:
            outline.append(word)
    return outline


def without_dates(template: str) -> str:
    """Return the template's words, less the names of days and months."""
    words = [Word(found[0], *found.span()) for found in _words(template)]
    return " ".join(word.text for at, word in enumerate(words) if not _is_of_date(words, at))


def _classified(template: str) -> Iterator[Word]:
    words = [Word(found[0], *found.span()) for found in _words(template)]
    structures = _structures(template)
    # A line with several pairs such as `type:read` uses the colon as others use `=`.
    signs = ("=", ":") if len(_colon_pairs(template)) > 2 else ("=",)
    is_assigned = False
    for at, word in enumerate(words):
        while structures and structures[-1].stop <= word.start:
            yield Word("", structures[-1].start, structures.pop().stop)
        is_inside = bool(structures) and word.start in structures[-1]
        is_key = template.startswith(signs, word.end)
        gap = template[words[at - 1].end : word.start] if at else ""
        # A setting's value may have parts, as in `owner=ann:staff`.
        is_assigned = not is_key and (gap in (*signs, " = ") or (is_assigned and gap in (":", "+")))
        if word.text.lower() in (VERDICTS if is_inside else OUTCOMES) and not is_key:
            yield word
        elif (
            is_inside
            or (is_assigned and not _is_verdict(words, at))
            or _is_value(template, words, at)
        ):
            yield word._replace(text="")
        else:
            yield word
            if is_key and _lacks_value(template, word.end):
                yield Word("", word.end, word.end)
    yield from (Word("", each.start, each.stop) for each in structures[-1:])


def _is_value(template: str, words: list[Word], at: int) -> bool:
    text, start, end = words[at]
    if "<" in text or _is_of_date(words, at) or _is_hexadecimal(text):
        return True
    if template.startswith("=", end) or not at:
        return False
    earlier = words[at - 1]
    gap = template[earlier.end : start]
    if text.lower() in CONSTANTS:
        return not _is_verdict(words, at)
    if template.startswith(f":{VARIABLE}", end) and text in ("http", "https"):
        return True
    if earlier.text == VARIABLE and (gap == " " and text.lower() in UNITS):
        return True
    if len(text) == 2 and ":" in (gap, template[end : end + 1]) and not text.strip("abcdefABCDEF"):
        return True  # A byte of a hardware address.
    is_dotted = "." in text and not template.startswith("(", end)
    return is_dotted and not text.endswith(("Exception", "Error"))


def _is_verdict(words: list[Word], at: int) -> bool:
    """Return whether the word says if something worked, as in `success=false`."""
    return words[at].text.lower() in ("true", "false") and words[at - 1].text.lower() in VERDICTS


def _is_of_date(words: list[Word], at: int) -> bool:
    text = words[at].text
    if text.lower() in _CALENDAR:
        return True
    if text.lower() in DATE_PARTS:
        beside = [word.text for word in (*words[max(at - 1, 0) : at], *words[at + 1 : at + 2])]
        is_name = text.istitle() and at > 0
        return is_name or any(VARIABLE in each or each.lower() in DATE_PARTS for each in beside)
    # A time zone follows a date and a time, which are two variables.
    return at > 1 and words[at - 1].text == words[at - 2].text == VARIABLE and bool(_is_zone(text))


def _structures(template: str) -> list[range]:
    """Return where the template has a printed list, map or object, the last one first."""
    found: list[range] = []
    opened: list[int] = []

    def close(end: int) -> None:
        if _is_structure(template, start := opened.pop(), end):
            while found and found[-1].start > start:
                found.pop()
            found.append(range(start, end + 1))

    for bracket in _brackets(template):
        if bracket[0] in "([{":
            opened.append(bracket.start())
        elif opened:
            close(bracket.start())
    while opened:  # A long line has been cut.
        close(len(template))
    return found[::-1]


def _is_structure(template: str, start: int, end: int) -> bool:
    if not start:
        return False
    before, inside = template[max(start - 2, 0) : start], template[start + 1 : end]
    is_object = before[-1].isalnum() and "=" in inside
    is_assigned = before.rstrip().endswith(("=", ":")) and " " not in inside.replace(", ", "")
    return (
        template[start] == "{" or not inside or is_object or is_assigned or bool(_is_list(inside))
    )
