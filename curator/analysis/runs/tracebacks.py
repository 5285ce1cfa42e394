"""Finds the traceback of a failed step, wherever its source has put it."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from curator.formats.openlineage.events import dig
from curator.model.event import Event
from curator.model.prov import vocabulary as term
from curator.model.prov.values import value_text
from curator.model.prov.vertices import Vertex
from curator.store import Database, LogFilter

_ERROR_FACET = "openlineage:facet.run.errorMessage"
_LAST_LINES = 20


def traceback_of(database: Database, step: Vertex) -> str | None:
    """Return the traceback that the step kept, or else the one in its last lines.

    An exception that passed through several steps is kept by the innermost.
    """
    if term.EXCEPTION_TYPE not in step.attributes:
        return None
    raised_in = step.text(term.RAISED_IN)
    inner = database.graph.vertex(raised_in) if raised_in else None
    for each in filter(None, (step, inner)):
        lines = database.logs.events(
            LogFilter(activities=[each.id], level="WARNING"), newest_first=True
        )
        if found := traceback_among(each, islice(lines, _LAST_LINES)):
            return found
    return None


def traceback_among(step: Vertex, lines: Iterable[Event]) -> str | None:
    """Return the traceback that the step kept, or else the first of these lines' that fits it."""
    if not (kind := step.text(term.EXCEPTION_TYPE)):
        return None
    if kept := list(dict.fromkeys(_kept(step))):
        return "\n\n".join(kept)
    name = kind.rpartition(".")[2]
    for event in lines:
        first, _, rest = event.message.rstrip().partition("\n")
        if name in rest:
            return rest
        if rest and name in first:
            return event.message.rstrip()
    return None


def holds_traceback(attribute: str, step: Vertex) -> bool:
    """Return whether a list of attributes would only repeat the step's traceback with this one."""
    is_shown = attribute in (term.EXCEPTION_TRACEBACK, _ERROR_FACET)
    return is_shown and term.EXCEPTION_TYPE in step.attributes and any(_kept(step))


def _kept(step: Vertex) -> Iterator[str]:
    """Yield the tracebacks in the step's attributes. Attempts that share an id have one each."""
    yield from map(value_text, step.attributes.get(term.EXCEPTION_TRACEBACK, ()))
    for facet in step.attributes.get(_ERROR_FACET, ()):
        with suppress(ValueError, RecursionError):
            trace = dig(json.loads(value_text(facet)), "stackTrace")
            if isinstance(trace, str) and trace.strip():
                yield trace.rstrip()
