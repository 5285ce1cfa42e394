"""dbt's log lines, whose invocation, node and date often come from the lines around them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from curator.formats.logs.colours import without_colours
from curator.formats.logs.times.timestamps import TimeReader
from curator.model.event import CLOCK_FIELD, Event

DBT = "dbt"
_INVOCATION, _NODE = "invocation_id", "unique_id"
_MOST_THREADS = 256

_node_began = re.compile(r"Began running node (\S+)").match
_node_ended = re.compile(r"Finished running node ").match


@dataclass(slots=True)
class DbtProgress:
    """The state of a dbt log, saved in a file's or stream's receipt so that reading can resume."""

    invocation: str | None = None
    # The node that each thread is running.
    nodes: dict[str, str] = field(default_factory=dict)


def flattened(record: dict[str, Any]) -> dict[str, Any] | None:
    """Return a record of dbt's JSON log with its fields at the top level, or None for any other."""
    match record:
        case {"info": {"msg": str(message), "invocation_id": str(), "ts": _, **info}}:
            rest = {name: value for name, value in record.items() if name != "info"}
            said: dict[Any, Any] = {
                name: value for name, value in info.items() if value not in ("", {})
            }
            header = {name: record["info"][name] for name in (_INVOCATION, "ts")}
            match record.get("data"):
                case {"node_info": {"unique_id": str(node)}} if node:
                    header[_NODE] = node
            return said | header | rest | {"message": without_colours(message), "service": DBT}
    return None


def fill_in(events: Sequence[Event], progress: DbtProgress, times: TimeReader) -> None:
    """Give each of dbt's lines its invocation and its thread's node, and a text line its date."""
    for event in events:
        _add_node(event, progress)
    # A text line has only a time of day, so work backwards from the file's or the envelope's time.
    next_time = None
    for event in reversed(events):
        if clock := event.fields.get(CLOCK_FIELD):
            latest = min(filter(None, (event.time, next_time)), default=None)
            event.time = next_time = times.read_clock(clock, latest) or event.time


def _add_node(event: Event, progress: DbtProgress) -> None:
    fields, nodes = event.fields, progress.nodes
    if _INVOCATION in fields:
        progress.invocation = fields[_INVOCATION]
    elif progress.invocation:
        fields[_INVOCATION] = progress.invocation
    thread = f"{progress.invocation} {fields.get('thread')}"
    if began := _node_began(event.message):
        fields.setdefault(_NODE, began[1])
    # The main thread only reports on nodes, after they have run.
    if _NODE in fields and fields.get("thread") != "MainThread":
        nodes[thread] = str(fields[_NODE])
        if len(nodes) > _MOST_THREADS:
            del nodes[next(iter(nodes))]
    elif thread in nodes:
        fields.setdefault(_NODE, nodes[thread])
    if _node_ended(event.message):
        nodes.pop(thread, None)
