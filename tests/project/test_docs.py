"""Runs the examples in the docs.

A block with a title is saved as that file, a page's other Python blocks run as one program, and a
console block's commands must print what it shows, where `...` is anything.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from curator.formats.logs import structured
from tests.support import ROOT, run_python

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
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


def test_the_command_reference_is_current():
    generated = subprocess.check_output([sys.executable, ROOT / "docs/cli_reference.py"], text=True)
    assert (ROOT / "docs/cli.md").read_text() == generated, "run `make docs`"


def test_the_listed_json_fields_are_those_read():
    page = (ROOT / "docs/ingest.md").read_text()
    for part in ("message", "level", "time", "service", "host"):
        keys = getattr(structured, f"{part.upper()}_KEYS")
        assert f"| {part} | {', '.join(f'`{key}`' for key in keys)} |" in page


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            text = (page.parent / target if target else page).read_text()
            headings = [h.lower().replace(" ", "-") for h in re.findall(r"(?m)^#+ (.*)", text)]
            assert anchor in ("", *headings), (page, target, anchor)
