"""The explorer gives the same answers as the commands."""

from playwright.sync_api import expect

from curator import Entity
from tests.support import eventually, needs

pytestmark = needs("chromium")


def explorer_of(shop, serve):
    shop.cli("stats")
    with shop.real_time():
        return f"{serve().url}/ui/"


def test_the_lineage_page_has_the_enclosing_jobs_trouble(shop, serve, visit):
    with shop.running("nightly"):
        shop["shop"].log.warning("falling back to the old prices")
        shop.step("render", made="report")
        raise OSError("no room")
    screen = visit(f"{explorer_of(shop, serve)}?id=report")
    screen.sees("falling back to the old prices", "#details")
    screen.sees("OSError: no room", "#details")


def test_each_page_offers_the_other_versions_and_history_unfolds(shop, serve, visit):
    for day in (1, 2):
        made = Entity.version("table", day)
        shop.step("roll", [f"table@{day - 1}"] * (day > 1), made, says=f"day {day}")
        shop.wait(3600)
    url = explorer_of(shop, serve)
    screen = visit(f"{url}?id=table")
    screen.draws(3)
    screen.lists("day 2")
    screen.click("Show 1 earlier run")
    screen.draws(4)
    screen.lists("day 1", "day 2")
    for view in ("why", "impact"):
        screen.page.goto(f"{url}?view={view}&id=table")
        screen.sees("1 other has that name")
        screen.page.get_by_role("link", name="@1, ").click()
        expect(screen.page.locator(".title h2")).to_contain_text("@1")


def test_a_dbt_user_is_told_of_dbts_log(corpus, cli, serve, visit):
    cli("import", corpus / "dbt/events.jsonl")
    screen = visit(f"{serve().url}/ui/?q=revenue")
    screen.sees("failed the test unique", "#details")
    screen.sees("logs/dbt.log")
    eventually(lambda: "wh.main.shop.revenue.build.run in dbt" in screen.labels())
    expect(screen.page.get_by_text("link_logs")).to_have_count(0)
