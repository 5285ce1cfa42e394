"""Remainders: what an erased line or document said about the vertices that are kept."""

from collections.abc import Collection
from dataclasses import dataclass

import msgspec

from curator.model.notations.json_reader import Document, read_document
from curator.model.notations.json_writer import write_document
from curator.model.notations.names import NameWriter
from curator.model.prov.edges import Edge, Record
from curator.model.prov.vertices import UNDESCRIBED, Vertex

FORMAT = "remainder"


class _StoredRemainder(msgspec.Struct, omit_defaults=True):
    # Ids that are only mentioned. PROV cannot name a vertex without declaring it.
    named: list[str]
    document: msgspec.Raw
    # When vertices were first and last seen, if not at the document's own time.
    seen: dict[str, tuple[int | None, int | None]] = {}


@dataclass
class Remainder:
    records: list[Record]
    namespaces: set[tuple[str, str]]

    @classmethod
    def of(cls, document: Document, erased: Collection[str]) -> "Remainder":
        """Return the document's records without the erased vertices and their edges."""
        records: list[Record] = []
        vertices = (record for record in document.records if isinstance(record, Vertex))
        timed = {vertex.id for vertex in vertices if vertex.first_seen is not None}
        for record in document.records:
            ends = ids_in(record)
            if not any(id in erased for id in ends):
                records.append(record)
            elif isinstance(record, Edge):
                # A vertex with times of its own was not seen at the document's time.
                unsaid = (id for id in ends if id not in erased and id not in timed)
                records += [Vertex(id, UNDESCRIBED, {}) for id in unsaid]
        return cls(records, document.namespaces)

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys(id for record in self.records for id in ids_in(record)))

    def text(self) -> str:
        named = [r.id for r in self.records if isinstance(r, Vertex) and not r.declarations]
        said = [r for r in self.records if isinstance(r, Edge) or r.declarations]
        document = msgspec.Raw(write_document(said, NameWriter(self.namespaces)))
        timed = (r for r in said if isinstance(r, Vertex) and r.first_seen is not None)
        seen = {vertex.id: (vertex.first_seen, vertex.last_seen) for vertex in timed}
        stored = _StoredRemainder(list(dict.fromkeys(named)), document, seen)
        return msgspec.json.encode(stored).decode()


def ids_in(record: Record) -> list[str]:
    """Return a vertex's id, or the ids at the ends of an edge."""
    if isinstance(record, Vertex):
        return [record.id]
    return [id for id in (record.source, record.target) if id is not None]


def read(text: str) -> Document:
    written = msgspec.json.decode(text, type=_StoredRemainder)
    document, _ = read_document(bytes(written.document).decode())
    for record in document.records if written.seen else ():
        if isinstance(record, Vertex) and record.id in written.seen:
            record.first_seen, record.last_seen = written.seen[record.id]
    document.records += [Vertex(id, UNDESCRIBED, {}) for id in written.named]
    return document
