"""Reads a batch's provenance into a packed graph. It touches no store."""

from collections.abc import Iterable
from typing import NamedTuple

from curator.model.edges import Edge
from curator.model.graph import Graph
from curator.model.json_reader import Document
from curator.model.line import Line, read_line
from curator.store.packed import PackedGraph, pack

_PROBLEMS_SHOWN = 3


class Reading(NamedTuple):
    graph: PackedGraph
    # For each line: its `src`, its `seq`, why any of it was refused, and how many records it has.
    verdicts: list[tuple[str | None, int | None, str | None, int]]
    # For each line, the ids that it names.
    stated: list[tuple[str, ...]]


def read_lines(lines: Iterable[tuple[str, int | None]]) -> Reading:
    """From the text and time of each provenance line."""
    return read_statements((read_line(text), time) for text, time in lines)


def read_statements(lines: Iterable[tuple[Line, int | None]]) -> Reading:
    graph, verdicts, stated = Graph(), [], []
    for line, time in lines:
        document = line.document
        graph.add(document.records, time)
        graph.namespaces |= document.namespaces
        verdict = _verdict(document.problems) if document.problems else None
        verdicts.append((line.src, line.seq, verdict, len(document.records)))
        stated.append(_ids_in(document))
    return Reading(pack(graph), verdicts, stated)


def _ids_in(document: Document) -> tuple[str, ...]:
    ids: set[str | None] = set()
    for record in document.records:
        if isinstance(record, Edge):
            ids.add(record.source)
            ids.add(record.target)
        else:
            ids.add(record.id)
    return tuple(filter(None, ids))


def _verdict(problems: list[str]) -> str:
    more = len(problems) - _PROBLEMS_SHOWN
    return "; ".join(problems[:_PROBLEMS_SHOWN]) + (f"; and {more} more" if more > 0 else "")
