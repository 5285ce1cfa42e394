"""Interning: each id, service, host and so on is stored once and known by an integer key."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, select

from curator.store.sql import sqlite
from curator.store.sql.counters import reserve
from curator.store.sql.schema import names

NONE = 0
_CACHED_KEYS = 50_000
_KEYS_OF = f'SELECT name, "key" FROM {names.name} WHERE name IN '


class Names:
    """A committed name keeps its key, so recent ones are remembered."""

    def __init__(self) -> None:
        self._committed: dict[str, int] = {}
        self._uncommitted: dict[Connection, dict[str, int]] = {}

    @contextmanager
    def assigning(self, connection: Connection) -> Iterator[None]:
        """Spans a write transaction, so that keys which it rolls back are not remembered."""
        seen = self._uncommitted[connection] = {}
        try:
            yield
        finally:
            del self._uncommitted[connection]
        if len(self._committed) > _CACHED_KEYS:
            self._committed = {}
        self._committed.update(seen)

    def known(self, connection: Connection, wanted: Iterable[str]) -> dict[str, int]:
        """The keys of those names that have one."""
        committed, wanted = self._committed, set(wanted)
        keys = {name: committed[name] for name in wanted if name in committed}
        missing = sorted(wanted.difference(keys))
        cursor = connection.connection.cursor()
        for start in range(0, len(missing), sqlite.MAX_PARAMETERS):
            some = missing[start : start + sqlite.MAX_PARAMETERS]
            cursor.execute(f"{_KEYS_OF}({','.join('?' * len(some))})", some)
            keys.update(cursor.fetchall())
        return keys

    def intern(
        self, connection: Connection, wanted: Collection[str]
    ) -> tuple[dict[str, int], range]:
        """The keys of these distinct names, and which of the keys are new."""
        keys = self.known(connection, wanted)
        new_keys = range(0)
        if len(keys) < len(wanted):
            new = [name for name in wanted if name not in keys]
            new_keys = reserve(connection, "names", len(new))
            sqlite.insert_rows(connection, names, zip(new_keys, new, strict=True))
            keys.update(zip(new, new_keys, strict=True))
        self._uncommitted[connection].update(keys)
        return keys, new_keys


def names_of(connection: Connection, keys: Collection[int]) -> dict[int, str]:
    found = select(names.c.key, names.c.name).where(sqlite.among(names.c.key, "keys", keys))
    return dict(connection.execute(found).all())
