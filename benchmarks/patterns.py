"""How well `logs --patterns` groups real lines, and what it costs on the hardest logs."""

import gzip
import json
import os
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from string import ascii_lowercase

from benchmarks.results import Result
from benchmarks.workload import ordinary_lines
from curator.model.text.templates import template_of
from curator.store import Event, LogFilter, connect

_SAMPLE = 2000
# TrainTicket's lines begin with the class and the line number that logged them.
_site_and_message = re.compile(r"\S+ \w+ +(\S+#\d+) TraceID: \w* SpanID: \w* (.*)").match


def measure(folder: Path, lines: int) -> Iterator[Result]:
    if corpus := os.environ.get("CURATOR_CORPUS"):
        for day in ("2023-01-29", "2023-01-30"):
            yield train_ticket(Path(corpus, "incidents"), day)
    pick = random.Random(3)
    logs = {
        "a service's lines": (text for _, text in ordinary_lines(pick)),
        "access lines": (f'"GET /orders/{n} HTTP/1.1" 200 {n % 999}' for n in range(lines)),
        "different templates": (
            f"no table for {''.join(pick.choices(ascii_lowercase, k=9))}" for _ in range(lines)
        ),
    }
    for number, (name, texts) in enumerate(logs.items()):
        store = folder / f"patterns-{number}.db"
        _fill(store, islice(texts, lines))
        seconds, megabytes = _cost(store)
        yield Result(f"Patterns of {lines:,} {name}: CPU time", "s", seconds)
        yield Result("The same: peak memory", "MB", megabytes, at_most=300)


def train_ticket(folder: Path, day: str) -> Result:
    logged = [each for path in sorted(folder.glob(f"{day}-*.gz")) for each in _logged(path)]
    sites, messages = zip(*random.Random(1).sample(logged, _SAMPLE), strict=True)
    with connect(":memory:") as database:
        with database.logs.transaction() as transaction:
            transaction.append([Event(message, 0) for message in messages], {})
        patterns = {
            event.message: row.template
            for row in database.logs.patterns()
            for event in database.logs.events(LogFilter(pattern=row.template))
        }
    ours = grouping_accuracy(sites, [patterns[message] for message in messages])
    floor = grouping_accuracy(sites, list(map(template_of, messages)))
    work = f"Grouping accuracy on TrainTicket, {day}, against templates alone"
    return Result(work, "%", 100 * ours, 100 * floor, at_least=1)


def grouping_accuracy(true: Sequence[Hashable], found: Sequence[Hashable]) -> float:
    """Return the share of lines whose group has exactly the lines of their true group."""
    true_sizes, found_sizes = Counter(true), Counter(found)
    shared = Counter(zip(true, found, strict=True))
    right = (n for (one, other), n in shared.items() if n == true_sizes[one] == found_sizes[other])
    return sum(right) / len(true)


def _logged(path: Path) -> Iterator[tuple[str, str]]:
    with gzip.open(path, "rt") as lines:
        resources = [each for line in lines for each in json.loads(line).get("resourceLogs", ())]
    for scope in (scope for resource in resources for scope in resource["scopeLogs"]):
        for record in scope["logRecords"]:
            if found := _site_and_message(record["body"]["stringValue"]):
                yield found[1], found[2]


def _fill(store: Path, texts: Iterable[str]) -> None:
    events = (Event(text, time) for time, text in enumerate(texts))
    with connect(store) as database:
        while batch := list(islice(events, 10_000)):
            with database.logs.transaction() as transaction:
                transaction.append(batch, {})


def _cost(store: Path) -> tuple[float, float]:
    """Return the command's CPU seconds, and its peak memory in megabytes."""
    command = [sys.executable, "-m", "curator", "logs", "--patterns", "--db", str(store)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
