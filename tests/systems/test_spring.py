"""Orders go from Python through a Spring Boot service and back, over real brokers.

The service is set up as docs/java.md says.
"""

import os
import re
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import pytest

from tests.plugins.java import build, copy_of_library, jars_of
from tests.project.test_docs import block_of
from tests.support import ROOT, needs
from tests.systems import brokers

SOURCES = Path(__file__).with_name("spring")
PAGE = (ROOT / "docs/java.md").read_text()
# Each bus has its broker, and the settings that point Spring Boot at a port.
BUSES = {
    "kafka": (
        brokers.kafka,
        "spring.kafka.bootstrap-servers=127.0.0.1:{}\n"
        "spring.kafka.consumer.group-id=pricing\n"
        "spring.kafka.consumer.auto-offset-reset=earliest",
    ),
    "amqp": (brokers.rabbitmq, "spring.rabbitmq.addresses=127.0.0.1:{}"),
    "jms": (
        brokers.artemis,
        "spring.artemis.mode=native\nspring.artemis.broker-url=tcp://127.0.0.1:{}",
    ),
}


@pytest.fixture(scope="module")
def _installed(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("clone")):
        copy_of_library(".")
        subprocess.run(["bash", "-ec", block_of("docs/java.md", "sh")], check=True)


def build_service(bus):
    """Build the service, and return its class path."""
    project = Path("pricing").absolute()
    code = project / "src/main/java/shop"
    shutil.copytree(SOURCES / bus, code)
    shutil.copy(SOURCES / "Pricing.java", code)
    (code / "Provenance.java").write_text(re.search(r'(?s)"Provenance.java"\n(.*?)```', PAGE)[1])
    option = re.search(rf"(?im)^\| {bus} \| (?:Nothing|`(.+?)`) \|", PAGE)[1] or ""
    adapters = code / "Adapters.java"
    adapters.write_text(
        adapters.read_text().replace("/* The option from docs/java.md goes here. */", option)
    )
    pom = (SOURCES / "pom.xml").read_text()
    dependency = block_of("docs/java.md", "xml")
    (project / "pom.xml").write_text(re.sub("<!-- The test puts .*", dependency, pom))
    build(project, "--activate-profiles", bus, "compile")
    return os.pathsep.join([str(project / "target/classes"), *jars_of(project)])


def has_started():
    return "Started Pricing" in brokers.OUTPUT.read_text()


def python(*arguments):
    command = [ROOT / ".venv/spring/bin/python", SOURCES / "shop.py", *map(str, arguments)]
    assert command[0].exists(), "run these with `make test-systems`"
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.check_output(command, env=environment, text=True, timeout=150)


@pytest.mark.usefixtures("_installed")
@pytest.mark.parametrize(
    ("bus", "header"),
    [
        ("kafka", "prov-message"),
        pytest.param("amqp", "prov-message", marks=needs("rabbitmq-server", "epmd")),
        ("jms", "prov_message"),
    ],
)
def test_why_finds_a_java_warning_from_the_python_output(cli, bus, header):
    start_broker, address = BUSES[bus]
    with brokers.Programs(build_service(bus)) as programs:
        port = start_broker(programs)
        as_json = re.search(r"`(logging\.structured\S+)`", PAGE)[1]
        settings = [address.format(port), as_json, "logging.file.name=pricing.log"]
        settings.append("spring.application.name=pricing")
        Path("application.properties").write_text("\n".join(settings))
        python("order", bus, port)
        programs.start(*programs.java, "shop.Pricing", is_ready=has_started)
        assert python("invoice", bus, port).split() == [header] * 5

    assert cli.json("ingest", "order.log", "pricing.log", "invoice.log")["rejected"] == 0
    cli("verify")
    assert {each["state"] for each in cli.lines("producers")} == {"closed"}

    first = cli.json("why", "invoice-CH.txt")["findings"][0]
    assert (first["kind"], first["summary"]) == ("warning", "no tax rate for CH")
    assert (first["service"], first["step"]["label"]) == ("pricing", "price")
    assert "no tax rate" not in cli("why", "invoice-ES.txt").stdout
    assert cli("logs", "invoice-ES.txt", "--upstream", "--level", "WARNING").stdout == ""

    lineage = [each["id"] for each in cli.json("ancestors", "invoice-CH.txt")["vertices"]]
    assert [id for id in lineage if id.startswith("basket")] == ["basket-CH"]
    assert re.findall(r"invoice-\w+", cli("impact", "basket-CH").stdout) == ["invoice-CH"]
