"""Sequences of lines: the definition, the cost, and each front end."""

import random
from collections import defaultdict
from datetime import timedelta
from itertools import combinations

import pytest

from curator import CuratorError
from curator.analysis.sequences import search
from curator.analysis.sequences.search import SequenceQuery, find_matches
from curator.client import connect
from curator.model.event import Event
from curator.model.times import SECOND
from curator.queries.request import cursor_at
from curator.store import LogFilter

START = 1_772_460_000 * SECOND


def store(db, events):
    with db.logs.transaction() as transaction:
        transaction.append(events, {})
    return events


def line(text, second, step="a", **more):
    return Event(text, START + round(second * SECOND), activity=step, **more)


def paged(logs, query, size):
    page = find_matches(logs, query, size)
    matches = page.matches
    while page.next:
        page = find_matches(logs, query, size, page.next)
        assert 0 < len(page.matches) <= (size or len(page.matches))
        matches += page.matches
    return [[event.id for event in match] for match in matches]


def naive_matches(events, query):
    """Try every choice of lines, and keep the earliest in each stretch that holds no shorter."""
    groups = defaultdict(list)
    for event in sorted(filter(query.where.matches, events), key=lambda e: (e.time, e.id)):
        shared = {"step": event.activity, "service": event.service, "source": None}[query.by]
        groups[shared or (event.origin, event.host)].append(event)
    matches = []
    for lines in groups.values():
        stretches = {}
        for chosen in combinations(range(len(lines)), len(query.terms)):
            if all(t in lines[at].message for t, at in zip(query.terms, chosen, strict=True)):
                stretches.setdefault((chosen[0], chosen[-1]), [lines[at] for at in chosen])
        matches += [
            match
            for (first, last), match in stretches.items()
            if sum(first <= start and end <= last for start, end in stretches) == 1
            and (query.within is None or match[-1].time - match[0].time <= query.within)
        ]
    matches.sort(key=lambda match: (match[-1].time, match[-1].id))
    return [[event.id for event in match] for match in matches]


@pytest.mark.parametrize("seed", range(2))
def test_the_search_finds_what_trying_every_choice_does(db, monkeypatch, seed):
    pick = random.Random(seed)
    # Small limits make a few lines cross batches, spans, samples and pages.
    for limit in ("_FIRST_SAMPLE", "_FIRST_BATCH", "_MOST_GROUPS", "_MOST_SPANS", "_MOST_SKIPPED"):
        monkeypatch.setattr(search, limit, pick.choice([1, 2, 5]))
    monkeypatch.setattr(search, "_PAGE_LETTERS", pick.choice([40, 10**6]))
    words = ["1x", "2x", "3x", "4x"]
    events = [
        line(
            " ".join(pick.choices(words, [8, 4, 2, 1], k=pick.choice([1, 1, 2]))),
            pick.randrange(40),
            pick.choice(["a", "b", "c", None]),
            level=pick.choice(["INFO", "ERROR", "ERROR"]),
            service=pick.choice(["api", "api.db", None]),
            origin=pick.choice(["one.log", "two.log", None]),
            host=pick.choice(["h", None]),
        )
        for _ in range(70)
    ]
    store(db, events)
    found = 0
    for _ in range(10):
        only = pick.choice(
            [
                {},
                {},
                {"level": "ERROR"},
                {"services": ["api"], "hosts": ["h"]},
                {"since": START + 5 * SECOND, "until": START + 30 * SECOND},
            ]
        )
        query = SequenceQuery(
            LogFilter(as_of=db.logs.last_id(), **only),
            pick.choices(words, [3, 3, 2, 1], k=pick.choice([2, 2, 3, 4])),
            pick.choice(["step", "source", "service"]),
            pick.choice([None, None, 0, 2 * SECOND, 9 * SECOND]),
        )
        expected = naive_matches(events, query)
        assert paged(db.logs, query, pick.choice([None, 2, 5])) == expected, query
        found += len(expected)
    assert found


class CountingReader:
    def __init__(self, logs):
        self._logs, self.count = logs, 0

    def events(self, where):
        for event in self._logs.events(where):
            self.count += 1
            yield event


@pytest.mark.parametrize(("by", "within"), [("step", None), ("source", 5 * SECOND)])
@pytest.mark.parametrize("rare", range(3))
def test_the_lines_read_follow_the_rarest_text(db, by, within, rare):
    terms = ["timeout", "retry", "fallback"]
    events = [
        line(term, 10 * number + at, f"step{number}", origin="app.log")
        for number in range(2000)
        for at, term in enumerate(terms)
        if at != rare or number in (100, 1900)
    ]
    store(db, events)
    logs = CountingReader(db.logs)
    query = SequenceQuery(LogFilter(as_of=db.logs.last_id()), terms, by, within)
    assert len(paged(logs, query, None)) == 2
    assert logs.count < len(events) / 10


def test_a_page_of_common_texts_reads_only_the_start_of_the_log(db):
    events = store(db, [line("pong" if n % 2 else "ping", n) for n in range(8000)])
    logs = CountingReader(db.logs)
    query = SequenceQuery(LogFilter(as_of=db.logs.last_id()), ["ping", "pong"], "step", None)
    assert len(find_matches(logs, query, 10).matches) == 10
    assert logs.count < len(events) / 10


@pytest.fixture
def retries(db):
    texts = ["Timeout 1", "timeout 2", "retry 1", "retry 2", "fallback 1", "fallback 2"]
    store(db, [line(text, at, origin="app.log") for at, text in enumerate(texts)])


def test_the_command_prints_the_shortest_match_with_its_link(retries, cli):
    words = "logs", "--grep", "TIMEOUT", "--then", "retry", "--then", "fallback", "--within"
    (match,) = cli.lines(*words, "3s")
    assert [e["message"] for e in match["events"]] == ["timeout 2", "retry 1", "fallback 1"]
    assert (match["by"], match["name"], match["seconds"]) == ("step", "a", 3)
    assert match["events"][0]["link"].endswith("?view=logs&event=2")
    assert match["link"] in cli(*words, "3s").stdout
    assert "no one step has them in this order within 2.9s" in cli(*words, "2.9s").stderr
    assert "None of these lines holds 'nap'" in cli(*words, "3s", "--then", "nap").stderr
    assert "There are more" in cli("logs", "--grep=t", "--then=t", "--limit=1").stderr


def test_python_takes_a_timedelta_and_reads_every_page(db):
    store(db, [line("retry", number / 2) for number in range(150)])
    with connect("curator.db") as client:
        asked = {"grep": "retry", "then": "retry"}
        reply = client.sequences(**asked, within=timedelta(milliseconds=500))
        assert (len(reply.matches), reply.next, reply.to_rows()[-1]["match"]) == (149, None, 149)
        assert not client.sequences(**asked, within=timedelta(milliseconds=499)).matches
        assert client.sequences(**asked, limit=120).remarks() == [
            "There are more. Raise the limit."
        ]
        with pytest.raises(CuratorError, match="negative"):
            client.sequences(**asked, within=timedelta(seconds=-1))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--then b", "needs `grep`"),
        ("--grep a --then=", "needs some text"),
        ("--grep a --then b --within soon", "not a length of time"),
        ("--grep a --then b --by host", "Choose from"),
        ("--grep a --then b --follow", "neither"),
        ("--grep a --within 1m", "need a sequence"),
        ("--grep a" + " --then b" * 11, "length <= 10"),
    ],
)
def test_a_wrong_sequence_is_refused(db, cli, options, cause):
    assert cause in " ".join(cli("logs", *options.split(), status=2).stderr.split())


def test_pages_over_http_ignore_later_lines_and_links_open_the_match(retries, db, server):
    asked = {"grep": "t", "then": "t", "page_size": 2}
    first = server.get("sequences", **asked)
    store(db, [line("timeout, late", 2.5, origin="app.log")])
    second = server.get("sequences", **asked, cursor=first["next"])
    assert [[e["id"] for e in match["events"]] for match in second["matches"]] == [[3, 4]]
    assert second["next"] is None
    for cursor in ("x", cursor_at([2, 0, [0, 0], 9])):
        reply = server.http.get("/api/v1/sequences", params={**asked, "cursor": cursor})
        assert reply.status_code == 422
    for by in ("step", "source"):
        (match,) = server.get("sequences", grep="retry 1", then="fallback 1", by=by)["matches"]
        rows = server.http.get(f"/ui/data/rows?{match['link'].partition('?')[2]}").json()["rows"]
        assert [row["id"] for row in rows] == [3, 7, 4, 5]
