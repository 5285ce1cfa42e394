"""The translation of an address into a selection of log events."""

from typing import Any

from curator.analysis.event_list import Order
from curator_viz.address import Address

FILTERS = (
    "level",
    "service",
    "host",
    "log",
    "field",
    "origin",
    "since",
    "until",
    "text",
    "pattern",
    "prov",
)


def selection_in(address: Address) -> dict[str, Any]:
    """Return the parameters of a `LogSelection`."""
    names = address.all("of") or address.all("id")
    way = scope_of(address) if names else None
    return {
        **{name: address.all(name) for name in ("service", "host", "log", "origin", "field")},
        **{name: address.get(name) for name in ("level", "since", "until", "pattern")},
        "grep": address.get("text"),
        "search": address.get("q"),
        "provenance": bool(address.get("prov")),
        "id": names or None,
        "at": address.get("when"),
        "upstream": way == "up",
        "downstream": way == "down",
        "nested": way == "own",
        "history": address.number("history") or 0,
        "all_edges": bool(address.get("edges")),
    }


def order_of(address: Address) -> Order:
    """Return the list's order. Live goes by arrival, because the services' clocks may differ."""
    usual = ("oldest", "newest") if address.page == "lineage" else ("newest", "oldest")
    if address.get("live"):
        return "arrival"
    return "newest" if address.choice("order", *usual) == "newest" else "oldest"


def scope_of(address: Address) -> str:
    """Return whose lines to list: "own", "up" or "down". controls.js has the same default."""
    usual = "down" if address.get("dir") == "down" else "up"
    return address.choice("scope", *dict.fromkeys([usual, "own", "up", "down"]))
