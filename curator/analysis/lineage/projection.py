"""A lineage's links as PROV edges, for a tree, a drawing or JSON.

A graph has one vertex for an entity, though a lineage may hold several generations of it. The
vertex stands for the nearest one. Each other one becomes an edge from its reader straight to its
maker, so that no false route and no cycle appears.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, pairwise
from operator import attrgetter
from typing import TypeAlias

from curator.analysis.lineage.links import Node, NodeLink, Role
from curator.model.prov.edges import Edge
from curator.model.prov.relations import Used, WasInfluencedBy, WasInformedBy
from curator.model.prov.vocabulary import ENCLOSED, INFERRED, THROUGH

Onward: TypeAlias = Mapping[Node, list[NodeLink]]


def project(reached: Mapping[Node, Node | None], onward: Onward, upstream: bool) -> Iterator[Edge]:
    starts = {node.id for node, before in reached.items() if before is None}
    if not upstream:
        onward = {node: list(_past_enclosing(links, onward)) for node, links in onward.items()}
    hidden = _other_generations(reached, onward)
    nesting = sorted(set(_nesting_shown(starts, onward, upstream)))
    for inner, outer in nesting:
        yield WasInfluencedBy(inner, outer, attributes={INFERRED: True, ENCLOSED: True})
    # Downstream, the walk may come back to a start: to a later generation, or to a job's end.
    jobs = {outer for _, outer in nesting}
    for node, links in onward.items():
        for link in links if links and node not in hidden else ():
            far, edge = link.far, link.edge
            if edge and hidden and far in hidden:
                yield from _past(node, link, hidden, onward, upstream)
            elif edge and (upstream or not (far.id in starts and (far.maker or far.id in jobs))):
                yield edge


def _past_enclosing(links: list[NodeLink], onward: Onward) -> Iterator[NodeLink]:
    """Yield the links, with those to a job's input redirected to the steps that inherit it."""
    for link in links:
        if not (link.edge and link.far.uses):
            yield link
            continue
        for heir in onward[link.far]:
            yield NodeLink(
                heir.far, Used(heir.far.id, link.edge.target, attributes={INFERRED: True})
            )


def _other_generations(reached: Mapping[Node, Node | None], onward: Onward) -> set[Node]:
    """Return the generations that were reached by a different edge from the nearest one."""
    if len({node.id for node in reached}) == len(reached):
        return set()
    by_id = defaultdict(list)
    for node in reached:
        if node.role is Role.WHOLE:
            by_id[node.id].append(node)
    hidden = set[Node]()
    for nearest, *others in by_id.values():
        others = [node for node in others if node.maker != nearest.maker]
        if others and (before := reached[nearest]):
            edge = next((link.edge for link in onward[before] if link.far == nearest), None)
            hidden |= set(others) - {link.far for link in onward[before] if link.edge == edge}
        elif others:
            hidden.update(node for node in others if reached[node])
    return hidden


def _nesting_shown(starts: set[str], onward: Onward, upstream: bool) -> Iterator[tuple[str, str]]:
    """Yield (inner, outer) for the steps that no other edge joins to the rest."""
    if all(map(attrgetter("edge"), chain.from_iterable(onward.values()))):
        return
    joined = starts | {link.far.id for links in onward.values() for link in links if link.edge}
    for node, links in onward.items():
        around = [link.far.id for link in links if not link.edge]
        # Upstream, a step links to each of the steps around it, innermost first.
        pairs = pairwise([node.id, *around]) if upstream else ((id, node.id) for id in around)
        yield from (pair for pair in pairs if pair[upstream] not in joined)


def _past(
    near: Node, link: NodeLink, hidden: set[Node], onward: Onward, upstream: bool
) -> Iterator[Edge]:
    """Yield the edges that lead past a hidden generation."""
    assert link.edge
    waiting, seen = [] if link.is_implied else [link.far], {link.far}
    while waiting:
        for beyond in onward[waiting.pop()]:
            if beyond.is_implied or beyond.far in seen or not beyond.edge:
                continue
            seen.add(beyond.far)
            if beyond.far in hidden:
                waiting.append(beyond.far)
                continue
            relations = {link.edge.relation, beyond.edge.relation}
            relation = WasInformedBy if relations == {"used", "wasGeneratedBy"} else WasInfluencedBy
            ends = (near.id, beyond.far.id) if upstream else (beyond.far.id, near.id)
            if near.id != beyond.far.id:
                yield relation(*ends, attributes={INFERRED: True, THROUGH: link.far.id})
