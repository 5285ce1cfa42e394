"""Works out which table a statement's name means, and what OpenLineage calls it."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from curator.integrations.sql.statements import Dialect, Name, Statement


class Table(NamedTuple):
    # A table that only its own connection can see has no namespace, and is no dataset.
    namespace: str | None
    name: str


class Catalog:
    """One connection's view of the tables. The hooks run the queries that it asks for."""

    dialect: Dialect

    def __init__(self) -> None:
        self._temporary: set[str] = set()

    def query_for(self, names: Iterable[Name]) -> str | None:
        """Return the query whose rows `learn` needs before these names can be resolved, if any."""
        return None

    def learn(self, rows: Iterable[Sequence[Any]]) -> None:
        """Take in the rows of that query."""

    def reset(self, statement: Statement | None = None) -> None:
        """Forget what a setting, or a change of the tables, may have made wrong."""

    def table(self, name: Name) -> Table | None:
        """Return the table of this name, or None if it is the system's or does not exist."""
        raise NotImplementedError

    def note_temporary(self, name: Name, exists: bool) -> None:
        if exists:
            self._temporary.add(name.table)
        elif name.schema in (None, "temp"):
            self._temporary.discard(name.table)


class PostgresCatalog(Catalog):
    """Asks the server, since a name means the first table of that name on the search path."""

    dialect = "postgres"
    _MOST_NAMES = 5000

    def __init__(self, host: str, port: int, database: str) -> None:
        super().__init__()
        self._namespace, self._database = f"postgres://{_address(host, port)}", database
        self._schemas: dict[str, str] = {}

    def query_for(self, names: Iterable[Name]) -> str | None:
        if len(self._schemas) > self._MOST_NAMES:
            self._schemas.clear()
        bare = {name.table for name in names if not name.schema}
        if not (unknown := bare - self._schemas.keys()):
            return None
        escaped = (name.replace("\\", "\\\\").replace("'", "''") for name in sorted(unknown))
        listed = ", ".join(f"E'{name}'" for name in escaped)
        return (
            "SELECT c.relname, n.nspname FROM pg_catalog.pg_class c"
            " JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace"
            f" WHERE c.relname IN ({listed}) AND pg_catalog.pg_table_is_visible(c.oid)"
        )

    def learn(self, rows: Iterable[Sequence[Any]]) -> None:
        self._schemas |= {row[0]: row[1] for row in rows}

    def reset(self, statement: Statement | None = None) -> None:
        self._schemas.clear()

    def table(self, name: Name) -> Table | None:
        if not (schema := name.schema or self._schemas.get(name.table)):
            return None
        if schema.startswith("pg_temp"):
            return Table(None, name.table)
        if schema == "information_schema" or schema.startswith("pg_"):
            return None
        return Table(self._namespace, f"{self._database}.{schema}.{name.table}")


class MysqlCatalog(Catalog):
    dialect = "mysql"
    _SYSTEM = frozenset({"information_schema", "mysql", "performance_schema", "sys"})

    def __init__(self, host: str, port: int, database: str | None) -> None:
        super().__init__()
        self._namespace, self._database = f"mysql://{_address(host, port)}", database

    def reset(self, statement: Statement | None = None) -> None:
        self._database = (statement and statement.argument) or self._database

    def table(self, name: Name) -> Table | None:
        database = name.schema or self._database
        if name.table in self._temporary and database == self._database:
            return Table(None, name.table)
        if not database or database.lower() in self._SYSTEM or name.table.lower() == "dual":
            return None
        return Table(self._namespace, f"{database}.{name.table}")


class SqliteCatalog(Catalog):
    """OpenLineage has no names for SQLite. These follow dbt's for DuckDB, which is also a file."""

    dialect = "sqlite"

    def __init__(self) -> None:
        super().__init__()
        self._files: dict[str, str] = {}

    def query_for(self, names: Iterable[Name]) -> str | None:
        return None if self._files or not list(names) else "PRAGMA database_list"

    def learn(self, rows: Iterable[Sequence[Any]]) -> None:
        self._files = {row[1].lower(): row[2] for row in rows}

    def reset(self, statement: Statement | None = None) -> None:
        self._files = {}

    def table(self, name: Name) -> Table | None:
        if name.table.startswith(("sqlite_", "pragma_")):
            return None
        if name.schema == "temp" or (not name.schema and name.table in self._temporary):
            return Table(None, name.table)
        schema = name.schema or "main"
        # A database in memory has no file.
        if not (file := self._files.get(schema)):
            return Table(None, f"{schema}.{name.table}")
        return Table(f"sqlite://{file}", f"main.{name.table}")


def _address(host: str, port: int) -> str:
    if not host or host.startswith(("/", "@")):  # a Unix socket
        return f"localhost:{port}"
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
