"""What a store's index of runs holds for an activity: its step, its start, and if it has ended.

Stored rows are found again by these rules, so a change to any of them needs a migration.
"""

from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from curator.model.id_vertices import is_id_step
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import LABEL, SERVICE, START_TIME, TYPE
from curator.model.times import from_iso


class RunPlace(NamedTuple):
    step: int
    start: int


def run_place(activity: Vertex) -> RunPlace:
    """Return the activity's step and start. A service's unnamed activities are one step."""
    name, start = activity.text(LABEL) or activity.text(TYPE) or "", activity.first_seen or 0
    if stated := activity.attributes.get(START_TIME):
        start = max(filter(None, map(from_iso, stated)), default=start)
    return RunPlace(_step_hash(name, activity.text(SERVICE) or "", is_id_step(activity.id)), start)


def is_unfinished(vertex: Vertex) -> bool:
    """Return whether this is an activity whose exit is due, and has not come."""
    if status := vertex.status:
        is_open = status == "unfinished"
    else:
        # Only Curator's logger promises an exit, and it always names the service.
        is_open = bool(vertex.text(SERVICE)) and not is_id_step(vertex.id)
    return is_open and "activity" in vertex.kinds


@lru_cache(maxsize=4096)
def _step_hash(name: str, service: str, is_from_ids: bool) -> int:
    text = f"{is_from_ids:d} {len(name)} {name}{service}"
    # The hash is never negative, and fits in a signed 64-bit column.
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) >> 1
