"""The options and the locking that the maintenance commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from curator.cli.output import progress
from curator.cli.output.terminal import say
from curator.maintenance.forget import finish_earlier
from curator.maintenance.indexing import catch_up_briefly
from curator.maintenance.lease import Holder, Lease, leased
from curator.maintenance.segment_files import clear_loose
from curator.store import Database, StoreError
from curator.store.errors import ArchiveError

GO_ON = "Run the same command again to go on."
Before = Annotated[
    str | None, typer.Option(metavar="TIME", help="Events older than this time, or than 30d.")
]
Logs = Annotated[
    list[str] | None, typer.Option("--log", metavar="NAME", help="Only this log. Can be repeated.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only say what would be done.")]


@contextmanager
def working(database: Database, task: str, advice: str = GO_ON) -> Iterator[Lease]:
    """Hold the maintenance lease: wait for any other holder, and clean up after a killed one."""

    def tell(other: Holder) -> None:
        say(f"Waiting for {other} to finish.", "dim")

    with unfinished(advice), progress.stages() as show, leased(database, task, show, tell) as lease:
        clear_loose(lease)
        # `archive` skips this, so that it can give up a lost segment that blocks the `forget`.
        if task != "archive" and finish_earlier(lease):
            say("Finished a `curator forget` that had been stopped.", "yellow")
        yield lease
        catch_up_briefly(database.logs, show)


@contextmanager
def unfinished(advice: str) -> Iterator[None]:
    """Add advice on how to resume if the block is interrupted or the store fails."""
    try:
        yield
    except KeyboardInterrupt:
        say(f"Stopped. {advice}")
        raise
    except ArchiveError as error:
        raise ArchiveError(
            f"{error} The work is unfinished: mend that, then run it again."
        ) from error
    except StoreError as error:
        raise StoreError(f"{error} {advice}") from error
