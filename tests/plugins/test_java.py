"""Runs the Java logger's own tests and linter, and docs/java.md against a real Curator."""

import fcntl
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.plugins.forging import FORGER, check_nothing_is_forged
from tests.plugins.java import QUICK_JVM, build, class_path, copy_of_library
from tests.project.test_docs import BLOCK, block_of, run_console
from tests.support import CURATOR, ROOT, needs

pytestmark = needs("mvn", "javac")

PAGE = (ROOT / "docs/java.md").read_text()
FILES = {title: text for _, title, text in BLOCK.findall(PAGE) if title}
SNIPPETS = [text for kind, title, text in BLOCK.findall(PAGE) if kind == "java" and not title]
PROGRAM = """
import curator.logger.*;
import java.io.*;
import java.nio.file.*;
import java.time.*;
import java.util.concurrent.*;

class Snippets {
  public static void main(String[] args) throws Exception {
    var log = Billing.log;
    var prov = ProvenanceLogger.forService("billing");
    %s
    log.warn("outside any step");
    try {
      prov.activity("price").run(step -> {
        log.warn("two\\nlines", new IOException("disk"));
        step.generated(Entity.of("quote"));
        throw new IllegalStateException("no price");
      });
    } catch (IllegalStateException expected) {
      prov.close();
    }
  }
}
"""
# For each backend, this has the element that the page says to replace for JSON.
TEXT_LAYOUTS = {"logback": r"(?s)<encoder>.*</encoder>", "log4j2": r"<PatternLayout .*/>"}


@pytest.fixture(scope="session")
def library(tmp_path_factory, worker_id):
    """Return the library's folder, after one `mvn verify` for all the workers."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "java"
    folder.mkdir(exist_ok=True)
    library = folder / "plugins/java"
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (report := library / "report.txt").exists():
            printed = build(copy_of_library(folder), "verify")
            sources = {"Billing.java": FILES["Billing.java"], "Forger.java": FORGER.read_text()}
            sources["Snippets.java"] = PROGRAM % "\n".join(SNIPPETS)
            for name, text in sources.items():
                (folder / name).write_text(text)
            options = [
                "-proc:none",
                "-d",
                library / "examples",
                "-cp",
                class_path(library, "logback"),
            ]
            subprocess.run(["javac", *options, *sources], cwd=folder, check=True)
            report.write_text(printed)
    return library


def java(library, backend, program, layout="text", template=None):
    """Configure the backend as the page says, and return the command that runs the program.

    `template` names one of log4j's own JSON templates, in place of its default.
    """
    settings = FILES[f"{backend}.xml"]
    if layout == "json":
        [element] = re.findall(rf"(?i)\| {backend[:5]}.* \| `(<.*>)` \|", PAGE)
        if template:
            element = element.replace("/>", f' eventTemplateUri="classpath:{template}.json"/>')
        settings, count = re.subn(TEXT_LAYOUTS[backend], element, settings)
        assert count == 1
    Path(f"{backend}.xml").write_text(settings)
    shutil.copytree(library / "examples", ".", dirs_exist_ok=True)
    return ["java", *QUICK_JVM, "-cp", class_path(library, backend), program]


def run(command, **variables):
    environment = os.environ | variables
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_junit_and_checkstyle_pass(library):
    report = (library / "report.txt").read_text()
    assert re.search(r"Tests run: [1-9]\d+, Failures: 0, Errors: 0, Skipped: 0\n", report)
    assert "You have 0 Checkstyle violations" in report


def test_the_version_is_curators():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    for text in (ROOT / "plugins/java/pom.xml").read_text(), PAGE:
        assert re.search(r"curator-logger</artifactId>\s*<version>(.*)<", text)[1] == version


def test_the_first_program(library, cli):
    run(java(library, "logback", "Billing"))
    run_console(block_of("docs/java.md", "text"))
    [finding] = cli.json("why", "invoice.txt")["findings"]
    assert "no tax rate for CH" in str(finding)


@pytest.mark.parametrize("layout", ["text", "json"])
@pytest.mark.parametrize("backend", TEXT_LAYOUTS)
def test_the_snippets(library, cli, monkeypatch, backend, layout):
    monkeypatch.setenv("BILLING_KEY", "5f1c0e")
    run(java(library, backend, "Snippets", layout))
    assert Path("billing.log").read_text().startswith("{") == (layout == "json")
    assert cli.json("ingest", "billing.log")["rejected"] == 0
    cli("verify")
    assert cli.json("show", "export")["status"] == "ok"
    assert cli.messages("thumbnail") == ["the image is tiny"]
    assert cli.messages("parcel") == ["the box is too small"]
    assert cli.messages("orders.csv") == []
    [outside] = [event for event in cli.lines("logs") if event["activity"] is None]
    assert (outside["message"], outside["level"]) == ("outside any step", "WARNING")
    [warning] = cli.messages("quote")
    assert re.match(r"two(\n| |\\n)lines\njava.io.IOException: disk\n\tat ", warning)
    assert "IllegalStateException: no price\n" in cli("show", "price").stdout

    # Only the page's last logger signs, so its entity alone passes the check.
    Path("curator.toml").write_text('signing.keys.billing = "BILLING_KEY"')
    assert cli.json("ingest", "billing.log", "--db", "signed.db")["records"] == 1
    attributes = cli.json("show", "customer-7", "--db", "signed.db")["attributes"]
    assert attributes == {"country": ["CH"]}


@pytest.mark.parametrize("layout", ["text", "json"])
@pytest.mark.parametrize("backend", TEXT_LAYOUTS)
def test_users_text_forges_nothing(library, cli, monkeypatch, backend, layout):
    run(java(library, backend, "Forger", layout))
    check_nothing_is_forged(cli, monkeypatch)


@pytest.mark.parametrize(
    "template", ["GcpLayout", "GelfLayout", "JsonLayout", "LogstashJsonEventLayoutV1"]
)
def test_users_text_forges_nothing_in_log4js_other_templates(library, cli, monkeypatch, template):
    run(java(library, "log4j2", "Forger", "json", template))
    check_nothing_is_forged(cli, monkeypatch)


def test_steps_nest_in_a_command(library, cli):
    command = java(library, "logback", "Billing")
    job = [*CURATOR, "run", "--name", "nightly", "--log", "run.log", "--", *command]
    subprocess.run(job, check=True, capture_output=True, timeout=120)
    cli("ingest", "run.log", "billing.log")
    [parent] = cli.json("show", "invoice")["attributes"]["curator:parent"]
    assert parent == cli.json("show", "nightly")["id"]
