"""Decides when a set is spread over parts, so that no key takes a large share of the writes."""

from collections.abc import Hashable
from zlib import crc32

# A large set is spread over this many more keys, and marked by the member IS_SPREAD.
PARTS = range(64)
IS_SPREAD = b""

# A set is spread once one writer has added this many members to it.
_BUSY = 64
_COUNTED_SETS = 200_000


def part_of(member: bytes) -> int:
    return crc32(member) % len(PARTS)


class Spreader:
    """Counts the members that one writer adds to each set."""

    def __init__(self) -> None:
        self._added: dict[Hashable, int] = {}

    def forget_quiet_sets(self) -> None:
        """Bound the memory that the counts take. Call it before each batch."""
        if len(self._added) > _COUNTED_SETS:
            busy = {key: count for key, count in self._added.items() if count >= _BUSY}
            self._added = busy if len(busy) < _COUNTED_SETS // 2 else {}

    def is_busy(self, key: Hashable, members: int) -> bool:
        """Count new members of a set, and return whether they belong in its parts."""
        self._added[key] = count = self._added.get(key, 0) + members
        return count >= _BUSY
