"""`curator serve` against `curator ingest`, on the log that the ingest benchmark wrote."""

import asyncio
import itertools
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path

import msgpack

from benchmarks.results import Result
from benchmarks.server import Server, serving

_SENDERS = 8
_REQUEST_LINES = 1000
_OVERLOAD_SECONDS = 20
_PACED_LINES = 200
_PROBE_GAP_SECONDS = 0.05
_TIME = 1_772_359_200

Send = Callable[[bytes, int, object], Awaitable[int]]


def measure(folder: Path, _records: int) -> Iterator[Result]:
    log = folder / "service.log"
    lines = log.read_text().splitlines()
    started = time.perf_counter()
    command = [sys.executable, "-m", "curator", "ingest", log, "--json", "--db", folder / "file.db"]
    records = json.loads(subprocess.check_output(command))["records"]
    file_seconds = time.perf_counter() - started
    for name, pack in (("HTTP", _as_json), ("Forward", _as_entries)):
        bodies = _bodies(lines, _REQUEST_LINES, pack)
        started = time.perf_counter()
        with serving(folder / f"{name}.db") as server:
            send = server.post if name == "HTTP" else server.forward
            _, peak = asyncio.run(_with_peak(server, _send_all(send, bodies)))
            seconds = time.perf_counter() - started
            _check_holds(server, len(lines))
            work = f"The same records over {name}, against the file"
            yield Result(work, "records/s", records / seconds, records / file_seconds, at_least=0.8)
            gap = file_seconds / len(bodies) / 10
            times, overloaded = asyncio.run(_with_peak(server, _overload(send, bodies, gap)))
            work = f"Memory with {10 * times:.0f}x that offered over {name}, against 1x"
            yield Result(work, "MB", overloaded, peak, at_most=1.25)
    with serving(folder / "paced.db") as server:
        bodies = _bodies(lines, _PACED_LINES, _as_json)
        waits = asyncio.run(_probe_under_load(server, bodies, 2 * file_seconds / len(bodies)))
    slow = statistics.quantiles(waits, n=20)[-1] * 1000
    yield Result("From sent to queried, at half the file's rate (p95)", "ms", slow, at_most=250)


def _as_json(line: str) -> bytes:
    return json.dumps({"time": _TIME, "record": {"message": line}}).encode() + b"\n"


def _as_entries(line: str) -> bytes:
    return msgpack.packb([_TIME, {"message": line}])


def _bodies(lines: list[str], size: int, pack: Callable[[str], bytes]) -> list[bytes]:
    return [b"".join(map(pack, lines[at : at + size])) for at in range(0, len(lines), size)]


def _check_holds(server: Server, events: int) -> None:
    _, stats = asyncio.run(server.request("GET /api/v1/stats"))
    if json.loads(stats)["provenance"] != events:
        raise RuntimeError(f"expected {events} provenance lines, but the server says {stats!r}")


async def _with_peak(server: Server, work: Awaitable[float | None]) -> tuple[float | None, float]:
    task, peak = asyncio.ensure_future(work), 0.0
    while not task.done():
        await asyncio.wait([task], timeout=0.25)
        peak = max(peak, server.megabytes())
    return task.result(), peak


async def _send_all(send: Send, bodies: list[bytes]) -> None:
    waiting = enumerate(bodies)

    async def sender(number: int) -> None:
        for key, body in waiting:
            while await send(body, number, key) == 503:
                await asyncio.sleep(0.1)

    await asyncio.gather(*map(sender, range(_SENDERS)))


async def _on_schedule(send: Send, bodies: Iterator[bytes], gap: float) -> list[asyncio.Task[int]]:
    """Starts a request at each tick, whether or not the others have been answered."""
    started, tasks = time.perf_counter(), []
    for number, body in enumerate(bodies):
        await asyncio.sleep(started + number * gap - time.perf_counter())
        tasks.append(asyncio.ensure_future(send(body, number % _SENDERS, f"paced-{number}")))
    return tasks


async def _overload(send: Send, bodies: list[bytes], gap: float) -> float:
    """What share of the intended rate was really offered."""

    async def impatient(*arguments: object) -> int:
        return await asyncio.wait_for(send(*arguments), 5)

    started = time.perf_counter()
    offered = itertools.islice(itertools.cycle(bodies), int(_OVERLOAD_SECONDS / gap))
    tasks = await _on_schedule(impatient, offered, gap)
    share = _OVERLOAD_SECONDS / (time.perf_counter() - started)
    if 200 not in await asyncio.gather(*tasks, return_exceptions=True):
        raise RuntimeError("the server accepted nothing under overload")
    return share


async def _probe_under_load(server: Server, bodies: list[bytes], gap: float) -> list[float]:
    async def probe(id: str) -> float:
        started = time.perf_counter()
        await server.post(_as_json(f"@prov: {json.dumps({'entity': {id: {}}})}"), _SENDERS, id)
        if (await server.request(f"GET /api/v1/vertex?id={id}"))[0] != 200:
            raise RuntimeError(f"{id} was answered, but cannot be queried")
        return time.perf_counter() - started

    load, probes = asyncio.ensure_future(_on_schedule(server.post, iter(bodies), gap)), []
    while not load.done():
        probes.append(asyncio.ensure_future(probe(f"probe-{len(probes)}")))
        await asyncio.sleep(_PROBE_GAP_SECONDS)
    if set(await asyncio.gather(*load.result())) != {200}:
        raise RuntimeError("the server refused some of half the load")
    return await asyncio.gather(*probes)
