"""The compose stack, as far as it can be tested with no Docker engine."""

import json
import os
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
import yaml

from tests.plugins.fluentd import example, fluentd, needs_fluentd
from tests.support import ROOT, eventually, needs

pytestmark = needs("docker-compose")
TOKENS = {"CURATOR_WRITE_TOKEN": "for-fluentd", "CURATOR_READ_TOKEN": "for-people"}


def configure(env):
    command = ["docker-compose", "-f", ROOT / "compose/compose.yaml", "config"]
    return subprocess.run(command, env=os.environ | env, capture_output=True, text=True)


@pytest.fixture
def services():
    run = configure(TOKENS)
    assert run.returncode == 0, run.stderr
    return yaml.safe_load(run.stdout)["services"]


def test_it_does_not_start_without_tokens():
    run = configure({})
    assert (run.returncode != 0, "set it to" in run.stderr) == (True, True)


def test_the_images_copy_what_exists_and_do_not_run_as_root(services):
    for service in services.values():
        context = Path(service["build"]["context"])
        text = (context / service["build"]["dockerfile"]).read_text()
        sources = re.findall(r"^COPY (?!--from)(\S+)", text, re.M)
        assert sources
        assert all((context / source).exists() for source in sources)
        assert re.findall(r"^USER (\S+)", text, re.M)[-1] not in ("root", "0")


def test_the_health_check_needs_no_token(serve):
    text = (ROOT / "compose/Dockerfile").read_text()
    _, *check = json.loads(re.search(r"HEALTHCHECK.*\n *CMD (.*)", text)[1])
    server = serve(env=TOKENS)
    check = [sys.executable, *(word.replace("8642", str(server.ports["http"])) for word in check)]
    assert subprocess.run(check).returncode == 0
    server.stop()
    assert subprocess.run(check, capture_output=True).returncode == 1


@needs_fluentd
def test_the_stack_run_natively(services, serve, cli):
    server = serve(env=services["curator"]["environment"])
    waits = {name: service.get("depends_on", {}) for name, service in services.items()}
    env = services["fluentd"]["environment"] | {"CURATOR_URL": server.url}
    with fluentd(example("fluentd-plugin.conf"), "work/logs", **env):
        for name in TopologicalSorter(waits).static_order():
            if command := services[name].get("command"):
                words = [word.replace("/work", str(Path("work").absolute())) for word in command]
                subprocess.run([sys.executable, *words[1:]], check=True)
        written = sum(path.read_text().count("@prov: ") for path in Path("work/logs").iterdir())
        eventually(lambda: cli.json("stats")["provenance"] == written)
    (warning,) = cli.messages("tucson/report.pdf", "--upstream", "--level", "WARNING")
    assert "names no unit" in warning
