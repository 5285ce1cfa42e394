"""The process that applies the policies, and indexes the text of pending blocks."""

from functools import cache

from curator.maintenance.indexing import BRIEF_SECONDS, catch_up
from curator.maintenance.schedule import Schedule
from curator.server.processes.background import Work, serve_parent
from curator.server.processes.upkeep import JOB
from curator.server.processes.writer_messages import Setup
from curator.store import Database, connect


def _prepare(setup: Setup) -> Work:
    @cache
    def database() -> Database:
        return connect(setup.db, setup.graph)

    @cache
    def schedule() -> Schedule:
        return Schedule(database(), setup.logs, setup.upkeep)

    def work() -> bool:
        schedule().work()
        return catch_up(database().logs, seconds=BRIEF_SECONDS).pending > 0

    return work


if __name__ == "__main__":
    # It holds the write lock at times, and must keep up with ingest, so it has the same priority.
    serve_parent(JOB, _prepare, niceness=0)
