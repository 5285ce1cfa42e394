"""The start page, and the histories that it leads to."""

import os
import re
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from curator.model.times import DAY, HOUR, to_iso
from tests.analysis.systems import MONDAY, add_daily, add_many_jobs, add_runs, table
from tests.support import eventually, needs

pytestmark = needs("chromium")
MARKUP = "<img src=x onerror=alert(1)>"


def test_clicks_alone_lead_to_the_dbt_run_with_half_its_customers(corpus, cli, serve, visit):
    cli("import", corpus / "dbt/events.jsonl")
    cli("ingest", corpus / "dbt/logs", corpus / "dbt/logs-json")
    screen = visit(f"{serve().url}/ui/")
    screen.sees("failed the test unique", "#details")
    screen.tap("wh.main.revenue", "[kind='entity']")
    screen.click("History", "#details")
    screen.sees("total", ".history")
    screen.page.go_back()
    screen.sees("Written", "#details")
    screen.tap("order_regions", "[kind='entity']")
    screen.sees("order_regions", "#details h2")
    screen.click("History", "#details")
    screen.page.locator(".plot .dot.odd").first.click(force=True)
    screen.click("Open its lineage")
    first = screen.page.locator("#details .findings li").first
    expect(first).to_contain_text("stg_customers, whose outputStatistics.rowCount is 10")
    expect(first).to_contain_text("it is usually 20")
    expect(first.locator(".plot .dot.marked")).to_have_count(1)
    eventually(lambda: len(screen.nodes("edge.route")) == 3)
    screen.click("History", "#tabs")
    screen.click("region", ".history")
    screen.sees("#region", "#heading")


def test_from_what_is_unusual_to_its_why_and_from_two_points_to_their_difference(db, ui, visit):
    add_daily(db, [1000, 1010, 990, 1005, 995, 1000, 480], mode="quick")
    add_runs(db, {"name": MARKUP, "time": MONDAY + DAY, "service": MARKUP})
    screen = visit(f"{ui}?until={to_iso(MONDAY + 6 * DAY + HOUR)}")
    page = screen.page
    expect(page.locator("header [aria-current=page]")).to_have_text("Map")
    screen.sees("1 of 3 steps needs attention")
    unusual = ["▲ load in etl 60 min ago 7 runs", "▲ orders 59 min ago 480 rows"]
    eventually(lambda: screen.labels("[tone='odd']") == unusual)
    assert screen.download("PNG").startswith(b"\x89PNG")
    page.locator("#details .said", has_text="480").click()
    screen.sees("What went wrong")
    screen.sees("whose rows is 480", "#details")
    expect(page.locator("#tabs [aria-current=page]")).to_have_text("Lineage")

    screen.click("History", "#tabs")
    screen.sees("7 runs. 1 left the usual range.")
    expect(page.locator(".history .plot .band")).to_have_count(14)
    page.locator(".plot [data-at='6']").first.click()
    page.get_by_role("button", name="Choose 2026-03-03").click()
    # What is picked is in the address.
    page.reload()
    screen.click("Compare them")
    screen.sees("They first part at load")
    assert screen.address["bad"] == [f"etl/load/{MONDAY + 6 * DAY}"]


def test_five_hundred_names_are_grouped_by_service_and_then_by_job(db, ui, visit):
    add_many_jobs(db)
    screen = visit(ui)
    assert screen.draws(5)[-1] == "✖ service1 55 steps 50 datasets 1 failed"
    screen.tap("service1")
    eventually(lambda: "✖ job1_2 11 steps 10 datasets 1 failed" in screen.labels())
    screen.tap("job1_2")
    screen.draws(22)
    eventually(lambda: screen.labels("[tone='bad']")[0].startswith("✖ job1_2.task3"))
    # The drawing is too wide to be read whole, so it opens at the failure.
    screen.tap("task3", "[tone='bad']")
    screen.sees("Last run", "#details")
    screen.click("Map", "#heading")
    screen.draws(5)
    screen.page.get_by_placeholder("Part of a name").fill("JOB4_4.TABLE9")
    screen.click("Show")
    screen.draws(2)
    screen.click("Table")
    expect(screen.page.locator("#table tbody tr")).to_have_count(1)
    screen.page.get_by_placeholder("Since", exact=True).fill("tuesdy")
    screen.click("Show")
    expect(screen.page.locator("label:has([name=since]) .mistake")).to_contain_text("tuesdy")
    screen.click("24h")
    screen.sees("275 other steps last ran before this range")


def test_the_empty_start_page_gives_a_lineage_as_it_stands(ui, visit):
    screen = visit(ui)
    screen.sees("This store is empty")
    program, commands = screen.page.locator("#page pre").all_inner_texts()
    Path("elsewhere").mkdir()
    Path("elsewhere/first.py").write_text(program)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["sh", "-ec", commands], cwd="elsewhere", env=os.environ | {"PATH": path}, check=True
    )
    # The page notices by itself.
    assert re.fullmatch(r"✓ render \d+ s ago 1 run", screen.draws(3)[-1])
    screen.search("report.txt")
    screen.lists("rendering 1 rate")


def test_a_page_that_shows_the_present_refreshes_but_not_under_typing(db, ui, visit):
    add_runs(db, {"name": "first", "time": MONDAY})
    screen = visit(ui)
    screen.draws(1)
    page = screen.page
    page.clock.install()
    screen.click("Runs", "header")
    screen.sees("first", "#page")
    add_runs(db, {"name": "second", "time": MONDAY + 1})
    screen.click("Runs", "header")
    screen.sees("second", "#page")
    add_runs(db, {"name": "third", "time": MONDAY + 2, "writes": [table("t", 1)]})
    box = page.locator("input[name=name]")
    box.fill("half typ")
    page.clock.run_for(120_000)
    page.wait_for_selector("html:not(.busy)")
    expect(box).to_have_value("half typ")
    assert "third" not in page.inner_text("#page")
    box.fill("")
    box.blur()
    page.clock.run_for(3000)
    screen.sees("third", "#page")
    screen.sees("Updated")
