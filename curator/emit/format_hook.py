"""Escapes markers and adds the activity's link as a handler formats each record.

It wraps `Handler.format` itself, not the handlers that exist today. So it also covers handlers
that are made later, and those behind a `QueueListener`.
"""

import json
import logging
import queue
import sys
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, wraps
from typing import Any

from curator.emit.own_records import holds_provenance
from curator.model.line import LINK_FIELD, link_suffix
from curator.model.text.marker_escapes import defused, defused_value

# This is a tuple, so that it can be replaced while another thread reads it.
_provenance_loggers: tuple[logging.Logger, ...] = ()
_CARRIES = "_curator_carries_provenance"
_suffix = lru_cache(maxsize=256)(link_suffix)


def carry_provenance(log: logging.Logger) -> None:
    """Register a logger that provenance is written through, and install the hook."""
    global _provenance_loggers
    guard_formatting()
    if log.manager is logging.root.manager and log not in _provenance_loggers:
        _provenance_loggers += (log,)


@cache
def guard_formatting() -> None:
    """Install the hook around `Handler.format`. Calling this again does nothing."""
    format_record = logging.Handler.format

    @wraps(format_record)
    def format_guarded(self: logging.Handler, record: logging.LogRecord) -> Any:
        if holds_provenance(record):
            self.__dict__[_CARRIES] = True
            return _with_any_fields(format_record, self, record)
        formatted = format_record(self, record)
        if _CARRIES not in self.__dict__ and _is_data_log(self, record, formatted):
            # Escape markers anyway: this may be an unformatted error log that is also shipped.
            return defused(formatted) if "prov" in formatted else formatted
        activity = record.__dict__.get(LINK_FIELD)
        if not activity or (hasattr(self, "queue") and _formats_again_here(self)):
            return defused_value(formatted)
        return defused_with_link(formatted, str(activity))

    logging.Handler.format = format_guarded  # type: ignore[method-assign]


def handlers_of(log: logging.Logger) -> Iterator[logging.Handler]:
    """Yield the handlers that the logger's records reach, including inherited ones."""
    current: logging.Logger | None = log
    while current:
        yield from current.handlers
        current = current.parent if current.propagate else None


def defused_with_link(formatted: Any, activity: str) -> Any:
    """Escape the markers in a formatted record, and link it to the activity."""
    if not isinstance(formatted, str):
        return (
            defused_value({LINK_FIELD: activity} | formatted)
            if isinstance(formatted, dict)
            else formatted
        )
    # Behind another process's queue, or after structlog, the link is in the message already.
    return with_link(defused(formatted.replace(_suffix(activity), "")), activity)


def with_link(text: str, activity: str) -> str:
    """Add the link as a field of a JSON object, or else as a suffix of the first line."""
    if text[:1] == "{" and (linked := _json_with_link(text, activity)):
        return linked
    first = text.partition("\n")[0].partition("\r")[0]
    return first + _suffix(activity) + text[len(first) :]


def _with_any_fields(
    format_record: Callable[..., Any], handler: logging.Handler, record: logging.LogRecord
) -> Any:
    """Format a provenance record, with a placeholder for each field that it lacks.

    A format may name fields that the application passes with each of its own calls.
    """
    while True:
        try:
            return format_record(handler, record)
        except (KeyError, ValueError) as error:
            missing = error if isinstance(error, KeyError) else error.__context__
            name = missing.args[0] if isinstance(missing, KeyError) and missing.args else None
            if not isinstance(name, str) or name in record.__dict__:
                raise
            record.__dict__[name] = _Absent()


class _Absent(int):
    """A missing field, which prints as a dash, or as 0 where the format wants a number."""

    def __repr__(self) -> str:
        return "-"


def _is_data_log(handler: logging.Handler, record: logging.LogRecord, formatted: Any) -> bool:
    """Return whether the handler gets no provenance, and writes the message bare or as CSV."""
    message = record.__dict__.get("message")
    if not (isinstance(formatted, str) and isinstance(message, str)):
        return False
    is_bare = formatted == message or formatted.startswith(f"{message}\n")
    is_row = formatted.endswith(f",{message}") and record.levelname not in formatted
    return (is_bare or is_row) and not any(
        handler.level <= log.level and handler in handlers_of(log) for log in _provenance_loggers
    )


def _formats_again_here(handler: logging.Handler) -> bool:
    """Return whether this is a `QueueHandler` whose listener is in this process.

    Its formatted text becomes the message, which the listener's handlers then format again.
    """
    handlers = sys.modules.get("logging.handlers")
    return (
        handlers is not None
        and isinstance(handler, handlers.QueueHandler)
        and isinstance(handler.queue, queue.Queue | queue.SimpleQueue)
    )


def _json_with_link(text: str, activity: str) -> str | None:
    """Add the link as a field, or return None if the text is not a JSON object."""
    field = f'"{LINK_FIELD}":'
    if field in text:
        return text
    try:
        has_members = bool(json.loads(text))
    except (ValueError, RecursionError):
        return None
    members, _, trailing = text.rpartition("}")
    return f"{members}{',' if has_members else ''}{field}{json.dumps(activity)}}}{trailing}"
