import json
import random
from datetime import UTC

import pytest

from curator.formats.logs.layouts import built_in_layouts
from curator.formats.logs.parser import LineParser
from curator.formats.logs.reading_rules import NO_RULES
from curator.formats.logs.times.timestamps import TimeReader
from curator.ingest.groups import Group
from curator.ingest.pipeline import BATCH_BYTES
from curator.ingest.sources.deliveries import Delivery
from tests.support import derivation

HEADERS = [sample["line"] for layout in built_in_layouts() for sample in layout.samples]
ENDINGS = ["", "", "", "\n", "\r\n", "\r", " [prov=job]", " [prov= ]", "\n  at a.B(B.java:1)"]
ENDINGS += [" " + derivation("b", "a"), " \x1b[0m"]
OTHER_LINES = ["", "  at a.B(B.java:1)", "Traceback (most recent call last):", '{"msg": "a"}']
WRAPPERS = [
    lambda text, n: {"message": text},
    lambda text, n: {"message": text, "path": "/var/log/a.log", "offset": n},
    lambda text, n: {"message": text, "host": "b", "service": "shop", "prov_activity": "outer"},
    lambda text, n: {"message": text, "level": "warn"},
    lambda text, n: {"log": text, "container_id": "c", "source": ("stdout", "stderr")[n % 5 == 0]},
    lambda text, n: {"log": text, "stream": "stdout", "time": "2026-03-01T10:00:00Z"},
    lambda text, n: {"log": text, "stream": "stdout", "logtag": "FP"[n % 7 == 0]},
]


def group_of(db):
    return Group(db.logs, NO_RULES, TimeReader(UTC, 2 * 10**15), None)


def delivery_of(items):
    return Delivery("http", "\n".join(map(json.dumps, items)).encode(), "t", "peer", "c")


def shipped(chance):
    for _ in range(12):
        header, wrap = chance.choice(HEADERS[:20] + HEADERS), chance.choice(WRAPPERS)
        for n in range(chance.randrange(15)):
            is_usual = chance.random() < 0.85
            text = header + chance.choice(ENDINGS) if is_usual else chance.choice(OTHER_LINES)
            yield {"time": 1772359200 + n, "record": wrap(text, n)}


@pytest.mark.parametrize("seed", range(5))
def test_records_read_in_runs_give_what_they_give_one_by_one(db, monkeypatch, seed):
    chance = random.Random(seed)
    deliveries = [delivery_of(shipped(chance)) for _ in range(20)]
    parse_run, lengths = LineParser.parse_run, []

    def measured(*arguments):
        lengths.append(len(run := parse_run(*arguments)))
        return run

    def events(parse_run):
        monkeypatch.setattr(LineParser, "parse_run", parse_run)
        group = group_of(db)
        for delivery in deliveries:
            group.add(delivery, 0)
        return group.batch(None).events

    assert events(measured) == events(lambda *arguments: [])
    assert max(lengths) > 3


def test_a_group_stops_short_of_overflowing_unless_it_is_still_small(db):
    group, two_fifths = group_of(db), delivery_of(["x" * 1000] * (BATCH_BYTES // 2500))
    group.add(two_fifths, 0)
    assert group.has_room(10 * BATCH_BYTES)
    group.add(two_fifths, 0)
    assert group.has_room(1000)
    assert not group.has_room(len(two_fifths.data))
