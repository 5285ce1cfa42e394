"""`curator rebuild`: rebuilds the graph from the log."""

from typing import Annotated

import typer

from curator.analysis.descriptions import counted
from curator.cli.options import Db, GraphUrl, Json, settings
from curator.cli.output.reports import print_store_size
from curator.cli.output.terminal import say, warn
from curator.cli.store import store_urls
from curator.cli.upkeep import working
from curator.maintenance.rebuild import empty_graph, replay
from curator.maintenance.stored_links import link_stored_lines
from curator.store import connect


def rebuild(
    keep: Annotated[
        bool, typer.Option("--keep", help="Do not empty the graph first: only add what it lacks.")
    ] = False,
    db: Db = None,
    graph: GraphUrl = None,
    as_json: Json = False,
) -> None:
    """Make the graph again from the provenance lines and documents that the log has kept.

    It also applies the settings' rules for links to the lines that were stored without them.
    """
    # The log store must already exist, but a separate graph store may be created.
    connect(store_urls(db, graph)[0], create=False).close()
    with connect(*store_urls(db, graph)) as database:
        warn(database.graph.check())
        advice = "The graph is not whole until `curator rebuild` has run to its end."
        with working(database, "rebuild", advice) as lease:
            if not keep:
                empty_graph(database)
            events = replay(database, lease.progress)
            if linked := link_stored_lines(lease, settings().links):
                say(f"The [[links]] rules have linked {counted(linked, 'stored line')}.")
        print_store_size("The graph has", database, events, as_json, "from")
