"""Converts between PROV-JSON and the formats that the `prov` package knows."""

import gc
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from prov import Error
from prov.model import ProvDocument, ProvWarning

from curator.formats.prov_json import Statement, document_of, read_prov_json, sorted_statements
from curator.formats.sorted_graph import SortedGraph
from curator.model.errors import BadInput
from curator.model.notations.json_reader import Document

_LONGEST_NOTE = 300
# `prov` converts a document in memory, so it is given this many statements at a time.
PIECE_STATEMENTS = 1000

_times = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,6}+)?+(?:Z|[+-]\d\d:\d\d)?+")


def read_with(parse: Callable[[], ProvDocument], text: str, title: str) -> Document:
    """Run a parser of `prov`, and convert its result. `title` names the format in errors."""
    with _as_bad_input(f"not valid {title}") as notes:
        converted = parse().serialize(format="json")
    document = read_prov_json(_with_original_times(converted or "{}", text))
    document.notes += notes
    return document


def pieces_of(
    graph: SortedGraph, splits_bundles: bool, without: str | None = None
) -> Iterator[str]:
    """Yield the graph as one or more small PROV-JSON documents, which declare the same prefixes.

    `without` names a relation to leave out.
    """
    prefixes, statements = sorted_statements(graph)
    piece: list[Statement] = []
    for statement in (each for each in statements if each.section != without):
        # What must stay together is a whole bundle, or else the statements that have one key.
        unit = slice(1 if statement.bundle and not splits_bundles else 3)
        if len(piece) >= PIECE_STATEMENTS and statement[unit] != piece[-1][unit]:
            yield "".join(document_of(prefixes, piece))
            piece.clear()
            # The objects of `prov` refer to each other, so only a collection frees the last piece.
            gc.collect(generation=1)
        piece.append(statement)
    yield "".join(document_of(prefixes, piece))


def spliced(documents: Iterator[tuple[str, str, str]], separator: str) -> Iterator[str]:
    """Join documents into one. Each is given as its head, its statements and its end."""
    head, statements, end = next(documents)
    yield head + statements
    for other_head, statements, _ in documents:
        if other_head != head:
            raise BadInput("This graph's prefixes cannot all be declared in this format")
        yield separator + statements
    yield end


def write_with(serialize: Callable[[ProvDocument], str | None], prov_json: str, title: str) -> str:
    """Convert PROV-JSON with a serialiser of `prov`. `title` names the format in errors."""
    with _as_bad_input(f"This graph cannot be written as {title}"):
        written = serialize(ProvDocument.deserialize(content=prov_json, format="json"))
    return _with_original_times(written or "", prov_json).rstrip()


@contextmanager
def _as_bad_input(prefix: str) -> Iterator[list[str]]:
    """Turn the errors of `prov` into BadInput, and collect its warnings in the yielded list."""
    notes: list[str] = []
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        try:
            yield notes
        except BadInput:
            raise
        # On malformed input, the parsers raise more than their own errors.
        except (
            Error,
            ArithmeticError,
            AttributeError,
            LookupError,
            TypeError,
            ValueError,
        ) as error:
            raise BadInput(f"{prefix}: {str(error)[:_LONGEST_NOTE]}") from error
        except RecursionError:
            raise BadInput(f"{prefix}: it is nested too deeply") from None
    notes += [str(w.message)[:_LONGEST_NOTE] for w in warned if issubclass(w.category, ProvWarning)]


def _with_original_times(converted: str, original: str) -> str:
    """Restore the spelling of the times that `prov` rewrote, since an edge's id depends on it."""
    as_given, spellings = set(_times.findall(original)), {}
    for written in sorted(as_given):
        with suppress(ValueError):
            spellings[datetime.fromisoformat(written).isoformat()] = written
    return _times.sub(lambda t: t[0] if t[0] in as_given else spellings.get(t[0], t[0]), converted)
