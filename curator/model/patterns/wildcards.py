"""The notation of patterns, and which templates a pattern fits.

A pattern means the same whatever the log holds, so a cursor or a link can keep one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache

# Any text with no space in it.
ANY_WORD = "<_>"
# Any text at all.
ANY_TEXT = "<...>"
# What follows is another pattern, whose lines are left out.
EXCEPT = " <except> "
# As an exception, this leaves out every line of an access log.
REQUESTS = "<HTTP requests>"
# The pattern of an empty line. A form or an address would drop an empty text.
EMPTY = "(empty)"

# A terminal or a command line cannot carry a control character, so it becomes a wildcard too.
_unwritable = re.compile(
    r"<except>|(?<=<)HTTP(?= requests>)|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]+"
)
_letter_runs = re.compile(r"[^\W_]+").findall
# A run of letters that touches a wildcard may be only a part of the line's word.
_open_ended = re.compile(r"(?<![^\W_])[^\W_]*+(?:(?:<_>|<\.\.\.>)[^\W_]*+)++")


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def as_pattern(template: str, is_whole: bool = True) -> str:
    """Return the narrowest pattern that fits a template, or a part of one."""
    return _unwritable.sub(ANY_WORD, template) or (EMPTY if is_whole else "")


def is_exact(pattern: str) -> bool:
    """Return whether the pattern fits only the template that is spelled as it is."""
    return not (ANY_WORD in pattern or ANY_TEXT in pattern or EXCEPT in pattern or pattern == EMPTY)


def fits(template: str, pattern: str) -> bool:
    """Return whether a template fits a pattern that has no exceptions."""
    if is_exact(pattern):
        return template == pattern
    if pattern == EMPTY:
        return template in ("", EMPTY)
    return bool(_compiled(pattern)(single_spaced(template)))


def fixed_words(pattern: str) -> list[str]:
    """Return runs of letters that every template which fits the pattern has."""
    return [] if pattern == EMPTY else _letter_runs(_open_ended.sub(" ", pattern))


class TemplateIndex:
    """Finds the patterns that a template fits, without trying each of them."""

    def __init__(self, patterns: Collection[str]) -> None:
        self._exact = set(filter(is_exact, patterns))
        words = {each: set(fixed_words(each)) for each in patterns if each not in self._exact}
        counts = Counter(word for own in words.values() for word in own)
        self._by_word = defaultdict[str, list[str]](list)
        for pattern, own in words.items():
            self._by_word[min(own, key=counts.__getitem__, default="")].append(pattern)
        self._words = words

    def fitting(self, template: str) -> Iterator[str]:
        if template in self._exact:
            yield template
        words = {"", *_letter_runs(template)}
        for word in words & self._by_word.keys():
            for pattern in self._by_word[word]:
                if self._words[pattern] <= words and fits(template, pattern):
                    yield pattern


@lru_cache(maxsize=16_384)
def _compiled(pattern: str) -> Callable[[str], object]:
    """Translate a pattern. Each wildcard takes the first text that fits, so nothing backtracks."""
    first, *others = map(_between_any_text, single_spaced(pattern).split(ANY_TEXT))
    middle = "".join(f"(?>.*?{each})" for each in others[:-1])
    last = f".*{others[-1]}" if others else ""
    return re.compile(first + middle + last).fullmatch


def _between_any_text(text: str) -> str:
    return " ".join(map(_word, text.split(" ")))


def _word(text: str) -> str:
    first, *others = map(re.escape, text.split(ANY_WORD))
    middle = "".join(f"(?>[^ ]*?{each})" for each in others[:-1])
    return first + middle + (f"[^ ]*?{others[-1]}" if others else "")
