"""Times, which Curator holds as whole microseconds since 1970 in UTC."""

import re
import time
from datetime import UTC, datetime, timedelta
from functools import lru_cache

SECOND = 1_000_000
HOUR = 3600 * SECOND
DAY = 24 * HOUR
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
# The range ends a day inside that of `datetime`, so that a time can be shown in any zone.
EARLIEST = -62_135_510_400 * SECOND
_RANGE = range(EARLIEST, 253_402_214_400 * SECOND)
# A value later than any valid time, which still fits in a 64-bit column.
END_OF_TIME = 2**63 - 1

# PROV tools read at most microseconds.
_has_xsd_form = re.compile(
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,6})?(?:Z|[+-](?:0\d|1[0-3]):[0-5]\d|[+-]14:00)?",
    re.ASCII,
).fullmatch


def now() -> int:
    return time.time_ns() // 1000


def to_micros(moment: datetime) -> int:
    """Return microseconds since 1970. Raise ValueError at the very ends of the calendar."""
    micros = (moment - _EPOCH) // _MICROSECOND
    if micros not in _RANGE:
        raise ValueError(f"{moment} is out of range")
    return micros


def to_datetime(micros: int) -> datetime:
    return _EPOCH + timedelta(microseconds=micros)


def to_iso(micros: int) -> str:
    second, fraction = divmod(micros, SECOND)
    return f"{_iso_second(second)}.{fraction:06}Z"


@lru_cache(maxsize=16)
def _iso_second(second: int) -> str:
    """Format a whole second. The logger asks for the same one many times over."""
    return to_datetime(second * SECOND).isoformat()[:-6]


def from_iso(text: object) -> int | None:
    """Parse a PROV attribute's time, as UTC if it has no zone. Return None if it is not a time."""
    if not isinstance(text, str):
        return None
    try:
        moment = datetime.fromisoformat(text)
        return to_micros(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except ValueError:
        return None


def is_xsd_time(text: str) -> bool:
    return bool(_has_xsd_form(text)) and from_iso(text) is not None


def as_xsd_time(text: str) -> str:
    """Convert an ISO 8601 time to PROV's `xsd:dateTime` form. Return other text unchanged."""
    if _has_xsd_form(text) or ":" not in text or from_iso(text) is None:
        return text
    return datetime.fromisoformat(text).isoformat()
