"""The map and a history in Chromium, against a lineage of 100 vertices in the same store."""

import random
import shutil
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.explorer import IS_IDLE, add_lines, timed
from benchmarks.results import Result
from benchmarks.server import serving
from benchmarks.workload import CHAIN_STEPS, STEP_RECORDS
from curator import Activity, Entity, Graph, Used, WasAssociatedWith, WasDerivedFrom, WasGeneratedBy
from curator.model.times import HOUR, SECOND, now, to_iso
from curator.store import Database, connect

_TRIES, _SERVICES = 15, 7
_NODES = "document.getElementById('graph')._cyreg.cy.nodes()"
_IS_SHOWN = "!document.documentElement.classList.contains('turning')"
_HAS_LINEAGE = f"""id => {_NODES}.length === 100 && {_IS_SHOWN}
    && {_NODES}.filter("[?isStart]").data("vertex") === id
    && document.querySelector("#grid .ag-row .text")"""
_HAS_MAP = f"() => {_NODES}.filter('[kind=\"group\"]').length === {_SERVICES} && {_IS_SHOWN}"
_HAS_ALERTS = "() => document.querySelector('#details .findings li')"
_HAS_HISTORY = f"() => document.querySelector('.history .plot svg') && {_IS_SHOWN}"


def measure(folder: Path, records: int) -> Iterator[Result]:
    store, chance = folder / "hourly.db", random.Random(1)
    hours = records // (STEP_RECORDS * CHAIN_STEPS) + 1
    with connect(store) as database:
        _add_runs(database, hours, chance)
        add_lines(database, records, chance)
    lineages, maps, alerts, histories = [], [], [], []
    with serving(store) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(f"{server.url}/ui/")
        page.get_by_text("In this store").wait_for()
        for _ in range(_TRIES):
            output = f"table{CHAIN_STEPS}@{chance.randrange(hours // 2, hours)}"
            lineages.append(_visit(page, {"id": output}, _HAS_LINEAGE, output))
            maps.append(_visit(page, {}, _HAS_MAP))
            alerts.append(maps[-1] + timed(page, lambda: None, _HAS_ALERTS, None))
            table = f"table{chance.randrange(1, CHAIN_STEPS)}"
            histories.append(_visit(page, {"view": "history", "id": table}, _HAS_HISTORY))
    store.unlink()
    lineage, against = statistics.median(lineages), "on screen, against a lineage of 100 vertices"
    yield Result(f"The map {against}", "ms", statistics.median(maps), lineage, at_most=2)
    yield Result("The map with what is unusual in it", "ms", statistics.median(alerts), lineage)
    yield Result(f"A history {against}", "ms", statistics.median(histories), lineage, at_most=2)


def _visit(page: Page, address: dict[str, str], condition: str, argument: object = None) -> float:
    page.wait_for_function(IS_IDLE)
    follow = partial(page.evaluate, "address => curator.go(address)", address)
    return timed(page, follow, condition, argument)


def _add_runs(database: Database, hours: int, chance: random.Random) -> None:
    """Add an hourly chain of named steps that each make a table. The last hour has a fault."""
    first = now() - hours * HOUR + HOUR // 2
    for hour in range(hours):
        graph, table = Graph(), Entity.version("table0", hour)
        for number in range(1, CHAIN_STEPS + 1):
            start, source = first + hour * HOUR + number * 30 * SECOND, table
            end = to_iso(start + round(chance.uniform(5, 8) * SECOND))
            service = f"service-{(number - 1) * _SERVICES // CHAIN_STEPS}"
            own = {
                "prov:label": f"step{number}",
                "curator:service": service,
                "curator:status": "ok",
            }
            run, table = (
                Activity(None, to_iso(start), end, own),
                Entity.version(f"table{number}", hour),
            )
            rows = round(chance.gauss(500 if (hour, number) == (hours - 1, 20) else 1000, 20))
            table.attributes |= {"curator:rows": [rows], "curator:size": [rows * 80]}
            edges = Used(run, source), WasGeneratedBy(table, run), WasDerivedFrom(table, source)
            graph.add([run, source, table, *edges, WasAssociatedWith(run, "scheduler")], start)
        database.graph.add(graph)
