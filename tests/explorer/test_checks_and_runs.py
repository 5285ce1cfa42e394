import json
from pathlib import Path

from playwright.sync_api import expect

from curator_viz import create_app
from tests.analysis.test_findings import TIMED, at, id_of, listed
from tests.analysis.test_live_checks import arrive, run, started
from tests.support import derivation, eventually, ingest, needs

pytestmark = needs("chromium")
IDLE = '[[rule]]\nname = "invoices"\neach = { id = "invoice*" }\nreaches = { id = "paid*" }\n'
LONG = "warehouse_nightly." + "copy_of_the_customer_dimension." * 6


def spilling(page):
    """The tables and cells that are too wide, except for text that is cut to fit."""
    too_wide = "all => all.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.textContent)"
    return page.locator(".fixed, .fixed td").evaluate_all(too_wide)


def test_a_finding_turns_late_and_is_dismissed_and_restored(visit, serve):
    Path("rules.toml").write_text(TIMED + IDLE)
    server = serve("--rules", "rules.toml", "--base-path", "/curator")
    server.post([at(0, "mid1", "in1"), at(0, "mid2", "in2"), at(0, "mid3", "in3")])
    eventually(lambda: server.metric("findings") == 3)
    server.post([at(5, "out1", "mid1")])
    eventually(lambda: server.metric("findings_late") == 1)
    eventually(lambda: server.get("findings")["checks"]["rules"][0]["items"] == 3)
    screen = visit(f"{server.url}/curator/ui/?view=checks")
    page = screen.page
    items = page.locator(".violation .vertex .name")
    expect(page.locator(".rules td")).to_have_text(
        ["published", "id=in*", "3", "2", "1", "0", "invoices", "id=invoice*", "none match", *"000"]
    )
    assert spilling(page) == []
    screen.sees("No item matches the each of “invoices”")
    expect(items).to_have_text(["in2", "in3"])
    screen.click("late (1)")
    expect(items).to_have_text(["in1"])
    screen.click("Dismiss")
    screen.sees("No finding is late")
    screen.click("open (2)")
    screen.click("Dismiss these 2")
    screen.click("dismissed (3)")
    page.locator(".violation", has_text="in2").get_by_text("Restore").click()
    screen.click("open (1)")
    expect(items).to_have_text(["in2"])
    # The button is stale if the finding was resolved while the page showed it.
    stale = json.dumps({"id": ["gone"]})
    page.locator(".violation button").evaluate(
        "(button, stale) => { button.dataset.dismiss = stale; button.click(); }", stale
    )
    screen.sees("Nothing was changed. No finding has the id 'gone'")


def test_an_embedded_explorer_takes_no_dismissal_that_another_site_could_send(db, cli):
    checker = started(db)
    arrive(db, derivation("mid", "in"))
    run(checker)
    client, body = create_app(db, token="reader").test_client(), {"id": [id_of("in")]}
    signed_in = {"Authorization": "Bearer reader"}
    assert client.post("/data/dismiss", json=body).status_code == 401
    as_a_form = {"data": json.dumps(body), "content_type": "text/plain", "headers": signed_in}
    assert client.post("/data/dismiss", **as_a_form).status_code == 415
    assert "problem" in client.post("/data/dismiss", json=[], headers=signed_in).json
    assert listed(cli, status=1) == {"in": "open"}
    client.post("/data/dismiss", json=body, headers=signed_in)
    assert listed(cli) == {}


def test_long_lists_fit_and_page_and_nothing_unchecked_looks_healthy(visit, ui, db, make_service):
    screen = visit(f"{ui}?view=verify")
    page = screen.page
    expect(page.locator("#page .badge")).to_have_text("unknown")
    page.goto(f"{ui}?view=checks")
    screen.sees("Nothing is being checked")
    service = make_service(LONG + "service")
    with service.prov.activity("nightly") as nightly:
        for name in ("dump users", *(f"{LONG}{n}" for n in range(149))):
            with service.prov.activity(name):
                pass
    for n in range(120):
        with make_service(f"worker{n}").prov.activity("resize", used=f"photo{n}"):
            pass
    ingest(db, *Path().glob("*.log"))
    rows, names = page.locator("tbody tr"), page.locator("td:first-child a:first-child")

    page.goto(f"{ui}?view=runs&under={nightly.id}")
    expect(rows).to_have_count(100)
    first_page = names.all_text_contents()
    assert first_page[:2] == ["nightly", "dump users"]
    assert spilling(page) == []
    expect(names.last).to_have_attribute("title", first_page[-1])
    history = rows.first.get_by_text("History").get_attribute("href")
    assert history == f"?view=history&id={nightly.id}"
    screen.click("Next")
    expect(rows).to_have_count(51)
    expect(rows.first).to_be_in_viewport()
    assert len({*first_page, *names.all_text_contents()}) == 151
    screen.click("Previous")
    expect(rows).to_have_count(100)
    screen.click("Next")
    expect(rows).to_have_count(51)
    page.locator("input[name=name]").fill("DUMP")
    screen.click("Filter")
    expect(names).to_have_text(["dump users"])
    screen.click("exactly")
    screen.sees("No activity matches")

    page.goto(f"{ui}?view=producers")
    screen.click("Next")
    expect(rows).to_have_count(21)
    assert spilling(page) == []
    page.goto(f"{ui}?view=shapes")
    screen.click("and 119 more")
    expect(page.locator(".card .vertex")).to_have_count(100)
    screen.click("Next")
    expect(page.locator(".card .vertex")).to_have_count(20)

    lost = (derivation("b", "a").replace("{", f"src=p seq={2 * n + 2} {{", 1) for n in range(101))
    arrive(db, *lost)
    page.goto(f"{ui}?view=verify")
    screen.click("Next")
    expect(page.locator("td:last-child")).to_have_text(["201"])
