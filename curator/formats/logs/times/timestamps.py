"""Times as logs write them."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta, tzinfo
from functools import lru_cache

from curator.formats.logs.times.zone_names import ZONES, split_zone, zone_named
from curator.model.times import HOUR, SECOND, now, to_datetime, to_micros

# These forms are unambiguous. A layout must name any other in its `time_format`.
_FORMATS = (
    "%b %d %H:%M:%S",
    "%d/%b/%Y:%H:%M:%S",
    "%d/%b/%Y %H:%M:%S",
    "%a %b %d %H:%M:%S %Y",
    "%Y/%m/%d %H:%M:%S",
    "%d-%b-%Y %H:%M:%S",
    "%d %b %Y %H:%M:%S",
    "%a, %d %b %Y %H:%M:%S",
    "%b %d, %Y %I:%M:%S %p",
    "%b %d, %Y @ %H:%M:%S",
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%d, %H:%M:%S",
    "%Y-%m-%d-%H.%M.%S",
    "%Y.%m.%d %H:%M:%S",
    "%Y/%m/%dT%H:%M:%S",
)
# A smaller number (before 1973) is a duration or a count, and not a time.
_EARLIEST_SECONDS = 10**8

_fraction = re.compile(r"[.,](?:(?<=:\d\d.)|(?<=-\d\d\.\d\d\.\d\d.))(\d+)", re.ASCII).search
_usual_time = re.compile(
    r"(\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d)[.,](\d{1,6}+)\d*+(Z|[+-]\d\d:?\d\d|)", re.ASCII
).fullmatch
_has_slashes = re.compile(r"\d{4}/\d\d/\d\d \d\d:\d\d:\d\d", re.ASCII).fullmatch
_is_number = re.compile(r"\d{1,19}(?:\.\d++(?:e\+\d\d)?)?", re.ASCII).fullmatch
_has_year = re.compile(r"%[YyGc]").search
_SURE_ZONES = "|".join(name for name, meanings in ZONES.hours.items() if len(meanings) == 1)
has_zone = re.compile(
    r"Z$|UTC|GMT| [A-Z][a-z]++/[A-Z]|:\d\d(?:[.,]\d++)?"
    rf"(?: ?[+-]\d\d(?::?\d\d)?(?: [A-Z]++)?| (?:{_SURE_ZONES})(?: \d{{4}})?)$"
    r"|^[\d.]++(?:e\+\d\d)?$"
).search
_MILLIS = {f"{number:03}": number * 1000 for number in range(1000)}


class TimeReader:
    """Parses times into microseconds since the epoch.

    `zone` is for times that have none, and None means this machine's zone. A time with no year is
    taken to be the last such time before about `written` (when the log was written), or now.
    """

    def __init__(self, zone: tzinfo | None, written: int | None = None) -> None:
        self._zone = zone
        self.written = written
        # The abbreviations that named several zones. Their times were read as if they had none.
        self.ambiguous_zones: set[str] = set()
        self._whole_seconds = lru_cache(maxsize=256)(self._read_whole_seconds)
        self._recent = lru_cache(maxsize=16)(self._read_with_zone)
        self._formats = list(_FORMATS)
        self._last_second: tuple[str, int | None] = "", None

    def read(self, value: object, time_format: str | None = None) -> int | None:
        try:
            if not isinstance(value, str):
                return _since_epoch(value) if isinstance(value, int | float) else None
            if time_format is None and value[4:5] != "-" and _is_number(value):
                return _since_epoch(float(value) if "." in value else int(value))
            micros = 0
            if "%f" not in (time_format or "") and (fraction := _fraction(value)):
                micros = int(fraction[1][:6].ljust(6, "0"))
                value = value[: fraction.start()] + value[fraction.end() :]
            seconds = self._whole_seconds(value, time_format) if len(value) < 80 else None
        except (OSError, OverflowError, ValueError):
            return None
        return None if seconds is None else seconds + micros

    def read_with_zone(self, text: str, time_format: str | None = None) -> tuple[int | None, bool]:
        """Return the time, and whether it lacks a zone. Lines of one second share the work."""
        if time_format is None and text[19:20] in (".", ",") and (usual := _usual_time(text)):
            whole, fraction, zone = usual.groups()
            seconds, lacks_zone = self._recent(whole + zone, None)
            if seconds is None:
                return None, lacks_zone
            return seconds + int(fraction.ljust(6, "0")), lacks_zone
        return self._recent(text, time_format)

    def read_text(self, text: str) -> int | None:
        """Do the same as `read`, but faster for times such as `2026-03-01 10:00:00,123`."""
        if len(text) == 23 and text[19] in ".," and (millis := _MILLIS.get(text[20:])) is not None:
            if text[:19] != self._last_second[0]:
                self._last_second = text[:19], self.read(text[:19])
            return None if (second := self._last_second[1]) is None else second + millis
        return self.read(text)

    def read_clock(self, text: str, latest: int | None) -> int | None:
        """Return the last time with this time of day, up to about `latest` or else `written`."""
        # Threads write a little out of order, and clocks differ.
        limit = (latest or self.written or now()) + HOUR // 6
        try:
            day, clock = to_datetime(limit).astimezone(self._zone).date(), time.fromisoformat(text)
            moments = (datetime.combine(day - timedelta(days=n), clock) for n in (0, 1))
            return next((micros for micros in map(self._micros, moments) if micros <= limit), None)
        except (OSError, OverflowError, TypeError, ValueError):
            return None

    def second_reading(self, micros: int) -> int:
        """Return the later moment with the same local time, if the clocks went back over it."""
        with suppress(OSError, OverflowError, ValueError):
            local = to_datetime(micros).astimezone(self._zone)
            return max(micros, self._micros(local.replace(tzinfo=None, fold=1)))
        return micros

    def _read_with_zone(self, text: str, time_format: str | None) -> tuple[int | None, bool]:
        return self.read(text, time_format), not has_zone(text)

    def _read_whole_seconds(self, text: str, time_format: str | None) -> int | None:
        if time_format is None and text[4:5] == "-" and text[10:11] not in (",", "-"):
            with suppress(ValueError):
                return self._micros(datetime.fromisoformat(text))
        if time_format is None and _has_slashes(text):
            with suppress(ValueError):  # This is many times faster than `strptime`.
                return self._micros(datetime.fromisoformat(text.replace("/", "-")))
        # Java may put a narrow space before `AM`. `strptime` would ignore the zone that `%Z` reads.
        local, zone = split_zone(text.replace("\u202f", " "))
        moment = self._moment(local, time_format and time_format.replace(" %Z", ""))
        if moment is None:
            # The user's format may read the zone itself.
            moment, zone = self._moment(text, time_format) if time_format else None, None
        if moment is None:
            return None
        if isinstance(name := zone, str) and not (zone := zone_named(name, moment, self._zone)):
            self.ambiguous_zones.add(name)
        return self._micros(moment.replace(tzinfo=zone) if isinstance(zone, tzinfo) else moment)

    def _moment(self, text: str, time_format: str | None) -> datetime | None:
        if time_format is None and text[4:5] == "-" and text[10:11] in ("T", " "):
            with suppress(ValueError):
                return datetime.fromisoformat(text)
        for candidate in (time_format,) if time_format else self._formats:
            with suppress(ValueError):
                moment = self._parse(text, candidate)
                if not time_format and candidate != self._formats[0]:
                    # The next time is likely in the same form, and a failed try is slow.
                    self._formats = sorted(self._formats, key=lambda each: each != candidate)
                return moment
        return None

    def _parse(self, text: str, time_format: str) -> datetime:
        if _has_year(time_format):
            return datetime.strptime(text, time_format)
        # Allow two days for differences between zones and clocks.
        latest = to_datetime(self.written or now()).replace(tzinfo=None) + timedelta(days=2)
        for year in range(latest.year, latest.year - 5, -1):  # Five years include a leap year.
            with suppress(ValueError):
                moment = datetime.strptime(f"{year} {text}", f"%Y {time_format}")
                if moment.replace(tzinfo=None) <= latest:
                    return moment
        raise ValueError(text)

    def _micros(self, moment: datetime) -> int:
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=self._zone) if self._zone else moment.astimezone()
        return to_micros(moment)


def _since_epoch(number: float) -> int | None:
    """Convert seconds, milliseconds, microseconds or nanoseconds, judging the unit by the size."""
    for per_second in (1, 10**3, 10**6, 10**9):
        if _EARLIEST_SECONDS <= number / per_second < _EARLIEST_SECONDS * 1000:
            if isinstance(number, int):
                return number * SECOND // per_second
            return round(number * (SECOND / per_second))
    return None
