"""Which events an address asks for."""

from datetime import tzinfo

from curator.analysis.lineage_logs import are_linked, logs_of
from curator.analysis.listing import Listing
from curator.analysis.naming import UnknownName
from curator.analysis.search import read_pair
from curator.formats.logs.levels import level_of_word
from curator.formats.logs.timestamps import read_moment
from curator.store import Database, LogFilter
from curator_viz.address import Address
from curator_viz.graph.gathering import ids_of

FILTERS = ("level", "service", "host", "log", "field", "origin", "since", "until", "text", "prov")
PARAMETERS = ("view", "q", "id", "of", "scope", "dir", "order", "live", *FILTERS)


def open_listing(database: Database, address: Address, as_of: int, zone: tzinfo | None) -> Listing:
    since, until = (address.get(name) for name in ("since", "until"))
    fields, text = address.all("field"), address.get("text")
    if address.page == "search" and (asked := address.get("q")):
        fields, text = ([*fields, asked], text) if is_pair(asked) else (fields, asked)
    level = address.get("level")
    where = LogFilter(
        level=level and (level_of_word(level) or level),
        services=address.all("service"),
        hosts=address.all("host"),
        logs=address.all("log"),
        origins=address.all("origin"),
        fields=dict(map(read_pair, fields)),
        since=read_moment(since, zone) if since else None,
        until=read_moment(until, zone) if until else None,
        text=text,
        provenance=bool(address.get("prov")),
        as_of=as_of,
    )
    if names := address.all("of") or address.all("id"):
        scope = scope_of(address)
        ids = _ids(database, names)
        where = logs_of(
            database.graph, ids, where, upstream=scope == "up", downstream=scope == "down"
        )
    usual = ("oldest", "newest") if address.page == "lineage" else ("newest", "oldest")
    is_newest_first = address.choice("order", *usual) == "newest" or bool(address.get("live"))
    return Listing(database.logs, where, is_newest_first)


def scope_of(address: Address) -> str:
    """controls.js has the same default."""
    usual = "down" if address.get("dir") == "down" else "up"
    return address.choice("scope", *dict.fromkeys([usual, "own", "up", "down"]))


def is_pair(text: str) -> bool:
    name, equals, _ = text.partition("=")
    return bool(equals) and name.split() == [name]


def _ids(database: Database, names: list[str]) -> list[str]:
    try:
        return ids_of(database.graph, names)
    except UnknownName:
        if are_linked(database.logs, names):
            return names
        raise
