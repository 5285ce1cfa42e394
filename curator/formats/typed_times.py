"""Times, lengths of time and zones as people type them."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta, tzinfo
from datetime import time as time_of_day
from zoneinfo import ZoneInfo

from curator.formats.logs.times.timestamps import TimeReader
from curator.model.errors import BadInput
from curator.model.times import EARLIEST, SECOND, now, to_datetime, to_micros

_UNIT = r"(?:[smhdw]|(?:sec|second|min|minute|hour|day|week)s?)"
_LENGTH = rf"\d{{1,6}}(?:\.\d+)? ?{_UNIT}"
_is_relative = re.compile(rf"-?(?:{_LENGTH} ?){{1,5}}(?:ago)?", re.ASCII).fullmatch
_CLOCK = r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,6}))?)?"
_is_time_of_day = re.compile(_CLOCK, re.ASCII).fullmatch
_DAYS_AGO = {"today": 0, "yesterday": 1}
# These parameters take in all of a day that is named, so they mean its last moment.
_ENDS = "until", "at", "good_at"
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def read_zone(name: str) -> tzinfo:
    """Parse an IANA zone name, or an offset such as +02:00."""
    try:
        if name.upper() in ("UTC", "Z"):
            return UTC
        return (name[:1] in "+-" and datetime.strptime(name, "%z").tzinfo) or ZoneInfo(name)
    except (KeyError, OSError, ValueError):
        raise BadInput(
            f"{name!r} is not a time zone. Give a name such as Europe/Paris, or an offset "
            "such as +02:00."
        ) from None


def read_duration(text: str) -> int:
    """Parse a length of time such as `1d12h`, and return it in microseconds."""
    if not _is_relative(text):
        raise BadInput(
            f"{text!r} is not a length of time. Give one such as 90d or 1d12h, "
            "in seconds (s), minutes (m), hours (h), days (d) or weeks (w)."
        )
    parts = re.findall(r"([\d.]+) ?([smhdw])", text)
    return round(sum(float(count) * _UNITS[unit] for count, unit in parts) * SECOND)


def refuse_bare_minutes(text: str | None) -> None:
    """Refuse an age such as `6m` where it deletes data, since the user may mean months."""
    if found := re.fullmatch(r"-?(\d{1,2}) ?m ?(?:ago)?", text or "", re.ASCII):
        count = int(found[1])
        raise BadInput(
            f"{text!r} could mean minutes or months. Write {count * 60}s or {count * 30}d."
        )


def read_parameter(name: str, typed: Mapping[str, str], zone: tzinfo | None) -> int:
    """Return the time that one of a question's typed parameters means.

    A bare time of day at one end of a range takes its date from the other end, so that 23:50 to
    00:10 is twenty minutes, whenever it is asked.
    """
    text, since, until = (typed.get(each, "").strip() for each in (name, "since", "until"))
    if clock := _time_of_day(text):
        if name == "until" and since and not _is_relative(since):
            start = _read_other_end(since, zone, is_end=False)
            return _nearest(clock, start, zone, is_after=True)
        if name == "since" and until and not _time_of_day(until):
            return _nearest(clock, min(_read_other_end(until, zone, is_end=True), now()), zone)
    return read_moment(text, zone, is_end=name in _ENDS)


def read_moment(text: str, zone: tzinfo | None, is_end: bool = False) -> int:
    """Return a typed time: a date, how long ago, or the last time that the clock showed so.

    `today` and `yesterday` mean the day's first moment, or with `is_end` its last.
    """
    text = " ".join(text.split())
    if text.lower() == "now":
        return now()
    if _is_relative(text):
        return max(now() - read_duration(text), EARLIEST)
    if clock := _time_of_day(text):
        return _nearest(clock, now(), zone)
    word, _, rest = text.lower().partition(" ")
    clock = _time_of_day(rest)
    if word in _DAYS_AGO and (clock or not rest):
        day = _day_of(now(), zone) - timedelta(days=_DAYS_AGO[word])
        return _on_day(day, clock or (time_of_day.max if is_end else time_of_day.min), zone)
    reader = TimeReader(zone)
    # ISO 8601 wants two digits for the hour, and people type one.
    time = reader.read(re.sub(r"^(\d{4}-\d\d-\d\d )(\d:)", r"\g<1>0\2", text))
    if time is None or reader.ambiguous_zones:
        hint = "Give one such as 14:02, yesterday, 2h, '2026-03-01 10:00' or 2026-03-01T10:00Z."
        raise BadInput(f"{text!r} is not a time. {hint}")
    return time


def _read_other_end(text: str, zone: tzinfo | None, is_end: bool) -> int:
    """Return the other end of a range. A mistake in it is reported when it is read itself."""
    try:
        return read_moment(text, zone, is_end)
    except BadInput:
        return now()


def _time_of_day(text: str) -> time_of_day | None:
    if not (found := _is_time_of_day(text)):
        return None
    hour, minute, second, fraction = found.groups("0")
    return time_of_day(int(hour), int(minute), int(second), int(fraction.ljust(6, "0")))


def _nearest(clock: time_of_day, start: int, zone: tzinfo | None, is_after: bool = False) -> int:
    """Return the last time up to `start` that the clock showed so, or the first from then on."""
    try:
        day = _day_of(start, zone)
        time = _on_day(day, clock, zone)
        if time < start if is_after else time > start:
            time = _on_day(day + timedelta(days=1 if is_after else -1), clock, zone)
    except (OverflowError, ValueError):
        raise BadInput(f"{clock} on that day is outside the calendar.") from None
    return time


def _day_of(time: int, zone: tzinfo | None) -> date:
    return to_datetime(time).astimezone(zone).date()


def _on_day(day: date, clock: time_of_day, zone: tzinfo | None) -> int:
    return to_micros(datetime.combine(day, clock, zone).astimezone())
