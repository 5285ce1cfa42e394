"""The broad type of an Arrow column, as Parquet files and Arrow tables have them."""

from typing import Any

from curator.model.statistics.tables import BINARY, BOOLEAN, NESTED, NUMBER, OTHER, TEXT, TIME

# Each broad type, and how the names of its Arrow types begin.
_PREFIXES = {
    NUMBER: ("int", "uint", "halffloat", "float", "double", "decimal"),
    TEXT: ("string", "large_string"),
    BOOLEAN: ("bool",),
    TIME: ("date", "time", "duration"),
    BINARY: ("binary", "large_binary", "fixed_size_binary"),
    NESTED: ("list", "large_list", "fixed_size_list", "struct", "map"),
}


def broad_type(arrow_type: Any) -> str | None:
    name = str(arrow_type)
    if name == "null":
        return None
    if name.startswith("dictionary"):
        return broad_type(arrow_type.value_type)
    return next((broad for broad, own in _PREFIXES.items() if name.startswith(own)), OTHER)
