"""Sets of edges and of ids. A set is one family of a row, and a large one has parts elsewhere."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from curator.store.accumulo.cells import Changes, Key
from curator.store.accumulo.client import AccumuloClient, qualifiers_with
from curator.store.accumulo.layout import name_in, part_row, row_of
from curator.store.keyvalue.spreading import IS_SPREAD, PARTS, Spreader, part_of

# Each member of a set, and its value.
Members = dict[bytes, bytes]


def add_members(
    changes: Changes, spreader: Spreader, family: bytes, sets: Mapping[bytes, Members]
) -> list[Key]:
    """Add to the sets, and return the marks of those that are spread, to be written afterwards."""
    marks = []
    for name, members in sets.items():
        row = row_of(name)
        if spreader.is_busy(family + row, len(members)):
            # Mark the set every time, since the graph may have been cleared or pruned.
            marks.append((row, family, IS_SPREAD))
            parts = defaultdict[int, Members](dict)
            for member, value in members.items():
                parts[part_of(member)][member] = value
            for part, own in parts.items():
                changes.put_all(part_row(name, part), family, own)
        else:
            changes.put_all(row, family, members)
    return marks


def discard_member(changes: Changes, family: bytes, name: bytes, member: bytes) -> None:
    """Remove a member from a set, whether or not the set is spread."""
    changes.delete(row_of(name), family, member)
    changes.delete(part_row(name, part_of(member)), family, member)


class Sets:
    """Reads the sets of one family."""

    def __init__(self, client: AccumuloClient, family: bytes) -> None:
        self._client, self._family = client, family

    def whole(self, names: Collection[bytes]) -> dict[bytes, Members]:
        found, spread = self._own_rows(names)
        self._add_parts(found, spread, PARTS)
        return found

    def at_least(
        self, names: Collection[bytes], enough: int, prefix: bytes = b""
    ) -> dict[bytes, Members]:
        """Return each set's members that have the prefix: all of them, or `enough` or more."""
        found, spread = self._own_rows(names)
        for name, members in found.items() if prefix else ():
            found[name] = {each: members[each] for each in members if each.startswith(prefix)}
        for name in (name for name in spread if len(found[name]) < enough):
            found[name] |= self.in_parts(name, enough, prefix)
        return found

    def in_parts(self, name: bytes, limit: int, prefix: bytes = b"") -> Members:
        """Return up to `limit` members from a set's parts, whether or not the set is marked."""
        spans = [qualifiers_with(part_row(name, part), self._family, prefix) for part in PARTS]
        cells = self._client.scan(spans, [self._family], limit=limit)
        return {cell.qualifier: cell.value for cell in cells}

    def marked(self, names: Collection[bytes]) -> list[bytes]:
        """Return the names of the sets that are marked as spread."""
        return self._own_rows(names)[1]

    def sample(self, names: Collection[bytes], enough: int) -> dict[bytes, Members]:
        """Return each set whole, or else one part of it that has `enough` members.

        Members go to parts by their hashes, so a part is a fair sample.
        """
        found, spread = self._own_rows(names)
        sampled = {name: _in_first_part(found[name]) for name in spread}
        self._add_parts(sampled, spread, PARTS[:1])
        large = {name: members for name, members in sampled.items() if len(members) >= enough}
        self._add_parts(found, [name for name in spread if name not in large], PARTS)
        return found | large

    def _own_rows(self, names: Collection[bytes]) -> tuple[dict[bytes, Members], list[bytes]]:
        """Return the members in each set's own row, and the names of the sets that have parts."""
        found = {name: Members() for name in names}
        self._add_rows(found, list(map(row_of, found)))
        return found, [name for name in found if found[name].pop(IS_SPREAD, None) is not None]

    def _add_parts(self, found: dict[bytes, Members], names: Sequence[bytes], parts: range) -> None:
        self._add_rows(found, [part_row(name, part) for name in names for part in parts])

    def _add_rows(self, found: dict[bytes, Members], rows: Sequence[bytes]) -> None:
        for row, _, member, value in self._client.rows(rows, [self._family]):
            found[name_in(row)][member] = value


def _in_first_part(members: Members) -> Members:
    return {member: value for member, value in members.items() if part_of(member) == PARTS[0]}
