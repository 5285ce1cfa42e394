"""Decides which service wrote a line. An event's own `service` may be only a logger's name."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePosixPath

from curator.formats.logs.leading_words import service_of_file
from curator.formats.logs.parsed import SYSLOG_STREAM, Parsed
from curator.model.event import Event

# A file or folder with such a name may belong to any service, or hold the lines of several.
_is_generic = re.compile(
    r"app(?:lication)?|all|combined|merged|server|services?|main|current|out(?:put)?"
    r"|std(?:in|out|err)|errors?|debug|info|messages|syslog|logs?|production|var|tmp|\d*",
    re.IGNORECASE,
).fullmatch
_is_dotted = re.compile(r"(?!.*\.service$)\w++(?:(?:\.|::)[\w$]++)++").fullmatch
_DOMAINS = ("com", "org", "io", "net")
_PROTOCOLS = ("http", "tcp", "forward", "otlp")


def set_programs(lines: Iterable[Parsed], own_service: str | None) -> None:
    """Set each event's `program`, while it is still known where its service came from.

    A field for the service, a container or a syslog tag is believed. Otherwise, all the loggers of
    one file or sender are one service.
    """
    own = None if _is_generic(own_service or "") else own_service
    for line in lines:
        event = line.event
        # A logger's name stays a field only if something else has named the service.
        is_named = line.names_service or "logger" in event.fields or SYSLOG_STREAM in line.stream
        is_named = is_named or (event.origin or "").startswith("otlp@")
        event.program = (is_named and event.service) or line.fallback_service or own


def service_of(event: Event) -> str:
    """Return the service that wrote the line. For a stored line, this is a guess from its name."""
    if event.program:
        return event.program
    name = event.service or ""
    is_plain_text = not (event.fields or event.host)
    if is_plain_text or _is_generic(name) or _is_dotted(name):
        return _of_origin(event.origin or "", name)
    return name


@lru_cache(maxsize=1024)
def _of_origin(origin: str, logger: str) -> str:
    file, folder = _file_and_folder(origin)
    if not _is_generic(file):
        return file
    # In `all.log`, a plain name is likelier a service's than a logger's.
    if not (_is_generic(logger) or _is_dotted(logger)):
        return logger
    if not _is_generic(folder):
        return folder
    parts = logger.replace("::", ".").split(".")
    return ".".join(parts[: 3 if parts[0] in _DOMAINS else 1]) or file or "unknown"


def _file_and_folder(origin: str) -> tuple[str, str]:
    """Return the names in an origin that may be a service's. A shipper's tag counts as a file."""
    # What a server receives has the origin `tag@sender` or `tag@sender:path`.
    tag, at, sender = origin.partition("@")
    path = sender.partition(":/")[2] if at and "/" not in tag else origin
    if not path:
        return "" if tag.startswith(_PROTOCOLS) else tag, ""
    return service_of_file(path) or "", PurePosixPath(path).parent.name
