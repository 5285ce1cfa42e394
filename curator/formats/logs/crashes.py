"""What a language's runtime writes by itself, with no header: a crash, or a warning."""

import re
from functools import cache, cached_property

import msgspec

from curator.formats.logs.data_files import read_data
from curator.formats.logs.layouts import expanded
from curator.formats.logs.parsed import Form, Parsed
from curator.model.event import Event

PYTHON = "python"
_NOTHING = "(?!)"


class Crash(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    """One entry of crashes.toml, which explains the keys."""

    name: str
    samples: list[str]
    opens: str = _NOTHING
    opens_or_is_logged: str = _NOTHING
    level: str = "ERROR"
    message_lines: int = 0
    frames: str = _NOTHING
    causes: str = _NOTHING
    ends: str = _NOTHING

    @cached_property
    def later_line(self) -> re.Pattern[str]:
        """Return a pattern for the lines after the first. Its last group names the kind of line."""
        return re.compile(
            expanded(f"(?P<end>{self.ends})|(?P<cause>{self.causes})|(?P<frame>{self.frames})")
        )


class _Data(msgspec.Struct):
    crashes: list[Crash]


@cache
def crashes() -> dict[str, Crash]:
    return {crash.name: crash for crash in read_data("crashes.toml", _Data).crashes}


def read_opening(text: str) -> Parsed | None:
    """Parse the first line of a crash, or return None for any other line."""
    pattern, openings = _openings()
    if not ((match := pattern.match(text)) and match.lastindex):
        return None
    crash, may_be_logged = openings[match.lastindex - 1]
    event = Event(text, level=crash.level)
    return Parsed(event, Form.BARE, crash=crash.name, may_be_logged=may_be_logged)


@cache
def _openings() -> tuple[re.Pattern[str], list[tuple[Crash, bool]]]:
    """Return one pattern for all the openings, and what each of its groups stands for."""
    openings = [(crash, is_logged) for is_logged in (False, True) for crash in crashes().values()]
    patterns = (crash.opens_or_is_logged if logged else crash.opens for crash, logged in openings)
    return re.compile(expanded("|".join(f"(?:{each})()" for each in patterns))), openings
