"""Times, lengths of time and zones as people type them."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from datetime import time as time_of_day
from zoneinfo import ZoneInfo

from curator.formats.logs.timestamps import TimeReader
from curator.model.errors import BadInput
from curator.model.times import EARLIEST, SECOND, now, to_datetime, to_micros

_is_relative = re.compile(r"-?(?:\d{1,6}(?:\.\d+)? ?[smhdw] ?){1,5}(?:ago)?", re.ASCII).fullmatch
_is_time_of_day = re.compile(r"(?:[01]?\d|2[0-3])(?::[0-5]\d){1,2}", re.ASCII).fullmatch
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


def read_moment(text: str, zone: tzinfo | None) -> int:
    """Return a typed time: a date, how long ago, or the last time that the clock showed so."""
    if text == "now" or _is_relative(text):
        return max(now() - (0 if text == "now" else read_duration(text)), EARLIEST)
    if _is_time_of_day(text):
        clock = time_of_day.fromisoformat(text.zfill(8 if text.count(":") == 2 else 5))
        today = to_datetime(now()).astimezone(zone)
        moment = datetime.combine(today, clock, zone)
        if moment.astimezone() > today:
            moment -= timedelta(days=1)
        return to_micros(moment.astimezone())
    reader = TimeReader(zone)
    if (time := reader.read(text)) is None or reader.ambiguous_zones:
        hint = "Give one such as 2026-03-01, '2026-03-01 10:00', 2026-03-01T10:00Z or 2h."
        raise BadInput(f"{text!r} is not a time. {hint}")
    return time
