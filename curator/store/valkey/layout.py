"""The keys and their members. docs/architecture.md lists them.

Every write adds to a set or raises a maximum, so writes commute with no lock.
"""

from collections.abc import Iterable
from zlib import crc32

from curator.store.keyvalue.records import pack

FORMAT = 1
# Each list of all vertices, edges or labels is spread over this many keys.
BUCKETS = range(256)
# Past this, a score does not hold a time exactly, so the statement holds it.
EXACT_SCORE = 2**53


class KeyLayout:
    """The keys of one graph. Most are prefixes, followed by an id, a term or a bucket number."""

    def __init__(self, prefix: str) -> None:
        # With an empty {} first, a cluster hashes the whole key, whatever braces an id has.
        self.start = start = f"{prefix}{{}}:".encode()
        self.format, self.namespaces = start + b"format", start + b"namespaces"
        self.statements, self.term = start + b"v:", start + b"t:"
        # True gives the prefix for outgoing (upstream) edges, and False for incoming ones.
        self.edges = {True: start + b"o:", False: start + b"i:"}
        self.first_seen, self.last_seen = start + b"first:", start + b"last:"
        self.edge_sources, self.labels = start + b"edges:", start + b"labels:"

    def kind(self, kind: str) -> bytes:
        return b"%s%s:" % (self.start, kind.encode())

    def of_term(self, attribute: str, term: str) -> bytes:
        return self.term + pack((attribute, term))

    def part(self, key: bytes, number: int) -> bytes:
        """Return the key of one part of a spread set."""
        return b"%s%d%s" % (self.start, number, key[len(self.start) :])


def bucket_of(member: bytes) -> int:
    return crc32(member) % len(BUCKETS)


def in_bucket(start: bytes, number: int) -> bytes:
    return b"%s%d" % (start, number)


def in_buckets(start: bytes) -> list[bytes]:
    return [in_bucket(start, number) for number in BUCKETS]


def by_bucket(members: Iterable[bytes]) -> dict[int, list[bytes]]:
    grouped: dict[int, list[bytes]] = {}
    for member in members:
        grouped.setdefault(bucket_of(member), []).append(member)
    return grouped
