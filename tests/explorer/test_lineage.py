import json
import signal
import subprocess

from playwright.sync_api import expect

from curator import Activity, Entity, Used, WasDerivedFrom, WasGeneratedBy
from curator.formats.prov_json import read_prov_json
from tests.support import CURATOR, eventually, ingest, needs

pytestmark = needs("chromium")

WARNING = "tucson.csv: column 'temp' names no unit; assuming Celsius"


def test_one_search_leads_from_the_bad_output_to_the_warning(demo, visit):
    screen = visit(demo.removesuffix("/ui/"))
    screen.sees("names no unit", "#details")
    screen.sees("log events")
    screen.search("tucson/report.pdf")
    screen.sees(WARNING, "#grid")
    screen.sees(WARNING, "#details")
    screen.draws(7)
    assert [label for label, _, _ in sorted(screen.nodes(), key=lambda node: node[1])] == [
        "tucson.csv inbox/",
        "convert in collector ▲ 1 warning",
        "tucson.csv celsius/",
        "summarise in analyser",
        "tucson.json summaries/",
        "render in publisher",
        "report.pdf tucson/",
    ]
    assert "bergen" not in screen.page.inner_text("#grid")
    screen.page.go_back()
    screen.sees("Map of the system")


def test_a_steps_details_say_what_it_ran_and_show_no_digest(demo, visit):
    screen = visit(demo)
    screen.search("tucson/report.pdf")
    screen.draws(7)
    screen.tap("convert")
    for text in ("collector.py", " variables"):
        expect(screen.page.locator("#details")).to_contain_text(text)
    assert "PATH@" not in screen.page.inner_text("#details")


def test_the_demo_ends_with_a_link_to_the_bad_item(visit):
    with subprocess.Popen(
        [*CURATOR, "demo", "--port=0"], stdout=subprocess.PIPE, text=True
    ) as demo:
        try:
            screen = visit(next(line for line in demo.stdout if "/ui/" in line).strip())
            screen.sees(WARNING, "#grid")
            screen.draws(7)
            screen.page.close()
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0


def test_selecting_moves_nothing_and_every_selection_is_a_link(demo, visit):
    screen = visit(f"{demo}?id=tucson/report.pdf")
    screen.draws(7)
    places = screen.nodes()
    screen.tap("summarise")
    screen.lists("summarised 24 readings from tucson")
    expect(screen.page.locator("#details")).to_contain_text("analyser.jsonl:")
    screen.page.go_back()
    screen.click(WARNING, "#grid")
    screen.has_chosen("convert")
    screen.sees("5 lines")
    with_line = screen.page.url
    screen.tap("used", "edge")
    screen.sees("used", "#details h2")
    screen.sees("Stated in")
    expect(screen.page.locator("#details time")).to_have_count(1)
    assert screen.nodes() == places

    visit(screen.page.url).has_chosen("used")
    again = visit(with_line)
    again.has_chosen("convert")
    again.sees(WARNING, "#event")
    again.sees(WARNING, "#grid .chosen")
    again.click("Selection")
    again.lists(WARNING, "kept 24 of 24 readings")


def test_the_controls_follow_back_and_forward(demo, visit):
    screen = visit(f"{demo}?id=celsius/tucson.csv")
    screen.draws(3)
    screen.choose("Level", "Warning and up")
    screen.lists(WARNING)
    screen.click("Both")
    screen.draws(8)
    screen.choose("Depth", "Depth 1")
    screen.draws(3)
    screen.click("Go deeper")
    screen.draws(7)
    expect(screen.page.locator("input[aria-label=Depth]")).to_have_value("Depth 3")
    for _ in range(4):
        screen.page.go_back()
    screen.sees("2 lines")
    expect(screen.page.locator("input[aria-label=Level]")).to_have_value("")
    assert screen.address == {"id": ["celsius/tucson.csv"]}
    screen.page.go_forward()
    screen.lists(WARNING)
    screen.choose("Relations", "wasGeneratedBy")
    screen.draws(2)


def test_quick_steps_through_the_history_leave_it_as_it_is(demo, visit):
    screen = visit(f"{demo}?id=celsius/tucson.csv")
    screen.draws(3)
    screen.choose("Level", "Warning and up")
    screen.lists(WARNING)
    addresses = screen.page.evaluate(
        """async () => {
          const seen = [];
          for (let step = 0; step < 20; step++) {
            history.go(step % 2 ? 1 : -1);
            await new Promise((done) => { onpopstate = done; setTimeout(done, 3000); });
            await new Promise((done) => setTimeout(done, step % 5 * 10));
            seen.push(location.search.includes("level"));
          }
          return seen;
        }"""
    )
    assert addresses == [False, True] * 10
    screen.lists(WARNING)
    expect(screen.page.locator("input[aria-label=Level]")).to_have_value("Warning and up")


def test_highlighting_filtering_and_expanding(demo, visit):
    screen = visit(f"{demo}?id=tucson/report.pdf")
    screen.draws(7)
    screen.type("Highlight", "service=analyser")
    matching = ["daily batch in analyser", "summarise in analyser"]
    eventually(lambda: screen.labels("[match='yes']") == matching)
    screen.click("Filter")
    screen.draws(5)

    screen.page.goto(f"{demo}?id=tucson/report.pdf&depth=1")
    screen.draws(2)
    screen.tap("render")
    screen.click("Expand ←")
    assert "summarise in analyser" in screen.draws(4)


def test_a_quick_search_leaves_the_box_as_the_address_has_it(demo, visit):
    screen = visit(demo)
    screen.sees("Unusual now")
    screen.search("tucson/report.pdf")
    screen.draws(7)
    expect(screen.page.get_by_label("Search", exact=True)).to_have_value("")


def test_a_name_with_several_matches_lists_them(demo, visit):
    screen = visit(demo)
    screen.page.get_by_label("Search").press_sequentially("repo")
    screen.sees("report.pdf", "#suggestions")
    screen.page.keyboard.press("ArrowDown")
    screen.page.keyboard.press("Enter")
    screen.sees("4 matches")
    screen.click("Open them together")
    assert sum("render in publisher" in label for label in screen.draws(28)) == 4
    screen.search("status=failed")
    screen.sees("FileNotFoundError", "#details")
    screen.search("no reading")
    screen.lists("bergen.csv: no reading at hour 3")
    screen.search("service=collector")
    screen.sees("4 matches")
    screen.sees("6 lines")
    screen.search("reprot.pdf")
    screen.sees("Did you mean")


def test_the_table_works_by_keyboard_and_the_downloads_hold_the_lineage(demo, visit, cli):
    screen = visit(f"{demo}?id=tucson/report.pdf")
    screen.draws(7)
    assert screen.download("PNG").startswith(b"\x89PNG")
    screen.click("Options")
    document = screen.download("PROV-JSON").decode()
    assert read_prov_json(document).problems == []
    assert json.loads(document) == json.loads(cli("export", "tucson/report.pdf").stdout)

    screen.page.get_by_role("button", name="Table").press("Enter")
    expect(screen.page.locator("#table tbody tr")).to_have_count(7)
    while "convert" not in screen.page.evaluate("document.activeElement.innerText")[:10]:
        screen.page.keyboard.press("Tab")
    screen.page.keyboard.press("Enter")
    screen.lists(WARNING, "kept 24 of 24 readings")


def test_a_hub_of_ten_thousand_folds_around_the_one_that_failed(ui, db, visit):
    for first in range(0, 10_000, 1000):
        db.graph.add(
            record
            for n in range(first, first + 1000)
            for step in [
                Activity(f"s{n}", attributes={"curator:status": "failed" if n == 7 else "ok"})
            ]
            for record in (step, Used(step, "model"), WasGeneratedBy(f"out{n}", step))
        )
    screen = visit(ui)
    screen.search("model")
    assert screen.draws(4) == ["9,999 activities and 9,999 beyond", "model", "out7", "s7 ✖ failed"]
    screen.tap("9,999")
    screen.click("Unfold 20")
    assert "9,979 activities and 9,979 beyond" in screen.draws(44)


def test_a_cycle_and_a_cut_chain(ui, db, visit):
    db.graph.add(WasDerivedFrom(*ends) for ends in ("ab", "bc", "ca", "cc"))
    db.graph.add(WasDerivedFrom(f"n{n + 1}", f"n{n}") for n in range(199))
    screen = visit(f"{ui}?id=a&dir=both")
    assert screen.draws(3) == ["a", "b", "c"]
    assert len(screen.nodes("edge")) == 4
    screen.search("n199")
    screen.sees("50 more vertices")
    screen.click("Show more")
    screen.draws(200)


def test_every_edge_is_drawn_whatever_the_sizes_of_its_ends(ui, db, visit):
    for n in range(1, 12):
        short, long = str(n), f"{n}/" + "W" * 3 * n
        db.graph.add([Used("step", long), WasDerivedFrom(long, long), Used(long, short)])
        db.graph.add([WasDerivedFrom("step", long), WasDerivedFrom(long, short), Used(short, long)])
    visit(f"{ui}?id=step").draws(23)


def test_nested_steps_and_other_versions(ui, db, service, visit):
    for version in (1, 2):
        with service.prov.activity("nightly") as parent:
            for part in "ab":
                with service.prov.activity(part, used=[f"in-{part}"]):
                    service.log.info("part %s", part)
            parent.generated(Entity.version("archive", version))
    ingest(db, service.path)
    screen = visit(ui)
    screen.search("archive")
    assert "nightly in app + 2 nested steps" in screen.draws(4)
    screen.tap("nightly")
    screen.lists("part a", "part b")
    screen.click("Unfold")
    assert "a in app" in screen.draws(6)
    screen.click("Close", "#details")
    screen.click("@1")
    eventually(lambda: screen.address == {"id": ["archive@1"]})
