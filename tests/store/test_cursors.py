"""Cursors, streams and patterns."""

import json
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator import CuratorError
from curator.model.text.templates import hash_of, template_hashes, template_of, variables_of
from curator.store import Event, LogFilter, connect
from tests.conformance.test_logs import append
from tests.conformance.test_patterns import random_events
from tests.histories import add_week
from tests.support import derivation, eventually


def texts(page):
    return [event.message for event in page.events]


def line(text, level="info", day=1):
    return {"msg": text, "level": level, "time": f"2026-03-{day:02}T10:00:00Z"}


def test_a_cursor_is_placed_by_id_time_oldest_or_newest(db):
    append(db, *(Event(text, time) for text, time in (("a", 1), ("b", 5), ("c", 2), ("d", 6))))
    starts = "oldest", "newest", 3, datetime(1970, 1, 1, microsecond=5, tzinfo=UTC)
    cursors = [db.cursor(f"c{n}", start=start) for n, start in enumerate(starts)]
    append(db, Event("late", 0))
    assert ["".join(texts(cursor.read())) for cursor in cursors] == [
        "abcdlate",
        "late",
        "cdlate",
        "bdlate",
    ]
    page = cursors[0].read()
    cursors[0].seek(4)
    with pytest.raises(CuratorError, match="placed anew"):
        cursors[0].commit(page.position)
    assert texts(db.cursor("c0", start="newest").read()) == ["d", "late"]
    with pytest.raises(CuratorError, match="another filter"):
        db.cursor("c0", LogFilter(level="ERROR"))


def test_later_lines_come_once_wherever_a_page_ends(db):
    (first, _) = append(db, Event("failed"), Event("next"))
    append(db, Event("  at the end", continues=first))
    for size, expected in (
        (1, ["failed", "next", "  at the end"]),
        (3, ["failed\n  at the end", "next"]),
    ):
        cursor, seen = db.cursor(f"by{size}"), []
        while (page := cursor.read(size)).events:
            seen += texts(page)
            cursor.commit(page.position)
        assert seen == expected


def test_polling_gives_later_lines_once(db, server):
    (first, _) = append(db, Event("failed"), Event("next"))
    append(db, Event("  at the end", continues=first))
    after, seen = 0, []
    while (page := server.get("events/new", after=after, page_size=1))["events"]:
        after, seen = page["last_id"], [*seen, page["events"][0]["message"]]
    assert seen == ["failed", "next", "  at the end"]


def test_a_copied_cursor_knows_that_it_was_overtaken(db, cli):
    append(db, Event("old", 1), Event("new", 2 * 10**15))
    db.cursor("slow", start="oldest")
    cli("prune", "--before", "2020-01-01")
    cli("copy", "--to", "copy.db")
    with connect("copy.db") as copied:
        page = copied.cursor("slow").read()
    assert (texts(page), page.overtaken) == (["new"], True)


def test_cursors_over_http_outlast_the_server(serve):
    server = serve(env={"CURATOR_READ_TOKEN": "r" * 20, "CURATOR_WRITE_TOKEN": "w" * 20})

    def call(method, route, status=200, token="r", **parameters):
        headers = {"Authorization": f"Bearer {token * 20}"}
        reply = server.http.request(
            method, f"/api/v1/cursors{route}", params=parameters, headers=headers
        )
        assert reply.status_code == status, reply.text
        return reply.content and reply.json()

    server.post(
        [line("a"), line("b", "error"), line("c", "error")],
        headers={"Authorization": "Bearer " + "w" * 20},
    )
    call("PUT", "/pager", 401, token="w")
    for _ in range(2):
        opened = call("PUT", "/pager", level="error", since="9000d")
    assert opened == {"name": "pager", "last_id": 0, "behind": 3}
    page = SimpleNamespace(**call("GET", "/pager/events", page_size=1))
    assert (page.events[0]["message"], page.has_more, page.overtaken) == ("b", True, False)
    call("POST", "/pager/commit", position=page.position)
    server.kill()
    server.start()
    assert [event["message"] for event in call("GET", "/pager/events")["events"]] == ["c"]
    assert call("POST", "/pager/seek", start="newest")["behind"] == 0
    call("PUT", "/pager", 422, level="info")
    call("POST", "/pager/commit", 422, position="1")
    call("PUT", "/a%20b", 422)
    call("DELETE", "/pager", 204)
    call("GET", "/pager/events", 404)
    assert call("GET", "") == {"cursors": []}


@contextmanager
def stream(server, last_id=None, **parameters):
    """Gives (kind, id, data) for each message that has data."""

    def messages(lines):
        fields = {}
        for text in lines:
            if text:
                fields.update([text.split(": ", 1)])
                continue
            if "data" in fields:
                yield (
                    fields.get("event"),
                    fields.get("id"),
                    json.loads(fields["data"]).get("message"),
                )
            fields = {}

    headers = {"Last-Event-ID": last_id} if last_id else {}
    with (
        server.client() as client,
        client.stream("GET", "/api/v1/events/stream", params=parameters, headers=headers) as reply,
    ):
        assert reply.headers["content-type"].startswith("text/event-stream")
        yield messages(reply.iter_lines())


def test_a_stream_resumes_and_says_when_it_was_overtaken(server, cli):
    server.post([line("before", "error")])
    with stream(server, level="error") as messages:
        server.post([line("quiet"), line("one\ndata: two", "error")])
        assert next(messages) == (None, "3", "one\ndata: two")
    server.post([line("missed", "error", 2), line("kept", "error", 3)])
    with stream(server, "3", level="error", after=0) as messages:
        assert next(messages) == (None, "4", "missed")
    cli("prune", "--before", "2026-03-03")
    server.get("events/stream", 422, after=9)
    with stream(server, "3") as late, stream(server, after=0) as new:
        assert next(new) == (None, "5", "kept")
        assert server.stop() == 0
        assert list(late) == [("overtaken", None, None), (None, "5", "kept")]


def test_a_stream_follows_a_lineage_as_it_grows(server):
    server.post([derivation("b", "a")])
    with stream(server, id="a", downstream=True) as messages:
        used = {"used": {"_:1": {"prov:activity": "job", "prov:entity": "b"}}}
        server.post(["@prov: " + json.dumps(used), "INFO:app:other", "INFO:app:ours [prov=job]"])
        assert next(messages)[2] == "ours"


@pytest.mark.slow
def test_every_front_end_lists_what_a_row_counts(server, cli, db):
    append(db, *random_events(4, 60))
    found = server.get("patterns", level="INFO")["patterns"]
    assert found == cli.lines("logs", "--patterns", "--level=INFO")
    assert "(empty)" in [each["template"] for each in found]
    for each in found:
        pattern = each["template"]
        assert len(cli.messages("--level=INFO", f"--pattern={pattern}")) == each["count"]
        assert len(server.get("events", level="INFO", pattern=pattern)["events"]) == each["count"]


def test_patterns_count_what_their_filter_lists(server, cli, db):
    towns = [line(f"no table for {town}", "warn", 2) for town in ("oslo", "lima", "riga", "riga")]
    took = [line(f"took {n} ms on 'db {n}'", day=n) for n in range(1, 6)]
    server.post([*towns, *took, line("took many ms on 'db'"), derivation("b", "a")])
    found = cli.lines("logs", "--patterns")
    assert [(each["template"], each["count"]) for each in found] == [
        ("took <*> ms on <*>", 5),
        ("no table for <_>", 4),
        ("took many ms on <*>", 1),
    ]
    assert [found[0][end][:10] for end in ("first_time", "last_time")] == [
        "2026-03-01",
        "2026-03-05",
    ]
    assert server.get("patterns")["patterns"] == found
    for each in found:
        assert len(cli.messages("--pattern", each["template"])) == each["count"]
        assert len(server.get("events", pattern=each["template"])["events"]) == each["count"]
    assert "e.g. no table for oslo" in cli("logs", "--patterns", "--level", "warning").stdout
    row = next(db.logs.events()).to_row()
    assert (row["template"], row["variables"], row["time"].day) == (
        found[0]["template"],
        ["1", "'db 1'"],
        1,
    )


@given(st.lists(st.text("ab19.-/:,'\" é٣_@\n", max_size=25), max_size=4))
def test_a_template_and_its_variables_give_back_the_line(messages):
    assert template_hashes(messages) == [hash_of(template_of(text)) for text in messages]
    for text in messages:
        filled = template_of(text).replace("<*>", "{}").format(*variables_of(text))
        assert filled == text.partition("\n")[0].strip()


def test_servers_apply_the_policies_and_report_low_space(db, serve, cli):
    add_week(db)
    Path("curator.toml").write_text("""
        [logs.ring]
        tag = "ring"
        max_size = "1kB"
        [upkeep]
        every = "1s"
        archive_after = "1d"
        archive_to = "file/old"
        quota = "100kB"
    """)
    Path("file").touch()
    first, second = serve(), serve()
    first.post([{"msg": f"{n:020}", "level": "info"} for n in range(50)], tag="ring")
    eventually(lambda: len(cli.messages("--log", "ring")) == 10)
    eventually(lambda: second.metric("upkeep_failed", task="archive"))
    assert "The scheduled archive failed: Cannot write" in cli("stats").stderr
    Path("file").unlink()
    eventually(lambda: sum(segment.events for segment in db.logs.segments()) == 14)
    assert len(cli.messages("--log", "default")) == 7
    assert (first.metric("log_bytes", log="ring"), first.metric("space_low")) == (1000, 1)
    assert first.http.get("/healthz").json() == {"status": "low on space"}
    assert "Space is low" in first.log
    assert (first.log + second.log).count("will be tried again") == 1
