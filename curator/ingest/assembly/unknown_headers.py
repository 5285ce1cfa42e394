"""Gives a line the level and the time that its header has, where no layout has read them."""

from curator.formats.logs.headers import may_have_level, read_header
from curator.formats.logs.levels import HEADER_WORDS
from curator.formats.logs.parsed import Form, Parsed
from curator.formats.logs.times.timestamps import TimeReader, has_zone
from curator.model.event import CLOCK_FIELD
from curator.model.line import MARKER

_MOST_STREAMS = 64


def read_unknown_header(parsed: Parsed, times: TimeReader, lower_case: set[str]) -> str | None:
    """Return the line's level. If the header also has a time, make it a line that begins an event.

    `lower_case` holds the streams that write levels in lower case with no mark. This function adds
    to it.
    """
    event = parsed.event
    if not may_have_level(event.message):
        return None
    follows_time = parsed.form is Form.HEADED and (
        event.time is not None or CLOCK_FIELD in event.fields
    )
    if not (header := read_header(event.message.partition(MARKER)[0], follows_time)):
        return None
    if header.unmarked in HEADER_WORDS.never_prose:
        if len(lower_case) < _MOST_STREAMS:
            lower_case.add(parsed.stream)
    elif header.unmarked and parsed.stream not in lower_case:
        return None
    if header.time and parsed.form is Form.BARE and (time := times.read(header.time)) is not None:
        event.level, parsed.form = header.level, Form.HEADED
        if not parsed.has_exact_time:
            event.time, parsed.lacks_zone = time, not has_zone(header.time)
    return header.level
