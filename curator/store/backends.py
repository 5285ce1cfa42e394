"""Finds the backend for a URL's scheme, and opens it."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from curator.store.errors import StoreError
from curator.store.graph_store import GraphStore
from curator.store.locations import scheme_of
from curator.store.log_store import LogStore

ENTRY_POINTS = "curator.backends"

# The module, and the extra that installs its driver.
_POSTGRESQL = "curator.store.sql.dialects.postgresql", "postgresql"
_MYSQL = "curator.store.sql.dialects.mysql", "mysql"
_VALKEY = "curator.store.valkey.graph", "valkey"
_BUILT_IN = {
    "sqlite": ("curator.store.sql.dialects.sqlite", None),
    **dict.fromkeys(["postgresql", "postgres"], _POSTGRESQL),
    **dict.fromkeys(["mysql", "mariadb"], _MYSQL),
    **dict.fromkeys(["valkey", "valkeys", "redis", "rediss"], _VALKEY),
    "accumulo": ("curator.store.accumulo.graph", "accumulo"),
}


@dataclass(frozen=True)
class Backend:
    """An open store. One that keeps only the graph has no `logs`."""

    graph: GraphStore
    logs: LogStore | None
    close: Callable[[], None]


def open_backend(url: str, create: bool, lock_wait: float) -> Backend:
    backend: Backend = _opener(scheme_of(url))(url, create=create, lock_wait=lock_wait)
    return backend


def _opener(scheme: str) -> Callable[..., Backend]:
    if scheme in _BUILT_IN:
        module, extra = _BUILT_IN[scheme]
        load = partial(pkgutil.resolve_name, f"{module}:open_store")
        remedy = f"Install Curator with the extra [{extra}]: pip install '.[{extra}]' in its folder"
    else:
        from importlib import metadata  # It is slow to import.

        added = metadata.entry_points(group=ENTRY_POINTS)
        if scheme not in added.names:
            known = ", ".join(sorted({*_BUILT_IN, *added.names}))
            raise StoreError(f"Curator has no {scheme} store. Give a path, or a URL for: {known}.")
        load, remedy = partial(added[scheme].load), "Install again the package that adds it"
    try:
        opener: Callable[..., Backend] = load()
    except ImportError as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise StoreError(f"The {scheme} store lacks its driver ({cause}). {remedy}.") from error
    return opener
