"""Searches through a running server against ripgrep on the text, and what the index costs."""

import json
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from http.client import HTTPConnection
from itertools import cycle, islice
from logging import getLevelName
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from benchmarks.results import ROUNDS, Result, median_micros
from benchmarks.server import serving
from benchmarks.workload import ordinary_lines
from tests.databases import SERVERS, is_installed

_WITHOUT_INDEX = """
import curator.cli.app, curator.store.sql.logs.writer as writer
assert writer.index_written
writer.index_written = lambda *_: None
curator.cli.app.main()
"""
_TABLES = "curator_text_blocks", "curator_text_filters"
# Each turn looks for another of the rare words and values, so that no cache has the answer.
_TURNS = 15
_PAGE = 100
# This is in the lines about a refused connection, which are 1% of all.
_COMMON = "refused"
_LINES_A_SECOND, _START = 100, 1_700_000_000


def measure(folder: Path, records: int) -> Iterator[Result]:
    if not shutil.which("rg"):
        print("ripgrep is not installed, so search is left out.", file=sys.stderr)
        return
    folder = folder / "search"
    folder.mkdir()
    search = _Search(folder, records)
    yield from search.measure("SQLite", _Sqlite(folder))
    if is_installed("postgresql"):
        with SERVERS["postgresql"](is_durable=True) as server:
            yield from search.measure("PostgreSQL", _Postgresql(server))
    else:
        print("PostgreSQL is not installed, and is left out.", file=sys.stderr)
    shutil.rmtree(folder)


class _Sqlite:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "search.db"

    def new_store(self) -> str:
        self._path.unlink(missing_ok=True)
        return str(self._path)

    def index_bytes(self, url: str) -> int:
        with closing(sqlite3.connect(url)) as database:
            pages = "SELECT sum(pgsize) FROM dbstat WHERE name = ?"
            return sum(database.execute(pages, [table]).fetchone()[0] for table in _TABLES)


class _Postgresql:
    def __init__(self, server: Any) -> None:
        self._server = server

    def new_store(self) -> str:
        return self._server.new_url()

    def index_bytes(self, url: str) -> int:
        sizes = " + ".join(f"pg_total_relation_size('{table}')" for table in _TABLES)
        return self._server.sql(f"SELECT {sizes}", url.rpartition("/")[2])[0][0]


class _Search:
    def __init__(self, folder: Path, records: int) -> None:
        self._records, self._lines = records, 10 * records
        self._plain, self._text = folder / "plain.log", folder / "search.log"
        pick = random.Random(3)
        messages = list(islice(ordinary_lines(pick), records))
        with self._plain.open("w") as file:
            file.writelines(_line(n, *message) for n, message in enumerate(messages))
        self._words, self._orders = _write_text(self._text, messages, self._lines, pick)

    def measure(self, name: str, backend: _Sqlite | _Postgresql) -> Iterator[Result]:
        rounds = [
            (
                _ingest(self._plain, backend.new_store(), "-m", "curator"),
                _ingest(self._plain, backend.new_store(), "-c", _WITHOUT_INDEX),
            )
            for _ in range(ROUNDS)
        ]
        rates = (self._records / statistics.median(each) for each in zip(*rounds, strict=True))
        work = f"{name}: ingest {self._records:,} plain lines, against no index"
        yield Result(work, "lines/s", *rates, at_least=0.7)
        _ingest(self._text, store := backend.new_store(), "-m", "curator")
        sizes = backend.index_bytes(store) / 1e6, self._text.stat().st_size / 1e6
        work = f"{name}: the index of {self._lines:,} lines, against their text"
        yield Result(work, "MB", *sizes, at_most=0.2)
        words = [({"grep": word}, word, 1) for word in self._words]
        values = [({"field": f"order={order}"}, f'"order": {order},', 1) for order in self._orders]
        common = [({"grep": _COMMON}, _COMMON, min(_PAGE, self._lines // 200))]
        with serving(store) as server:
            for work, searches, aim in (
                ("one rare word", words, 0.333),
                ("one field value", values, 0.333),
                ("the first page of a word in 1% of the lines", common, None),
            ):
                ours = partial(_ask, server.http_port, cycle(searches))
                theirs = partial(_ripgrep, self._text, cycle(searches))
                times = median_micros(ours, theirs, repeats=1, rounds=_TURNS)
                work = f"{name}: {work}, against ripgrep"
                yield Result(work, "ms", *(micros / 1000 for micros in times), at_most=1, aim=aim)


def _write_text(
    path: Path, messages: list[tuple[int, str]], lines: int, pick: random.Random
) -> tuple[list[str], list[int]]:
    """Write lines drawn from the messages, where every tenth is JSON with fields.

    Return some words and some values of the field `order` that are each in one line.
    """
    rare, words, orders = set(pick.sample(range(0, lines, 10), _TURNS)), [], []
    with path.open("w") as file:
        for number in range(lines):
            level, text = pick.choice(messages)
            if number % 10:
                file.write(_line(number, level, text))
                continue
            # Multiplying by a large prime gives distinct numbers that look random.
            order = 10**8 + number * 2_654_435_761 % (9 * 10**8)
            if number in rare:
                # People search for the first part of an id, which is as rare as the whole.
                text = f"request {uuid.UUID(int=pick.getrandbits(128), version=4)} accepted"
                words.append(text.split()[1][:8])
                orders.append(order)
            record = {"time": _time(number), "level": getLevelName(level), "service": "shop"}
            record |= {"message": text, "order": order, "user": f"u{pick.randrange(5000)}"}
            file.write(json.dumps(record) + "\n")
    return words, orders


def _line(number: int, level: int, text: str) -> str:
    return f"{_time(number)} {getLevelName(level)} shop {text}\n"


def _time(number: int) -> str:
    time = datetime.fromtimestamp(_START + number / _LINES_A_SECOND, UTC)
    return time.isoformat(" ", "milliseconds")[:23].replace(".", ",")


def _ingest(log: Path, store: str, *python: str) -> float:
    started = time.perf_counter()
    command = [sys.executable, *python, "ingest", log, "--db", store]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def _ask(port: int, searches: Iterator[Any]) -> None:
    parameters, _, least = next(searches)
    query = urlencode(parameters | {"page_size": _PAGE})
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", f"/api/v1/events?{query}")
        assert len(json.load(connection.getresponse())["events"]) >= least, parameters


def _ripgrep(path: Path, searches: Iterator[Any]) -> None:
    # ripgrep would stop at the first match if its output went to /dev/null.
    subprocess.run(["rg", "-F", next(searches)[1], path], check=True, stdout=subprocess.PIPE)
