"""The groups of lines within which a sequence is looked for."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

from curator.model.event import Event
from curator.store import LogFilter

By: TypeAlias = Literal["step", "source", "service"]


class Group(NamedTuple):
    """One step, one service, or one file or sender on one host."""

    kind: By
    name: str | None
    host: str | None = None


def group_of(event: Event, by: By) -> Group:
    """Return the line's group. A line that has no step or no service goes by its source."""
    if by == "step" and event.activity:
        return Group("step", event.activity)
    if by == "service" and event.service:
        return Group("service", event.service)
    return Group("source", event.origin, event.host)


def narrowed(where: LogFilter, groups: Collection[Group]) -> Iterator[tuple[LogFilter, set[Group]]]:
    """Yield the groups of each kind, with a filter that passes their lines and few others.

    Each group must have a line that `where` passes, so that the new filter is never the wider.
    """
    for kind in {group.kind for group in groups}:
        alike = {group for group in groups if group.kind == kind}
        names = _all_named({group.name for group in alike})
        if kind == "step":
            yield where if where.is_by_vertex else replace(where, activities=names), alike
        elif kind == "service":
            yield replace(where, services=names), alike
        else:
            hosts = _all_named({group.host for group in alike})
            yield replace(where, origins=names or where.origins, hosts=hosts or where.hosts), alike


def _all_named(names: set[str | None]) -> list[str]:
    """Return the names, or none if one is missing, since a filter cannot ask for a missing one."""
    return [name for name in names if name] if all(names) else []
