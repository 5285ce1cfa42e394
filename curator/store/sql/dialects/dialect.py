"""What differs from one SQL database to the next. Each has a module that fills this in."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, Engine, FromClause, Select, Table, func, select

from curator.store.sql.schema import Columns

OnConflict = Literal["FAIL", "IGNORE", "REPLACE"]
# A writer that is silent for this long is cut off, so that its lock does not stop the others.
SILENT_WRITER_SECONDS = 120


class ViewParts(NamedTuple):
    """The fragments of SQL that `views` needs. In the templates, {} stands for a column."""

    create: str
    timestamp: str
    json: str
    # A join of `v`, a vertex, to one row for each value of each attribute. The next two fields
    # select that row's name and value.
    attribute_rows: str
    attribute_name: str
    attribute_value: str
    # An edge's attributes, from `e.detail`.
    edge_attributes: str
    # A template for text that is a literal in the view.
    constant: str = "{}"


class Dialect(ABC):
    """One database's way to connect, to lock, to insert in bulk and to phrase a few conditions."""

    # The store's name in messages.
    shown: str
    engine: Engine
    # The exceptions that the driver raises.
    errors: tuple[type[Exception], ...]
    is_remote = True
    max_parameters = 10_000
    # Whether a LIMIT outside a recursive query ends the recursion.
    limit_ends_recursion = True
    # Whether DISTINCT on an index's first column skips from one value to the next by itself.
    has_loose_scan = False

    @abstractmethod
    def view_parts(self) -> ViewParts: ...

    def drop_cached_pages(self, connection: Connection) -> None:
        """Free what a scan has left in this process's cache, if the database keeps one there."""
        return

    def begin_lookups(self, connection: Connection) -> None:
        """Prepare the connection for reads that an index should answer."""
        return

    @abstractmethod
    def begin_writing(self, connection: Connection) -> None:
        """Begin a transaction, and wait until no other writer has one."""

    @abstractmethod
    def migrating(self, connection: Connection) -> AbstractContextManager[None]:
        """Hold a lock that needs no table while the schema changes, and commit at the end."""

    @abstractmethod
    def insert(self, cursor: Any, table: Table, columns: Columns, on_conflict: OnConflict) -> int:
        """Insert into the table's first columns, and return how many rows went in.

        With REPLACE, the count is not reliable.
        """

    @abstractmethod
    def space(self, connection: Connection) -> tuple[int, int | None]:
        """Return the bytes that the store takes and, if known, the bytes that it can grow by."""

    def own_schema(self, connection: Connection) -> str | None:
        """Return the schema that the store must be in, or None to use unqualified names."""
        return None

    def scrub(self, connection: Connection) -> bool:
        """Overwrite the bytes of deleted rows. Return False if that cannot be done."""
        return False

    def read_columns(self, statement: Select[Any], fetch: Any) -> list[Any]:
        """Return the statement's result as columns. `fetch` returns a statement's rows."""
        return list(zip(*fetch(statement), strict=True)) or [()] * len(statement.selected_columns)

    @abstractmethod
    def key_list(self, keys: Collection[int]) -> object:
        """Encode any number of keys as one parameter, for `among` and `listed`."""

    @abstractmethod
    def listed(self, name: str, keys: Collection[int] = ()) -> FromClause:
        """Return the name keys in the parameter `name` as a table with the column `value`."""

    def among(
        self, column: ColumnElement[Any], name: str, keys: Collection[int] = ()
    ) -> ColumnElement[bool]:
        """Return the condition that the column is among the keys in the parameter `name`."""
        return column.in_(select(self.listed(name, keys).c.value))

    def among_texts(self, texts: list[str]) -> tuple[str, Sequence[object]]:
        """Return raw SQL that tests the preceding column for these texts, and its parameters."""
        mark = "?" if self.engine.dialect.paramstyle == "qmark" else "%s"
        return f"IN ({','.join([mark] * len(texts))})", texts

    def keyed(self, found: Select[Any], column: ColumnElement[Any], name: str) -> Select[Any]:
        """Narrow `found` to rows whose column is among the distinct keys of parameter `name`."""
        return found.where(self.among(column, name))

    def is_in(self, column: ColumnElement[Any], found: Select[Any]) -> ColumnElement[bool]:
        """Return `column IN found`, phrased for a test of many rows that few of them pass."""
        return column.in_(found)

    def contains(self, column: ColumnElement[Any], text: str) -> ColumnElement[bool]:
        # LIKE stops at a NUL.
        return func.instr(column, text) > 0

    def byte_at(self, column: ColumnElement[Any], offset: ColumnElement[int]) -> ColumnElement[int]:
        """Return the value of one byte of a binary column. The first has the offset 0."""
        return func.ascii(func.substr(column, offset + 1, 1))

    def lower(self, column: ColumnElement[Any]) -> ColumnElement[Any]:
        """Lower-case the column. Any ASCII text found in it is also found after `str.lower`."""
        return func.lower(column)

    def count_where(self, condition: ColumnElement[bool]) -> ColumnElement[int]:
        return func.count().filter(condition)

    def is_deadlock(self, error: BaseException) -> bool:
        return False

    def cause(self, error: BaseException) -> str:
        """Return the reason for a driver's error, in words for the user."""
        return str(error)
