"""Starts the upkeep process, once it has work to do."""

import asyncio
from contextlib import suppress

from curator.maintenance.policies import has_policies
from curator.model.errors import CuratorError
from curator.server.processes.background import keep_running
from curator.server.processes.writer_messages import Setup
from curator.store.upkeep import RetentionReader

JOB = "policies and the index"
_POLL_SECONDS = 30


async def run_upkeep(setup: Setup, logs: RetentionReader) -> None:
    """Run the process until cancelled. With no policies, first wait for a block to index."""
    while not has_policies(setup.logs, setup.upkeep):
        with suppress(CuratorError):  # The store may be down for a while.
            if (await asyncio.to_thread(logs.index_progress)).pending:
                break
        await asyncio.sleep(_POLL_SECONDS)
    await keep_running("upkeep_process", JOB, setup)
