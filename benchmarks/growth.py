"""Questions whose answers stay the same size, asked of a store and of one ten times as large."""

import json
import random
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from benchmarks.results import Result
from benchmarks.workload import ordinary_lines
from curator.model.event import LEVELS
from curator.model.times import HOUR, SECOND, now, to_iso
from tests.databases import SERVERS, is_installed

_TURNS, _MOST_GROWTH = 5, 1.5
_MINUTE = 60 * SECOND
# Each minute has a process of 10 records, and so many ordinary lines.
_RECORDS_A_MINUTE, _LINES_A_MINUTE = 10, 15
_HOURLY_STEPS = "extract", "clean", "join", "summarise", "report"
_LEVELS = dict(zip((10, 20, 30, 40), LEVELS[1:], strict=False))
# The explorer's histogram has no command, so a process asks the query service for it.
_HISTOGRAM = """
import sys
from curator.queries.context import StoreSetup
from curator.queries.questions.log_list import HistogramRequest
from curator.queries.service import LocalService
from curator.store import connect
database = connect(sys.argv[-1], create=False)
request = HistogramRequest(as_of=database.logs.last_id())
print(LocalService(StoreSetup(database)).ask(request).total)
"""
# A small parent runs the command, since a child's peak memory starts from its parent's.
_MEASURE_CHILD = """
import resource, subprocess, sys, time
started = time.perf_counter()
output = subprocess.run(sys.argv[1:], capture_output=True, text=True)
assert output.returncode < 2 and output.stdout, output.stderr
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def measure(folder: Path, records: int) -> Iterator[Result]:
    end = now() // HOUR * HOUR
    logs = [folder / f"{name}.log" for name in ("young", "old")]
    for log, size in zip(logs, (records, 10 * records), strict=True):
        _write_log(log, size // (_RECORDS_A_MINUTE + _LINES_A_MINUTE), end)
    with ExitStack() as stack:
        stores = {"SQLite": [str(log.with_suffix(".db")) for log in logs]}
        if is_installed("postgresql"):
            server = stack.enter_context(SERVERS["postgresql"]())
            stores["PostgreSQL"] = [server.new_url() for _ in logs]
        _ingest(logs, list(stores.values()))
        for name, urls in stores.items():
            yield from _compare(name, urls, _questions(end))
    for path in [*logs, *folder.glob("young.db*"), *folder.glob("old.db*")]:
        path.unlink()


def _questions(end: int) -> dict[str, list[str]]:
    since = to_iso(end - 30 * _MINUTE)
    commands = [
        *("why report.csv", "diff report.csv", "why status.json", "show status.json"),
        *("history report.csv", "impact config --since TIME", "check --shapes --since TIME"),
        *("runs", "runs --status running", "producers", "verify"),
        *("stats", "logs --patterns", "map"),
    ]
    asked = {
        f"`{each}`": ["-m", "curator", *each.replace("TIME", since).split()] for each in commands
    }
    return asked | {"the histogram": ["-c", _HISTOGRAM]}


def _compare(name: str, urls: list[str], questions: dict[str, list[str]]) -> Iterator[Result]:
    """Yield each question's time on SQLite, and otherwise only the worst. Memory is the worst."""
    times, memories = [], []
    for question, words in questions.items():
        turns = [[_run([*words, "--db", url]) for url in urls] for _ in range(_TURNS)]
        for results, at, unit in ((times, 0, "ms"), (memories, 1, "MB")):
            young, old = (statistics.median(turn[store][at] for turn in turns) for store in (0, 1))
            results.append(Result(question, unit, old, young, at_most=_MOST_GROWTH))
    if name == "SQLite":
        yield from times
    else:
        yield _worst(f"{name}: the time that grew most", times)
    yield _worst(f"{name}: the memory that grew most", memories)


def _worst(work: str, results: list[Result]) -> Result:
    worst = max(results, key=lambda result: result.ours / (result.floor or 1))
    return replace(worst, work=f"{work}, of {worst.work}")


def _run(words: Sequence[str]) -> tuple[float, float]:
    """Return the milliseconds and the peak MB of a Python process."""
    command = [sys.executable, "-c", _MEASURE_CHILD, sys.executable, *words]
    seconds, megabytes = map(float, subprocess.check_output(command).split())
    return seconds * 1000, megabytes


def _ingest(logs: list[Path], stores: list[list[str]]) -> None:
    """Fill all the stores at once, since nothing is timed here."""
    command = sys.executable, "-m", "curator", "ingest"
    running = [
        subprocess.Popen([*command, log, "--db", url], stdout=subprocess.DEVNULL)
        for urls in stores
        for log, url in zip(logs, urls, strict=True)
    ]
    if {process.wait() for process in running} != {0}:
        raise RuntimeError("an ingest failed")


def _write_log(path: Path, minutes: int, end: int) -> None:
    """Log a short process each minute and a pipeline each hour, which all read one config."""
    chance = random.Random(1)
    lines = ordinary_lines(chance)
    with path.open("w") as log:
        for number in range(minutes, 0, -1):
            start = end - number * _MINUTE
            step = partial(_write_step, log, chance)
            step("poll", start, ["config", f"inbox/{number}"], "/srv/status.json")
            if number % 60 == 1:
                source = f"export/{number}"
                for at, name in enumerate(_HOURLY_STEPS):
                    source = step(name, start + at * SECOND, ["config", source], f"/srv/{name}.csv")
            for at, (level, text) in enumerate(islice(lines, _LINES_A_MINUTE)):
                log.write(
                    f"{to_iso(start + 3 * at * SECOND)} {_LEVELS[level]} web{at % 4}: {text}\n"
                )
        still_running = {"activity": {"train": {"prov:label": "train", "curator:service": "ml"}}}
        log.write(_provenance(end, "src=trainer seq=1 heartbeat=86400 service=ml", still_running))


def _write_step(
    log: IO[str], chance: random.Random, name: str, start: int, inputs: list[str], output: str
) -> str:
    """Log one step as a process of its own, and return the id of the version that it made."""
    id, version, ended = f"{name}-{start}", f"{output}@{start}", to_iso(start + SECOND // 2)
    own = {"prov:label": name, "curator:service": "etl", "curator:status": "ok"}
    made = {"prov:label": output, "curator:version": str(start)}
    used = ({"prov:activity": id, "prov:entity": each} for each in inputs)
    document = {
        "activity": {id: own | {"prov:startTime": to_iso(start), "prov:endTime": ended}},
        "entity": {version: made | {"curator:size": round(chance.gauss(9000, 100))}}
        | {each: {} for each in inputs},
        "agent": {"etl": {}},
        "used": {f"_:u{at}": edge for at, edge in enumerate(used)},
        "wasGeneratedBy": {
            "_:g": {"prov:entity": version, "prov:activity": id, "prov:time": ended}
        },
        "wasAssociatedWith": {"_:a": {"prov:activity": id, "prov:agent": "etl"}},
        "wasDerivedFrom": {"_:d": {"prov:generatedEntity": version, "prov:usedEntity": inputs[-1]}},
    }
    log.write(_provenance(start, f"src={id} seq=1 closed=true service=etl", document))
    log.write(f"{ended} INFO etl: {name} wrote {round(chance.gauss(500, 5))} rows [prov={id}]\n")
    return version


def _provenance(time: int, words: str, document: dict[str, Any]) -> str:
    return f"{to_iso(time)} INFO etl: @prov: {words} {json.dumps(document)}\n"
