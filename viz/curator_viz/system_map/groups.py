"""Chooses what a map draws: every name if they are few, or else a group for each service or job."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from curator.analysis.system_map.nodes import STATES, MapNode, State
from curator_viz.address import Address
from curator_viz.graph.lineage import MOST_NODES

# More names than this are grouped, where they can be.
READABLE = 60
# An address cannot hold an empty value, so this stands for no service and for no job.
NONE = "(none)"


class Place(NamedTuple):
    service: str
    # None stands for the whole service.
    job: str | None = None

    @property
    def key(self) -> str:
        return f"group:{self!r}"


@dataclass
class MapView:
    # The nodes that the address asks for, whether or not they are grouped.
    inside: list[MapNode]
    # The nodes that are drawn by themselves, and the groups.
    nodes: list[MapNode] = field(default_factory=list)
    groups: dict[Place, list[MapNode]] = field(default_factory=lambda: defaultdict(list))
    # The keys of each effect and its cause.
    links: list[tuple[str, str]] = field(default_factory=list)
    # How many nodes there was no room for.
    cut: int = 0


def worst_state(nodes: list[MapNode]) -> State:
    return min((node.state for node in nodes), key=STATES.index)


def view_of(nodes: list[MapNode], here: Address) -> MapView:
    service, job, text = here.get("service"), here.get("job"), (here.get("name") or "").casefold()
    view = MapView(
        [
            node
            for node in nodes
            if service in (None, node.service or NONE)
            and job in (None, node.job or NONE)
            and text in node.name.casefold()
        ]
    )
    own, places = {node.key for node in view.inside}, _places(view.inside)
    pairs = [(node.key, cause) for node in nodes for cause in node.causes]
    pairs = [pair for pair in pairs if not own.isdisjoint(pair)]
    beside = {key for pair in pairs for key in pair} - own
    # What they depend on, and what depends on them, is drawn by name too if there is room.
    is_roomy = not places and len(own) + len(beside) <= READABLE and bool(text)

    def outer_place(node: MapNode) -> Place:
        is_near = job and service == (node.service or NONE)
        return Place(node.service or NONE, (node.job or NONE) if is_near else None)

    # A neighbour's group has all its members, so that it shows the same state as on the whole map.
    outer = {outer_place(node) for node in nodes if node.key in beside and not is_roomy}
    drawn_as = {}
    for node in sorted(nodes, key=lambda node: STATES.index(node.state)):
        place = places.get(node.key)
        if node.key not in own and outer_place(node) in outer:
            place = outer_place(node)
        if place:
            view.groups[place].append(node)
            drawn_as[node.key] = place.key
        elif node.key in own or node.key in beside:
            view.cut += len(view.nodes) == MOST_NODES
            if len(view.nodes) < MOST_NODES:
                view.nodes.append(node)
                drawn_as[node.key] = node.key
    # The layout follows the order of the nodes, and must not move when only a state has changed.
    view.nodes.sort(key=lambda node: node.key)
    view.groups = dict(sorted(view.groups.items(), key=lambda group: group[0].key))
    ends = {(drawn_as[a], drawn_as[b]) for a, b in pairs if a in drawn_as and b in drawn_as}
    view.links = sorted((effect, cause) for effect, cause in ends if effect != cause)
    return view


def _places(nodes: list[MapNode]) -> dict[str, Place]:
    """Return each node's group by its key, or nothing if they need not or cannot be grouped."""
    by_service = {node.key: Place(node.service or NONE) for node in nodes}
    by_job = {node.key: Place(node.service or NONE, node.job or NONE) for node in nodes}
    for places in (by_service, by_job) if len(nodes) > READABLE else ():
        if len(set(places.values())) > 1:
            return places
    return {}
