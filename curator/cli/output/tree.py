"""A lineage as a text tree, in which each vertex is expanded only once."""

from collections import defaultdict, deque
from collections.abc import Iterator
from posixpath import dirname
from typing import NamedTuple

from curator.analysis.descriptions import is_own_service, relation_words
from curator.analysis.lineage.columns import INDIRECT
from curator.cli.output.display import Display
from curator.cli.output.terminal import paint
from curator.model.prov.edges import Edge
from curator.model.prov.values import value_text
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import ENCLOSED, RELATIONS, VERSION
from curator.queries.questions.lineage import LineageReply

_ORDER = {relation: position for position, relation in enumerate(RELATIONS)}
_THROUGH_ACTIVITY = ("wasGeneratedBy", "used")
# A deeper branch continues as a separate tree, so that a long chain fits on the screen.
_MAX_LEVELS = 14
# If a step has more than `_MANY` files in one folder, only a few of each sort are shown.
_MANY, _FEW = 20, 3


class Branch(NamedTuple):
    """An edge as seen from one of its ends. `other` is the id at the far end."""

    relation: str
    upstream: bool
    other: str
    words: str
    is_to_job: bool
    # If the branch stands for several files that are left out, how many there are.
    stands_for: int = 0


class Tree:
    def __init__(self, found: LineageReply, display: Display, folds: bool = False) -> None:
        self._found, self._graph, self._folds = found, found.graph, folds
        self._display = display
        self._opened: set[str] = set()
        self._jobs: dict[str, str] = {}
        self._shown_edges: set[tuple[str, str, str]] = set()

    def lines(self) -> Iterator[str]:
        starts = self._found.roots
        roots = deque((id, "") for id in starts)
        self._opened.update(starts)
        while roots:
            id, note = roots.popleft()
            yield self._display.vertex(self._graph.vertices[id]) + paint(note, "dim")
            yield from self._lines_under(id, "", roots)
            if roots:
                yield ""

    def _lines_under(self, id: str, indent: str, roots: deque[tuple[str, str]]) -> Iterator[str]:
        branches = self._new_branches(id)
        self._shown_edges.update(_key(id, branch) for branch in branches)
        branches = self._folded(id, branches) if self._folds else branches
        for branch in branches:
            fork, trunk = ("└─ ", "   ") if branch is branches[-1] else ("├─ ", "│  ")
            vertex = self._graph.vertices[branch.other]
            line = paint(f"{indent}{fork}{branch.words} ", "dim")
            if branch.stands_for:
                folder = self._display.label(Vertex(dirname(vertex.label), frozenset(), {}))
                note = paint("(--limit 0 lists them)", "dim")
                yield f"{line}{branch.stands_for:,} more in {folder}  {note}"
                continue
            if branch.other in self._opened:
                yield f"{line}{self._display.label(vertex)}  {paint('(already shown)', 'dim')}"
                continue
            self._opened.add(branch.other)
            if len(indent) < _MAX_LEVELS * len(trunk):
                is_folded = branch.other in self._found.folded
                note = paint("  (earlier runs folded)", "dim") if is_folded else ""
                yield line + self._display.vertex(vertex) + note
                yield from self._lines_under(branch.other, indent + trunk, roots)
            elif self._new_branches(branch.other):
                yield f"{line}{self._display.label(vertex)}  {paint('(goes on below)', 'dim')}"
                roots.append((branch.other, "  (continued)"))
            else:
                yield line + self._display.vertex(vertex)

    def _folded(self, id: str, branches: list[Branch]) -> list[Branch]:
        """Put one branch in place of a folder's many files, if they all lead to like steps."""
        vertices, alike = self._graph.vertices, defaultdict(list)
        for branch in branches if len(branches) > _MANY else ():
            if VERSION in (file := vertices[branch.other]).attributes and "/" in file.label:
                beyond = (each.other for each in self._all_branches(file.id) if each.other != id)
                steps = frozenset(vertices[each].label for each in beyond)
                alike[branch.words, dirname(file.label), steps].append(branch)
        hidden = [own[_FEW:] for own in alike.values() if len(own) > _MANY]
        counts = {own[0]: len(own) for own in hidden}
        left_out = {branch for own in hidden for branch in own[1:]}
        return [b._replace(stands_for=counts.get(b, 0)) for b in branches if b not in left_out]

    def _new_branches(self, id: str) -> list[Branch]:
        """Return the vertex's branches that have not been shown yet, in display order."""
        branches = self._all_branches(id)
        branches -= self._implied_derivations(branches)
        branches = {branch for branch in branches if _key(id, branch) not in self._shown_edges}
        vertices = self._graph.vertices
        return sorted(
            (branch for branch in branches if not self._is_redundant(id, branch)),
            key=lambda branch: (_ORDER[branch.relation], vertices[branch.other].label, branch),
        )

    def _is_redundant(self, id: str, branch: Branch) -> bool:
        """Return whether a branch leads to the step's own service, or to a job already shown.

        A job is shown once, under the first of its steps to be checked here.
        """
        if branch.is_to_job:
            return self._jobs.setdefault(branch.other, id) != id
        return is_own_service(self._graph, id, branch.other)

    def _implied_derivations(self, branches: set[Branch]) -> set[Branch]:
        """Return the derivations that are redundant because the activity between is shown."""
        if not (derivations := [each for each in branches if each.relation == "wasDerivedFrom"]):
            return set()
        shown = {
            (first.upstream, second.other)
            for first in branches
            if first.relation in _THROUGH_ACTIVITY
            for second in self._all_branches(first.other)
            if second.relation in _THROUGH_ACTIVITY and second.upstream == first.upstream
        }
        return {branch for branch in derivations if (branch.upstream, branch.other) in shown}

    def _all_branches(self, id: str) -> set[Branch]:
        return {
            Branch(
                edge.relation,
                upstream,
                other,
                _words(edge, upstream),
                upstream and ENCLOSED in edge.attributes,
            )
            for upstream in self._found.directions
            for edge in self._graph.edges_of([id], upstream)
            if (other := edge.target if upstream else edge.source)
        }


def _words(edge: Edge, upstream: bool) -> str:
    """Return how the edge reads. A column that only decided the rows is marked, as by (join)."""
    ways = ", ".join(map(value_text, edge.attributes.get(INDIRECT, ())))
    return relation_words(edge, upstream) + (f" ({ways})" if ways else "")


def _key(id: str, branch: Branch) -> tuple[str, str, str]:
    """Return (effect, relation, cause), which is the same from either end of the edge."""
    effect, cause = (id, branch.other) if branch.upstream else (branch.other, id)
    return effect, branch.relation, cause
