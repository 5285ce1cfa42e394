from playwright.sync_api import expect

from tests.ids.logs import settle, text, write, write_shop
from tests.support import needs

pytestmark = needs("chromium")


def test_an_order_is_explored_across_services(cli, visit, serve):
    settle()
    write("ship.log", text(900, "sent req=b1 order=o-50"), text(901, "lost req=b1 order=o-51"))
    cli("ingest", "ship.log", *write_shop(faults={50: "warning"}))
    screen = visit(f"{serve().url}/ui/?id=o-50")
    screen.sees("reserving stock req=r-50")
    expect(screen.page.locator("#grid")).to_contain_text("sent req=b1 order=o-50")
    expect(screen.page.get_by_text("order=o-51")).to_have_count(0)
    screen.click("Why", "#tabs")
    screen.sees("shelf is empty", ".card")
