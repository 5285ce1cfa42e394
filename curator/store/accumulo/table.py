"""Makes and empties the table."""

from collections.abc import Generator
from contextlib import suppress
from typing import Any

from curator.store.accumulo import layout
from curator.store.accumulo.cells import Changes
from curator.store.accumulo.client import EVERYTHING, AccumuloClient, ServerIterator
from curator.store.accumulo.jvm import accumulo, java, text
from curator.store.errors import StoreError

# These keep a vertex's earliest and latest times, whatever the order of the writes.
_COMBINERS = {
    10: ServerIterator("user.MinCombiner", {"columns": layout.FIRST.decode(), "type": "FIXEDLEN"}),
    11: ServerIterator("user.MaxCombiner", {"columns": layout.LAST.decode(), "type": "FIXEDLEN"}),
}
_OURS = "table.custom.curator"
# A table starts with this many tablets for each server. Accumulo splits them as they grow.
_TABLETS_A_SERVER = 4


def stored_format(client: AccumuloClient) -> int | None:
    def exists() -> Generator[bool]:
        # Anyone may list the tables, so only this tells a wrong password from a missing graph.
        client.java.securityOperations().getUserAuthorizations(client.java.whoami())
        yield bool(client.java.tableOperations().exists(client.table))

    (is_there,) = client.run(exists())
    cells = client.rows([layout.FORMAT_ROW], [layout.FORMAT_FAMILY]) if is_there else []
    return int(cells[0].value) if cells else None


def create(client: AccumuloClient) -> None:
    """Make the table, or finish making it. Refuse a table that something else made."""

    def is_ours() -> Generator[bool]:
        tables = client.java.tableOperations()
        with suppress(accumulo("client.TableExistsException")):
            tables.create(client.table, _configuration(client))
        yield bool(tables.getConfiguration(client.table).containsKey(_OURS))

    if client.run(is_ours(), is_slow=True) != [True]:
        raise StoreError(
            f"Curator did not make the table of {client.shown}. Name a new one with ?table=NAME."
        )
    mark(client)


def mark(client: AccumuloClient) -> None:
    changes = Changes()
    changes.put(layout.FORMAT_ROW, layout.FORMAT_FAMILY, value=b"%d" % layout.FORMAT)
    client.write(changes)


def clear(client: AccumuloClient) -> None:
    """Drop the graph's rows. The table keeps its settings and its permissions."""

    def steps() -> Generator[None]:
        tables = client.java.tableOperations()
        yield tables.deleteRows(client.table, text(EVERYTHING.start[0]), None)
        # Deleting the rows has merged their tablets.
        yield tables.addSplits(client.table, _splits(client))

    client.run(steps(), is_slow=True)


def _configuration(client: AccumuloClient) -> Any:
    groups = {
        name: java("java.util.HashSet")(list(map(text, families)))
        for name, families in layout.LOCALITY_GROUPS.items()
    }
    table = accumulo("client.admin.NewTableConfiguration")()
    # By the clock, a cell that is written in the millisecond of its deletion would stay deleted.
    table.setTimeType(accumulo("client.admin.TimeType").LOGICAL)
    table.setLocalityGroups(groups).withSplits(_splits(client))
    table.setProperties({"table.cache.block.enable": "true", _OURS: "graph"})
    for priority, combiner in _COMBINERS.items():
        table.attachIterator(combiner.setting(priority))
    return table


def _splits(client: AccumuloClient) -> Any:
    servers = max(1, len(client.java.instanceOperations().getTabletServers()))
    count = min(servers * _TABLETS_A_SERVER, layout.HASHES)
    rows = [text(layout.hash_prefix(layout.HASHES * n // count)) for n in range(1, count)]
    return java("java.util.TreeSet")(java("java.util.ArrayList")(rows))
