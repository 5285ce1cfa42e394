from pathlib import Path

from curator import Entity
from tests.support import needs

pytestmark = needs("chromium")


def test_the_details_list_a_tables_columns(db, serve, visit):
    Path("orders.csv").write_text("id,<b>region</b>\n1,north\n2,\n")
    db.graph.add([Entity.file("orders.csv", statistics=True)])
    screen = visit(serve().url)
    screen.search("orders.csv")
    screen.draws(1)
    screen.tap("orders.csv")
    screen.sees("2 rows", "#details")
    screen.sees("<b>region</b>: text, 1 null", "#details")
