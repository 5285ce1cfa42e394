import json
from pathlib import Path

import pytest

from curator.model.times import from_iso
from tests.support import all_events, derivation, events_of, ingest

TIME = "2026-03-01T10:00:00.123456789Z"


def docker(text, stream="stdout", partial=False, time=TIME):
    return json.dumps({"log": text + "\n" * (not partial), "stream": stream, "time": time}) + "\n"


def cri(text, stream="stdout", partial=False, time=TIME):
    return f"{time} {stream} {'P' if partial else 'F'} {text}\n"


def fluentd_driver(text, stream="stdout", partial=False, time=TIME):
    record = {"log": text, "container_id": stream, "time": time, "partial_message": "true"}
    return json.dumps(record | {"partial_last": str(not partial).lower()}) + "\n"


runtimes = pytest.mark.parametrize("wrap", [docker, cri, fluentd_driver])


@runtimes
def test_pieces_are_joined_though_streams_interleave(db, wrap):
    line = json.dumps({"level": "info", "service": "shop", "message": derivation("b", "a")})
    text = wrap(line[:20], partial=True) + wrap("WARNING:web:sl", "stderr", partial=True)
    text += wrap(line[20:60], partial=True) + wrap("ow [prov=j]", "stderr") + wrap(line[60:])
    warning, provenance = events_of(db, text)
    assert (warning.message, warning.level, warning.activity) == ("slow", "WARNING", "j")
    assert (provenance.service, provenance.line, provenance.time) == ("shop", 1, from_iso(TIME))
    assert "a" in db.graph.ancestors("b")


@runtimes
def test_an_unfinished_line_is_kept_marked_until_its_rest_comes(db, wrap):
    line, text = derivation("b", "a"), ""
    for piece in (line[:20], line[20:40]):
        text += wrap(piece, partial=True)
        (event,) = events_of(db, text)
        assert event.message.endswith(piece)
        assert event.fields["curator:unfinished"]
        assert ingest(db, "app.log").events == 0
    (event,) = events_of(db, text + wrap(line[40:]))
    assert (event.message, event.rejected, "curator:unfinished" in event.fields) == (
        line,
        None,
        False,
    )


def test_a_line_that_is_split_by_a_rotation(db):
    events_of(db, cri("one") + cri("tw", partial=True), "0.log.20260301-100000")
    assert [event.message for event in events_of(db, cri("o"), "0.log")] == ["one", "two"]


@runtimes
def test_a_piece_that_has_waited_too_long_is_not_joined_to_another_line(db, wrap):
    cut, later = events_of(
        db, wrap("cut o", partial=True) + wrap("new", time="2026-03-01T11:00:00Z")
    )
    assert (cut.message, cut.fields["curator:unfinished"], later.message) == ("cut o", True, "new")


def test_a_split_inside_a_character(db):
    text = cri("caf\udcc3", partial=True) + cri("\udca9!")
    assert events_of(db, text.encode(errors="surrogateescape"))[0].message == "café!"


def test_the_limit_applies_to_the_joined_line(db):
    long, after = events_of(db, cri("x" * 16384, partial=True) * 200 + cri("") + cri("after"))
    assert (len(long.message), long.fields["curator:cut"], after.message) == (
        1 << 20,
        True,
        "after",
    )


def test_a_pods_path_gives_its_container(db):
    folder = Path("pods/shop_cart-7d9_0f3a/cart")
    folder.mkdir(parents=True)
    (folder / "0.log").write_text(cri("up"))
    ingest(db, "pods")
    assert all_events(db)[0].service == "cart"


def test_a_shippers_record_of_several_lines_is_one_event(db):
    record = {"message": f"ERROR:shop:failed [prov=a]\nsecond\n\nthird\n{derivation('b', 'a')}"}
    event, provenance = events_of(db, json.dumps(record))
    assert (event.message, event.activity) == ("failed\nsecond\n\nthird", "a")
    assert provenance.message == derivation("b", "a")
