"""Text layouts: patterns for what a logger puts before the message."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from importlib.resources import files
from typing import Literal

import msgspec

from curator.formats.logs.levels import LEVEL_WORDS, level_of_word
from curator.model.errors import BadInput


class Layout(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    name: str
    pattern: str
    time_format: str | None = None
    # For lines that name none.
    service: str | None = None
    level: str | None = None
    # How an event of several lines is written; `parsed.Form` has the meanings.
    lines: Literal["headed", "single", "repeated", "wrapped", "syslog"] = "headed"
    # Prose could match it, so it is not looked for after a bare leading word.
    weak: bool = False
    samples: list[dict[str, str]] = []

    @cached_property
    def regex(self) -> re.Pattern[str]:
        try:
            return re.compile(re.sub(r"(?<!\\)\{([a-z_]+)\}", _expand, self.pattern), re.ASCII)
        except re.error as error:
            raise BadInput(
                f"The layout {self.name!r} is no regular expression: {error.msg}."
            ) from None

    def checked(self) -> "Layout":
        if not self.regex.groupindex and not (self.level or self.service):
            raise BadInput(
                f"{self.name!r} is neither a layout's name nor a pattern that captures something. "
                "Write one such as '{time} {level} {service}: '."
            )
        if self.level and not level_of_word(self.level):
            raise BadInput(f"The layout {self.name!r} has the unknown level {self.level!r}.")
        return self


class _Data(msgspec.Struct):
    pieces: dict[str, str]
    layouts: list[Layout]


def built_in_layouts() -> list[Layout]:
    return _data().layouts


def choose_layouts(asked: Iterable[str], configured: Sequence[Layout]) -> list[Layout]:
    """The layouts to try, in order: those asked for by name or pattern, then all the others."""
    known = [*(layout.checked() for layout in configured), *built_in_layouts()]
    by_name = {layout.name: layout for layout in reversed(known)}
    return [*(by_name.get(text) or Layout(text, text).checked() for text in asked), *known]


@cache
def _data() -> _Data:
    text = files(__package__).joinpath("layouts.toml").read_text(encoding="utf-8")
    data = msgspec.convert(tomllib.loads(text), _Data)
    data.pieces["level"] = f"(?P<level>{'|'.join(sorted(LEVEL_WORDS, key=len, reverse=True))})"
    return data


def _expand(match: re.Match[str]) -> str:
    pieces = _data().pieces
    if match[1] not in pieces:
        known = ", ".join(f"{{{name}}}" for name in sorted(pieces))
        raise BadInput(f"A layout has no piece {match[0]}. The pieces are {known}.")
    return pieces[match[1]]
