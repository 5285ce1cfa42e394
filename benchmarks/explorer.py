"""The explorer in Chromium, on the ingest benchmark's store plus one ordinary line per record."""

import random
import shutil
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.ingest import STORE
from benchmarks.results import Result
from benchmarks.server import serving
from benchmarks.workload import CHAIN_STEPS
from curator.model.event import Event
from curator.model.times import DAY, now
from curator.store import Database, connect

_TRIES = 15
_BATCH = 20_000
_LEVELS = ["INFO"] * 80 + ["DEBUG"] * 17 + ["WARNING"] * 2 + ["ERROR"]
_IS_DRAWN = """id => {
  const graph = document.getElementById("graph")?._cyreg?.cy;
  return graph?.nodes().length === 100 && graph.$("[?isStart]").data("vertex") === id
    && !document.documentElement.classList.contains("turning")
    && document.querySelector("#grid .ag-row .text");
}"""
IS_IDLE = "() => document.querySelector('html[data-page]:not(.busy, .turning, .pending)')"
_SCROLL = "row => dash_ag_grid.getApi('grid').ensureIndexVisible(row, 'top')"
_HAS_ROW = "row => document.querySelector(`#grid [row-index='${row}'] .text`)"


def measure(folder: Path, records: int) -> Iterator[Result]:
    store, chance = folder / STORE, random.Random(1)
    with connect(store) as database:
        add_lines(database, records, chance)
        outputs = _ends_of_chains(database, chance)
    with serving(store) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, home = browser.new_page(viewport={"width": 1280, "height": 720}), f"{server.url}/ui/"
        page.goto(home)
        page.get_by_text("In this store").wait_for()
        searches = [_search(page, id) for id in outputs[:_TRIES]]
        links, firsts = [], []
        for id in outputs[_TRIES:]:
            links.append(_open(page, f"{home}?id={id}", _IS_DRAWN, id))
            firsts.append(_first_page(page))
            page.get_by_text(f"{records:,} lines").wait_for()
        rows = [records - 10, *chance.sample(range(records), _TRIES - 1)]
        pages = [timed(page, partial(page.evaluate, _SCROLL, row), _HAS_ROW, row) for row in rows]
    work = "A lineage of 100 vertices and its logs on screen"
    yield Result(f"{work}, from Enter", "ms", statistics.median(searches), at_most=1000)
    yield Result(f"{work}, from a link that loads the page", "ms", statistics.median(links))
    work = f"A page of {records:,} log lines on screen"
    yield Result(f"{work}: the first", "ms", statistics.median(firsts), at_most=500)
    yield Result(f"{work}: the slowest of {_TRIES} others", "ms", max(pages), at_most=500)


def _search(page: Page, id: str) -> float:
    page.fill("#search", id)
    page.wait_for_timeout(500)
    return timed(page, partial(page.keyboard.press, "Enter"), _IS_DRAWN, id)


def _first_page(page: Page) -> float:
    """Time the log viewer's first page from the click, without Playwright's search for the link."""
    page.click(".brand")
    page.wait_for_function(IS_IDLE)
    page.hover("header >> text=Logs")
    page.mouse.down()
    return timed(page, page.mouse.up, _HAS_ROW, 0)


def _open(page: Page, url: str, condition: str, argument: object) -> float:
    return timed(page, partial(page.goto, url, wait_until="commit"), condition, argument)


def timed(page: Page, act: Callable[[], object], condition: str, argument: object) -> float:
    """Return the milliseconds from the action to the first frame after the condition holds."""
    started = time.perf_counter()
    act()
    page.wait_for_function(condition, arg=argument)
    page.evaluate("() => new Promise(requestAnimationFrame)")
    return (time.perf_counter() - started) * 1000


def _ends_of_chains(database: Database, chance: random.Random) -> list[str]:
    chains = database.graph.counts()["activity"] // CHAIN_STEPS
    ends = []
    for chain in chance.sample(range(1, chains), 2 * _TRIES):
        named = database.graph.find({"filename": f"{chain * CHAIN_STEPS}.jpg"})
        ends += [each.id for each in named if database.graph.edges_of([each.id], upstream=True)]
    return ends


def add_lines(database: Database, count: int, chance: random.Random) -> None:
    """Add a day's lines from 8 services on 4 hosts, each linked to one of the activities."""
    activities = [vertex.id for vertex in database.graph.recent_activities(count)]
    start = now() - DAY
    for first in range(0, count, _BATCH):
        lines = [
            Event(
                f"resized {number}.jpg to {chance.randrange(2000)} px in {number % 97} ms",
                start + number * DAY // count,
                chance.choice(_LEVELS),
                f"service-{number % 8}",
                f"host-{number % 4}",
                activities[number * len(activities) // count],
                origin=f"/var/log/service-{number % 8}.log",
            )
            for number in range(first, min(first + _BATCH, count))
        ]
        with database.logs.transaction() as transaction:
            transaction.append(lines, {})
