"""Runs the examples in the docs.

A block with a title is saved as that file, a page's other Python blocks run as one program, and a
console block's commands must print what it shows, where `...` is anything.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from curator.client import connect
from curator.formats.logs.records.json_formats import usual_keys
from tests.support import ROOT, needs, run_python

PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("plugins/*/README.md")]
DEFAULT_URL = "http://127.0.0.1:8642"
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def run_console(block):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for example in block.split("$ ")[1:]:
        command, _, shown = example.partition("\n")
        shell = ["bash", "-o", "pipefail", "-c", command]
        result = subprocess.run(shell, capture_output=True, text=True, env=environment, timeout=60)
        assert result.returncode == 0, result.stderr
        assert re.match(re.escape(shown).replace(r"\.\.\.", ".*"), result.stdout), result.stdout


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```console" in p.read_text()], ids=lambda p: p.name
)
@pytest.mark.slow
def test_examples(page):
    program = ""
    for language, title, text in [*BLOCK.findall(page.read_text()), ("console", "", "")]:
        if title:
            Path(title).write_text(text)
        elif language == "python":
            program += text
        elif language == "console":
            result, program = run_python(program), ""
            assert (result.returncode, result.stderr) == (0, "")
            run_console(text)


def block_of(page, language, number=0):
    found = BLOCK.findall((ROOT / page).read_text())
    return [text for each, _, text in found if each == language][number]


@needs("curl")
def test_the_server_page_sends_what_it_says(server):
    send = ["sh", "-c", block_of("docs/server.md", "sh", 1).replace(DEFAULT_URL, server.url)]
    first, again = (json.loads(subprocess.check_output(send)) for _ in range(2))
    assert f"`{json.dumps(first)}`" in (ROOT / "docs/server.md").read_text()
    assert again == first | {"duplicate": True}


def test_the_server_page_lists_the_routes_and_metrics(serve):
    Path("rules.toml").write_text(block_of("docs/checks.md", "toml"))
    server = serve("--rules", "rules.toml")
    page = (ROOT / "docs/server.md").read_text()
    routes = {path.removeprefix("/api/v1/") for path in server.get("openapi.json")["paths"]}
    metrics = re.findall(r"(?m)^# TYPE curator_(\w+)", server.http.get("/metrics").text)
    assert metrics
    assert [name for name in (*routes, *metrics) if f"`{name}" not in page] == []


def test_the_remote_example(serve, monkeypatch):
    tokens = {"CURATOR_READ_TOKEN": "reader", "CURATOR_WRITE_TOKEN": "writer"}
    server = serve(env=tokens)
    Path("laptop").mkdir()
    monkeypatch.chdir("laptop")
    for name, token in tokens.items():
        monkeypatch.setenv(name, token)
    assert run_python(block_of("README.md", "python")).returncode == 0
    example = block_of("docs/remote.md", "sh", 1).replace("https://host:8642", server.url)
    Path("example.sh").write_text(example)
    run_console("$ sh -e example.sh | grep 'the rates are 3 days old'\n")
    assert not Path("curator.db").exists()


def test_the_python_page_lists_the_keys_of_each_row(cli):
    cli("demo", "--no-serve")
    bad = "tucson/report.pdf"
    with connect() as client:
        replies = [client.why(bad), client.diff(bad, good="lisbon/report.pdf"), client.runs()]
        replies += [client.impact("inbox/tucson.csv"), client.ancestors(bad), client.logs()]
    page = (ROOT / "docs/python.md").read_text()
    for reply in replies:
        [listed] = re.findall(rf"(?m)^\| `{type(reply).__name__}` \| [^|]+ \| (.+) \|$", page)
        assert re.findall(r"`(\w+)`", listed) == list(reply.to_rows()[0])


def test_the_index_lists_every_page():
    index = (ROOT / "docs/README.md").read_text()
    names = [page.name for page in ROOT.glob("docs/*.md") if page.name != "README.md"]
    assert [name for name in names if f"]({name})" not in index] == []


def test_the_fluent_logger_example(server):
    setup = block_of("docs/shippers.md", "python").replace("24224", str(server.ports["forward"]))
    assert run_python(f"{setup}logging.getLogger('till').warning('open')").returncode == 0
    [event] = server.events(1)
    assert (event.level, event.service, event.message) == ("WARNING", "till", "open")


def test_the_handler_example(server):
    assert (
        run_python(block_of("docs/handler.md", "python").replace(DEFAULT_URL, server.url)).stderr
        == ""
    )
    [event] = server.events()
    assert (event.service, event.message, event.fields) == (
        "till",
        "the drawer is open",
        {"till": 3},
    )


def test_the_command_reference_is_current():
    generated = subprocess.check_output([sys.executable, ROOT / "docs/cli_reference.py"], text=True)
    assert (ROOT / "docs/cli.md").read_text() == generated, "run `make docs`"


def test_the_listed_json_fields_are_those_read():
    page, usual = (ROOT / "docs/json-logs.md").read_text(), usual_keys()
    assert all(f"`{key}`" in page for key in usual.keys_of("context"))
    for part in ("message", "level", "time", "service", "host"):
        keys = usual.keys_of(part) + (usual.keys_of("logger") if part == "service" else [])
        assert f"| {part} | {', '.join(f'`{key}`' for key in keys)} |" in page


def test_links_lead_somewhere():
    for page in PAGES:
        prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            text = (page.parent / target if target else page).read_text(errors="replace")
            titles = re.findall(r"(?m)^#+ (.*)", text.lower().replace(",", ""))
            headings = [title.replace(" ", "-") for title in titles]
            assert anchor in ("", *headings), (page, target, anchor)
