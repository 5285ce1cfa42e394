"""Reads vertices and edges by their ids, in a batch scan or two for any number."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from curator.model.prov.vertices import UNDESCRIBED, Vertex
from curator.store.accumulo import layout
from curator.store.accumulo.cells import Cell
from curator.store.accumulo.client import AccumuloClient
from curator.store.accumulo.layout import FIRST, LAST, NO_TIME, STATEMENT, name_in, read_time
from curator.store.accumulo.sets import Members, Sets
from curator.store.keyvalue.records import End, read_statements

DESCRIPTION = STATEMENT, FIRST, LAST


class Reader:
    def __init__(self, client: AccumuloClient) -> None:
        self._client = client
        self.terms = Sets(client, layout.TERM)
        self.edges = {upstream: Sets(client, family) for upstream, family in layout.EDGES.items()}

    def cells(self, ids: Iterable[bytes], families: Sequence[bytes]) -> list[Cell]:
        return self._client.rows(set(map(layout.row_of, ids)), families)

    def vertices(self, ids: Iterable[bytes]) -> dict[str, Vertex]:
        return vertices_in(self.cells(ids, DESCRIPTION))

    def ends(self, ids: Collection[str], upstream: bool) -> list[End]:
        return ends_in(self.edges[upstream].whole([id.encode() for id in ids]))


def vertices_in(cells: Sequence[Cell]) -> dict[str, Vertex]:
    """Merge the cells of each vertex. They are in the order of their ids, whichever came first."""
    ids = sorted(name_in(cell.row).decode() for cell in cells if cell.family == LAST)
    found = {id: Vertex(id, UNDESCRIBED, {}) for id in ids}
    for row, family, _, value in cells:
        is_time = family in (FIRST, LAST) and value != NO_TIME
        # A scan can see part of a row that is being written.
        if is_time and (vertex := found.get(name_in(row).decode())):
            vertex.see(read_time(value))
    for stated in statements_in(cells):
        if stated.id in found:
            found[stated.id].merge(stated)
    return found


def statements_in(cells: Iterable[Cell]) -> list[Vertex]:
    return read_statements((name_in(c.row), c.value) for c in cells if c.family == STATEMENT)


def ends_in(sets: Mapping[bytes, Members]) -> list[End]:
    found = []
    for id, members in sets.items():
        for member in sorted(members):
            relation, _, far = member.decode().split("\n", 2)
            found.append((id.decode(), int(relation), far, members[member].decode()))
    return found
