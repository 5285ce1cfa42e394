"""The zone that follows a time, as an offset or an abbreviation."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

import msgspec

from curator.formats.logs.data_files import read_data


class _Data(msgspec.Struct):
    words: list[str]
    hours: dict[str, list[float]]
    samples: list[str]


ZONES = read_data("zones.toml", _Data)
_NAMES = "|".join(name for name in ZONES.hours if name not in ZONES.words)
# After a space, `-12` may begin a message such as `-12 degrees`.
_NO_WORD_FOLLOWS = r"(?! [a-z]++(?: [a-z]| ?$|,| \[prov=))"
_OFFSET = r"(?: ?[+-]\d\d:?\d\d|[+-]\d\d| (?:UTC|GMT)[+-]\d\d?(?::?\d\d)?)"
# The pattern of a zone. It has no groups, so that it can be a part of any layout. Go writes both an
# offset and a name.
ZONE_PATTERN = (
    rf"(?-x:Z|(?= ?[+-]| [A-Z]{{3}})(?:{_OFFSET}?(?: (?:{_NAMES}))(?![+-]\d)|{_OFFSET}"
    rf"| (?:[+-](?:0\d|1[0-4])|{'|'.join(ZONES.words)}){_NO_WORD_FOLLOWS}"
    r")(?![\w%]|[./-]\w))"
)
_find_zone = re.compile(
    r"(?<=:\d\d)(?P<half> [AP]M)?"
    r"(?:Z|(?: ?(?:UTC|GMT)?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?)"
    r"(?: [A-Z]{3,4})?| (?P<name>[A-Z]{3,4}))(?P<year> \d{4})?$",
    re.ASCII,
).search


def split_zone(text: str) -> tuple[str, tzinfo | str | None]:
    """Return a time's text without its zone, and the zone's offset or abbreviation."""
    local, _, name = text.rpartition(" ")
    if "/" in name and name[0].isupper():  # PHP writes a name such as Europe/Paris.
        with suppress(KeyError, OSError, ValueError):
            return local, ZoneInfo(name)
    if not (found := _find_zone(text)):
        return text, None
    rest = text[: found.start()] + (found["half"] or "") + (found["year"] or "")
    if found["name"]:
        return (rest, found["name"]) if found["name"] in ZONES.hours else (text, None)
    offset = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
    return rest, timezone(-offset if found["sign"] == "-" else offset)


def zone_named(name: str, local: datetime, readers: tzinfo | None) -> tzinfo | None:
    """Return the zone that an abbreviation stands for, or None if that is ambiguous.

    `readers` is the zone that the user has given, if any.
    """
    meanings = [timedelta(hours=hours) for hours in ZONES.hours[name]]
    moments = [local.replace(tzinfo=readers, fold=fold) for fold in (0, 1)] if readers else []
    for moment in moments:
        offset = moment.utcoffset() or timedelta()
        is_only_an_offset = isinstance(readers, timezone) and offset in meanings
        if moment.tzname() == name or is_only_an_offset:
            return timezone(offset)
    return timezone(meanings[0]) if len(meanings) == 1 else None
