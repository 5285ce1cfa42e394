"""The read routes answer as the commands do."""

import json
import shutil

import jsonschema
import pytest
from playwright.sync_api import sync_playwright

from curator.queries.catalog import ROUTES
from tests.support import derivation, needs

WRONG = "tucson/report.pdf"


@pytest.fixture
def demo(cli, serve):
    cli("demo", "--no-serve")
    return serve()


def pages(server, route, **parameters):
    page = server.get(route, **parameters)
    yield page
    while page["next"]:
        page = server.get(route, cursor=page["next"], **parameters)
        yield page


def gathered(server, route, key, **parameters):
    return [item for page in pages(server, route, page_size=3, **parameters) for item in page[key]]


def test_graph_routes(demo, cli):
    assert demo.get("stats") == cli.json("stats")
    assert demo.get("vertex", id=WRONG) == cli.json("show", WRONG) | {"others": []}
    assert len(demo.get("vertex", id="report.pdf")["others"]) == 3
    found = cli.lines("find", "status=ok", "--kind", "activity")
    assert gathered(demo, "vertices", "vertices", where="status=ok", kind="activity") == found
    assert len(found) > 3
    for route, ids, options in [
        ("ancestors", [WRONG], {}),
        ("ancestors", [WRONG, "bergen/report.pdf"], {"depth": 2}),
        ("descendants", ["inbox/tucson.csv"], {"relation": "used,wasGeneratedBy"}),
        ("connected", [WRONG], {"limit": 5}),
        ("paths", [WRONG, "inbox/tucson.csv"], {}),
    ]:
        printed = cli.json(route, *ids, *(f"--{name}={value}" for name, value in options.items()))
        assert gathered(demo, route, "vertices", id=ids, **options) == printed["vertices"]
        edges = gathered(demo, route, "edges", id=ids, **options)
        assert sorted(edges, key=lambda edge: edge["id"]) == printed["edges"] != []
        assert demo.get(route, id=ids, **options)["truncated"] == printed["truncated"]
    assert demo.get("export", id=WRONG) == json.loads(cli("export", WRONG).stdout)
    assert demo.get("export") == json.loads(cli("export").stdout)


def test_answer_routes_page(demo, cli):
    for route in ("runs", "producers"):
        printed = json.dumps(cli.lines(route)).replace("http://127.0.0.1:8642", "")
        assert gathered(demo, route, route) == json.loads(printed) != []
    assert "--rules" in demo.get("check", 404)["detail"]


def test_log_routes(demo, cli):
    for ids, options in [
        ([], {}),
        ([WRONG], {"upstream": True, "level": "warn"}),
        (["inbox/tucson.csv"], {"downstream": True, "provenance": True}),
        ([], {"service": "collector", "grep": "KEPT", "since": "2h", "log": "default"}),
    ]:
        flags = [f"--{k}" if v is True else f"--{k}={v}" for k, v in options.items()]
        printed = cli.lines("logs", *ids, *flags)
        assert gathered(demo, "events", "events", id=ids, **options) == printed != []
    assert demo.get(f"events/{printed[0]['id']}") == printed[0]


def test_replies_have_the_described_shapes(demo):
    demo.post([5])
    demo.http.put("/api/v1/cursors/reader")
    described = demo.get("openapi.json")
    for schema in described["components"]["schemas"].values():
        schema["additionalProperties"] = False
    asked = {route: {} for route in ROUTES.keys() - {"check"}}
    asked |= {route: {"id": WRONG} for route in ("why", "ancestors", "connected", "vertex")}
    asked |= {route: {"id": "inbox/tucson.csv"} for route in ("impact", "descendants")}
    asked |= {"diff": {"good": "bergen/report.pdf", "bad": WRONG}, "events/new": {"after": 0}}
    asked |= {"paths": {"id": [WRONG, "inbox/tucson.csv"]}, "vertices": {"where": "status=ok"}}
    asked |= {"history": {"id": WRONG}, "sequences": {"grep": "e", "then": "e"}}
    for route, parameters in asked.items():
        content = described["paths"][f"/api/v1/{route}"]["get"]["responses"]["200"]["content"]
        schema = content["application/json"]["schema"] | {"components": described["components"]}
        jsonschema.validate(demo.get(route, **parameters), schema)


def test_new_events_do_not_shift_the_pages_and_can_be_followed(server):
    def line(second):
        return {"time": f"2026-03-01T10:00:0{second}Z", "level": "info", "message": str(second)}

    server.post([line(2), line(4), line(6)])
    first = server.get("events", page_size=2)
    server.post([line(5), line(1), line(7)])
    second = server.get("events", page_size=2, cursor=first["next"])
    assert [event["message"] for event in first["events"] + second["events"]] == ["2", "4", "6"]
    new = server.get("events/new", after=second["last_id"], page_size=2)
    rest = server.get("events/new", after=new["last_id"])
    assert [event["message"] for event in new["events"] + rest["events"]] == ["5", "1", "7"]
    assert server.get("events/new", after=rest["last_id"])["events"] == []


def test_a_page_of_large_events_holds_fewer(server):
    server.post([{"level": "info", "message": "x" * 1_000_000}] * 12)
    assert [len(page["events"]) for page in pages(server, "events")] == [9, 3]


def test_any_text_is_an_id(server):
    id = "a/b?c=d&e #%2F+é\0'\""
    server.post([derivation(id, "cause")])
    assert server.get("vertex", id=id)["id"] == id


def test_a_wrong_question_is_told_why(demo):
    for status, route, parameters, cause in [
        (404, "ancestors", {"id": "reprot.pdf"}, "Did you mean: report.pdf"),
        (404, "events/999999", {}, "no event 999999"),
        (422, "events/99999999999999999999", {}, "id: "),
        (422, "ancestors", {}, "id: Field required"),
        (422, "ancestors", {"id": WRONG, "relation": "loves"}, "not a relation"),
        (422, "paths", {"id": WRONG}, "two ends"),
        (422, "events", {"levle": "ERROR"}, "levle: "),
        (422, "events", {"level": "LOUD"}, "not a level"),
        (422, "events", {"since": "yesterdayish"}, "not a time"),
        (422, "events", {"upstream": True}, "need an `id`"),
        (422, "events", {"cursor": "é!"}, "cursor"),
        (422, "events", {"page_size": 10_001}, "page_size"),
        (422, "vertices", {"where": "status"}, "KEY=VALUE"),
    ]:
        assert cause in demo.get(route, status, **parameters)["detail"]


@needs("chromium")
def test_the_docs_work_with_no_other_host(serve):
    server = serve(env={"CURATOR_READ_TOKEN": "r"})
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(f"{server.url}/api/v1/docs")
        page.get_by_text("Send Events").click()
        page.get_by_role("button", name="Try it out").click()
        with page.expect_response("**/events") as sent:
            page.get_by_role("button", name="Execute").click()
        assert sent.value.json()["events"] == 1
    assert [url for url in asked if not url.startswith((server.url, "data:"))] == []
