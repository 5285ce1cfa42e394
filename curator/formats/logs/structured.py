"""Records with named fields: JSON loggers, logfmt, and the wrappers of shippers and runtimes."""

from collections.abc import Callable
from typing import Any, TypeVar

from curator.formats.logs.levels import level_of_number, level_of_python_number, level_of_word
from curator.formats.logs.parsed import Form, Parsed
from curator.formats.logs.timestamps import TimeReader
from curator.model.event import Event
from curator.model.line import LINK_FIELD

T = TypeVar("T")

MESSAGE_KEYS = ("message", "msg", "log", "event", "body", "MESSAGE", "@message", "short_message")
LEVEL_KEYS = (
    *("levelname", "level", "severity", "severity_text", "log.level"),
    *("lvl", "level_name", "@level", "PRIORITY"),
)
TIME_KEYS = (
    *("time", "timestamp", "@timestamp", "ts", "asctime", "date"),
    *("created", "timeMillis", "__REALTIME_TIMESTAMP"),
)
SERVICE_KEYS = (
    *("service", "service.name", "container_name", "kubernetes.container_name"),
    *(
        "CONTAINER_NAME",
        "SYSLOG_IDENTIFIER",
        "_SYSTEMD_UNIT",
        "app",
        "logger",
        "logger_name",
        "loggerName",
    ),
    *("log.logger", "sys_name", "name"),
)
HOST_KEYS = ("host", "hostname", "host.name", "kubernetes.host", "_HOSTNAME", "sys_host")
_DOCKER_KEYS = frozenset({"log", "stream", "time"})


def read_record(record: dict[str, Any], whole_text: str, times: TimeReader) -> Parsed:
    """Takes the record over. One with no message field has `whole_text` as its message."""
    is_docker = record.keys() - {"attrs"} == _DOCKER_KEYS
    # journald gives every line a priority, whatever the line says.
    is_journal = "MESSAGE" in record
    has_level = any(key in record for key in LEVEL_KEYS)
    message = _take(record, MESSAGE_KEYS, _message)
    event = Event(
        whole_text if message is None else message,
        _take(record, TIME_KEYS, times.read),
        _take(record, LEVEL_KEYS, _level) or _take(record, ("levelno",), level_of_python_number),
        _take(record, SERVICE_KEYS, _name),
        _take(record, HOST_KEYS, _name),
        _take(record, (LINK_FIELD,), _id),
        record,
    )
    is_logger = (has_level or event.level is not None) and not is_journal
    if message is None and not is_logger and event.time is None:
        # Data, not a log record: it may be a line of someone's message.
        return Parsed(event, Form.BARE, is_structured=True)
    if message is None or is_logger or not (message or "stream" in record):
        return Parsed(event, Form.SINGLE, is_structured=True)
    is_partial = (
        (is_docker and not message.endswith("\n"))
        or "P" in (record.pop("logtag", None), record.pop("_p", None))
        or record.pop("partial_last", None) == "false"
    )
    for key in ("partial_message", "partial_id", "partial_ordinal"):
        record.pop(key, None)
    senders = (event.host, event.service, record.get("container_id"), record.get("stream"))
    stream = " ".join(sender for sender in senders if isinstance(sender, str))
    return Parsed(event, Form.ENVELOPE, stream, is_partial, has_exact_time=is_docker)


def _take(
    record: dict[str, Any], keys: tuple[str, ...], read: Callable[[Any], T | None]
) -> T | None:
    """Remove and return the first of these fields that can be read. `a.b` may be nested."""
    for key in keys:
        if key in record:
            if (value := read(record[key])) is not None:
                del record[key]
                return value
        elif "." in key:
            outer, _, inner = key.partition(".")
            nested = record.get(outer)
            if isinstance(nested, dict) and (value := _take(nested, (inner,), read)) is not None:
                if not nested:
                    del record[outer]
                return value
    return None


def _message(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def _name(value: Any) -> str | None:
    # Docker puts a slash before a container's name.
    return (
        (value.removeprefix("/") or None) if isinstance(value, str) and len(value) < 256 else None
    )


def _id(value: Any) -> str | None:
    return (str(value) or None) if type(value) in (str, int) else None


def _level(value: Any) -> str | None:
    if isinstance(value, str):
        if not (value.isascii() and value.isdigit() and len(value) < 3):
            return level_of_word(value[:20])
        value = int(value)
    return level_of_number(value) if type(value) is int else None
