"""`curator index`: finishes the index of text and fields."""

from curator.analysis.descriptions import counted
from curator.cli.options import Db, GraphUrl, Json
from curator.cli.output import progress
from curator.cli.output.terminal import print_json
from curator.cli.store import open_store
from curator.cli.upkeep import GO_ON, unfinished
from curator.maintenance.indexing import catch_up


def index(db: Db = None, graph: GraphUrl = None, as_json: Json = False) -> None:
    """Index the events that an older release stored, so that searches and counts are fast.

    New events are indexed as they arrive, and a server does this by itself. Searches are right
    in the meantime.
    """
    with open_store(db, graph) as database, unfinished(GO_ON), progress.stages() as show:
        pending = database.logs.index_progress().pending
        blocks = catch_up(database.logs, show).blocks
    if as_json:
        print_json({"indexed": pending, "blocks": blocks})
    elif pending:
        print(f"Indexed {counted(pending, 'block')} of events. The index is complete.")
    else:
        print("The index is complete.")
