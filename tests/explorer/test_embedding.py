"""Runs the programs of docs/explorer.md."""

import re
import runpy
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

from werkzeug.serving import make_server

from tests.support import ROOT, needs

pytestmark = needs("chromium")


@contextmanager
def running(title):
    page = (ROOT / "docs/explorer.md").read_text()
    Path(title).write_text(re.search(rf'(?s)```python title="{title}"\n(.*?)```', page)[1])
    program = runpy.run_path(title)
    app = getattr(program["app"], "server", program["app"])
    with make_server("127.0.0.1", 0, app, threaded=True) as server, program["database"]:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_the_explorer_in_another_app(cli, visit, monkeypatch):
    cli("demo", "--no-serve")
    monkeypatch.setenv("EXPLORER_TOKEN", "secret")
    with running("portal.py") as url:
        screen = visit(f"{url}/lineage?q=tucson/report.pdf")
        screen.page.get_by_label("Read token").fill("secret")
        screen.page.keyboard.press("Enter")
        screen.sees("names no unit", "#grid")
        screen.draws(7)
        screen.page.close()


def test_the_drawing_alone(cli, visit):
    cli("demo", "--no-serve")
    with running("board.py") as url:
        screen = visit(url)
        screen.draws(7)
        screen.tap(".json")
        screen.sees(".json@sha256:")
        screen.page.close()
