"""Sign-in, users' text, and what the page says when something is missing."""

import sqlite3
from contextlib import closing
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from curator import Entity
from tests.servers import read_to_end
from tests.support import ingest, needs

MARKUP = (
    '<img src="http://127.0.0.1:9/x" onerror="alert(1)"><script>alert(2)</script> ![a](b) **c**'
)
TOKENS = {"CURATOR_READ_TOKEN": "reading", "CURATOR_WRITE_TOKEN": "writing"}


@needs("chromium")
def test_markup_stays_text(ui, db, service, visit):
    name = f"{MARKUP} #&?%41+ é😀"
    with service.prov.activity(MARKUP) as step:
        service.log.warning("%s\n  %s", MARKUP, MARKUP)
        step.generated(Entity(name, {MARKUP: MARKUP}))
    ingest(db, service.path)
    screen = visit(ui)
    screen.sees(MARKUP, "main")
    assert screen.page.locator("main :is(img, script, strong)").count() == 0
    screen.search(name)
    screen.lists(MARKUP)
    screen.page.click("#grid .text")
    expect(screen.page.locator("#event pre")).to_have_text([MARKUP, MARKUP])
    screen.page.goto(f"{ui}?{urlencode({'id': name, 'sel': name, 'table': 1, 'origin': MARKUP})}")
    expect(screen.page.locator("#details dt").last).to_have_text(MARKUP)
    expect(screen.page.locator("#table tbody tr")).to_have_count(2)
    assert screen.page.locator("main :is(img, script, strong)").count() == 0


@needs("chromium")
def test_signing_in_keeps_the_link(cli, serve, visit):
    cli("demo", "--no-serve")
    server = serve("--base-path", "/tools/curator", env=TOKENS)
    screen = visit(f"{server.url}/tools/curator?id=tucson/report.pdf")
    for token, then in (("writing", "not this server's read token"), ("reading", "names no unit")):
        screen.page.get_by_label("Read token").fill(token)
        screen.page.keyboard.press("Enter")
        screen.sees(then)
        if token == "writing":
            screen.page.reload()
            screen.sees("Sign in to Curator")
            expect(screen.page.get_by_role("alert")).to_have_count(0)
    screen.draws(7)
    assert screen.page.evaluate("document.cookie") == ""
    first = screen.page.url
    other = serve("--base-path", "/tools/curator", db="other.db", env={"CURATOR_READ_TOKEN": "two"})
    # These requests share the browser's cookies.
    browsing = screen.page.request
    assert browsing.post(f"{other.url}/tools/curator/ui/sign-in", form={"token": "two"}).ok
    for each in (server, other):
        assert browsing.get(f"{each.url}/tools/curator/ui/data/last").status == 200
    screen.page.goto(first.replace("/ui/", "/ui/sign-in"))
    screen.sees("names no unit")
    screen.click("Sign out")
    screen.sees("Sign in to Curator")
    assert "reading" not in server.log


def sign_in(server):
    """The name and the value of the session's cookie."""
    [cookie] = server.http.post("/ui/sign-in", data={"token": "reading"}).cookies.items()
    return cookie


def test_nothing_answers_without_a_session(serve):
    server = serve(env=TOKENS)
    callback = {
        "output": "suggestions.children",
        "outputs": {"id": "suggestions", "property": "children"},
        "inputs": [{"id": "typed", "property": "data", "value": "x"}],
    }

    def statuses(**headers):
        routes = ("_dash-layout", "data/rows", "data/histogram", "data/events.jsonl", "data/last")
        replies = [server.http.get(f"/ui/{route}", headers=headers) for route in routes]
        replies.append(
            server.http.post("/ui/_dash-update-component", json=callback, headers=headers)
        )
        return {reply.status_code for reply in replies}

    assert statuses() == {401}
    assert statuses(authorization="Bearer writing") == {401}
    assert statuses(authorization="Bearer reading") == {200}
    name, session = sign_in(server)
    assert statuses() == {200}
    assert statuses(cookie=f"{name}=signed in.a.b") == {401}
    other = serve(env={"CURATOR_READ_TOKEN": "changed"})
    [other_name] = other.http.post("/ui/sign-in", data={"token": "changed"}).cookies
    cookie = {"cookie": f"{name}={session}; {other_name}={session}"}
    assert other.http.get("/ui/data/rows", headers=cookie).status_code == 401


def test_signing_out_ends_a_copy_of_the_cookie_on_every_server(serve):
    servers = [serve(env=TOKENS) for _ in range(2)]
    kept, copied = map(sign_in, servers)

    def statuses(session):
        cookie = {"cookie": "=".join(session)}
        return {each.http.get("/ui/data/rows", headers=cookie).status_code for each in servers}

    assert statuses(copied) == {200}
    servers[1].http.post("/ui/sign-out")
    assert (statuses(copied), statuses(kept)) == ({401}, {200})


def test_other_sites_are_kept_out(server):
    policy = server.http.get("/ui/").headers["content-security-policy"]
    assert policy.startswith("default-src 'self'; script-src 'self' 'sha256-")
    assert "unsafe-eval" not in policy
    assert server.http.get("/ui/data/rows", headers={"host": "evil.example"}).status_code == 403
    cross_site = {"sec-fetch-site": "cross-site"}
    assert server.http.post("/ui/_dash-update-component", headers=cross_site).status_code == 403
    assert server.http.get("/ui/no/such/page").status_code == 404


def test_stalled_and_large_requests_hold_no_thread(serve):
    server = serve(limits={"EXPLORER_THREADS": 1, "STALL_SECONDS": 3})
    with server.connect("http") as stalled:
        stalled.sendall(
            b"POST /ui/sign-in HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n"
        )
        assert server.http.get("/ui/data/last").json() == 0
        assert b"did not come in time" in read_to_end(stalled)
    assert server.http.post("/ui/sign-in", content=b"x" * (1 << 20)).status_code == 413


@needs("chromium")
def test_each_state_says_what_to_do(server, ui, visit):
    screen = visit(ui)
    screen.sees("This store is empty")
    server.post([{"message": '@prov: {"entity": {"report.pdf": {}}}'}])
    screen.page.goto(f"{ui}?id=reprot.pdf")
    screen.sees("Did you mean: report.pdf?")
    screen.page.goto(f"{ui}?id=report.pdf&depth=deep")
    screen.sees("depth must be a whole number")
    screen.search("report.pdf")
    screen.sees("Nothing is upstream")
    screen.sees("No log line belongs to this")

    with closing(sqlite3.connect(server.db)) as store:
        store.execute("ALTER TABLE curator_vertices RENAME TO gone")
    screen.click("Curator")
    screen.sees("The store is down")
    assert screen.problems == []
    server.kill()
    screen.search("report.pdf")
    screen.sees("The server does not answer")
    screen.page.close()
    screen.problems.clear()


@needs("chromium")
def test_the_theme_is_the_systems_until_one_is_chosen(demo, visit):
    def has_background(colour):
        for part in ("body", "#grid .ag-root-wrapper"):
            expect(screen.page.locator(part)).to_have_css("background-color", colour)

    screen = visit(f"{demo}?view=logs")
    has_background("rgb(255, 255, 255)")
    screen.page.emulate_media(color_scheme="dark")
    has_background("rgb(23, 27, 34)")
    screen.page.get_by_role("button", name="Theme").click()
    screen.page.reload()
    has_background("rgb(255, 255, 255)")


@pytest.mark.parametrize("path", ["/curator", ""], ids=["passed on", "taken off"])
def test_a_proxy_may_pass_the_base_path_on_or_take_it_off(serve, path):
    server = serve("--base-path", "/curator/")
    assert server.http.get(f"{path}/").headers["location"] == "/curator/ui/"
    assert '"/curator/ui/_dash-component-suites/' in server.http.get(f"{path}/ui/").text
    assert "/curator/api/v1/openapi.json" in server.http.get(f"{path}/api/v1/docs").text
    for route in ("healthz", "api/v1/stats", "api/v1/docs/static/swagger-ui.css", "ui/data/last"):
        assert server.http.get(f"{path}/{route}").status_code == 200
