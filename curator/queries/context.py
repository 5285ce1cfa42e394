"""What a request is answered from: the stores, the settings, and the one name resolver."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from curator.analysis.column_names import resolve_with_columns, with_columns
from curator.analysis.names import (
    FOR_A_CHOICE,
    Asked,
    Choice,
    Resolved,
    other_versions,
    resolve,
    resolve_whole,
)
from curator.analysis.namesakes import times_made
from curator.ingest.named_logs import NamedLogs
from curator.maintenance.policies import UpkeepSettings
from curator.model.errors import BadRequest
from curator.model.event import AUDIT_LOG, DEFAULT_LOG
from curator.queries.request import Request
from curator.store import Database

if TYPE_CHECKING:
    from curator.analysis.checks.rules import Rules

_OTHERS_OFFERED = 3


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


@dataclass(frozen=True, eq=False)
class StoreSetup:
    """An open store, with the settings of whoever opened it."""

    database: Database
    # The zone of typed times that name none. None is this machine's.
    zone: tzinfo | None = None
    logs: NamedLogs = field(default_factory=dict)
    upkeep: UpkeepSettings = field(default_factory=UpkeepSettings)
    rules: "Rules | None" = None
    # Requests come from this machine's own user, so their rules may load Python files.
    is_private: bool = False
    # This calls a function, and remembers its latest results, so that pages can share slow work.
    remembered: Callable[..., Any] = field(default_factory=lambda: lru_cache(maxsize=16)(_call))


class Context:
    """The setup, as one request sees it."""

    def __init__(self, setup: StoreSetup, request: Request[Any]) -> None:
        self.setup, self.database, self._request = setup, setup.database, request
        self.graph, self.logs = with_columns(setup.database.graph), setup.database.logs
        self.choices: list[Choice] = []

    def time(self, parameter: str) -> int | None:
        return self._request.time(parameter, self.setup.zone)

    def window(self) -> tuple[int | None, int | None]:
        """Return the request's `since` and `until`."""
        since, until = self.time("since"), self.time("until")
        if since is not None and until is not None and since > until:
            raise BadRequest("`since` is later than `until`.")
        return since, until

    def resolve(self, names: Sequence[str], at: str | None = "at") -> Asked:
        """Return the vertices that the names mean at the time in the parameter `at`."""
        time = self.time(at) if at else None
        resolved = {name: self.resolve_one(name, time) for name in names}
        choices = []
        for name, found in resolved.items():
            if found.others or found.is_by_part:
                choice = Choice.of(name, found)
                made = times_made(self.graph, found.others[:_OTHERS_OFFERED])
                choice.offered = {id: max(times) for id, times in made.items()}
                choice.at = getattr(self._request, at) if at else None
                choices.append(choice)
        self.choices += choices
        ids = (id for each in resolved.values() for id in (each.vertex.id, *each.unsent))
        return Asked(list(dict.fromkeys(ids)), time, [each for each in choices if each.others])

    def resolve_one(
        self, name: str, at: int | None = None, size: int | None = FOR_A_CHOICE
    ) -> Resolved:
        """Resolve any name. One that has a # means a column only if nothing stored has it.

        The newest `size` of its meanings are read, or else all.
        """
        store = self.database.graph
        if "#" in name and not resolve_whole(store, name, at, self._request.folder or "", 1):
            stored = partial(self._resolve_stored, at=at, size=size)
            return resolve_with_columns(store, name, stored)
        return self._resolve_stored(name, at, size)

    def _resolve_stored(self, name: str, at: int | None, size: int | None) -> Resolved:
        store = self.database.graph
        if self._request.by_id and (vertex := store.vertex(name)):
            return other_versions(store, vertex, size or sys.maxsize)
        if "*" in name and not resolve_whole(store, name, at, self._request.folder or "", 1):
            # The map needs all of `why`, which most commands do not.
            from curator.analysis.system_map.series import resolve_series

            return resolve_series(self.database, name, at)
        return resolve(store, name, at, self._request.folder or "", size)


def check_log_names(database: Database, declared: NamedLogs, names: Sequence[str]) -> None:
    """Refuse a misspelt name, which must not pass for a log that is empty."""
    stored = {partition.log for partition in database.logs.tallies()} if names else set()
    known = {*declared, DEFAULT_LOG, AUDIT_LOG, *stored}
    if unknown := [name for name in names if name not in known]:
        listed = ", ".join(sorted(known))
        raise BadRequest(f"There is no log {unknown[0]!r}. The store has: {listed}.", "log")
