"""What each integration adds to a call that does next to nothing. Lines go to a file."""

import asyncio
import io
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import celery
import httpx
import loguru
import requests
import sqlalchemy
import structlog
import urllib3
from opentelemetry.sdk.trace import TracerProvider

import curator.integrations.celery
import curator.integrations.httpx
import curator.integrations.loguru
import curator.integrations.requests
import curator.integrations.structlog
from benchmarks.results import Result, median_micros
from benchmarks.workload import file_logger
from curator import ProvenanceLogger, ProvNSerializer
from curator.emit.steps.context import inside
from curator.emit.steps.step import attribute_sources
from curator.integrations import asgi, files, opentelemetry, sql, wsgi
from curator.integrations.files.audit import on_event
from curator.integrations.messages import Interceptor

# What is measured, a call with Curator, and the same call without.
Case = tuple[str, Callable[[], object], Callable[[], object]]


def measure(folder: Path, _records: int) -> Iterator[Result]:
    log = file_logger(folder / "integrations.log")
    prov = ProvenanceLogger(log)
    for cases in (_messages, _servers, _clients, _celery, _others, _sql, _files):
        for work, ours, plain in cases(prov, folder):
            line, taken, bare = median_micros(lambda: log.info("x" * 600), ours, plain, repeats=20)
            yield Result(f"Added by {work}, against one `logger.info`", "µs", taken - bare, line)
    prov.close()
    command = [sys.executable, "-m", "curator", "run", f"--log={folder}/run.log", "true"]
    (taken,) = median_micros(lambda: subprocess.run(command, check=True), repeats=1, rounds=11)
    yield Result("`curator run -- true`", "ms", taken / 1000)


def _messages(prov: ProvenanceLogger, _folder: Path) -> Iterator[Case]:
    bus = Interceptor(prov)

    def send_and_handle() -> None:
        with bus.handling("pack", bus.sending("placed")):
            pass

    yield "sending and handling a message", send_and_handle, lambda: None


def _servers(prov: ProvenanceLogger, _folder: Path) -> Iterator[Case]:
    def wsgi_app(_environ: Any, start_response: Any) -> list[bytes]:
        start_response("200 OK", [])
        return [b""]

    async def asgi_app(_scope: Any, _receive: Any, send: Any) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": []})

    async def discard(_message: Any) -> None:
        pass

    environ = {"REQUEST_METHOD": "GET", "PATH_INFO": "/orders/17", "HTTP_HOST": "shop"}
    scope = {"type": "http", "method": "GET", "path": "/orders/17", "headers": [(b"host", b"shop")]}
    apps = wsgi.ProvenanceMiddleware(wsgi_app, prov), wsgi_app
    yield "the WSGI middleware", *(lambda app=app: app(environ, lambda *_: None) for app in apps)
    with asyncio.Runner() as runner:
        apps = asgi.ProvenanceMiddleware(asgi_app, prov), asgi_app
        yield (
            "the ASGI middleware",
            *(lambda app=app: runner.run(app(scope, None, discard)) for app in apps),
        )


def _clients(prov: ProvenanceLogger, _folder: Path) -> Iterator[Case]:
    """Yield the HTTP clients' cases. No request leaves the process.

    The hooks do nothing outside an activity, so a call there serves as the plain one.
    """
    curator.integrations.httpx.instrument(prov)
    curator.integrations.requests.instrument(prov)
    client = httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(200)))
    session, caller = requests.Session(), prov.activity("caller")
    session.trust_env = False

    def reply(*_: object, **__: object) -> urllib3.HTTPResponse:
        return urllib3.HTTPResponse(io.BytesIO(), status=200, preload_content=False)

    with mock.patch("urllib3.HTTPConnectionPool.urlopen", reply):
        for name, get in (("httpx", client.get), ("requests", session.get)):

            def call(get: Any = get) -> object:
                return get("http://127.0.0.1/orders/17")

            with caller:
                bound = curator.bind(call)
            yield f"the {name} hook", bound, call


def _celery(prov: ProvenanceLogger, _folder: Path) -> Iterator[Case]:
    app = celery.Celery(broker="memory://")

    @app.task(name="nothing")
    def task() -> None:
        pass

    signals = [getattr(celery.signals, name) for name in ("before_task_publish", "task_prerun")]
    curator.integrations.celery.instrument(prov)
    hooks = [list(signal.receivers) for signal in signals]

    def send_and_run(receivers: list[list[Any]]) -> None:
        for signal, own in zip(signals, receivers, strict=True):
            signal.receivers[:] = own
            signal.sender_receivers_cache.clear()
        task.delay()
        task.apply()

    yield (
        "sending and running a Celery task",
        lambda: send_and_run(hooks),
        lambda: send_and_run([[], []]),
    )


def _others(prov: ProvenanceLogger, folder: Path) -> Iterator[Case]:
    def activity(logger: ProvenanceLogger) -> Callable[[], object]:
        return lambda: logger.activity("a").start().end()

    def traced() -> None:
        opentelemetry.instrument()
        prov.activity("a").start().end()
        attribute_sources.clear()

    with TracerProvider().get_tracer("bench").start_as_current_span("span"):
        yield "trace ids on an activity", traced, activity(prov)
    with (folder / "carried.log").open("w") as file:
        renderer = structlog.processors.JSONRenderer()
        structlog.configure([renderer], logger_factory=structlog.WriteLoggerFactory(file))
        loguru.logger.configure(handlers=[{"sink": file}])
        others = {
            "structlog carrying": ProvenanceLogger(curator.integrations.structlog.carrier("s")),
            "loguru carrying": ProvenanceLogger(curator.integrations.loguru.carrier("l")),
            "PROV-N in": ProvenanceLogger(file_logger(folder / "provn.log"), ProvNSerializer()),
        }
        for name, other in others.items():
            yield f"{name} an activity's 2 lines", activity(other), activity(prov)
            other.close()


def _sql(prov: ProvenanceLogger, folder: Path) -> Iterator[Case]:
    """Yield the SQL cases. A connection with its events turned off serves as the plain one."""
    engines = [sqlalchemy.create_engine(f"sqlite:///{folder}/{name}.db") for name in "ab"]
    sql.instrument()
    plain, ours = (engine.connect() for engine in engines)
    plain._has_events = engines[0]._has_events = False
    for connection in (plain, ours):
        connection.exec_driver_sql("PRAGMA synchronous = OFF")
        for table in ("stock", "orders"):
            connection.exec_driver_sql(f"CREATE TABLE {table} (n INT)")

    def query(connection: Any) -> None:
        connection.exec_driver_sql("SELECT n FROM stock WHERE n = ?", (1,)).all()

    def request(connection: Any) -> None:
        with prov.activity("order"):
            query(connection)
            connection.exec_driver_sql("INSERT INTO orders VALUES (?)", (1,))
            connection.commit()

    pair = ours, plain
    yield "the SQL hooks outside an activity", *(partial(query, each) for each in pair)
    yield "reading one table and writing another", *(partial(request, each) for each in pair)
    with prov.activity("queries"):
        yield "each further query of a table", *(partial(query, each) for each in pair)
    for connection in pair:
        connection.close()
        connection.engine.dispose()


def _files(prov: ProvenanceLogger, folder: Path) -> Iterator[Case]:
    """Yield the cases of files. They come last, since an audit hook cannot be taken off."""
    files.instrument()
    (source := folder / "source.txt").write_bytes(b"x" * 1000)

    def copy(is_seen: bool) -> None:
        with prov.activity("copy") as step, inside(step if is_seen else None):
            (folder / "copy.txt").write_bytes(source.read_bytes())

    yield "reading one small file and writing another", lambda: copy(True), lambda: copy(False)
    yield "the audit hook outside an activity", lambda: on_event("open", ()), lambda: None
