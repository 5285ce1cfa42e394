"""`connect`: opens the stores that a URL names."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Self

from curator.store.graph_store import GraphStore
from curator.store.log_store import LogStore


@dataclass(frozen=True)
class Database:
    graph: GraphStore
    logs: LogStore
    close: Callable[[], None]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def connect(
    url: str | os.PathLike[str],
    graph: str | os.PathLike[str] | None = None,
    *,
    create: bool = True,
    lock_wait: float = 60,
) -> Database:
    """Open the store at a path or an SQLAlchemy URL. `graph` puts the graph elsewhere.

    With `create=False`, a store that does not exist is a StoreError. So is a write that
    has waited `lock_wait` seconds for another.
    """
    # SQLAlchemy is slow to import, and not every user of the interfaces opens a store.
    from curator.store.sql.engine import SqlDatabase
    from curator.store.sql.graph import SqlGraphStore
    from curator.store.sql.logs import SqlLogStore

    with ExitStack() as opened:
        for_logs = for_graph = opened.enter_context(SqlDatabase(os.fspath(url), create, lock_wait))
        if graph is not None:
            for_graph = opened.enter_context(SqlDatabase(os.fspath(graph), create, lock_wait))
        return Database(SqlGraphStore(for_graph), SqlLogStore(for_logs), opened.pop_all().close)
