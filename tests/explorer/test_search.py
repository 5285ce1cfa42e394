"""The search box, the details that it leads to, and Compare."""

from contextlib import suppress
from pathlib import Path

from playwright.sync_api import expect

from curator import Entity
from tests.cli.test_imported_times import DOCUMENT


def price_of(item):
    return {}[item]


def test_from_a_name_to_its_details_and_versions(service, cli, serve, visit):
    for side in ("east", "west"):
        service.prov.log(Entity.version(f"/srv/{side}/out/data.csv", f"sha256:{'0' * 64}"))
    for version in range(25):
        with service.prov.activity("Build Report", used=["prices"]) as step:
            step.generated(Entity.version("report", version))
    with suppress(KeyError), service.prov.activity("quote", id="quote-1"):
        price_of("tea")
    cli("ingest", service.path)
    Path("run.provn").write_text(DOCUMENT)
    cli("import", "run.provn")
    ui = f"{serve().url}/ui/"
    screen = visit(ui)
    page = screen.page

    page.locator("#search").fill("DATA.C")
    places = ["east/out/", "west/out/"]
    for inside in ("#suggestions", "#page"):
        expect(page.locator(f"{inside} .vertex .faint")).to_have_count(2)
        assert sorted(page.locator(f"{inside} .vertex .faint").all_inner_texts()) == places
        screen.search("data.csv")
    screen.search("ILD rep")
    screen.sees("25 matches")

    page.goto(f"{ui}?id=quote-1&sel=quote-1")
    screen.sees("in price_of", "#details")
    expect(page.get_by_text("link_logs")).to_have_count(0)
    page.goto(f"{ui}?view=why&id=quote-1")
    screen.sees("in price_of", ".card")
    page.goto(f"{ui}?q=Build+Report&listed=3")
    screen.click("And 22 more")
    expect(page.locator("#page tbody tr")).to_have_count(25)
    page.goto(f"{ui}?id=sort&sel=http://example.org/sort")
    expect(page.locator("#details")).to_contain_text("Ended2018-10-25 15:46:38.000Took3.000 s")
    page.goto(f"{ui}?id=undated&sel=http://example.org/undated")
    screen.sees("Imported", "#details")

    page.goto(f"{ui}?view=diff&good=report&bad=report")
    screen.sees("Both boxes mean the same version")
    screen.click("And 5 more")
    expect(page.locator("#page tbody tr")).to_have_count(25)
    screen.click("This one is good")
    screen.sees("How the bad one differs")
    assert (screen.address["good"], screen.address["bad"]) == (["report@23"], ["report@24"])
    page.locator("input[name=good]").fill("reprot")
    page.keyboard.press("Enter")
    screen.sees("Nothing is named 'reprot'", ".asking")
    expect(page.locator("input[name=good]")).to_have_value("reprot")
    expect(page.locator("input[name=bad]")).to_have_value("report@24")

    # The same search is read afresh, whether it leads to a lineage or to a list.
    screen.search("report")
    screen.draws(3)
    with suppress(KeyError), service.prov.activity("fetch") as step:
        step.generated("prices")
        price_of("tea")
    cli("ingest", service.path)
    screen.search("report")
    screen.draws(4)
    screen.sees("failed: KeyError", "#details")
    for count in (25, 26):
        screen.search("Build Report")
        screen.sees(f"{count} matches")
        with service.prov.activity("Build Report"):
            pass
        cli("ingest", service.path)
