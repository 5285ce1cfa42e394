"""Corrects the times that a log wrote with no zone."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from curator.formats.logs.parsed import Parsed
from curator.formats.logs.times.timestamps import TimeReader
from curator.model.event import Event
from curator.model.times import HOUR, SECOND, from_iso

# Every zone is a whole number of quarter hours from UTC.
_QUARTER = HOUR // 4
_WIDEST = 26 * HOUR
# A line is written this soon after the time that it states.
_DELAY = 2 * SECOND
# Threads write a little out of order.
_DISORDER = 60 * SECOND
_MOST_STREAMS = 64
_BEFORE_A_TIME = '"prov:startTime":"', '"prov:endTime":"', '"prov:time":"', ",", ", "
# A pattern that begins with a letter is found ten times faster, so this looks back for the date.
_AFTER_A_DATE = "|".join(rf"(?<={before}\d{{4}}-\d\d-\d\dT)" for before in _BEFORE_A_TIME)
_time_of_day = re.compile(rf"T(?:{_AFTER_A_DATE})[\d:.]{{8,18}}Z").search


@dataclass(slots=True)
class Zone:
    # What to add to a time that was read in the reader's zone.
    shift: int | None = None
    last: int | None = None


@dataclass(slots=True)
class Zones:
    """What is known of the time zone of each of a source's streams."""

    streams: dict[str, Zone] = field(default_factory=dict)

    def correct(self, lines: Sequence[Parsed], times: TimeReader) -> None:
        by_stream = defaultdict(list)
        for line in lines:
            if line.lacks_zone and line.event.time is not None:
                by_stream[line.stream].append(line.event)
        for stream, events in by_stream.items():
            self.streams[stream] = zone = self.streams.pop(stream, None) or Zone()
            _correct(events, zone, times)
            if len(self.streams) > _MOST_STREAMS:
                del self.streams[next(iter(self.streams))]


def _correct(events: list[Event], zone: Zone, times: TimeReader) -> None:
    """Shift the events' times by the offset that their provenance lines reveal.

    A provenance line states a time in UTC, beside the local one in its header.
    """
    done = 0
    for at, shift in _shifts(events):
        if zone.shift is not None and shift != zone.shift:
            # The zone changed somewhere before this line, as it does for summer time.
            limit = (events[at].time or 0) + shift
            while done < at and _fits((events[done].time or 0) + zone.shift, zone.last, limit):
                done = _move(events, done, done + 1, zone, times)
        zone.shift = shift
        done = _move(events, done, at + 1, zone, times)
    _move(events, done, len(events), zone, times)


def _fits(time: int, last: int | None, limit: int) -> bool:
    """Return whether a time lies between `last` and `limit`, allowing for slight disorder."""
    return (last or time) - _DISORDER <= time <= limit + _DISORDER


def _move(events: list[Event], start: int, end: int, zone: Zone, times: TimeReader) -> int:
    """Apply the zone's shift to the events from `start` to `end`, and return `end`."""
    shift, last = zone.shift or 0, zone.last or 0
    for event in events[start:end]:
        time = (event.time or 0) + shift
        if time < last - _DISORDER and not shift:
            time = times.second_reading(time)
        event.time = last = time
    zone.last = last or None
    return end


def _shifts(events: list[Event]) -> Iterator[tuple[int, int]]:
    """Yield the position of each provenance line that tells the shift, and that shift."""
    for at, event in enumerate(events):
        if event.kind and " seq=" in event.message and (found := _time_of_day(event.message)):
            text = event.message[found.start() - len("2000-01-01") : found.end()]
            stated, written = from_iso(text) or 0, event.time or 0
            shift = round((stated - written) / _QUARTER) * _QUARTER
            # A round time may be one that a job was scheduled for, which fits only by chance.
            delay = _DELAY if stated % SECOND else 1
            if abs(shift) <= _WIDEST and abs(written + shift - stated) < delay:
                yield at, shift
