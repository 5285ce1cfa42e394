"""Finds a vertex by the name that the map gives to a series of files, such as `inbox/*.csv`."""

from curator.analysis.names import Resolved, UnknownName
from curator.analysis.system_map.answer import system_map
from curator.model.times import EARLIEST
from curator.store import Database


def resolve_series(database: Database, name: str, at: int | None) -> Resolved:
    """Return the latest member of the series whose name is this, or ends in this after a slash."""
    nodes = system_map(database, EARLIEST, at, compare=False).nodes
    found = [node for node in nodes if f"/{node.name}".replace("\\", "/").endswith(f"/{name}")]
    if not found:
        raise UnknownName(f"Nothing is named {name!r}. A `*` works only as `curator map` shows it.")
    if len(found) > 1:
        listed = "".join(f"\n  {node.name}" for node in found[:5])
        raise UnknownName(f"{name!r} could be any of these. Give more of it.{listed}")
    return Resolved(found[0].latest, [], is_by_part=True)
