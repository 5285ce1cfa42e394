"""A Go service and a Node service that share only a request id give one answer for an order."""

import os
import random
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import pytest

from tests.conftest import Cli
from tests.support import needs

pytestmark = [needs("go", "node"), pytest.mark.slow]

SOURCES = Path(__file__).parent / "services"
ORDERS = 400
# For each order with a fault: the fault, and the kind, service and words of the first finding.
FAULTS = {
    110: ("declined", "warning", "payments", "card declined"),
    135: ("exception", "error", "payments", "could not read the balance"),
    160: ("fallback", "new", "payments", "the rates of yesterday"),
    185: ("no-fraud-check", "short", "payments", "fraud check passed"),
    210: ("fee", "number", "payments", "2,500"),
    235: ("price", "number", "checkout", "cents ="),
    260: ("currency", "changed", "checkout", "currency = USD, not EUR"),
    285: ("unpaid", "short", "checkout", "no line from payments"),
    310: ("slow-bank", "slow", "payments", 'between "fraud check passed'),
    335: ("slow-pricing", "slow", "checkout", 'between "order received" and "basket priced"'),
}
UNLABELLED = 363


@contextmanager
def running(log, *command):
    with (
        open(log, "w") as lines,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=lines, text=True) as process,
    ):
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def send_traffic(url):
    def post(path, **form):
        connection = HTTPConnection(url.removeprefix("http://"), timeout=60)
        connection.request("POST", f"{path}?{urlencode(form)}")
        assert connection.getresponse().status == 200
        connection.close()

    def ten_orders(first):
        chance, numbers = random.Random(first), range(first, first + 10)
        for number in numbers:
            fault = FAULTS.get(number, [""])[0]
            post("/checkout", order=f"o-{number}", cents=chance.randint(1500, 6000), fault=fault)
            for _ in range(chance.randint(0, 4)):
                post("/health")
        post("/ship", orders=",".join(f"o-{n}" for n in numbers), unlabelled=f"o-{UNLABELLED}")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(ten_orders, range(0, ORDERS, 10)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The services' logs, ingested by following what `curator ingest` suggests."""
    folder, cli = tmp_path_factory.mktemp("shop"), Cli()
    offline = os.environ | {"GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}
    with chdir(folder):
        shutil.copy(SOURCES / "checkout.go", ".")
        subprocess.run(["go", "build", "-o", "checkout", "checkout.go"], env=offline, check=True)
        with (
            running("payments.log", "node", SOURCES / "payments.js") as payments,
            running("checkout.log", "./checkout", payments) as checkout,
        ):
            send_traffic(checkout)
        said = cli("ingest", "checkout.log", "payments.log", "--db", "first.db").stderr
        Path("curator.toml").write_text(said[said.index("\n[[links]]") :])
        cli("rebuild", "--db", "first.db")
        cli("ingest", "payments.log", "checkout.log")
    return folder


@pytest.fixture(autouse=True)
def _in_folder(_alone, folder, monkeypatch):
    monkeypatch.chdir(folder)


def unusual(answer):
    """Return the unusual findings, except short delays, which a busy machine really causes."""
    found = (finding for finding in answer["findings"] if not finding["usual"])
    return [each for each in found if each["kind"] != "slow" or not each["value"].endswith("ms")]


@pytest.mark.parametrize("store", ["curator.db", "first.db"])
@pytest.mark.parametrize("number", FAULTS)
def test_the_planted_fault_comes_first(cli, number, store):
    _, kind, service, words = FAULTS[number]
    first = unusual(cli.json("why", f"o-{number}", "--db", store))[0]
    assert (first["kind"], first["service"]) == (kind, service)
    assert words in first["summary"]


def test_a_caller_is_not_blamed_for_waiting(cli):
    assert {finding["service"] for finding in unusual(cli.json("why", "o-310"))} == {"payments"}


def test_healthy_orders_are_clean(cli):
    for number in (n for n in range(1, ORDERS, 7) if n not in {*FAULTS, UNLABELLED}):
        answer = cli.json("why", f"o-{number}")
        assert answer["steps"] == 3
        assert not answer["coverage"]["without_baseline"]
        assert unusual(answer) == []


def test_a_warning_in_a_batch_belongs_to_its_own_order(cli):
    assert "no postcode" in unusual(cli.json("why", f"o-{UNLABELLED}"))[0]["summary"]
    assert cli.messages(f"o-{UNLABELLED + 1}", "--upstream", "--level", "WARNING") == []


def test_the_lines_of_an_order_come_from_both_services(cli):
    lines = cli.lines("logs", "o-135", "--upstream")
    assert {Path(line["origin"]).name for line in lines} == {"checkout.log", "payments.log"}
    assert len({line["fields"]["request_id"] for line in lines}) == 2
    assert len(lines) == 5 + 5 + 4
    assert any("at JSON.parse" in line["message"] for line in lines)
