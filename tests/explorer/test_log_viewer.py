import json

from playwright.sync_api import expect

from curator.model.event import Event
from curator.model.times import HOUR, SECOND, from_iso, now, to_iso
from tests.support import eventually, needs

pytestmark = needs("chromium")

START = from_iso("2026-03-01T00:00:00Z")


def append(db, events):
    with db.logs.transaction() as transaction:
        transaction.append(list(events), {})


def a_line_a_second(db, count):
    append(
        db,
        (
            Event(
                f"line {n}.",
                START + n * SECOND,
                "ERROR" if n % 1000 == 0 else "INFO",
                f"service-{n % 2}",
                f"host-{n % 3}",
                fields={"user": n % 500},
                origin=f"/logs/{n % 2}.log",
            )
            for n in range(count)
        ),
    )


def test_any_place_in_a_long_list(ui, db, visit):
    a_line_a_second(db, 50_000)
    screen = visit(f"{ui}?view=logs")
    screen.sees("line 49999.")
    screen.sees("50,000 lines")
    screen.page.hover("#grid")
    screen.page.mouse.wheel(0, 24 * 50_000)
    screen.sees("line 0.")
    screen.type("Jump to a time", "1:00")
    screen.click("line 3600.")
    screen.sees("/logs/0.log", "#event")
    visit(screen.page.url).sees("line 3600.", "#grid .chosen")

    screen.click("Lines around it")
    screen.sees("25,000 lines")
    screen.sees("line 3598.", "#grid")
    screen.sees("line 3602.", "#grid")


def test_filters_the_brush_and_the_download(ui, db, visit):
    a_line_a_second(db, 6000)
    screen = visit(f"{ui}?view=logs")
    screen.sees("6,000 lines")
    screen.sees("6 error", "#histogram")
    screen.page.locator("input[aria-label='Service']").press_sequentially("serv")
    screen.choose("Service", "service-0")
    screen.sees("3,000 lines")
    assert screen.address["service"] == ["service-0"]
    screen.choose("Host", "host-1")
    screen.sees("1,000 lines")
    screen.type("Field=value", "user=0")
    screen.lists("line 5500.", "line 4000.", "line 2500.", "line 1000.")
    screen.type("Text", "000")
    screen.lists("line 4000.", "line 1000.")
    saved = screen.download("Download").splitlines()
    assert [json.loads(line)["message"] for line in saved] == ["line 1000.", "line 4000."]
    visit(screen.page.url).lists("line 4000.", "line 1000.")
    screen.type("Log", "curator")
    screen.sees("No line matches")
    screen.type("Since", "soonish")
    screen.sees("'soonish' is not a time")

    screen.page.goto(f"{ui}?view=logs")
    screen.sees("6,000 lines")
    minutes = screen.page.locator("#histogram .column")
    minutes.nth(10).drag_to(minutes.nth(14))
    screen.sees("300 lines")
    screen.sees("line 899.")
    expect(screen.page.get_by_label("Since")).to_have_value("2026-03-01T00:10:00+00:00")


def test_a_stack_trace_is_one_event_that_unfolds(demo, visit):
    screen = visit(f"{demo}?view=logs&level=ERROR")
    screen.lists("the reports folder is missing; making it and trying again")
    screen.page.click("#grid .more")
    screen.sees("Traceback (most recent call last)", "#event")
    screen.page.keyboard.press("Enter")
    expect(screen.page.locator("#event")).to_be_hidden()
    screen.page.keyboard.press("Enter")
    screen.click("Its lineage")
    screen.has_chosen("✖ failed")


def test_every_filter_on_the_screen_applies(ui, db, visit):
    users = ["ann", "Ann", "bob", "bob"]
    append(
        db,
        (
            Event(f"by {user} {n}", START + n * SECOND, service=f"s{n}", fields=fields)
            for n, user in enumerate(users)
            for fields in [{"user": user, "tags": ["all", f"odd {n % 2}"]}]
        ),
    )

    def downloaded():
        return [json.loads(line)["message"] for line in screen.download("Download").splitlines()]

    screen = visit(f"{ui}?view=logs&order=oldest")
    screen.sees("4 lines")
    screen.page.get_by_label("Text", exact=True).fill("bob")
    assert downloaded() == ["by bob 2", "by bob 3"]
    screen.lists("by bob 2", "by bob 3")
    screen.type("Text", "")
    screen.type("Field=value", "user=ann")
    screen.lists("by ann 0")
    screen.page.locator("input[aria-label='Field=value']").fill("user=Ann")
    assert downloaded() == ["by ann 0", "by Ann 1"]
    screen.click("by Ann 1", "#grid")
    screen.click("odd 1", "#event")
    screen.lists("by Ann 1")
    assert screen.address["field"] == ["user=ann", "user=Ann", "tags=odd 1"]

    screen.page.goto(f"{ui}?view=logs&q=bob&text=3")
    screen.lists("by bob 3")
    screen.page.goto(f"{ui}?view=logs&service=s1&service=s2&field=tags=all")
    screen.click("Patterns", ".logs")
    screen.sees("in 2 lines")
    screen.page.fill(".asking [name=text]", "by")
    screen.page.keyboard.press("Enter")
    screen.page.wait_for_url("**text=by*")
    assert screen.address["service"] == ["s1", "s2"]
    screen.click("service: s1 ✕")
    screen.sees("1 in 1 line")
    screen.page.goto(f"{ui}?view=patterns&shown=1")
    screen.page.get_by_role("link", name="And 2 more").click()
    expect(screen.page.locator(".patterns tbody tr")).to_have_count(3)


def test_a_typo_is_marked_beside_its_box(ui, db, visit):
    midnight = from_iso("2026-03-02T00:00:00Z")
    append(db, (Event(f"second {n}.", midnight + n * SECOND) for n in range(-900, 300)))
    screen = visit(f"{ui}?view=logs")
    marked = screen.page.locator(".mantine-InputWrapper-root:has([aria-invalid=true])")

    def is_refused(label, text, message):
        screen.type(label, text)
        expect(marked).to_contain_text(message)
        expect(marked.locator(f"input[aria-label='{label}']")).to_be_visible()

    screen.sees("1,200 lines")
    is_refused("Jump to a time", "23:5x", "'23:5x' is not a time")
    screen.sees("second 299.")
    screen.type("Jump to a time", "23:50")
    screen.sees("second -600.")
    expect(marked).to_have_count(0)
    screen.type("Since", "2026-03-01 23:59")
    is_refused("Until", "yesterdy", "'yesterdy' is not a time")
    expect(screen.page.get_by_label("Since")).to_have_value("2026-03-01 23:59")
    expect(screen.page.get_by_label("Until")).to_have_value("yesterdy")
    screen.type("Until", "0:01")
    screen.sees("121 lines")
    screen.type("Until", "2026-03-02")
    is_refused("Since", "now", "since is later than until")
    screen.type("Since", "")
    is_refused("Field=value", "user", "'user' is not KEY=VALUE")


def test_cut_text_opens_whole(ui, db, visit):
    fields = {"query": f"{'q' * 3000} the query's end"}
    append(db, [Event(f"{'m' * 250_000} the end", START, fields=fields)])
    screen = visit(f"{ui}?view=logs")
    screen.lists(f"{'m' * 400}…")
    screen.page.click("#grid [col-id=level].ag-cell")
    screen.page.click("#event dd summary")
    expect(screen.page.locator("#event dd details[open]")).to_contain_text("the query's end")
    assert json.loads(screen.download("JSON"))["message"].endswith("m the end")


def test_a_relative_time_is_read_afresh(server):
    def messages(**times):
        reply = server.http.get("/ui/data/rows", params=times).json()
        return [row["text"] for row in reply["rows"]], reply["times"]

    # The line is about to come into a range that ends now, and no other event is stored meanwhile.
    server.post([{"message": "soon", "time": to_iso(now() + SECOND)}])
    messages(until="now")
    eventually(lambda: messages(until="now")[0] == ["soon"])
    eventually(lambda: messages(since="0.5s")[0] == [])
    # The list's other requests, and its download, keep to the times of its first rows.
    found, times = messages(since="1h")
    assert (found, times) == (["soon"], messages(**times)[1])


def test_live_tail_outlasts_a_restart_and_a_wrong_clock(server, ui, visit):
    server.post([{"level": "INFO", "message": "fast clock", "time": to_iso(now() + HOUR)}])
    server.post([{"level": "INFO", "message": "before"}])
    screen = visit(f"{ui}?view=logs&live=1")
    screen.sees("2 info", "#histogram")
    server.kill()
    screen.sees("could not be loaded")
    screen.type("Text", "o")
    screen.sees("from before you changed the filter")
    screen.lists("before", "fast clock")
    expect(screen.page.locator("main")).to_have_css("opacity", "1")
    expect(screen.page.locator("#log-state")).to_be_hidden()
    server.start()
    server.post([{"message": "new one"}, {"message": "unwanted"}])
    screen.lists("new one", "before", "fast clock")
    expect(screen.page.locator("#log-trouble")).to_be_hidden()
    # The browser and Dash each log a request that fails.
    failures = "Failed to load resource", "the server did not respond"
    assert [each for each in screen.problems if not any(text in each for text in failures)] == []
    screen.problems.clear()


def test_live_tail(server, ui, visit):
    screen = visit(f"{ui}?view=logs")
    screen.sees("There are no log lines yet")
    screen.click("Live")
    server.post([{"level": "INFO", "message": "first"}])
    screen.lists("first")
    server.post([{"level": "INFO", "message": f"burst {n}."} for n in range(250)])
    screen.sees("burst 249.")
    screen.sees("251 lines")
    screen.page.hover("#grid")
    screen.page.mouse.wheel(0, 2000)
    screen.sees("Paused")
    server.post([{"level": "INFO", "message": "code=550", "call": {"to": "ann"}}])
    assert len(screen.download("Download").splitlines()) == 251
    screen.search("code=550")
    screen.click("code=550", "#grid")
    screen.click("ann", "#event")
    screen.click("Open in log viewer")
    screen.lists("code=550")
    assert screen.address["field"] == ["call.to=ann"]
