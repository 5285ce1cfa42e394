import itertools
import random
import threading
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.model.event import LEVELS, Event, EventKind
from curator.model.producers import Producer
from curator.store import LogFilter
from curator.store.errors import DuplicateReceipt
from curator.store.log_store import Receipt, State
from tests import strategies
from tests.strategies import ON_EACH_BACKEND


def append(db, *events, stated=None, receipt=None):
    with db.logs.transaction() as transaction:
        transaction.append(events, stated or {})
        if receipt:
            transaction.keep_receipt(receipt)
    return [event.id for event in events]


def messages(db, **conditions):
    return [event.message for event in db.logs.events(LogFilter(**conditions))]


name = st.one_of(st.none(), strategies.ids)
json_values = st.recursive(
    st.one_of(st.none(), st.booleans(), st.integers(), strategies.text), st.lists, max_leaves=4
)
events = st.builds(
    Event,
    st.one_of(strategies.text, strategies.ids),
    st.integers(-(10**15), 10**16),
    st.sampled_from([None, *LEVELS]),
    name,
    name,
    name,
    st.dictionaries(strategies.text, json_values, max_size=2),
    kind=st.sampled_from(EventKind),
    origin=name,
    src=name,
    rejected=name,
    line=st.none(),
    seq=st.none(),
    continues=st.none(),
)


@ON_EACH_BACKEND
@given(st.lists(events, max_size=5))
@pytest.mark.slow
def test_events_come_back_the_same_and_oldest_first(new_store, written):
    with new_store()() as db:
        append(db, *written)
        read = list(db.logs.events(LogFilter(provenance=True)))
        assert read == sorted(written, key=lambda event: (event.time, event.id))
        assert [db.logs.event(event.id) for event in written] == written


@ON_EACH_BACKEND
@given(
    st.lists(st.text('aK\u212aİi%_\\"é É\0\n', max_size=5), max_size=6),
    st.text('aAkKi%_\\"É\0', min_size=1, max_size=2),
)
@pytest.mark.slow
def test_text_search_is_plain_text_in_any_case(new_store, texts, wanted):
    with new_store()() as db:
        append(db, *(Event(text, 1) for text in texts))
        append(db, *(Event("", 2, fields={"key": [text]}) for text in texts))
        matching = [text for text in texts if wanted.lower() in text.lower()]
        assert messages(db, text=wanted) == matching + [""] * len(matching)
        assert db.logs.histogram(LogFilter(text=wanted), [0])[0].total() == 2 * len(matching)


def test_filters(db):
    append(
        db,
        Event("one", 10, "INFO", "api", "h1", "a", {"user": {"id": 7}, "ok": True}),
        Event("two", 20, "ERROR", "api.db", "h2", "b", {"user.id": 77}),
        Event("three", 30, None, "apis", log="audit"),
        Event("line", 40, "INFO", kind=EventKind.PROVENANCE),
        Event("broken", 50, kind=EventKind.PROVENANCE, rejected="why"),
        stated={3: ["a", "e"]},
    )
    assert messages(db) == ["one", "two", "three", "broken"]
    assert messages(db, level="WARNING") == ["two"]
    assert messages(db, services=["api"]) == ["one", "two"]
    assert messages(db, hosts=["h2", "h9"]) == messages(db, activities="b") == ["two"]
    assert messages(db, text="API.D") == ["two"]
    assert messages(db, logs=["audit"]) == ["three"]
    assert messages(db, since=20, until=30) == ["two", "three"]
    assert messages(db, fields={"user.id": "7", "ok": "true"}) == ["one"]
    assert messages(db, activities=["a"], stating=["e"], provenance=True) == ["one", "line"]
    assert messages(db, only_rejected=True) == ["broken"]
    assert (
        messages(db, activities=[]) == messages(db, hosts=["h9"]) == messages(db, text="user") == []
    )
    summary = db.logs.summary()
    assert (summary.events, summary.provenance, summary.rejected) == (5, 2, 1)
    assert summary.levels == {"INFO": 1, "ERROR": 1}


def test_a_field_has_any_of_its_values_and_a_list_has_its_items(db):
    append(
        db,
        Event("one", 1, fields={"user": "ann", "tags": ["red", "big"], "rate": 1e-07}),
        Event("two", 2, fields={"user": "İ", "tags": [1, {"a": 2}]}),
        Event("three", 3, fields={"user": "bob", "tags": "red"}),
    )
    for fields, expected in [
        ({"user": ["ann", "bob"]}, ["one", "three"]),
        ({"user": ["ann", "İ"]}, ["one", "two"]),
        ({"user": ["İ", "bob"], "tags": "red"}, ["three"]),
        ({"user": []}, []),
        ({"tags": "red"}, ["one", "three"]),
        ({"tags": ["1", '["red", "big"]']}, ["one", "two"]),
        ({"tags": '{"a": 2}'}, ["two"]),
        ({"rate": "1e-07"}, ["one"]),
    ]:
        assert messages(db, fields=fields) == expected
        assert db.logs.histogram(LogFilter(fields=fields), [0])[0].total() == len(expected)
    both = LogFilter(text="t", also=LogFilter(text="e"))
    assert [event.message for event in db.logs.events(both)] == ["three"]
    assert (list(db.logs.events(both, skip=1)), len(db.logs.patterns(both))) == ([], 1)


def test_events_commit_with_their_receipt_or_not_at_all(db):
    receipt = Receipt("file", 1, {"offset": 9})
    append(db, Event("same", 1), Event("same", 1), receipt=receipt)
    with pytest.raises(DuplicateReceipt):
        append(db, Event("again", 2, service="rolled back"), receipt=receipt)
    append(db, Event("next", 3, service="other"), Event("last", 4, service="rolled back"))
    read = [(event.message, event.service) for event in db.logs.events()]
    assert read == [("same", None), ("same", None), ("next", "other"), ("last", "rolled back")]
    assert db.logs.receipts("file") == [receipt]


def test_ids_follow_commit_order_and_are_not_reused(db):
    first, second = append(db, Event("late", 9), Event("early", 1))
    with db.logs.transaction() as transaction:
        transaction.remove([second])
    (third,) = append(db, Event("third", 5))
    assert first < second < third
    assert messages(db) == ["third", "late"]


def test_a_continuation_is_shown_with_its_event(db):
    (id,) = append(db, Event("failed", 1, "ERROR"))
    append(db, Event("  at here", 1, continues=id), Event("other", 2))
    append(db, Event("Cause", 1, continues=id))
    assert messages(db, text="at HERE") == ["failed\n  at here\nCause"]
    assert db.logs.summary().events == 2


@ON_EACH_BACKEND
@given(st.lists(st.lists(st.integers(1, 12), max_size=5), max_size=5), st.booleans())
def test_producers_gaps_and_repeats_are_the_same_in_any_order(new_store, batches, is_varied):
    texts = itertools.count()

    def line(seq, **more):
        words = {1: {"pid": "7", "service": "named\0", "heartbeat": "1.5"}, 12: {"closed": "true"}}
        return Event(
            # A repeat that is not an exact copy is a conflict.
            str(next(texts)) if is_varied else "",
            seq,
            kind=EventKind.PROVENANCE,
            service="guessed",
            src="p",
            seq=seq,
            words=words.get(seq),
            **more,
        )

    with new_store()() as db:
        for batch in batches:
            append(
                db,
                *map(line, batch),
                line(13, rejected="forged"),
                replace(line(1), src="q", seq=None),
            )
        gaps, found, repeats = db.logs.gaps(), db.logs.producers(["p"]), list(db.logs.repeats())
        assert len(db.logs.producers()) == len(found) + bool(batches)
        assert db.logs.count_producers() == (len(found), sum(not p.is_closed for p in found))
    seqs = sorted(seq for batch in batches for seq in batch)
    missing = [seq for first, last in gaps.get("p", ()) for seq in range(first, last + 1)]
    assert missing == [seq for seq in range(1, max(seqs, default=0)) if seq not in seqs]
    assert not any(first - 1 in missing for first, _ in gaps.get("p", ()))
    assert [event.seq for event in repeats] == [n for n in seqs if seqs.count(n) > 1 and is_varied]
    said = (1_500_000, 7, "named\0") if 1 in seqs else (None, None, "guessed")
    assert found == [
        Producer("p", seqs[0], seqs[-1], len(seqs), seqs[-1], 12 in seqs, *said) for _ in seqs[:1]
    ]


def test_the_lines_that_named_a_vertex_and_those_of_activities(db):
    lines = [
        Event("", 9 - seq, kind=EventKind.PROVENANCE, src=src, seq=seq)
        for src, seq in zip("ppq", (2, 4, 5), strict=True)
    ]
    append(db, *lines, stated={0: ["a", "b"], 1: ["a"], 2: ["a"]})
    assert db.logs.spans(["a", "unknown"]) == [("a", "q", 5, 5), ("a", "p", 2, 4)]
    append(db, Event("é\0" * 2000, 1, "ERROR", activity="a"), Event("fine", 1, None, activity="a"))
    [(_, _, activity, _, start)] = db.logs.line_starts(["a", "b"], "WARNING")
    assert (activity, start[:1]) == ("a", "é")
    assert len(db.logs.line_starts(["a"], None)) == 2
    assert len(list(db.logs.events(LogFilter(only_provenance=True)))) == 3


def test_state(db):
    for value in ({"a": [1]}, "replaced", None):
        with db.logs.transaction() as transaction:
            transaction.set_state("key", value)
            assert transaction.states(["key", "other"]).get("key") == value
        assert db.logs.states(["key", "other"]) == ({"key": value} if value else {})


def test_states_fall_due_and_receipts_expire(db):
    with db.logs.transaction() as transaction:
        for serial, time in enumerate((10, 20, None)):
            transaction.set_state(f"at:{time}", "value", due=time)
            transaction.keep_receipt(Receipt("source", serial, expires=time))
        transaction.keep_receipt(Receipt("source", 3))
    assert (
        db.logs.due_states("at", 15, limit=9) == db.logs.due_states("at", 25, limit=1) == ["at:10"]
    )
    assert sorted(db.logs.state_keys("at")) == ["at:10", "at:20", "at:None"]
    assert db.logs.due_states("a", 25, limit=9) == db.logs.state_keys("a") == []
    with db.logs.transaction() as transaction:
        transaction.drop_expired_receipts(15)
        transaction.drop_receipt("source", 2)
        assert transaction.receipts_after("source", 1) == [Receipt("source", 3)]
    assert [receipt.serial for receipt in db.logs.receipts("source")] == [1, 3]


def test_a_page_goes_on_after_an_event_even_among_equal_times(db):
    ids = append(db, Event("c", 2), Event("a", 1), Event("b", 1))
    assert messages(db, after=(1, ids[1])) == ["b", "c"]
    assert messages(db, after=(1, ids[2])) == ["c"]


def test_a_follower_sees_each_line_once(db):
    assert db.logs.last_id() == 0
    old, quiet = append(db, Event("old", 9, "ERROR", "api"), Event("quiet", 9, "INFO"))
    seen = db.logs.last_id()
    more, _, new = append(
        db, Event("more", continues=old), Event("x", continues=quiet), Event("new", 1, "ERROR")
    )
    before_last = db.logs.last_id()
    append(db, Event("last", continues=new))
    assert messages(db, level="ERROR", as_of=seen) == ["old"]

    def since(id, **conditions):
        events = db.logs.events_since(id, LogFilter(level="ERROR", **conditions))
        return [(event.id, event.continues, event.service, event.message) for event in events]

    assert since(seen) == [(more, old, "api", "more"), (new, None, None, "new\nlast")]
    assert since(seen, as_of=before_last)[1] == (new, None, None, "new")
    assert since(db.logs.last_id()) == []


def test_a_reader_is_not_blocked_by_an_open_write(new_store):
    open_store = new_store()
    with open_store() as writer:
        append(writer, Event("committed", 1))
        with writer.logs.transaction() as transaction:
            transaction.append([Event("x" * 5000, 2) for _ in range(500)], {})
            with open_store() as reader:
                assert messages(reader) == ["committed"]


@pytest.mark.slow
def test_a_follower_of_several_writers_skips_nothing(new_store):
    open_store = new_store()

    def write(name):
        with open_store() as db:
            for n in range(40):
                append(db, *(Event(f"{name}{n}", 1) for _ in range(1 + n % 3 * 20)))

    writers = [threading.Thread(target=write, args=(name,)) for name in "abcd"]
    with open_store() as db:
        seen, last_id, is_last_look = [], 0, False
        for writer in writers:
            writer.start()
        while not is_last_look:
            is_last_look = not any(writer.is_alive() for writer in writers)
            seen += db.logs.events_since(last_id, LogFilter())
            last_id = seen[-1].id if seen else 0
        assert seen == list(db.logs.events())
    assert len(seen) == 4 * (40 + 13 * 20 + 13 * 40)


def test_long_lists_come_whole_in_both_orders(db):
    events = [Event(str(n), n % 7) for n in range(1100)]
    append(db, *events)
    events.sort(key=lambda event: event.time)
    assert list(db.logs.events(skip=3)) == events[3:]
    assert list(db.logs.events(newest_first=True)) == events[::-1]


def test_the_largest_events_and_documents(db):
    noise = random.Random(1).randbytes(5 << 20).hex()
    events = [Event("\0" * (1 << 20), 1), Event(noise, 2, kind=EventKind.DOCUMENT)]
    events += [Event("😀" * (1 << 18), 3, service="s" * 9000 + f".{n}") for n in range(6)]
    append(db, *events)
    assert list(db.logs.events(LogFilter(provenance=True))) == events
    assert len(messages(db, services=["s" * 9000])) == 6
    assert messages(db, services=["s" * 8999]) == []


def test_events_are_restored_with_their_ids(db):
    events = [Event("a", 1, id=4, received=2), Event("b", 1, id=7, received=3, continues=4)]
    with db.logs.transaction() as transaction:
        transaction.restore(events, {0: ["v"]}, last_id=9)
        assert transaction.last_id() == 9
    assert append(db, Event("next", 5)) == [10]
    assert (db.logs.stored_events(0, 9), db.logs.stored_ids(4, 10)) == (events, [7, 10])
    assert messages(db, stating=["v"]) == ["a\nb"]


def test_all_the_bookkeeping_can_be_listed_and_dropped(db):
    receipts = [Receipt(f"source {n % 3}", n, [n]) for n in range(1010)]
    with db.logs.transaction() as transaction:
        for receipt in receipts:
            transaction.keep_receipt(receipt)
        transaction.set_state("key", "value", 5)
    listed = list(db.logs.bookkeeping())
    assert sorted(listed, key=repr) == sorted([*receipts, State("key", "value", 5)], key=repr)
    with db.logs.transaction() as transaction:
        transaction.drop_bookkeeping()
    assert list(db.logs.bookkeeping()) == []
