"""The store or server that `ingest`, `import` and `run` write to."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from curator.cli.options import reading_options, settings
from curator.cli.output import progress
from curator.cli.store import open_store
from curator.ingest.destination import Destination, StoreDestination
from curator.ingest.pipeline import BATCH_BYTES
from curator.ingest.worker import Worker
from curator.maintenance.indexing import catch_up_briefly
from curator.settings import is_server_url
from curator.tokens import WRITE_TOKEN, read_secret


@contextmanager
def open_destination(
    db: str | None,
    graph: str | None,
    layout: list[str] | None = None,
    timezone: str | None = None,
    checks_signatures: bool = True,
    finishes_index: bool = False,
    expected_bytes: int | None = None,
) -> Iterator[Destination]:
    chosen = settings().with_store(db, graph)
    rules, zone = reading_options(layout, timezone)
    if is_server_url(chosen.db):
        # These are slow to import, and a local store needs neither.
        from tzlocal import get_localzone_name

        from curator.ingest.server_destination import ServerDestination

        zone_name = timezone or chosen.timezone or get_localzone_name() or "UTC"
        redacts = chosen.redacts
        yield ServerDestination(chosen.db, read_secret(WRITE_TOKEN), rules, zone_name, redacts)
        return
    keys = chosen.signing.read_keys() if chosen.signing and checks_signatures else None
    with closing(Worker(keys)) as worker:
        if (expected_bytes or 0) > BATCH_BYTES:
            worker.start()
        with open_store(db, graph, create=True) as database:
            yield StoreDestination(database, rules, zone, keys, chosen.logs, worker)
            if finishes_index:
                with progress.stages() as show:
                    catch_up_briefly(database.logs, show)
