"""Text layouts: patterns for what a logger puts before the message."""

import re
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from typing import Literal

import msgspec

from curator.formats.logs.data_files import read_data
from curator.formats.logs.expressions import compile_expression
from curator.formats.logs.levels import HEADER_LEVELS, LEVEL_WORDS, level_of_word
from curator.formats.logs.times.zone_names import ZONE_PATTERN
from curator.model.errors import BadInput

_TIME = "{time}"
# Only an access log begins with a plain word that is no month or day. A new layout that does will
# fail the test of its samples until this pattern makes way for it.
_begins_with_word = re.compile(r"(?:[a-z]++|[A-Z][a-z]{3,}+)[ =]\w|[A-Z][a-z]++ [a-z]").match
_START_OF_REQUEST = '] "'
# Text that was copied from a web page has these. In a header, they count as spaces.
NO_BREAK_SPACE = "\xa0"


class Layout(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    name: str
    pattern: str
    time_format: str | None = None
    # Defaults for lines that give no service or level.
    service: str | None = None
    level: str | None = None
    # The program's own names for levels, such as PostgreSQL's `LOG`, each with a usual name.
    levels: dict[str, str] = {}
    # How an event of several lines is written; `parsed.Form` has the meanings.
    lines: Literal[
        "headed", "single", "repeated", "heading", "block", "detail", "wrapped", "syslog"
    ] = "headed"
    # A container runtime wrote the time, so it wins over that of the line inside.
    exact_time: bool = False
    # The program leaves the time out when it is that of the line before.
    omits_same_time: bool = False
    # Prose could match this layout, so it is not tried after a bare leading word.
    weak: bool = False
    # See `Parsed.tool`.
    tool: Literal["dbt"] | None = None
    samples: list[dict[str, str]] = []

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return compile_expression(f"The layout {self.name!r}", expanded(self.pattern), re.ASCII)

    @cached_property
    def has_runs(self) -> bool:
        """Return whether the fast path, `runs.read_run`, can read this layout."""
        groups = self.regex.groupindex.keys()
        is_usual = self.lines == "headed" and not self.time_format
        return is_usual and {"time", "level"} <= groups and groups.isdisjoint({"message", "host"})

    def checked(self) -> "Layout":
        """Return this layout, or raise BadInput if it is invalid."""
        if not self.regex.groupindex and not (self.level or self.service):
            raise BadInput(
                f"{self.name!r} is neither a layout's name nor a pattern that captures something. "
                "Write one such as '{time} {level} {service}: '."
            )
        check_directives(repr(self.name), self.time_format or "")
        for level in (*filter(None, [self.level]), *self.levels.values()):
            if not level_of_word(level):
                raise BadInput(f"The layout {self.name!r} has the unknown level {level!r}.")
        return self


def check_directives(owner: str, time_format: str) -> None:
    """Raise BadInput if a time format has a directive twice, which strptime cannot compile."""
    try:
        with suppress(ValueError):
            time.strptime("", time_format)
    except re.error:
        raise BadInput(f"The time_format of {owner} has one directive twice.") from None


class _Data(msgspec.Struct):
    pieces: dict[str, str]
    layouts: list[Layout]


def built_in_layouts() -> list[Layout]:
    return _data().layouts


def own_layouts(asked: Iterable[str], configured: Sequence[Layout]) -> list[Layout]:
    """Return the layouts to try before the built-in ones.

    Those that were asked for, by name or as a pattern, come before the configured ones.
    """
    by_name = {layout.name: layout for layout in (*built_in_layouts(), *configured)}
    return [*(by_name.get(text) or Layout(text, text).checked() for text in asked), *configured]


@cache
def built_in_chooser(only_strong: bool) -> Callable[[str], Layout | None]:
    """Return a function that finds the first built-in layout to match a line.

    It combines the layouts into a few patterns, and reads a leading time once. That is several
    times faster than trying each layout.
    """
    usable = [layout for layout in built_in_layouts() if not (only_strong and layout.weak)]
    groups = [
        _Group(start, list(layouts))
        for start, layouts in groupby(usable, lambda each: _start_of(each.pattern))
    ]

    def choose(text: str) -> Layout | None:
        if _begins_with_word(text) and _START_OF_REQUEST not in text:
            return None
        for group in groups:
            if (match := group.regex.match(text)) and match.lastindex:
                return group.layouts[match.lastindex - 1]
        return None

    return choose


@dataclass
class _Group:
    """Layouts that have the same start. Compiling is slow, so it waits until a line needs it."""

    start: str
    layouts: list[Layout]

    @cached_property
    def regex(self) -> re.Pattern[str]:
        # Each branch ends in an empty group, whose number tells which one matched.
        rests = "|".join(f"(?:{each.pattern.removeprefix(self.start)})()" for each in self.layouts)
        return re.compile(_uncaptured(f"(?>{self.start})(?:{rests})"), re.ASCII)


def _start_of(pattern: str) -> str:
    return _TIME if pattern.startswith(_TIME) else ""


@cache
def only_if_chosen(name: str) -> re.Pattern[str]:
    """Return a built-in layout's pattern, changed to match only where no earlier layout does."""
    place = [layout.name for layout in built_in_layouts()].index(name)
    *earlier, layout = built_in_layouts()[: place + 1]
    is_timed = all(each.pattern.startswith(_TIME) for each in (*earlier, layout))
    start = _TIME if is_timed else ""
    others = "|".join(f"(?:{each.pattern.removeprefix(start)})" for each in earlier)
    guard = f"(?!{_uncaptured(others)})" if earlier else ""
    return re.compile(
        expanded(f"(?>{start})") + guard + expanded(f"(?:{layout.pattern.removeprefix(start)})"),
        re.ASCII,
    )


def _uncaptured(pattern: str) -> str:
    """Expand a pattern, and make its named groups non-capturing."""
    return re.sub(r"\(\?P<\w+>", "(?:", expanded(pattern))


@cache
def _data() -> _Data:
    data = read_data("layouts.toml", _Data)
    data.pieces["zone"] = ZONE_PATTERN
    # `re` skips a branch quickly by its first letter, unless that letter's case is ignored.
    any_case = "|".join(f"[{w[0]}{w[0].lower()}](?i:{w[1:]})" for w in sorted(HEADER_LEVELS))
    data.pieces["any_level"] = rf"(?P<level>{any_case})(?![A-Za-z0-9])"
    # The look-ahead saves trying every name where there are no capitals.
    data.pieces["level"] = rf"(?=[A-Z][A-Z])(?P<level>{'|'.join(LEVEL_WORDS)})(?![A-Za-z0-9])"
    return data


def expanded(pattern: str) -> str:
    """Replace each piece, such as `{time}`, with its regular expression."""
    return re.sub(r"(?<!\\)\{([a-z_]+)\}", _piece, pattern)


def _piece(match: re.Match[str]) -> str:
    pieces = _data().pieces
    if match[1] not in pieces:
        known = ", ".join(f"{{{name}}}" for name in sorted(pieces))
        raise BadInput(f"A layout has no piece {match[0]}. The pieces are {known}.")
    return expanded(pieces[match[1]])
