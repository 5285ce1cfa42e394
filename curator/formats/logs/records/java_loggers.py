"""Keeps a user's text in a Java logger's record from posing as provenance or as a link.

SLF4J lets no library escape an application's messages, so the reader goes by the logger's name.
"""

from typing import Any

from curator.formats.logs.records.record_values import value_at
from curator.model.errors import RejectReason
from curator.model.event import Event
from curator.model.line import LOGGER_SUFFIX, MARKER, is_provenance_logger
from curator.model.text.marker_escapes import defused

# Each layout has the key of its logger's name, and a key that tells it from other languages' logs.
_LAYOUTS = (
    ("loggerName", "threadName"),  # Logback's JsonEncoder
    ("loggerName", "thread"),  # log4j's JsonLayout
    ("log.logger", "process.thread.name"),  # ECS, from log4j or Spring Boot
    ("logger_name", "level_value"),  # Logstash, from Logback or Spring Boot
    ("logger_name", "source_host"),  # Logstash, from log4j
    ("_logger", "_thread"),  # GELF, from log4j
    ("_log_logger", "_process_thread_name"),  # GELF, from Spring Boot
    ("logger", "timestampNanos"),  # Google Cloud, from log4j
)
# Python's ECS formatter adds this key. Its messages are escaped already, and may end in a link.
_PYTHON_KEY = "log.original"


def is_ordinary_java_record(record: dict[str, Any]) -> bool:
    """Return whether a Java logger wrote the record, other than one that is for provenance."""
    for logger_key, other_key in _LAYOUTS:
        name = value_at(record, logger_key)
        if isinstance(name, str) and value_at(record, other_key) is not None:
            return not is_provenance_logger(name) and value_at(record, _PYTHON_KEY) is None
    return False


def escape_ordinary(event: Event) -> None:
    """Escape the message's markers and links, and say why if it was meant as provenance."""
    if event.message.startswith(MARKER):
        event.reject(
            f"in Java, only a logger whose name ends in .{LOGGER_SUFFIX} can write provenance",
            RejectReason.MISPLACED_MARKER,
        )
    event.message = defused(event.message)
