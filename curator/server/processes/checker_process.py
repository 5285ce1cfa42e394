"""The process that runs the rules. It yields the processor to ingest, and catches up after."""

from contextlib import ExitStack
from functools import cache

from curator.analysis.checks.census import CensusTaker
from curator.analysis.checks.live import LiveChecks
from curator.analysis.checks.rules import read_rules
from curator.server.processes.background import Work, serve_parent, start_repeating
from curator.server.processes.checker import Checks
from curator.server.processes.writer_messages import Setup
from curator.server.webhook import Webhook
from curator.store import connect

_NICENESS = 15


def _check(setup: Setup, checks: Checks, explorer: str) -> Work:
    @cache
    def live() -> LiveChecks:
        with ExitStack() as closing:
            database = closing.enter_context(connect(setup.db, setup.graph))
            rules = read_rules(checks.path)
            census = CensusTaker(database, rules)
            census.adopt()
            made = LiveChecks(database, rules, bool(checks.webhook))
            made.adopt()
            closing.pop_all()
        start_repeating("checks", census.work)
        if checks.webhook:
            start_repeating("checks", Webhook(database, checks.webhook, explorer).work)
        return made

    return lambda: live().work()


if __name__ == "__main__":
    serve_parent("checks", _check, _NICENESS)
