"""`curator ancestors`, `descendants`, `connected` and `paths`, which share their options."""

from dataclasses import replace
from typing import Annotated

import typer

from curator.analysis.descriptions import counted
from curator.cli.names import Names, given_names
from curator.cli.options import AllEdges, At, History, limit_option, shown_history, shown_limit
from curator.cli.output.terminal import print_json, say
from curator.cli.output.tree import Tree
from curator.cli.session import QuerySession
from curator.queries.questions import lineage

SCREEN_LIMIT = 1000

Depth = Annotated[int | None, typer.Option(min=0, metavar="N", help="At most this many hops.")]
Relations = Annotated[
    list[str] | None,
    typer.Option("--relation", metavar="NAME", help="Follow only this relation. Can be repeated."),
]
VertexLimit = Annotated[int | None, limit_option(SCREEN_LIMIT, "Keep the nearest N vertices.")]

_FOLDED_LIMIT = 30_000


def ancestors(
    session: QuerySession,
    names: Names,
    depth: Depth = None,
    relations: Relations = None,
    limit: VertexLimit = None,
    history: History = None,
    all_edges: AllEdges = False,
    at: At = None,
) -> None:
    """Show what something came from."""
    ids, history = given_names(names), shown_history(history, session.as_json)
    request = lineage.AncestorsRequest(id=ids, at=at, all_edges=all_edges, history=history)
    _answer(session, request, depth, relations, limit)


def descendants(
    session: QuerySession,
    names: Names,
    depth: Depth = None,
    relations: Relations = None,
    limit: VertexLimit = None,
    all_edges: AllEdges = False,
    at: At = None,
) -> None:
    """Show what came from something."""
    request = lineage.DescendantsRequest(id=given_names(names), at=at, all_edges=all_edges)
    _answer(session, request, depth, relations, limit)


def connected(
    session: QuerySession,
    names: Names,
    depth: Depth = None,
    relations: Relations = None,
    limit: VertexLimit = None,
    at: At = None,
) -> None:
    """Show all that is joined to something, either way."""
    request = lineage.ConnectedRequest(id=given_names(names), at=at)
    _answer(session, request, depth, relations, limit)


def paths(
    session: QuerySession,
    first: Annotated[str, typer.Argument(metavar="A", help="One end, named as for `show`.")],
    second: Annotated[str, typer.Argument(metavar="B", help="The other. Either may be the cause.")],
    depth: Depth = None,
    relations: Relations = None,
    limit: VertexLimit = None,
    all_edges: AllEdges = False,
    at: At = None,
) -> None:
    """Show every route by which one thing came from another."""
    request = lineage.PathsRequest(id=given_names([first, second]), at=at, all_edges=all_edges)
    _answer(session, request, depth, relations, limit)


def _answer(
    session: QuerySession,
    request: lineage.TraversalRequest,
    depth: int | None,
    relations: list[str] | None,
    limit: int | None,
) -> None:
    """Run a traversal, and print the result as a tree or as JSON."""
    folds, limit = limit is None, shown_limit(limit, session.as_json, SCREEN_LIMIT)
    request = replace(request, depth=depth, relation=relations or (), limit=limit)
    reply = session.ask(request)
    is_path = isinstance(request, lineage.PathsRequest) and len(reply.start) == 2
    if is_path and not (reply.edges or reply.truncated):
        is_sure = not reply.caveats
        say("There is no path: neither came from the other." if is_sure else "No path is known.")
    if session.as_json:
        print_json(reply.graph.to_dict() | ({"caveats": reply.caveats} if reply.caveats else {}))
        return
    lines = list(Tree(reply, session.display(reply), folds).lines())
    # Thousands of files in one folder take a few lines, so there is room for what lies past them.
    if reply.truncated and folds and len(lines) < SCREEN_LIMIT // 2:
        wider = session.ask(replace(request, limit=_FOLDED_LIMIT))
        if len(more := list(Tree(wider, session.display(wider), folds).lines())) <= SCREEN_LIMIT:
            reply, lines = wider, more
    print("\n".join(lines))
    if reply.truncated:
        shown = counted(len(reply.vertices), "vertex", "vertices")
        say(f"Cut at {shown}. There is more: raise --limit (0 is no limit) or --depth.", "yellow")
    if reply.folded:
        say("It builds on earlier runs, which are folded. --history N shows N of them.", "dim")
    for caveat in reply.caveats:
        say(caveat, "yellow")
