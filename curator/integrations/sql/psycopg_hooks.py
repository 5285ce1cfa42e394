"""Wraps the methods by which psycopg 3 runs statements and ends transactions, sync and async."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, asynccontextmanager, closing, contextmanager
from functools import cache, partial, wraps
from typing import Any

import psycopg

from curator.emit.faults import exception_describers
from curator.integrations.sql.errors import describe
from curator.integrations.sql.psycopg_calls import (
    Call,
    Commit,
    EnterBlock,
    Execute,
    ExitBlock,
    Queries,
    Rollback,
    Stream,
    Sync,
)
from curator.integrations.sql.session import never_raising

# It is given the arguments of the method that is called.
MakeCall = Callable[..., Call]


@cache
def install() -> None:
    exception_describers.add(describe)
    for prefix, method, block, stream, enter, exit in (
        ("", _method, _block, _stream, "__enter__", "__exit__"),
        ("Async", _method_async, _block_async, _stream_async, "__aenter__", "__aexit__"),
    ):
        hooks: list[tuple[str, tuple[str, ...], Callable[..., Any], MakeCall]] = [
            ("Cursor", ("execute", "executemany"), method, Execute),
            ("Cursor", ("copy",), block, Execute),
            ("Cursor", ("stream",), stream, Stream),
            ("ServerCursor", ("execute",), method, partial(Execute, is_counted=False)),
            ("Connection", ("commit", "tpc_commit"), method, Commit),
            ("Connection", ("rollback", "tpc_rollback", "close"), method, Rollback),
            ("Connection", ("pipeline",), block, Sync),
            ("Pipeline", ("sync",), method, lambda pipeline: Sync(pipeline._conn)),
            ("Transaction", (enter,), method, EnterBlock),
            ("Transaction", (exit,), method, ExitBlock),
        ]
        for kind, names, wrap, make in hooks:
            owner = getattr(psycopg, prefix + kind)
            for name in names:
                inner = getattr(owner, name)
                setattr(owner, name, wraps(inner)(wrap(inner, make)))


def _method(inner: Any, make: MakeCall) -> Any:
    def method(*arguments: Any, **options: Any) -> Any:
        with _following(make, arguments, options):
            return inner(*arguments, **options)

    return method


def _method_async(inner: Any, make: MakeCall) -> Any:
    async def method(*arguments: Any, **options: Any) -> Any:
        async with _following_async(make, arguments, options):
            return await inner(*arguments, **options)

    return method


def _block(inner: Any, make: MakeCall) -> Any:
    @contextmanager
    def block(*arguments: Any, **options: Any) -> Iterator[Any]:
        with _following(make, arguments, options), inner(*arguments, **options) as value:
            yield value

    return block


def _block_async(inner: Any, make: MakeCall) -> Any:
    @asynccontextmanager
    async def block(*arguments: Any, **options: Any) -> AsyncIterator[Any]:
        async with (
            _following_async(make, arguments, options),
            inner(*arguments, **options) as value,
        ):
            yield value

    return block


def _stream(inner: Any, make: MakeCall) -> Any:
    def stream(*arguments: Any, **options: Any) -> Iterator[Any]:
        with (
            _following(make, arguments, options) as call,
            closing(inner(*arguments, **options)) as rows,
        ):
            for row in rows:
                if isinstance(call, Stream):
                    call.fetched += 1
                yield row

    return stream


def _stream_async(inner: Any, make: MakeCall) -> Any:
    async def stream(*arguments: Any, **options: Any) -> AsyncIterator[Any]:
        async with (
            _following_async(make, arguments, options) as call,
            aclosing(inner(*arguments, **options)) as rows,
        ):
            async for row in rows:
                if isinstance(call, Stream):
                    call.fetched += 1
                yield row

    return stream


@contextmanager
def _following(make: MakeCall, arguments: Any, options: Any) -> Iterator[Call | None]:
    if not (call := _call(make, arguments, options)):
        yield None
        return
    _run(call, call.before())
    try:
        yield call
    except BaseException as error:
        _run(call, call.failed(error))
        raise
    _run(call, call.after())


@asynccontextmanager
async def _following_async(
    make: MakeCall, arguments: Any, options: Any
) -> AsyncIterator[Call | None]:
    if not (call := _call(make, arguments, options)):
        yield None
        return
    await _run_async(call, call.before())
    try:
        yield call
    except BaseException as error:
        await _run_async(call, call.failed(error))
        raise
    await _run_async(call, call.after())


def _call(make: MakeCall, arguments: Any, options: Any) -> Call | None:
    with never_raising():
        call = make(*arguments, **options)
        return None if call.connection.closed else call
    return None


def _run(call: Call, queries: Queries) -> None:
    """Run a hook's catalog queries as psycopg runs its own, which opens no transaction."""
    connection = call.connection
    with never_raising():
        for query in queries:
            with connection.lock:
                call.learn(connection.wait(connection._exec_command(query)))


async def _run_async(call: Call, queries: Queries) -> None:
    connection = call.connection
    with never_raising():
        for query in queries:
            async with connection.lock:
                call.learn(await connection.wait(connection._exec_command(query)))
