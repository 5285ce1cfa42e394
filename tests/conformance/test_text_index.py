"""A search through the index of text and fields finds what a scan finds."""

import random
import tempfile
from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from sqlalchemy import delete, select, update

from curator.maintenance.forget import forget_vertices
from curator.maintenance.indexing import catch_up
from curator.maintenance.lease import Lease, leased
from curator.maintenance.prune import Cut, prune_log
from curator.maintenance.store_copy import copy
from curator.model.event import Event, EventKind
from curator.model.fields import field_texts, flat_fields
from curator.model.times import END_OF_TIME
from curator.store import LogFilter, connect
from curator.store.archive import segments
from curator.store.archive.blocks import BlockReader
from curator.store.errors import ArchiveError
from curator.store.sql import schema
from curator.store.sql.logs import text_index, text_search
from curator.store.sql.schema import text_blocks, text_filters
from tests.conformance.test_archive import archive
from tests.conformance.test_logs import append

AWKWARD = [
    *("İstanbul", "ΟΔΟΣ", "ΟΔΟΣΑ", "Straße", "\u212aelvin", "NUL\0inside", "🙂🙃", "␀␛"),
    *('say "hi"', "back\\slash", "two\nlines", "50%_off", "ab", "timeout"),
]
VALUES = [7, 1e16, True, None, "", "A b", ["x", 3, {"deep": "er"}], {"id": 3, "a.b": "Ünï"}]


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(text_index, "BLOCK_BITS", 3)
    monkeypatch.setattr(text_search, "_SAMPLE", 2)
    monkeypatch.setattr(segments, "BLOCK_BYTES", 1500)
    monkeypatch.setattr("curator.maintenance.archive.SEGMENT_BYTES", 6000)
    monkeypatch.setattr(Lease, "rest", lambda _: None)


def forget(db, *ids):
    with leased(db, "forget") as lease:
        forget_vertices(lease, list(ids), ids)


def prune(db, before):
    with leased(db, "prune") as lease:
        prune_log(lease, Cut("default", before, reaches_archive=True))


def unindex(db):
    """Leave every block pending, as it is in a store that has just been upgraded."""
    unknown = {"first_time": -END_OF_TIME, "last_time": END_OF_TIME, "has_provenance": 1}
    with db.logs._database.writing() as session:
        session.execute(delete(text_filters))
        session.execute(update(text_blocks).values(is_pending=1, **unknown))


def stored_filters(db):
    with db.logs._database.scanning() as session:
        return {key: bytes(bits) for key, bits in session.execute(select(text_filters))}


def random_events(pick, words, start):
    def text():
        return " ".join(pick.choices(words, k=pick.randint(1, 2)))

    events = []
    for time in range(start, start + 30):
        event = Event(text(), pick.choice([time] * 9 + [pick.randrange(200)]))
        event.level, event.service = (
            pick.choice([None, "ERROR"]),
            pick.choice([None] * 7 + words[:3]),
        )
        event.activity = pick.choice([None] * 5 + ["step-1", "step-2"])
        if pick.random() < 0.3:
            event.fields = {pick.choice(["user", "Tag", "a=b"]): pick.choice([*VALUES, text()])}
        if pick.random() < 0.1:
            event.kind, event.activity = pick.choice(list(EventKind)), None
            # These are not real provenance, so `forget` could not mask a name in them.
            event.message, event.fields = event.message.replace("step", "job"), {}
            event.rejected = pick.choice([None, "bad"])
        events.append(event)
    return events


def random_filter(pick, events, words):
    event = pick.choice(events)
    text = pick.choice(
        [event.message, pick.choice(words), *field_texts([event.service, event.fields])]
    )
    start = pick.choice([0, pick.randint(0, len(text))])
    text = pick.choice([str, str.upper, str.lower])(
        text[start : start + pick.choice([2, 4, 7, 99])]
    )
    pairs = [*flat_fields(fields := pick.choice([e.fields for e in events if e.fields] or [{}]))]
    name, value = pick.choice([*pairs, *fields.items(), ("user", "x")])
    values = [pick.choice([*field_texts(value), "3"]), *pick.choice([[], ["7", '{"deep": "er"}']])]
    chosen = pick.choice(
        [{"text": text}] * 4
        + [{"fields": {name: values}}] * 2
        + [{"pattern": event.template}, {"also": LogFilter(text=text, provenance=True)}]
    )
    more = {"provenance": True}, {"only_rejected": True}, {"since": 20, "until": 70}
    return LogFilter(**chosen, **pick.choice([{}, {}, {"after": (event.time, event.id)}, *more]))


def check_against_a_scan(logs, pick, words):
    every = list(logs.events(LogFilter(provenance=True)))
    for _ in range(5 if every else 0):
        where = random_filter(pick, every, words)
        expected = [event for event in every if where.matches(event)]
        assert list(logs.events(where)) == expected, where
        if (chance := pick.random()) < 0.2:
            assert list(logs.events(where, skip=1, newest_first=True)) == expected[-2::-1], where
        elif chance < 0.4:
            latest = logs.latest_events(where, 0, 999)
            assert sorted(e.id for e in latest) == sorted(e.id for e in expected), where
        elif chance < 0.6:
            assert logs.histogram(where, [0, 40]) == [
                Counter(e.level for e in expected if e.time < 40),
                Counter(e.level for e in expected if e.time >= 40),
            ], where


@pytest.mark.slow
@settings(
    max_examples=2,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(
    seed=st.integers(),
    texts=st.lists(st.text(min_size=1, max_size=12), max_size=10),
    steps=st.permutations(["append", "archive", "prune", "forget", "upgrade", "continue"]),
)
def test_a_search_equals_a_scan(new_store, tmp_path, monkeypatch, seed, texts, steps):
    pick, folder = random.Random(seed), tempfile.mkdtemp(dir=tmp_path)
    words = [*(f"{pick.getrandbits(32):08x}" for _ in range(20)), *AWKWARD, *texts, "step-1"]
    with new_store()() as db:
        append(db, *random_events(pick, words, 0), *random_events(pick, words, 30))
        for number, step in enumerate(steps):
            if step == "append":
                append(db, *random_events(pick, words, 60))
            elif step == "continue":
                live = [e for e in db.logs.events() if not e.segment and not e.kind]
                old = pick.sample(live, min(8, len(live)))
                append(db, *(Event(pick.choice(words), e.time, continues=e.id) for e in old))
            elif step == "archive":
                archive(db, pick.randrange(20, 40), folder)
            elif step == "prune":
                prune(db, pick.randrange(25))
            elif step == "forget":
                forget(db, "step-1")
            else:
                unindex(db)
                db.logs.index_more()
            # A small store's matches are listed, and a large one's are read span by span.
            monkeypatch.setattr(text_search, "_FEW_BLOCKS", 0 if (seed + number) % 2 else 4)
            monkeypatch.setattr(text_search, "_SMALL_SHARE", 0)
            check_against_a_scan(db.logs, pick, words)
        assert not catch_up(db.logs).pending
        check_against_a_scan(db.logs, pick, words)


def numbered(count, **changes):
    events = [Event(f"order {n * 7919:08x} paid", n, fields={"user": n}) for n in range(count)]
    for at, message in changes.items():
        events[int(at[2:])].message = message
    return events


def test_a_search_opens_only_the_blocks_that_match(db, tmp_path, monkeypatch):
    append(db, *numbered(160))
    archive(db, 80, tmp_path / "old")
    opened, scanned = [], []
    rows, matching_ids = BlockReader.rows, text_search._matching_ids
    monkeypatch.setattr(BlockReader, "rows", lambda *a: opened.append(a[1]) or rows(*a))
    monkeypatch.setattr(
        text_search, "_matching_ids", lambda *a: scanned.extend(a[2]) or matching_ids(*a)
    )
    for n, blocks in (33, (1, 1)), (123, (0, 2)):
        for where in LogFilter(text=f"{n * 7919:08X}"), LogFilter(fields={"user": str(n)}):
            opened.clear(), scanned.clear()
            assert [event.time for event in db.logs.events(where)] == [n]
            # The last block, which is still filling, is always scanned.
            assert (len(opened), len(scanned)) == blocks


@pytest.mark.parametrize("is_archived", [False, True])
def test_removal_leaves_nothing_of_a_word(db, tmp_path, is_archived):
    """The filters are as they would be had the words never been stored."""
    events = numbered(40, at2="pruned zanzibar", at20="masked passport-17", at30="erased quokka")
    events[30].activity = "passport-17"
    append(db, *events)
    append(db, Event("later xylophone", 2, continues=events[2].id))
    if is_archived:
        archive(db, 40, tmp_path / "old")
    before = stored_filters(db)
    prune(db, 4)
    forget(db, "passport-17")
    assert not any("passport" in event.message for event in db.logs.events())
    after = stored_filters(db)
    unindex(db)
    catch_up(db.logs)
    assert before != after == stored_filters(db)
    prune(db, END_OF_TIME)
    assert not stored_filters(db)


def test_a_float_is_found_as_it_is_shown(db):
    append(db, *(Event("", n, fields={"x": x}) for n, x in enumerate([1e16, 1e-07, 1.5e-05])))
    for text, time in ("1E+16", 0), ("+", 0), ("-07", 1), ("1.5", 2), ("05", 2):
        assert [event.time for event in db.logs.events(LogFilter(text=text))] == [time]


def test_a_damaged_row_stops_no_commit(db):
    append(db, Event("damaged", 1, fields={"a": 1}), Event("sound", 2))
    with db.logs._database.writing() as session:
        session.execute(update(schema.events).where(schema.events.c.id == 1).values(fields="{"))
    append(db, *numbered(20))
    assert [event.time for event in db.logs.events(LogFilter(text="sound"))] == [2]


def test_a_copy_is_indexed(db, tmp_path):
    append(db, *numbered(50))
    prune(db, 20)
    with connect(tmp_path / "copy.db") as target:
        assert copy(db, target, lambda *_: None)
        assert stored_filters(target) == stored_filters(db) != {}


def test_a_lost_segment_holds_up_no_other(db, tmp_path):
    append(db, *numbered(60))
    archive(db, 50, tmp_path / "old")
    unindex(db)
    first, *_, lost = db.logs.segments()
    (tmp_path / "old" / lost.name).unlink()
    with pytest.raises(ArchiveError, match=lost.name):
        catch_up(db.logs)
    blocks, pending = db.logs.index_progress()
    assert 0 < pending < blocks / 2
    where = LogFilter(fields={"user": "3"}, until=first.last_time)
    assert [event.time for event in db.logs.events(where)] == [3]
