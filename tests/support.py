"""What tests in several folders need."""

import json
import logging
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from curator import Graph, ProvenanceLogger, ProvJsonSerializer, link_logs
from curator.ingest.destination import StoreDestination
from curator.ingest.files import inputs
from curator.model.line import MARKER
from curator.store import LogFilter

ROOT = Path(__file__).parent.parent
CURATOR = [sys.executable, "-m", "curator"]
TEXT_FORMAT = "%(asctime)s %(levelname)s %(name)s %(message)s"


class Service:
    """A logger that writes a real file."""

    def __init__(self, name, path, formatter=None, **options):
        link_logs()
        self.path = path
        self.handler = logging.FileHandler(path, encoding="utf-8")
        self.handler.setFormatter(formatter or logging.Formatter(TEXT_FORMAT))
        self.log = logging.getLogger(name)
        self.log.addHandler(self.handler)
        self.log.setLevel(logging.DEBUG)
        self.log.propagate = False
        # The runtime would be pytest's, which depends on the machine and on the tests before.
        self.prov = ProvenanceLogger(self.log, **{"runtime": False, **options})

    def lines(self):
        return self.path.read_text(encoding="utf-8").splitlines()

    def messages(self):
        return [line[line.index(MARKER) :] for line in self.lines() if MARKER in line]

    def graph(self):
        return graph_of(self.messages())

    def close(self):
        self.log.handlers, self.log.disabled = [self.handler], False
        self.handler.setLevel(logging.NOTSET)
        self.prov.close()
        self.log.handlers.clear()
        self.handler.close()


def graph_of(lines):
    reader = ProvJsonSerializer()
    return Graph(record for line in lines if MARKER in line for record in reader.deserialize(line))


def whole(graph):
    """All that a graph holds, in a form where 1 and 1.0 differ."""
    return repr(graph.to_dict()), {id: v.declarations for id, v in graph.vertices.items()}


def derivation(effect, cause):
    """A provenance line as another language would write it."""
    edge = {"prov:generatedEntity": effect, "prov:usedEntity": cause}
    return MARKER + json.dumps({"wasDerivedFrom": {"_:1": edge}})


def ingest(db, *paths, on_read=lambda _size: None, **options):
    found = inputs.find_inputs(map(str, paths))
    report = inputs.ingest(StoreDestination(db, **options), found, on_read)
    assert report.failures == []
    return report.counts


def all_events(db):
    return sorted(db.logs.events(LogFilter(provenance=True)), key=lambda event: event.id)


def events_of(db, text, name="app.log", **options):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    ingest(db, name, **options)
    return all_events(db)


def eventually(condition, seconds=30):
    """The first true result. The time is only a limit on a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.03)
    return result


def needs(*programs):
    """Skips where a program or file is missing, except in CI, which installs them."""
    missing = [name for name in programs if not (shutil.which(name) or Path(name).exists())]
    is_excused = bool(missing) and not os.environ.get("CI")
    return pytest.mark.skipif(is_excused, reason=f"needs {', '.join(missing)}")


def run_python(code, *options, **arguments):
    command = [sys.executable, *options, "-c", code]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, **arguments)
