"""Passes cells to and from Java in bulk, in the form in which Accumulo serialises them.

A call into Java for each part of each cell would take ten times as long.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from curator.store.accumulo.jvm import accumulo, byte_array, java

# A number below this takes one byte.
_SHORT = 128
_LENGTHS = [bytes([length]) for length in range(256)]
# The flags of a mutation in the second version of its format, with its values in line.
_MUTATION = b"\x80"
# An update has no visibility and no timestamp. Its third byte says whether it is a deletion.
_PUT, _DELETE = b"\0\0\0", b"\0\0\1"
# Most cells are short, and this makes one in a single step.
_SHORT_PUT = b"%c%b%c%b" + _PUT + b"%c%b"
_BYTES_AT_ONCE = 4 << 20
# The end of a key that sorts before the cells of its column: the latest time, and no deletion.
_BEFORE_CELLS = b"\x88\x7f" + b"\xff" * 7 + b"\0"

# The row, the family and the qualifier of a cell.
Key = tuple[bytes, bytes, bytes]


class Cell(NamedTuple):
    row: bytes
    family: bytes
    qualifier: bytes
    value: bytes


class Changes:
    """Cells to write and to delete. Those of one row take effect together."""

    def __init__(self) -> None:
        self._rows = defaultdict[bytes, list[bytes]](list)

    def __bool__(self) -> bool:
        return bool(self._rows)

    def put(self, row: bytes, family: bytes, qualifier: bytes = b"", value: bytes = b"") -> None:
        if len(qualifier) < _SHORT and len(value) < _SHORT:
            sized = len(family), family, len(qualifier), qualifier, len(value), value
            self._rows[row].append(_SHORT_PUT % sized)
        else:
            self._rows[row].append(_sized(family) + _sized(qualifier) + _PUT + _sized(value))

    def put_all(self, row: bytes, family: bytes, values: Mapping[bytes, bytes]) -> None:
        """Put a cell for each qualifier."""
        updates, size = self._rows[row], len(family)
        for qualifier, value in values.items():
            if value or len(qualifier) >= _SHORT:
                self.put(row, family, qualifier, value)
            else:
                updates.append(_SHORT_PUT % (size, family, len(qualifier), qualifier, 0, b""))

    def delete(self, row: bytes, family: bytes, qualifier: bytes = b"") -> None:
        self._rows[row].append(_sized(family) + _sized(qualifier) + _DELETE + _sized(b""))

    def mutations(self) -> Iterator[Any]:
        """Yield Java lists of mutations, a few megabytes in each."""
        some, size = [], 0
        for row, updates in self._rows.items():
            data = b"".join(updates)
            sized = _number(len(row)), row, _number(len(data)), data, _number(len(updates))
            some.append(b"".join((_MUTATION, *sized)))
            if (size := size + len(some[-1])) > _BYTES_AT_ONCE:
                yield _java_list("Mutation", some)
                some, size = [], 0
        if some:
            yield _java_list("Mutation", some)


def ranges(spans: Iterable[tuple[Key, Key]]) -> Any:
    """Return a Java list of ranges, each from one key up to another."""
    # The flags say that neither end is infinite, and that only the start is included.
    return _java_list("Range", [b"\0\0%b%b\1\0" % (_key(*a), _key(*b)) for a, b in spans])


def read_cells(entries: Any) -> list[Cell]:
    """Return the cells in a Java list of a scanner's entries."""
    found = java("com.google.common.collect.ImmutableMap").builder().putAll(entries)
    found = found.buildKeepingLast()
    keys, values = _serialised("Key", found.keySet()), _serialised("Value", found.values())
    cells, at, value_end = [], 4, 4
    while at < len(keys):
        # A key has the offsets of its last three parts, its length, the parts, a time and a flag.
        if (head := keys[at : at + 4]).isascii():
            (family, qualifier, visibility, length), at = head, at + 4
        else:
            family, at = _read_number(keys, at)
            qualifier, at = _read_number(keys, at)
            visibility, at = _read_number(keys, at)
            length, at = _read_number(keys, at)
        key = keys[at : at + visibility]
        at = _read_number(keys, at + length)[1] + 1
        value_start = value_end + 4
        value_end = value_start + int.from_bytes(values[value_end:value_start])
        value = values[value_start:value_end]
        cells.append(Cell(key[:family], key[family:qualifier], key[qualifier:], value))
    return cells


def _key(row: bytes, family: bytes, qualifier: bytes) -> bytes:
    parts = row + family + qualifier
    offsets = _number(len(row)) + _number(len(row) + len(family)) + _number(len(parts)) * 2
    return offsets + parts + _BEFORE_CELLS


def _java_list(name: str, serialised: list[bytes]) -> Any:
    data = byte_array(len(serialised).to_bytes(4) + b"".join(serialised))
    array = java("org.apache.hadoop.io.ArrayWritable")(accumulo(f"data.{name}"))
    array.readFields(java("java.io.DataInputStream")(java("java.io.ByteArrayInputStream")(data)))
    return java("java.util.Arrays").asList(array.get())


def _serialised(name: str, items: Any) -> bytes:
    """Return a count in four bytes, and then each of the items as Hadoop writes it."""
    kind, output = accumulo(f"data.{name}"), java("java.io.ByteArrayOutputStream")()
    array = java("org.apache.hadoop.io.ArrayWritable")(kind, items.toArray(kind[0]))
    array.write(java("java.io.DataOutputStream")(output))
    return bytes(output.toByteArray())


def _sized(data: bytes) -> bytes:
    return (_LENGTHS[len(data)] if len(data) < _SHORT else _number(len(data))) + data


def _number(number: int) -> bytes:
    """Return Hadoop's variable-length form of a number that is not negative."""
    if number < _SHORT:
        return _LENGTHS[number]
    size = (number.bit_length() + 7) // 8
    return _LENGTHS[0x90 - size] + number.to_bytes(size)


def _read_number(data: bytes, at: int) -> tuple[int, int]:
    """Return the number that `_number` wrote at this position, and the position after it."""
    if (first := data[at]) < _SHORT:
        return first, at + 1
    end = at + 1 + 0x90 - first
    return int.from_bytes(data[at + 1 : end]), end
