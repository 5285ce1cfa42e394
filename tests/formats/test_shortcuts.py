"""The shortcuts that make parsing fast give what the long way gives."""

from zoneinfo import ZoneInfo

import pytest

from curator.formats.logs.headers import may_have_level
from curator.formats.logs.times.timestamps import TimeReader, has_zone
from tests.formats.reading import read


@pytest.mark.parametrize("zone", ["", "Z", "+01:00", "-0330", " CET"])
@pytest.mark.parametrize("fraction", ["", ".1", ",123", ".123456789"])
@pytest.mark.parametrize("day", ["2026-03-01T", "2026/03/01 ", "2026-02-30 "])
def test_a_time_is_the_same_when_lines_share_the_work(day, fraction, zone):
    text, berlin = f"{day}10:00:00{fraction}{zone}", ZoneInfo("Europe/Berlin")
    expected = TimeReader(berlin).read(text), not has_zone(text)
    assert TimeReader(berlin).read_with_zone(text) == expected


def test_only_a_whole_word_may_be_a_level():
    assert all(map(may_have_level, ["a|Warn|b", "<err>", "é INFO: x"]))
    assert not any(map(may_have_level, ["3 errors", "travel"]))


def test_an_access_log_may_begin_with_plain_words():
    (event,) = read('localhost ident ann [01/Mar/2026:10:00:00 +0000] "GET / HTTP/1.1" 502 1')
    assert (event.level, event.fields["client"]) == ("ERROR", "localhost")
