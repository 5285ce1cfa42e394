"""Dates the lines that have only a time of day, and counts those that have no time."""

from collections.abc import Sequence

from curator.formats.logs.parsed import Parsed
from curator.formats.logs.times.time_caveats import TimeCaveats
from curator.formats.logs.times.timestamps import TimeReader
from curator.model.event import CLOCK_FIELD


def fill_missing_times(
    lines: Sequence[Parsed], times: TimeReader, written: int | None
) -> TimeCaveats:
    """Date each time of day, working backwards from when a file's lines were written.

    `written` is None for lines that were sent, whose time of arrival is better than a guess.
    """
    unread, undated, first, latest = 0, 0, None, written
    # dbt's lines are dated by their run.
    for parsed in reversed([each for each in lines if each.event.time is None and not each.tool]):
        event = parsed.event
        clock = None if parsed.is_structured else event.fields.get(CLOCK_FIELD)
        if clock and written and (time := times.read_clock(clock, latest)):
            event.time, latest, parsed.lacks_zone = time, time, True
            undated += 1
        # A crash never has a time, and provenance states its own.
        elif not (parsed.crash or parsed.omits_same_time or event.kind):
            unread, first = unread + 1, event
    return TimeCaveats(unread, f"{first.origin}:{first.line}" if first else None, undated)
