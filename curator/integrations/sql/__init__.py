"""Records the tables that each activity reads and writes through SQLAlchemy and psycopg."""

from importlib import import_module
from importlib.util import find_spec

__all__ = ["instrument"]

_LIBRARIES = ("psycopg", "sqlalchemy")


def instrument() -> None:
    """Record tables as inputs and outputs of the current activity. Calling it again is harmless."""
    if not find_spec("openlineage_sql"):
        raise ImportError(
            "Recording SQL needs a parser. Install it with `pip install openlineage-sql`, or with "
            "the `sql` extra of curator-logger or curator-prov."
        )
    if not (installed := list(filter(find_spec, _LIBRARIES))):
        raise ImportError("Recording SQL needs SQLAlchemy or psycopg 3, and neither is installed.")
    for name in installed:
        import_module(f"{__name__}.{name}_hooks").install()
