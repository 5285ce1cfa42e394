import json
import logging
import os
import signal
import time
from pathlib import Path

import pytest
import trustme
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from curator.cli.app import COMMANDS, make_app
from curator.store import connect
from tests.servers import Server
from tests.shop import Shop
from tests.stores import Servers
from tests.support import Service

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")
# A run in the background inherits an ignored Ctrl-C, and would pass that on to what it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    each = "{name} in it stands for a new store's name."
    parser.addoption("--backend", metavar="URL", help=f"run tests/conformance on this. {each}")
    parser.addoption("--graph-backend", metavar="URL", help="the same, for a graph store alone.")


def pytest_collection_modifyitems(items):
    """Mark what needs a server, a browser, another program or the corpus, for `make quick`."""
    for item in items:
        reasons = [mark.kwargs.get("reason", "") for mark in item.iter_markers("skipif")]
        needs_a_program = any(reason.startswith("needs") for reason in reasons)
        if needs_a_program or {"serve", "browser", "corpus"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def servers():
    with Servers() as started:
        yield started


@pytest.fixture(scope="session", autouse=True)
def _own_state_folder(tmp_path_factory):
    """The key for digests of the environment is kept here, and not in the developer's home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.delenv("CURATOR_ENVIRONMENT_KEY", raising=False)
        patch.delenv("CURATOR_ENVIRONMENT_KEY_FILE", raising=False)
        yield


@pytest.fixture(autouse=True)
def _alone(tmp_path, monkeypatch):
    """Each test has its own working folder, UTC, and none of the developer's settings."""
    monkeypatch.chdir(tmp_path)
    ours = {name for name in os.environ if name.startswith("CURATOR_")} - {"CURATOR_CORPUS"}
    for name in (*ours, "FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()


@pytest.fixture(scope="session")
def corpus():
    folder = os.environ.get("CURATOR_CORPUS")
    if not folder:
        pytest.skip("CURATOR_CORPUS does not name the folder of real test data")
    return Path(__file__).parent.parent / folder


@pytest.fixture
def db(tmp_path):
    with connect(tmp_path / "curator.db") as database:
        yield database


@pytest.fixture
def serve():
    """Starts `curator serve` in the test's folder, with every listener on a free port."""
    servers = []

    def start(*options, **settings):
        servers.append(Server(*options, **settings))
        return servers[-1].start()

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def tls(tmp_path):
    """The options of a server whose certificate `ca.pem` vouches for."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    issued = authority.issue_cert("127.0.0.1", "localhost")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    issued.private_key_pem.write_to_path(tmp_path / "key.pem")
    return "--tls-cert", "cert.pem", "--tls-key", "key.pem"


class Cli:
    def __call__(self, *words, status=0, stdin=None):
        result = CliRunner().invoke(
            make_app(COMMANDS.keys() & words[:1] or COMMANDS),
            list(map(str, words)),
            input=stdin,
            catch_exceptions=False,
        )
        assert result.exit_code == status, result.output
        return result

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout)

    def lines(self, *words, **options):
        return [json.loads(line) for line in self(*words, "--json", **options).stdout.splitlines()]

    def messages(self, *words):
        return [event["message"] for event in self.lines("logs", *words)]


@pytest.fixture
def cli():
    return Cli()


@pytest.fixture
def make_service(tmp_path):
    services = []

    def make(name="app", **options):
        services.append(Service(name, tmp_path / f"{name}.log", **options))
        return services[-1]

    yield make
    for made in services:
        made.close()
        for name in (made.log.name, f"{made.log.name}.prov"):
            logging.root.manager.loggerDict.pop(name, None)


@pytest.fixture
def service(make_service):
    return make_service()


@pytest.fixture
def shop(make_service, cli, monkeypatch):
    made = Shop(make_service, cli)
    monkeypatch.setattr(time, "time_ns", made.now)
    return made
