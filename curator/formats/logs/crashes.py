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
    # An opening that begins with a plain word spells it out, so most lines need no pattern.
    word = text.partition(" ")[0]
    if word.isalpha() and word[1:].islower() and word not in _words_of_openings():
        return None
    pattern, openings = _openings()
    if not ((match := pattern.match(text)) and match.lastindex):
        return None
    crash, may_be_logged = openings[match.lastindex - 1]
    event = Event(text, level=crash.level)
    return Parsed(event, Form.BARE, crash=crash.name, may_be_logged=may_be_logged)


@cache
def _words_of_openings() -> frozenset[str]:
    patterns = " ".join(f"{each.opens} {each.opens_or_is_logged}" for each in crashes().values())
    return frozenset(re.findall("[A-Za-z]+", patterns))


@cache
def _openings() -> tuple[re.Pattern[str], list[tuple[Crash, bool]]]:
    """Return one pattern for all the openings, and what each of its groups stands for."""
    openings = [(crash, False) for crash in crashes().values() if crash.opens != _NOTHING]
    openings += [(each, True) for each in crashes().values() if each.opens_or_is_logged != _NOTHING]
    patterns = (crash.opens_or_is_logged if logged else crash.opens for crash, logged in openings)
    return re.compile(expanded("|".join(f"(?:{each})()" for each in patterns))), openings
