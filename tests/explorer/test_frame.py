"""What every page has: its tabs, its forms, and ways to see what is cut."""

from playwright.sync_api import expect

from curator import Activity, Entity, Used
from tests.support import eventually, needs

pytestmark = needs("chromium")


def test_a_typo_keeps_the_form_and_is_named_beside_its_box(demo, visit):
    screen = visit(f"{demo}?view=runs")
    page = screen.page
    screen.sees("convert")
    for view, values, wrong in (
        ("runs", {"name": "convert", "since": "yesterdy"}, "since"),
        ("why", {"since": "1h", "service": "colector"}, "service"),
        ("diff", {"good": "lisbon/reprot.pdf", "bad": "tucson/report.pdf"}, "good"),
        ("impact", {"id": "collector", "until": "25:61"}, "until"),
        ("history", {"id": "convrt"}, "id"),
    ):
        page.evaluate("view => curator.go({ view })", view)
        expect(page).to_have_title(f"{view.title()} · Curator")
        for name, text in values.items():
            page.locator(f"#page input[name={name}]").fill(text)
        page.keyboard.press("Enter")
        expect(page.locator(f"label:has([name={wrong}]) .mistake")).to_contain_text(values[wrong])
        for name, text in values.items():
            expect(page.locator(f"#page input[name={name}]")).to_have_value(text)
    screen.click("Runs", "header")
    page.locator("input[name=since]").fill("yesterday")
    page.keyboard.press("Enter")
    eventually(lambda: screen.address.get("since") == ["yesterday"])
    expect(page.locator(".track")).to_have_count(14)
    expect(page.locator("header [aria-current=page]")).to_have_text("Runs")


def test_a_highlight_a_selection_a_second_start_and_a_smaller_window(demo, visit):
    screen = visit(f"{demo}?id=tucson/report.pdf&match=render")
    page = screen.page
    screen.draws(7)
    assert len(screen.nodes("edge.route")) == 5
    screen.tap("summarise")
    screen.has_chosen("summarise")
    opacity = "document.getElementById('graph')._cyreg.cy.$('.chosen').numericStyle('opacity')"
    assert page.evaluate(opacity) == 1
    screen.click("Table")
    expect(page.locator("#table tr[data-match] .name")).to_have_text(["render"])
    expect(page.locator("#table tr[aria-selected=true] .name")).to_have_text(["summarise"])
    screen.click("Table")

    screen.click("Add", "#details")
    eventually(lambda: len(screen.labels("[?isStart]")) == 2)
    page.locator("#heading .remove").last.click()
    eventually(lambda: screen.labels("[?isStart]") == ["report.pdf tucson/"])

    page.set_viewport_size({"width": 900, "height": 560})

    def is_in_view():
        box = page.locator(".canvas").bounding_box()
        places = ((x - box["x"], y - box["y"]) for _, x, y in screen.nodes())
        return all(0 < x < box["width"] and 0 < y < box["height"] for x, y in places)

    eventually(is_in_view)


def test_what_is_left_out_of_a_panel_can_be_opened(db, ui, visit):
    step = Activity("step", attributes={"sql": "select 1, " * 100 + "the end"})
    db.graph.add([step, *(Used(step, Entity(f"in{n}")) for n in range(11))])
    screen = visit(f"{ui}?id=step&sel=step")
    details = screen.page.locator("#details")
    whole = details.locator("details.whole")
    expect(whole.locator("summary")).to_contain_text("…")
    whole.locator("summary").click()
    assert whole.inner_text().endswith("the end")
    screen.click("and 3 more")
    expect(details.locator("section", has_text="Used").locator("li")).to_have_count(11)
