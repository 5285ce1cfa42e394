"""The rows and columns of the table. docs/architecture.md lists them.

Each row begins with a hash of the rest, so that rows spread evenly over the tablets.
"""

from hashlib import blake2b
from zlib import crc32

from curator.model.prov.vocabulary import KINDS
from curator.store.graph_store import Term
from curator.store.keyvalue.records import pack
from curator.store.search_terms import term

FORMAT = 1
# This row sorts before all the others, so `clear` can leave it.
FORMAT_ROW, FORMAT_FAMILY = b"!", b"format"
# A row begins with one of this many hashes, as three hexadecimal digits.
HASHES = 4096

# The column families in a vertex's row. Every vertex has `LAST`.
STATEMENT, FIRST, LAST, PLACE = b"stated", b"first", b"last", b"place"
KIND = {kind: kind.encode() for kind in KINDS}
VERTEX = STATEMENT, FIRST, LAST, PLACE, *KIND.values()
# True gives the family of outgoing (upstream) edges, and False that of incoming ones.
EDGES = {True: b"out", False: b"in"}
TERM, EDGE_SOURCE, LABELS, NAMESPACE = b"term", b"edge", b"label", b"namespace"
# The lists of activities. All but `OLDEST` have the newest first.
NEWEST, OLDEST, ACTIVE, UNFINISHED = b"newest", b"oldest", b"active", b"unfinished"
# A list that is read in order is spread over this many rows, and merged as it is read.
LIST_PARTS = range(4)

# Each group has its own section of a file, so that a scan of one reads none of the others.
LOCALITY_GROUPS = {
    "vertices": VERTEX,
    "out": (EDGES[True],),
    "in": (EDGES[False],),
    "terms": (TERM,),
    "edges": (EDGE_SOURCE,),
    "runs": (NEWEST,),
}

# Times are stored with this added, so that they sort as bytes and as Java's signed numbers.
_TIME_OFFSET = 1 << 62
_LATEST = (1 << 63) - 1
NO_TIME = bytes(8)
# Accumulo refuses a very long key.
_LONGEST_ATTRIBUTE = 1000
_EDGE_SOURCE_ROWS = [b"%03xe:" % number for number in range(HASHES)]


def hash_prefix(number: int) -> bytes:
    return b"%03x" % number


def row_of(name: bytes) -> bytes:
    """Return the row of a vertex's id or of a term."""
    return b"%03x:%s" % (crc32(name) % HASHES, name)


def part_row(name: bytes, part: int) -> bytes:
    """Return the row of one part of a spread set or of a list."""
    # An odd stride near the golden ratio puts any number of parts far from each other.
    return b"%03x%d:%s" % ((crc32(name) + 2531 * (part + 1)) % HASHES, part, name)


def name_in(row: bytes) -> bytes:
    return row.partition(b":")[2]


def list_row(name: bytes, member: bytes) -> bytes:
    return part_row(name, crc32(member) % len(LIST_PARTS))


def label_row(label: bytes) -> bytes:
    return list_row(LABELS, label)


def term_name(indexed: Term) -> bytes:
    attribute, text = indexed
    return pack((attribute if len(attribute) < _LONGEST_ATTRIBUTE else term(attribute), text))


def edge_source_row(digest: bytes) -> bytes:
    return _EDGE_SOURCE_ROWS[(digest[0] << 8 | digest[1]) % HASHES]


def edge_member(relation: int, detail: bytes, far: bytes) -> bytes:
    """Return the qualifier of one end of an edge. Its value is the detail."""
    return b"%d\n%s\n%s" % (relation, detail and digest_of(detail), far)


def digest_of(value: bytes) -> bytes:
    """Return a qualifier that tells this value from the others in its row."""
    return blake2b(value, digest_size=8).hexdigest().encode()


def time_bytes(time: int) -> bytes:
    stored = time + _TIME_OFFSET
    return (1 if stored < 1 else _LATEST if stored > _LATEST else stored).to_bytes(8)


def read_time(stored: bytes) -> int:
    return int.from_bytes(stored[:8]) - _TIME_OFFSET
