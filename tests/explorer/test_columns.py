"""A column's lineage and its impact, and the list that the Impact page gives."""

import csv
import io
from urllib.parse import quote

from playwright.sync_api import expect

from tests.analysis.lineage.test_columns import shop
from tests.ingest.openlineage.events import add, run
from tests.support import eventually, needs

pytestmark = needs("chromium")


def test_from_a_column_to_all_that_it_touched(db, visit, serve):
    add(db, *shop(), *run(5, "mail1", ["sales", *(f"list{n}" for n in range(5))], end="FAIL"))
    add(db, *(event for n in range(12) for event in run(5, f"check{n}", ["sales"])))
    ui = f"{serve().url}/ui/"
    screen = visit(f"{ui}?id={quote('pg://db/sales@sum0#total')}")
    titles = [label.split()[0] for label in screen.draws(5)]
    assert titles == ["clean", "clean#amount", "orders#price", "sales#total", "sum"]
    screen.tap("clean#amount")
    screen.sees("pg://db/orders#price", "#details")
    screen.sees("That leaves out people.")
    screen.search("sales#totl")
    screen.sees("Its columns are: total, region, n.")
    screen.search("users#REGION")
    eventually(lambda: any("sales#region" in label for label in screen.labels()))

    screen.page.goto(f"{ui}?view=impact&id=orders%23price")
    screen.sees("No source is known for sales#n")
    page = screen.page
    expect(page.locator(".card", has_text="In between")).to_contain_text("clean#amount")
    stops, steps = (page.locator(".card", has_text=text) for text in ("Its inputs", "Other step"))
    expect(stops).not_to_contain_text("list4")
    stops.get_by_role("link", name="and 3 more").click()
    expect(stops).to_contain_text("list4")
    steps.get_by_role("link", name="and 4 more").click()
    expect(steps.locator("tbody tr")).to_have_count(14)
    rows = csv.DictReader(io.StringIO(screen.download("Download the list").decode("utf-8-sig")))
    assert {(row["role"], row["name"]) for row in rows} >= {
        ("final output", "pg://db/sales#total"),
        ("in between", "pg://db/clean#amount"),
        ("stopped step", "mail"),
        ("input of stopped step", "pg://db/list4"),
        ("caveat", ""),
    }
