import pytest

from curator.formats import typed_times
from curator.formats.typed_times import read_moment, read_parameter, read_zone
from curator.model.errors import BadInput
from curator.model.event import Event
from curator.model.times import from_iso, to_iso


@pytest.fixture(autouse=True)
def at_noon(monkeypatch):
    monkeypatch.setattr(typed_times, "now", lambda: from_iso("2026-03-29T12:00:00Z"))


@pytest.mark.parametrize(
    ("text", "zone", "meant"),
    [
        ("9:05", None, "2026-03-29T09:05:00"),
        ("14:05:30", None, "2026-03-28T14:05:30"),
        ("13:30", "Europe/Paris", "2026-03-29T11:30:00"),
        # The clocks there went forward in the night between.
        ("14:30", "Europe/Paris", "2026-03-28T13:30:00"),
    ],
)
def test_a_time_of_day_is_the_last_one(text, zone, meant):
    assert to_iso(read_moment(text, zone and read_zone(zone))).startswith(meant)


@pytest.mark.parametrize(
    ("name", "text", "zone", "meant"),
    [
        ("since", "Yesterday", "UTC", "2026-03-28T00:00:00.000000"),
        ("until", "yesterday", "UTC", "2026-03-28T23:59:59.999999"),
        ("at", "yesterday", "Europe/Paris", "2026-03-28T22:59:59.999999"),
        ("before", "yesterday", "UTC", "2026-03-28T00:00:00.000000"),
        # It is already the 30th there.
        ("since", "today", "Pacific/Auckland", "2026-03-29T11:00:00.000000"),
        ("until", " yesterday  9:05 ", "UTC", "2026-03-28T09:05:00.000000"),
        ("at", "today 14:02:30.25", "UTC", "2026-03-29T14:02:30.250000"),
        ("until", "2026-03-01", "UTC", "2026-03-01T00:00:00.000000"),
        ("since", "2026-03-01 9:05", "UTC", "2026-03-01T09:05:00.000000"),
        ("since", "2 hours 5 min ago", "UTC", "2026-03-29T09:55:00.000000"),
        ("until", "Now", "UTC", "2026-03-29T12:00:00.000000"),
    ],
)
def test_what_a_parameter_means(name, text, zone, meant):
    assert to_iso(read_parameter(name, {name: text}, read_zone(zone))) == f"{meant}Z"


@pytest.mark.parametrize(
    ("since", "until", "meant"),
    [
        ("23:50", "00:10", ["03-28T23:50", "03-29T00:10"]),
        ("11:30", "12:30", ["03-29T11:30", "03-29T12:30"]),
        ("yesterday", "9:00", ["03-28T00:00", "03-28T09:00"]),
        ("9:00", "yesterday", ["03-28T09:00", "03-28T23:59"]),
        ("2026-03-01 23:50", "00:10", ["03-01T23:50", "03-02T00:10"]),
        ("23:50", "2026-03-02 00:10", ["03-01T23:50", "03-02T00:10"]),
        ("3d", "9:00", ["03-26T12:00", "03-29T09:00"]),
    ],
)
def test_a_time_of_day_takes_its_date_from_the_other_end(since, until, meant):
    typed = {"since": since, "until": until}
    assert [to_iso(read_parameter(name, typed, read_zone("UTC")))[5:16] for name in typed] == meant


@pytest.mark.parametrize("text", ["yesterdy", "yesterday 25:00", "24:00", "6 months", "6M", ""])
def test_a_typo_is_refused(text):
    with pytest.raises(BadInput, match="is not a time"):
        read_moment(text, None)


def test_one_day_as_both_ends_in_a_command(cli, db):
    with db.logs.transaction() as transaction:
        days = (Event(f"on {day}", from_iso(f"2026-03-{day}T10:00Z")) for day in (27, 28, 29))
        transaction.append(list(days), {})
    assert cli.messages("--since", "yesterday", "--until", "yesterday") == ["on 28"]
    assert "--since" in cli("logs", "--since", "yesterdy", "--until", "9:00", status=2).stderr
