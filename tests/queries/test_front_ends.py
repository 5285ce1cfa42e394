"""Every question gets the same answer through every front end, locally and remotely."""

import json
import re
from contextlib import closing
from typing import NamedTuple

import pytest

from curator import CuratorError
from curator.client import connect
from curator.queries.catalog import REQUESTS, ROUTES
from curator.queries.context import StoreSetup
from curator.queries.public_json import to_json
from curator.queries.remote import RemoteService
from curator.queries.service import LocalService
from curator_viz.address import Address
from curator_viz.answers.pages import PAGES
from curator_viz.explorer import Explorer
from tests.support import eventually

BAD, GOOD, INPUT = "tucson/report.pdf", "lisbon/report.pdf", "inbox/tucson.csv"
EXPLORER = "https://curator.example/ui/"
EVER = "since=2020-01-01&until=2100-01-01"


class Question(NamedTuple):
    command: str
    route: str
    # The route's key that `--json` prints item by item. With none, it prints the whole reply.
    items: str | None = None
    python: object = None
    # The explorer's address, and some words that its page must share with the command's output.
    page: tuple[str, str] | None = None
    status: int = 0


QUESTIONS = [
    Question(
        "map --since 2020-01-01 --until 2100-01-01",
        f"map?{EVER}",
        None,
        lambda c: c.map(since="2020-01-01", until="2100-01-01"),
    ),
    Question(
        "history convert",
        "history?id=convert",
        None,
        lambda c: c.history("convert"),
        ("view=history&id=convert", "4 runs."),
    ),
    Question(
        f"why {BAD}",
        f"why?id={BAD}",
        None,
        lambda c: c.why(BAD),
        (f"view=why&id={BAD}", "names no unit"),
    ),
    Question("why report.pdf", "why?id=report.pdf", None, lambda c: c.why("report.pdf")),
    Question(
        "why --since 2020-01-01 --until 2100-01-01",
        f"why?{EVER}",
        None,
        lambda c: c.why(since="2020-01-01", until="2100-01-01"),
        (f"view=why&{EVER}", "steps of that time"),
    ),
    Question(
        f"impact {INPUT}",
        f"impact?id={INPUT}",
        None,
        lambda c: c.impact(INPUT),
        (f"view=impact&id={INPUT}", "reached 1 final output"),
    ),
    Question(
        f"diff {GOOD} {BAD}",
        f"diff?good={GOOD}&bad={BAD}",
        None,
        lambda c: c.diff(BAD, good=GOOD),
        (f"view=diff&good={GOOD}&bad={BAD}", "first part at convert"),
    ),
    Question("check rules.toml", "check", status=1),
    Question("check --findings", "findings", page=("view=checks", "0 open findings")),
    Question(
        "check --shapes", "shapes", page=("view=shapes", "also has render (failed)"), status=1
    ),
    Question("verify", "verify", page=("view=verify", "No line of 3 producers is missing")),
    Question(
        "runs render",
        "runs?name=render",
        "runs",
        lambda c: c.runs("render"),
        ("view=runs&name=render", "publisher"),
    ),
    Question(
        "runs REND --partial",
        "runs?name=REND&partial=true",
        "runs",
        lambda c: c.runs("REND", partial=True),
        ("view=runs&name=REND", "publisher"),
    ),
    Question("producers", "producers", "producers", page=("view=producers", "analyser")),
    Question("stats", "stats"),
    Question(f"show {BAD}", f"vertex?id={BAD}"),
    Question("find status=ok", "vertices?where=status=ok", "vertices"),
    Question(f"ancestors {BAD}", f"ancestors?id={BAD}", None, lambda c: c.ancestors(BAD)),
    Question(
        f"descendants {INPUT}", f"descendants?id={INPUT}", None, lambda c: c.descendants(INPUT)
    ),
    Question(f"connected {BAD} --limit 5", f"connected?id={BAD}&limit=5"),
    Question(
        f"paths {BAD} {INPUT}", f"paths?id={BAD}&id={INPUT}", None, lambda c: c.paths(BAD, INPUT)
    ),
    Question(f"export {BAD}", f"export?id={BAD}"),
    Question(
        "logs --provenance", "events?provenance=true", "events", lambda c: c.logs(provenance=True)
    ),
    Question(
        f"logs {BAD} --upstream --level warn",
        f"events?id={BAD}&upstream=true&level=warn",
        "events",
        lambda c: c.logs(BAD, upstream=True, level="warn"),
    ),
    Question("logs --follow --limit 3", "events/new?after=0&page_size=3", "events"),
    Question("logs --patterns", "patterns", "patterns", page=("view=patterns", "names no unit")),
    Question(
        "logs --grep e --then a --within 1m --by source",
        "sequences?grep=e&then=a&within=1m&by=source",
        "matches",
        lambda c: c.sequences(grep="e", then="a", within="1m", by="source"),
    ),
    Question("rejects", "rejects", "events"),
]


def shared_keys(printed, replied):
    """A route adds paging and names to what a command prints, and a few commands add a key."""
    if isinstance(printed, list):
        assert len(printed) == len(replied) > 0
        return [shared_keys(one, other) for one, other in zip(printed, replied, strict=True)]
    replied = {"violations": replied.get("findings"), **replied}
    assert len(keys := printed.keys() & replied.keys()) >= len(printed) - 1
    assert {key: printed[key] for key in keys} == {key: replied[key] for key in keys}


def page_text(db, address):
    explorer, here = Explorer(LocalService(StoreSetup(db))), Address.read(address)
    parts = PAGES[here.get("view")](explorer, here, explorer.describer())
    return json.dumps([*parts], default=lambda part: part.to_plotly_json(), ensure_ascii=False)


def steady(text):
    """Free space changes by itself, and a remote command knows that its server is running."""
    text = text.replace("In the explorer", "With `curator serve` running")
    return re.sub(r"(?m)^space .*", "", text)


def test_every_question_through_every_front_end(demo, db, cli):
    assert {each.route.partition("?")[0] for each in QUESTIONS} >= ROUTES.keys() - {"cursors"}
    eventually(
        lambda: (checks := demo.get("findings")["checks"])["counted"] and not checks["caveats"]
    )
    for question in QUESTIONS:
        words, status = question.command.split(), question.status
        for form in ([], ["--json"]):
            local, remote = (
                cli(*words, *form, *db, status=status) for db in ([], ["--db", demo.url])
            )
            assert steady(remote.stdout) == steady(local.stdout) != "", question.command
            assert steady(remote.stderr) == steady(local.stderr), question.command

        replied = json.loads(
            demo.http.get(f"/api/v1/{question.route}").text.replace('"/ui/', f'"{EXPLORER}')
        )
        if "--follow" in words:
            replied["events"] = demo.get("events", page_size=3)["events"]
        if question.items:
            shared_keys(cli.lines(*words), replied[question.items])
        else:
            shared_keys(json.loads(local.stdout), replied)

        for url in (None, demo.url) if question.python else ():
            with connect(url) as client:
                reply = question.python(client)
            assert to_json(reply, EXPLORER if reply.cites else None) == replied, question.command
            assert reply.to_rows()
        if question.page:
            address, said = question.page
            assert said in page_text(db, address)
            assert said in cli(*words, status=status).output


def test_the_explorers_own_questions_survive_a_trip_through_json(demo, db):
    local = LocalService(StoreSetup(db))
    output = local.ask(REQUESTS["ShowRequest"](id=BAD)).vertices[0].vertex.id
    listed = {"as_of": db.logs.last_id(), "level": "INFO"}
    asked = {
        "ShowRequest": {"id": BAD, "listed": 3, "with_family": True},
        "EdgeRequest": {
            "source": output,
            "edge": db.graph.edges_of([output], True)[0].id,
            "listed": 3,
        },
        "EventRequest": {"id": 5, "for_display": True},
        "RowsRequest": {**listed, "start": 2, "count": 5},
        "HistogramRequest": listed,
        "PositionRequest": {**listed, "jump_to": "2100-01-01"},
        "DrawingRequest": {"id": BAD, "direction": "both", "match": "convert"},
        "SearchRequest": {"text": "report.pdf"},
        "SuggestRequest": {"text": "rep", "listed": 5},
        "OverviewRequest": {},
    }
    with closing(RemoteService(demo.url, "reader")) as remote:
        for name, parameters in asked.items():
            request = REQUESTS[name](**parameters)
            assert remote.ask(request) == local.ask(request), name


@pytest.mark.parametrize(
    ("command", "route", "python", "page", "cause"),
    [
        (
            f"diff {BAD} {BAD}",
            f"diff?good={BAD}&bad={BAD}",
            lambda c: c.diff(BAD, good=BAD),
            None,
            "two different",
        ),
        (
            "logs --log acess",
            "events?log=acess",
            lambda c: c.logs(log="acess"),
            "view=patterns&log=acess",
            "no log 'acess'",
        ),
        (
            "runs --since 1h --until 2h",
            "runs?since=1h&until=2h",
            lambda c: c.runs(since="1h", until="2h"),
            "view=runs&since=1h&until=2h",
            "is later than",
        ),
    ],
)
def test_a_wrong_question_is_refused_by_every_front_end(
    demo, db, cli, command, route, python, page, cause
):
    local, remote = (cli(*command.split(), *db, status=2) for db in ([], ["--db", demo.url]))
    assert cause in local.stderr
    assert remote.stderr == local.stderr
    reply = demo.http.get(f"/api/v1/{route}")
    assert (reply.status_code, cause in reply.json()["detail"]) == (422, True)
    for url in (None, demo.url):
        with connect(url) as client, pytest.raises(CuratorError, match=cause):
            python(client)
    if page:
        with pytest.raises(CuratorError, match=cause):
            page_text(db, page)
    else:
        assert cause in page_text(db, f"view=diff&good={BAD}&bad={BAD}")
