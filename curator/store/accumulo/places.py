"""An activity's place in the lists that are ordered by time.

The place depends on all of the activity's statements. So a writer stores its own statement first,
reads the merged activity back, and lists that. Whichever writer reads last has seen them all.
An entry is all key and no value, so a slower writer that saw fewer cannot overwrite it.
"""

from typing import NamedTuple, Self

from curator.model.prov.vertices import Vertex
from curator.store.accumulo.cells import Key
from curator.store.accumulo.layout import (
    ACTIVE,
    NEWEST,
    OLDEST,
    UNFINISHED,
    list_row,
    time_bytes,
)
from curator.store.keyvalue.records import pack, unpack
from curator.store.run_index import is_unfinished, run_place


class Place(NamedTuple):
    """The activity's row records each place that it has, so that its entries can be removed."""

    step: int
    start: int
    first_seen: int
    last_seen: int
    is_unfinished: bool

    @classmethod
    def of(cls, activity: Vertex) -> Self:
        seen = activity.first_seen or 0, activity.last_seen or 0
        return cls(*run_place(activity), *seen, is_unfinished(activity))

    @classmethod
    def read(cls, qualifier: bytes) -> Self:
        return cls(*unpack(qualifier))

    def qualifier(self) -> bytes:
        return pack(tuple(self))

    def entries(self, id: bytes) -> list[Key]:
        """Return the keys of the cells that list the activity."""
        of_step, of_all = list_row(step_name(self.step), id), list_row(b"", id)
        last_seen = sort_key(ACTIVE, self.last_seen)
        keys = [
            (of_step, NEWEST, sort_key(NEWEST, self.start) + id),
            (of_step, OLDEST, sort_key(OLDEST, self.start) + id),
            (of_all, ACTIVE, last_seen + time_bytes(self.first_seen) + id),
        ]
        return [*keys, (of_all, UNFINISHED, last_seen + id)] if self.is_unfinished else keys


def step_name(step: int) -> bytes:
    return b"%x" % step


def sort_key(family: bytes, time: int) -> bytes:
    """Return the start of an entry's qualifier. Accumulo scans only forwards."""
    return time_bytes(time if family == OLDEST else -time)
