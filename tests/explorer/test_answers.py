from pathlib import Path

from playwright.sync_api import expect

from curator.analysis.trust.gaps import Gap, incompleteness
from curator.store import Event
from curator_viz.answers.parts import caveat_notes
from tests.conformance.test_logs import append
from tests.ingest.otlp.test_incidents import WINDOW, add_orders
from tests.support import derivation, eventually, needs

pytestmark = needs("chromium")
MARKUP = "<img src=x onerror=alert(1)>"


def test_from_the_wrong_report_through_each_answer(visit, demo):
    screen = visit(f"{demo}?id=tucson/report.pdf")
    page = screen.page
    screen.click("Why", "#tabs")
    screen.sees("names no unit; assuming Celsius", ".card")
    screen.sees("in none of 3 other runs compared")
    screen.click("Compare")
    page.locator("input[name=good]").fill("lisbon/report.pdf")
    page.keyboard.press("Enter")
    screen.sees("They first part at convert")
    page.locator(".cited").click()
    screen.sees("names no unit", "#event")
    page.go_back()
    screen.sees("first to differ")
    page.goto(f"{demo}?view=impact&id=collector")
    screen.sees("reached 4 final outputs")
    assert screen.download("Download the ids").count(b"report.pdf@") == 4
    screen.click("Runs")
    expect(page.locator(".track")).to_have_count(14)
    screen.click("failed", ".title")
    expect(page.locator(".span.bad")).to_have_count(1)
    screen.click("any")
    # The form is drawn anew with the page, so typing must wait for that.
    expect(page.locator(".track")).to_have_count(14)
    page.locator("input[name=service]").fill("analyser")
    screen.click("Filter")
    expect(page.locator("td:first-child")).to_have_text(["daily batch", *["summarise"] * 4])
    screen.click("Producers")
    expect(page.locator("td .badge")).to_have_text(["closed"] * 3)
    screen.click("Checks")
    screen.sees("No rules have run here")
    screen.click("Shapes")
    screen.sees("also has render (failed)")
    screen.click("Producers", "header")
    screen.click("Verify", "#tabs")
    screen.sees("No line of 3 producers is missing")


def test_an_incident_is_asked_from_the_header_and_its_runs_are_compared(db, visit, ui):
    add_orders(db, "returns early")
    screen = visit(ui)
    screen.click("Why", "header")
    for name, time in WINDOW.items():
        screen.page.locator(f"input[name={name}]").fill(time)
    screen.click("Look")
    screen.sees('did not log "booked"', ".card")
    screen.page.locator(".card .row.faint", has_text="Compare with").locator("a").first.click()
    screen.sees("They first part at book")


def test_findings_and_gaps_are_shown_as_text(visit, serve):
    rule = f'[[rule]]\nname = "{MARKUP}"\neach = {{ id = "<*" }}\nreaches = {{ id = "out" }}'
    Path("rules.toml").write_text(f'settle = "0s"\n{rule}')
    server = serve("--rules", "rules.toml")
    server.post([derivation("mid", MARKUP).replace("{", "src=p seq=3 {", 1)])
    eventually(lambda: server.get("findings")["findings"])
    screen = visit(f"{server.url}/ui/?view=checks")
    screen.sees(MARKUP, ".card .rule")
    screen.sees("This may be incomplete")
    screen.click("Verify", ".doubt")
    screen.sees("1 to 2", "table")
    screen.page.goto(f"{server.url}/ui/?view=why&id=nothing")
    screen.sees("Nothing is named", ".mistake")


def test_verify_is_offered_for_lost_lines_and_for_no_other_doubt():
    shown = caveat_notes(
        [Gap("p", "shop", None, 1, 2)], incompleteness([], truncated=True, pruned=True)
    )
    assert ["Verify" in str(each) for each in shown] == [True, False, False]


def test_each_pattern_opens_the_lines_that_it_counts(visit, db, ui):
    towns = "oslo", "lima", "riga", "failed"
    texts = ["", "", '"GET /a/7 HTTP/1.1" 200 5', '"?" 400 5', *(f"sync of job {x}" for x in towns)]
    append(db, *(Event(text, 1) for text in texts))
    screen = visit(f"{ui}?view=patterns")
    screen.sees("5 in 8 lines")
    for at, lines in enumerate(["3 lines", "2 lines", "1 line", "1 line", "1 line"]):
        screen.page.locator(".patterns a").nth(at).click()
        expect(screen.page.locator("#log-count")).to_have_text(lines)
        screen.page.go_back()


def test_patterns_filter_the_archived_log(visit, demo, cli):
    cli("archive", "--before", "now", "--to", "old")
    screen = visit(f"{demo}?view=logs&level=WARNING")
    screen.click("Patterns", ".logs")
    screen.sees("level: WARNING ✕")
    screen.page.locator(".patterns a", has_text="names no unit").click()
    expect(screen.page.locator("#log-count")).to_have_text("1 line")
    screen.page.locator("#grid .text").click()
    screen.sees("assuming Celsius", "#event")
    screen.page.locator("button.chip", has_text="pattern:").click()
    expect(screen.page.locator("#log-count")).not_to_have_text("1 line")
    assert "pattern" not in screen.address
