"""Starts the server's parts, and stops them in the order that loses nothing."""

import asyncio
import logging
import signal
import socket
import ssl
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import uvicorn

from curator.analysis.checks.rules import Rules
from curator.ingest.sources.file_uploads import StoredPositions
from curator.queries.context import StoreSetup
from curator.queries.service import LocalService
from curator.server import limits
from curator.server.api.app import make_app
from curator.server.api.state import ServerState
from curator.server.credentials import Credentials
from curator.server.listeners.connections import Connections
from curator.server.listeners.forward import ForwardSession
from curator.server.listeners.http_protocol import limited_http
from curator.server.listeners.listener import Listener
from curator.server.listeners.ports import Ports
from curator.server.listeners.tcp import TcpSession
from curator.server.metrics import Metrics
from curator.server.own_log import log_to_stderr
from curator.server.processes.background import keep_running
from curator.server.processes.checker import CheckMetrics, Checks
from curator.server.processes.upkeep import run_upkeep
from curator.server.processes.writer import WriterQueue
from curator.server.processes.writer_messages import Setup
from curator.server.space_watch import SpaceWatch
from curator.store import Database

# This is longer than a shipper's usual pause, and shorter than a stall.
_KEEP_ALIVE_SECONDS = 20

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Server:
    setup: Setup
    ports: Ports
    credentials: Credentials
    # A function that makes the explorer's WSGI application.
    explorer: Callable[[StoreSetup], Any]
    tls: ssl.SSLContext | None = None
    # The names, besides its own, by which clients with no token may call it.
    host_names: Collection[str] = ()
    # The path under which a proxy serves it, such as /curator.
    base_path: str = ""
    # The address to use in links, if people reach the explorer by another than the server's own.
    explorer_url: str | None = None
    checks: Checks | None = None

    @property
    def host(self) -> str:
        host = self.ports.host.strip("[]")
        return f"[{host}]" if ":" in host else host

    def url(self, port: int) -> str:
        return f"{'https' if self.tls else 'http'}://{self.host}:{port}{self.base_path}"

    def run(
        self,
        sockets: dict[str, socket.socket],
        database: Database,
        rules: Rules | None,
        on_ready: Callable[[dict[str, int]], None],
    ) -> None:
        """Serve until SIGTERM or Ctrl-C. `on_ready` gets the port of each protocol."""
        log_to_stderr()
        _allow_more_files()
        # Switch threads often, so that a busy query thread does not hold up the event loop.
        sys.setswitchinterval(0.001)
        setup = self.setup
        store = StoreSetup(database, setup.zone, setup.logs, setup.upkeep, rules)
        asyncio.run(self._serve(sockets, store, on_ready))

    async def _serve(
        self,
        sockets: dict[str, socket.socket],
        store: StoreSetup,
        on_ready: Callable[[dict[str, int]], None],
    ) -> None:
        database, rules = store.database, store.rules
        metrics = Metrics()
        if rules:
            metrics.registry.register(CheckMetrics(database.logs, rules))
        writer = await WriterQueue.start(self.setup, metrics)
        writing = asyncio.create_task(writer.run())
        stopping = _on_signals()
        writing.add_done_callback(lambda _: stopping.set())
        listeners = await self._listen(sockets, writer, metrics)
        setup = self.setup
        metrics.registry.register(space := SpaceWatch(database.logs, setup.upkeep.quota))
        uploads = StoredPositions(database.logs, setup.logs)
        context = ServerState(
            LocalService(store), uploads, writer, metrics, self.explorer_url, space, stopping
        )
        http = self._http(context, store)
        serving = asyncio.create_task(http.serve([sockets["http"]]))
        serving.add_done_callback(lambda _: stopping.set())
        ports = {protocol: bound.getsockname()[1] for protocol, bound in sockets.items()}
        explorer = self.explorer_url or f"{self.url(ports['http'])}/ui/"
        jobs = [space.run(), run_upkeep(setup, database.logs)]
        if self.checks:
            jobs.append(keep_running("checker_process", "rules", setup, self.checks, explorer))
        background = list(map(asyncio.create_task, jobs))
        on_ready(ports)
        await stopping.wait()
        for task in background:
            task.cancel()
        log.info("Stopping, once what was accepted is committed.")
        http.should_exit = True
        await asyncio.gather(serving, *(listener.stop() for listener in listeners))
        writer.finish()
        await writing

    async def _listen(
        self, sockets: dict[str, socket.socket], writer: WriterQueue, metrics: Metrics
    ) -> list[Listener]:
        key, listeners = self.credentials.forward_key, []
        for protocol, serve in (
            ("forward", lambda connection: ForwardSession(writer, key, connection).run()),
            ("tcp", lambda connection: TcpSession(writer, connection).run()),
        ):
            if protocol in sockets:
                listeners.append(Listener(Connections(protocol, metrics), serve))
                await listeners[-1].start(sockets[protocol], self.tls)
        return listeners

    def _http(self, context: ServerState, store: StoreSetup) -> uvicorn.Server:
        names = {self.ports.host, *self.host_names}
        explorer = partial(self.explorer, store)
        config = uvicorn.Config(
            make_app(context, self.credentials, names, self.base_path, explorer),
            http=limited_http(Connections("http", context.metrics)),
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            backlog=socket.SOMAXCONN,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=round(limits.STOP_SECONDS),
        )
        config.load()
        config.ssl = self.tls
        return _Http(config)


class _Http(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave signals alone, or uvicorn would raise one again before the writer had finished."""
        yield


def _on_signals() -> asyncio.Event:
    """Return an event that the first SIGINT or SIGTERM sets. A second ends the program at once."""
    loop, received = asyncio.get_running_loop(), asyncio.Event()
    numbers = signal.SIGINT, signal.SIGTERM

    def receive() -> None:
        received.set()
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)

    for number in numbers:
        loop.add_signal_handler(number, receive)
    return received


def _allow_more_files() -> None:
    """Raise the limit on open files, as the usual 1,024 is below the limit on connections."""
    import resource  # Windows lacks this module.

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 8 * limits.CONNECTIONS_A_PORT
    if 0 <= soft < wanted:
        with suppress(OSError, ValueError):
            most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
