"""One way in which a run's table is not like those of its baseline."""

from collections.abc import Collection
from typing import NamedTuple

from curator.model.prov.vertices import Vertex

# Each of these may be the cause of those after it. A join on a key that has changed its type loses
# rows, and a loss of rows shifts the share of nulls.
_SORTS = ("no rows", "no column", "type", "all null", "rows", "growth", "nulls", "new column")


class Oddity(NamedTuple):
    sort: str
    # What tells it from others of its sort, such as the name of a column.
    form: str
    # The words that follow the table's name.
    said: str
    # The runs that have the same, and those that could have had it.
    alike: Collection[str]
    among: Collection[str]
    # What this run has, and what the others have.
    values: tuple[str, str]
    # The share of its full weight that it has, and how likely any run is to have such a thing.
    strength: float = 1
    chance: float = 0
    # The table's name, if it is in a database, and the one file of several that has the oddity.
    table: str = ""
    entity: Vertex | None = None
    # The column, if it is about one alone.
    column: str | None = None

    def precedence(self) -> int:
        return _SORTS.index(self.sort)
