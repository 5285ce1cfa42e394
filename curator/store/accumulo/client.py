"""Batched reads and writes of one table, through Accumulo's Java client."""

import re
import socket
import sys
import time
from collections.abc import Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

from curator.store.accumulo import jvm
from curator.store.accumulo.cells import Cell, Changes, Key, ranges, read_cells
from curator.store.accumulo.jvm import accumulo, java, text
from curator.store.accumulo.layout import HASHES, hash_prefix
from curator.store.errors import StoreError
from curator.store.locations import Location

T = TypeVar("T")

_PORT = 2181
_THREADS = 8
_CELLS_AT_ONCE = 20_000
_ROWS_AT_ONCE = 50_000
# A sweep starts with this many of the hashes, and takes more at once while that is quick.
_FIRST_SLICE, _SLICE_GROWTH, _QUICK_SECONDS = 16, 8, 1
_is_table = re.compile(r"(\w+\.)?\w+", re.ASCII).fullmatch
_is_seconds = re.compile(r"[1-9]\d{0,4}", re.ASCII).fullmatch


class Span(NamedTuple):
    """The keys from `start` up to `end`. Each is a row, perhaps with a family and a qualifier."""

    start: tuple[bytes, ...]
    end: tuple[bytes, ...]


class ServerIterator(NamedTuple):
    """One of the iterators that every tablet server has, and its options."""

    name: str
    options: Mapping[str, str] = {}

    def setting(self, priority: int) -> Any:
        full_name = f"org.apache.accumulo.core.iterators.{self.name}"
        label = self.name.rpartition(".")[2]
        return accumulo("client.IteratorSetting")(priority, label, full_name, dict(self.options))


EVERYTHING = Span((b"0",), (b"g",))
FIRST_OF_EACH_ROW = ServerIterator("FirstEntryInRowIterator")


def qualifiers_from(row: bytes, family: bytes, start: bytes) -> Span:
    return Span((row, family, start), (row, family + b"\0"))


def qualifiers_with(row: bytes, family: bytes, prefix: bytes) -> Span:
    """Return the span of the qualifiers that begin with this UTF-8 text."""
    return Span((row, family, prefix), (row, family, prefix + b"\xff"))


class AccumuloClient:
    """A client of one table. Each failure is a StoreError, and the next call tries again."""

    def __init__(self, location: Location) -> None:
        location.allow_options(["table", "timeout", "properties"])
        self.table = location.options.get("table", "curator")
        seconds = location.options.get("timeout", "30")
        if location.variant or not location.database or "/" in location.database:
            raise StoreError("Name Accumulo as accumulo://user:password@zookeeper:2181/instance.")
        if not _is_table(self.table):
            raise StoreError("A table's name may have only letters, digits, _ and a namespace.")
        if not _is_seconds(seconds):
            raise StoreError("The timeout must be a whole number of seconds, from 1 to 99999.")
        if not (location.user and location.password) and "properties" not in location.options:
            raise StoreError(f"The URL of {location.shown} needs a user and a password.")
        self.shown = location.shown + (f"?table={self.table}" if self.table != "curator" else "")
        hosts = [(host or "localhost", port or _PORT) for host, port in location.hosts]
        self._reach_any(hosts, int(seconds))
        jvm.start()
        self._caller = jvm.Caller(int(seconds))
        (self.java,) = self.run(_connect(location, hosts))

    def run(self, steps: Generator[T], is_slow: bool = False) -> list[T]:
        """Run a generator that calls Java, and return all that it yields."""
        with self._reporting():
            return self._caller.start(steps, is_slow)()

    def write(self, changes: Changes) -> None:
        """Return once the tablet servers have synced these changes to their logs."""
        if changes:
            self.run(self.send(changes.mutations()))

    @contextmanager
    def writing(self, changes: Changes) -> Iterator[None]:
        """Write the changes while the block runs, and wait for them when it ends."""
        with self._reporting():
            wait = self._caller.start(self.send(changes.mutations()), is_slow=False)
            try:
                yield
            except Exception:
                # Waiting records a write that is still trying, so that none can overtake it.
                with suppress(jvm.JavaFailure):
                    wait()
                raise
            wait()

    def send(self, batches: Iterable[Any]) -> Generator[None]:
        """Write Java lists of mutations, and yield after each. It is a generator for `run`."""
        config = accumulo("client.BatchWriterConfig")().setMaxWriteThreads(_THREADS)
        config.setDurability(accumulo("client.Durability").SYNC)
        with self.java.createBatchWriter(self.table, config) as writer:
            for mutations in batches:
                writer.addMutations(mutations)
                writer.flush()
                yield

    def rows(self, rows: Collection[bytes], families: Sequence[bytes]) -> list[Cell]:
        """Return these rows' cells of these families, in no order."""
        spans = list(rows)
        batches = (spans[at : at + _ROWS_AT_ONCE] for at in range(0, len(spans), _ROWS_AT_ONCE))
        return [cell for some in batches for cell in self.scan(some, families)]

    def scan(
        self,
        spans: Sequence[Span | bytes],
        families: Sequence[bytes],
        iterators: Sequence[ServerIterator] = (),
        limit: int = sys.maxsize,
    ) -> list[Cell]:
        """Return up to `limit` cells of these spans or whole rows. One span is read in order."""
        batches = self.run(self._read(spans, families, iterators, limit)) if spans else []
        return [cell for some in batches for cell in some]

    def sweep(
        self, family: bytes, *iterators: ServerIterator, limit: int = sys.maxsize
    ) -> Iterator[list[Cell]]:
        """Yield a family's cells from the whole table, a slice at a time, up to `limit` of each.

        A filter sends nothing while it finds nothing, so one long scan would look like an outage.
        """
        at, size = 0, _FIRST_SLICE
        while at < HASHES:
            end, started = min(at + size, HASHES), time.monotonic()
            # Two spans are read from their tablets in parallel, and one span is not.
            halves = _slice(at, (at + end) // 2), _slice((at + end) // 2, end)
            cells = self.scan(halves, [family], iterators, limit)
            at = end
            if time.monotonic() - started < _QUICK_SECONDS:
                size *= _SLICE_GROWTH
            yield cells

    def count(self, family: bytes) -> int:
        """Return how many cells the family has. They are counted in Java, which is quicker."""

        def counts() -> Generator[int]:
            halves = _slice(0, HASHES // 2), _slice(HASHES // 2, HASHES)
            with self._scanner(halves, [family], [ServerIterator("SortedKeyIterator")]) as scanner:
                entries, tools = scanner.iterator(), java("com.google.common.collect.Iterators")
                while skipped := int(tools.advance(entries, _CELLS_AT_ONCE)):
                    yield skipped

        return sum(self.run(counts()))

    def close(self) -> None:
        def closing() -> Generator[None]:
            yield self.java.close()

        with suppress(StoreError):
            self.run(closing())

    def _read(
        self,
        spans: Sequence[Span | bytes],
        families: Sequence[bytes],
        iterators: Sequence[ServerIterator],
        limit: int,
    ) -> Generator[list[Cell]]:
        tools = java("com.google.common.collect.Iterators")
        with self._scanner(spans, families, iterators) as scanner:
            if len(spans) == 1:
                scanner.setBatchSize(max(1, min(limit, _CELLS_AT_ONCE)))
            entries = scanner.iterator()
            while limit > 0 and entries.hasNext():
                some = tools.limit(entries, min(limit, _CELLS_AT_ONCE))
                cells = read_cells(java("com.google.common.collect.Lists").newArrayList(some))
                limit -= len(cells)
                yield cells

    def _scanner(
        self,
        spans: Sequence[Span | bytes],
        families: Sequence[bytes],
        iterators: Sequence[ServerIterator],
    ) -> Any:
        wanted, labels = ranges(map(_ends, spans)), accumulo("security.Authorizations").EMPTY
        if len(spans) == 1:
            scanner = self.java.createScanner(self.table, labels)
            scanner.setRange(wanted.get(0))
        else:
            scanner = self.java.createBatchScanner(self.table, labels, _THREADS)
            scanner.setRanges(wanted)
        for family in families:
            scanner.fetchColumnFamily(text(family))
        # These run after the table's own iterators, whose priorities are at most 20.
        for priority, iterator in enumerate(iterators, start=100):
            scanner.addScanIterator(iterator.setting(priority))
        return scanner

    def _reach_any(self, hosts: Sequence[tuple[str, int]], seconds: int) -> None:
        """Raise StoreError if no ZooKeeper is listening. Java would retry, and not say why."""
        for host in hosts:
            try:
                socket.create_connection(host, seconds).close()
                return
            except (OSError, UnicodeError) as error:
                cause = getattr(error, "strerror", None) or str(error)
        raise self._failure(f"ZooKeeper cannot be reached ({cause})")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except jvm.JavaFailure as error:
            raise self._failure(str(error)) from None

    def _failure(self, cause: str) -> StoreError:
        return StoreError(f"Cannot use the store {self.shown}: {cause.rstrip('.')}.")


def _connect(location: Location, hosts: Sequence[tuple[str, int]]) -> Generator[Any]:
    properties = java("java.util.Properties")()
    properties.put("auth.type", "password")
    if path := location.options.get("properties"):
        with java("java.io.FileInputStream")(path) as file:
            properties.load(file)
    places = (f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host, port in hosts)
    given = {"instance.name": location.database, "instance.zookeepers": ",".join(places)}
    if location.user:
        given["auth.principal"] = location.user
    if location.password:
        given |= {"auth.type": "password", "auth.token": location.password}
    properties.putAll(given)
    try:
        accumulo("conf.ClientProperty").getAuthenticationToken(properties)
    except java("java.lang.RuntimeException"):
        # Java's own message would be a number or a letter from the token.
        raise jvm.JavaFailure("the client's file has no valid auth.type and auth.token") from None
    yield accumulo("client.Accumulo").newClient().from_(properties).build()


def _slice(start: int, end: int) -> Span:
    return Span((hash_prefix(start),), (hash_prefix(end),) if end < HASHES else EVERYTHING.end)


def _ends(span: Span | bytes) -> tuple[Key, Key]:
    if isinstance(span, bytes):
        return (span, b"", b""), (span + b"\0", b"", b"")
    start, end = ((*each, b"", b"") for each in span)
    return (start[0], start[1], start[2]), (end[0], end[1], end[2])
