"""A deterministic layered layout (Sugiyama's method), with causes on the left."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import fmean
from typing import TypeAlias

import networkx as nx

Point: TypeAlias = tuple[float, float]
Pair: TypeAlias = tuple[str, str]

# A tall drawing has width to spare, and wider gaps make its edges less steep.
_COLUMN_GAP, _WIDEST_GAP, _SCREEN_SHAPE = 34, 170, 1.7
_ROW_GAP = 18
_BEND_HEIGHT = -4
# A longer edge gets no lane of its own through the columns between its ends.
LONGEST_ROUTED = 8
_SWEEPS = 4


@dataclass(frozen=True)
class GraphLayout:
    centres: dict[str, Point]
    columns: dict[str, int]
    # For each (cause, effect), the points that the edge passes through, in that direction.
    bends: dict[Pair, list[Point]]


def lay_out(sizes: Mapping[str, Point], edges: Collection[Pair]) -> GraphLayout:
    """Lay out a graph, given each node's (width, height) and each edge's (cause, effect)."""
    column_of = columns_of(sizes, edges)
    rows = _Rows(sizes, column_of)
    lanes = {edge: rows.connect(edge) for edge in dict.fromkeys(edges) if edge[0] != edge[1]}
    ys = rows.settle()
    widths = [0.0] * len(rows.columns)
    for key, column in column_of.items():
        widths[column] = max(widths[column], sizes[key][0])
    height = max(ys.values(), default=0) - min(ys.values(), default=0)
    spare = (_SCREEN_SHAPE * height - sum(widths)) / max(len(widths) - 1, 1)
    gap = min(max(spare, _COLUMN_GAP), _WIDEST_GAP)
    rights = accumulate(width + gap for width in widths)
    xs = [right - width / 2 for right, width in zip(rights, widths, strict=True)]
    return GraphLayout(
        {key: (xs[column], ys[key]) for key, column in column_of.items()},
        column_of,
        {edge: [(xs[bend[1]], ys[bend]) for bend in bends] for edge, bends in lanes.items()},
    )


def columns_of(nodes: Iterable[str], edges: Iterable[Pair]) -> dict[str, int]:
    """Assign each node a column, so that causes are to the left of their effects."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(edge for edge in edges if edge[0] != edge[1])
    # In this order only an edge that closes a cycle points backwards.
    order = list(nx.dfs_postorder_nodes(graph.reverse(copy=False)))
    rank = {key: position for position, key in enumerate(order)}
    column: dict[str, int] = {}
    for key in order:
        causes = (column[other] for other in graph.pred[key] if rank[other] < rank[key])
        column[key] = max(causes, default=-1) + 1
    # An input belongs beside the step that used it, not at the far left.
    for key in reversed(order):
        effects = [column[other] for other in graph.succ[key] if rank[other] > rank[key]]
        if effects and len(effects) >= graph.in_degree[key]:
            column[key] = min(effects) - 1
    used = {number: position for position, number in enumerate(sorted(set(column.values())))}
    return {key: used[column[key]] for key in order}


class _Rows:
    """The order and vertical position of each column's nodes and edge bends."""

    def __init__(self, sizes: Mapping[str, Point], column_of: dict[str, int]) -> None:
        self._column_of = column_of
        self._heights: dict[Hashable, float] = {key: size[1] for key, size in sizes.items()}
        self.columns: list[list[Hashable]] = [[] for _ in set(column_of.values())]
        for key, column in column_of.items():
            self.columns[column].append(key)
        self._left: dict[Hashable, list[Hashable]] = defaultdict(list)
        self._right: dict[Hashable, list[Hashable]] = defaultdict(list)
        self._ys: dict[Hashable, float] = {}

    def connect(self, edge: Pair) -> list[tuple[Pair, int]]:
        """Add an edge, and return a bend for each column that it crosses, unless it is too long."""
        left, right = sorted(edge, key=self._column_of.__getitem__)
        between = range(self._column_of[left] + 1, self._column_of[right])
        if len(between) >= LONGEST_ROUTED:
            return []
        bends = [(edge, column) for column in between]
        for bend in bends:
            self.columns[bend[1]].append(bend)
            self._heights[bend] = _BEND_HEIGHT
        for before, after in pairwise([left, *bends, right]):
            self._right[before].append(after)
            self._left[after].append(before)
        return bends if left == edge[0] else bends[::-1]

    def settle(self) -> dict[Hashable, float]:
        """Order each column to reduce crossings, and return the y of every node and bend."""
        for column in self.columns:
            self._place(column, dict.fromkeys(column, 0.0))
        for _ in range(_SWEEPS):
            self._sweep(self.columns, self._left)
            self._sweep(self.columns[::-1], self._right)
        for _ in range(_SWEEPS):
            for column in (*self.columns, *self.columns[::-1]):
                self._place(column, {k: self._mean(k, self._left, self._right) for k in column})
        return self._ys

    def _sweep(self, columns: list[list[Hashable]], side: dict[Hashable, list[Hashable]]) -> None:
        for column in columns:
            wanted = {key: self._mean(key, side) for key in column}
            column.sort(key=wanted.__getitem__)
            self._place(column, wanted)

    def _mean(self, key: Hashable, *sides: dict[Hashable, list[Hashable]]) -> float:
        return fmean([self._ys[other] for side in sides for other in side[key]] or [self._ys[key]])

    def _place(self, column: list[Hashable], wanted: Mapping[Hashable, float]) -> None:
        """Place a column's items as near as possible to `wanted`, in order and without overlap.

        Items that would overlap are pooled, and move together.
        """
        heights = [self._heights[key] for key in column]
        offsets = [0.0, *accumulate((a + b) / 2 + _ROW_GAP for a, b in pairwise(heights))]
        pools: list[tuple[float, int]] = []
        for key, offset in zip(column, offsets, strict=True):
            total, count = wanted[key] - offset, 1
            while pools and pools[-1][0] / pools[-1][1] > total / count:
                earlier = pools.pop()
                total, count = total + earlier[0], count + earlier[1]
            pools.append((total, count))
        tops = [total / count for total, count in pools for _ in range(count)]
        for key, top, offset in zip(column, tops, offsets, strict=True):
            self._ys[key] = top + offset
