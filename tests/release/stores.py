"""`python -m tests.release.stores` writes this version's stores into a folder beside this file.

They hold a file's receipt, a document, rejects, a cursor, an archive, an erasure and an index.
"""

import json
import logging
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import chdir, closing
from importlib import metadata
from pathlib import Path
from unittest.mock import patch

from curator import Entity, Literal, link_logs
from curator.store import LogFilter, connect
from curator.store.accumulo.client import Span
from curator.store.sql.totals.tree import LEAF_IDS
from tests.databases import PASSWORD, program
from tests.stores import Servers, options
from tests.support import CURATOR, ROOT, Service
from tests.systems.accumulo.cluster import JARS, MiniCluster
from tests.systems.accumulo.tables import client_of

BACKENDS = "sqlite", "postgresql", "mariadb", "valkey"
QUESTIONS = {
    "graph": ["connected", "report", "--limit=0"],
    "events": ["logs", "--provenance"],
    "upstream": ["logs", "report", "--upstream", "--level=WARNING"],
    "found": ["find", "size=7"],
    "patterns": ["logs", "--pattern=read <*> rows"],
    "rejects": ["rejects"],
    "searched": ["logs", "--grep=render failed"],
    "counted": ["logs", "--patterns"],
}
# A store remembers where its files were, so they are made where no one's home shows.
PLACE = Path(tempfile.gettempdir(), "curator-release")
_ALL_ROWS = Span((b"",), (b"\xff",))
_DOCUMENT = """document
prefix ex <http://example.org/>
default <urn:curator:>
wasDerivedFrom(rates@1, ex:bank)
entity(ex:bank, [prov:label="Bank"@de])
endDocument
"""


def main():
    kept = Path(__file__).with_name(metadata.version("curator-prov"))
    PLACE.mkdir()
    with chdir(PLACE), Servers() as servers:
        with patch("socket.gethostname", lambda: "shop-1"):
            _write_log()
        Path("bank.provn").write_text(_DOCUMENT)
        for backend in BACKENDS:
            Path(backend).mkdir()
            logs = f"{backend}/store.sqlite"
            db, graph = (logs, None) if backend == "sqlite" else servers.urls(backend, logs)
            _fill(Path(backend), db, graph)
            _dump(backend, servers, db, graph)
        _write_accumulo()
    shutil.move(PLACE, kept)


def _write_accumulo():
    """It needs the jars that `make test-systems` installs."""
    os.environ["CLASSPATH"] = str(JARS / "*")
    Path("accumulo").mkdir()
    with MiniCluster() as cluster:
        _fill(Path("accumulo"), logs := "accumulo/store.sqlite", graph := cluster.new_url())
        _vacuum(logs)
        with client_of(graph) as client:
            cells = [[part.hex() for part in cell] for cell in client.scan([_ALL_ROWS], [])]
    Path("accumulo/dump.json").write_text(json.dumps(cells) + "\n")


def _write_log():
    link_logs()
    shop = Service("shop", Path("shop.log"))
    log, prov = shop.log, shop.prov
    log.setLevel(logging.INFO)
    values = {"size": 7, "ratio": 0.5, "ok": True, "type": Literal.name("prov:Plan"), "é": "\0🙂"}
    rates = Entity.version("rates", 1)
    with prov.activity("nightly", used=[Entity("settings", values), "passport"]) as nightly:
        with prov.activity("fetch", used=rates) as step:
            log.warning("the rates are 3 days old", extra={"days": 3})
            time.sleep(0.01)  # what came before is archived, by its time
            log.info("read 12 rows")
            step.progress(12, 12)
            step.generated("x" * 500, derived_from=rates)
        try:
            with prov.activity("render", used="x" * 500):
                raise ValueError("no template")
        except ValueError as error:
            log.error("render failed", exc_info=error)
        prov.log(Entity("settings"), bundle="review")
        nightly.generated("report")
    log.info("BROKEN")
    shop.close()
    # The frames of a traceback name the folder that the project is in.
    text = shop.path.read_text().replace(f"{ROOT}/", "")
    # The logger would escape this marker.
    shop.path.write_text(text.replace("BROKEN", "@prov: {broken"))


def _fill(folder, db, graph):
    def curator(*words):
        command = [*CURATOR, *words, *options(db, graph), "--json"]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    curator("ingest", "shop.log", "--timezone=UTC")
    curator("forget", "passport", "--yes")
    with connect(db, graph) as database:
        cursor = database.cursor("pager", LogFilter(level="WARNING"))
        cursor.commit(cursor.read(1).position)
        *_, middle = database.logs.events(LogFilter(text="read 12 rows"))
    curator("archive", f"--before={middle.to_dict()['time']}", f"--to={folder}/archive")
    # Only a full range of ids has an index and totals.
    with connect(db, graph) as database, database.logs.transaction() as transaction:
        transaction.restore([], {}, LEAF_IDS)
    curator("import", "bank.provn")
    answers = {name: lines_of(curator(*words)) for name, words in QUESTIONS.items()}
    (folder / "answers.json").write_text(json.dumps(answers) + "\n")


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def _vacuum(db):
    with closing(sqlite3.connect(db)) as store:
        store.execute("VACUUM")


def _dump(backend, servers, db, graph):
    if backend in ("sqlite", "valkey"):
        _vacuum(db)
    if backend == "valkey":
        prefix = graph.rpartition("=")[2].encode()
        with servers[backend].admin() as client:
            keys = {k.removeprefix(prefix).hex(): client.dump(k).hex() for k in client.scan_iter()}
        Path(backend, "dump.json").write_text(json.dumps(keys) + "\n")
    elif backend != "sqlite":
        command = {
            "postgresql": [program("pg_dump"), "--no-owner", db],
            "mariadb": [*mariadb_client("mariadb-dump", servers[backend], db), "--hex-blob"],
        }[backend]
        dump = subprocess.check_output(command)
        Path(backend, "dump.sql").write_bytes(dump)


def mariadb_client(name, server, url):
    login = f"--port={server.port}", "--host=127.0.0.1", "--user=curator", f"--password={PASSWORD}"
    return [program(name), "--no-defaults", *login, url.rpartition("/")[2]]


if __name__ == "__main__":
    main()
