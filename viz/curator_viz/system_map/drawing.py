"""The map as Cytoscape elements, and as a table."""

from collections import Counter
from typing import Any

from dash import html

from curator.analysis.descriptions import Describer, counted, length_of_time
from curator.analysis.system_map.nodes import TROUBLED, MapNode
from curator.analysis.system_map.wording import short_names, volume_text
from curator_viz.address import Address
from curator_viz.graph.elements import DrawnLink, node_data, placed, title_lines
from curator_viz.status import badge, look_of
from curator_viz.system_map.groups import NONE, MapView, Place, worst_state
from curator_viz.widgets import attributes, change, cut, shape, table

SHAPES = {"step": "activity", "dataset": "entity"}


class MapDrawing:
    def __init__(self, view: MapView, now: int, here: Address, words: Describer) -> None:
        self._view, self._now, self._here = view, now, here
        self.names = short_names([*{n.key: n for n in (*view.inside, *view.nodes)}.values()], words)

    def elements(self) -> list[dict[str, Any]]:
        has_services = len({node.service for node in self._view.nodes}) > 1
        nodes = {node.key: self._node(node, has_services) for node in self._view.nodes}
        nodes |= {place.key: self._group(place, own) for place, own in self._view.groups.items()}
        return placed(nodes, [DrawnLink(*ends, {"isPlain": True}) for ends in self._view.links])

    def age(self, node: MapNode) -> str:
        return "" if node.time is None else f"{age_text(max(self._now - node.time, 0))} ago"

    def table(self) -> html.Table:
        """List every name, also those that the drawing groups, the worst first."""

        def row(node: MapNode) -> list[Any]:
            name = [
                shape(SHAPES[node.kind]),
                html.Span(cut(self.names[node.key], 200), className="name"),
            ]
            return [
                change(name, self._here, "vertex", node=node.key),
                cut(node.service or "", 60),
                badge(node.state) if node.state != "unknown" else None,
                self.age(node),
                volume_text(node),
                html.A("History", href=node.link),
            ]

        nodes = sorted(self._view.inside, key=lambda node: node.state not in TROUBLED)
        headings = "Name", "Service", "Status", "Latest", "Volume", ""
        return table(headings, map(row, nodes), [attributes(data_key=n.key) for n in nodes])

    def _node(self, node: MapNode, has_services: bool) -> dict[str, Any]:
        tone, sign = look_of(node.state)
        amount = volume_text(node).partition(", ")[0]
        lines = [
            *title_lines(self.names[node.key]),
            f"in {node.service}" if has_services and node.service and node.kind == "step" else "",
            self.age(node),
            amount,
        ]
        # A dataset that is as it should be needs no mark, as its step has one.
        sign = "" if (node.kind, node.state) == ("dataset", "ok") else sign
        data = node_data(node.key, SHAPES[node.kind], lines, tone, sign)
        return data | {"hint": cut(node.name, 300), "changes": {"node": node.key}}

    def _group(self, place: Place, nodes: list[MapNode]) -> dict[str, Any]:
        kinds, state = Counter[str](node.kind for node in nodes), worst_state(nodes)
        tone, sign = look_of(state)
        name = place.job if place.job not in (None, NONE) else place.service
        troubled = sum(node.state == state for node in nodes) if state in TROUBLED else 0
        lines = [
            *title_lines(f"{name}, in no job" if place.job == NONE else name or ""),
            *(counted(kinds[kind], kind) for kind in SHAPES if kinds[kind]),
            f"{troubled:,} {state}"
            if troubled
            else self.age(max(nodes, key=lambda n: n.time or 0)),
        ]
        opening = {"service": place.service, "job": place.job, "node": None}
        # A neighbour's group has no name that matches, so opening it drops the filter.
        opening |= {} if any(node.key in self.names for node in nodes) else {"name": None}
        data = node_data(place.key, "group", lines, tone, sign)
        return data | {"hint": f"Open {cut(name or '', 300)}", "changes": opening, "isFold": True}


def age_text(micros: int) -> str:
    """Return a length of time in one unit, which is exact enough for an age."""
    number, unit, *_ = length_of_time(max(micros, 1_000_000)).split()
    return f"{number.partition('.')[0]} {unit}"
