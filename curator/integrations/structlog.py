"""Writes provenance through structlog, and links structlog's lines to activities."""

import logging
import sys
from typing import Any

import structlog

from curator.emit import line_links
from curator.emit.carrier import carrier_logger
from curator.emit.format_hook import defused_with_link
from curator.emit.own_records import is_writing_provenance
from curator.model.event import TRACEBACK
from curator.model.line import MARKER
from curator.model.text.marker_escapes import defused

__all__ = ["carrier", "link_logs"]


def carrier(name: str) -> logging.Logger:
    """Return a logger for `ProvenanceLogger` whose lines go through structlog's processors."""

    def write(record: logging.LogRecord) -> None:
        # `structlog.configure` may have replaced the processors since.
        _install_processor()
        # The configured wrapper would drop them in an application that is set to WARNING.
        log = structlog.wrap_logger(
            None, wrapper_class=structlog.BoundLogger, logger_factory_args=(record.name,)
        )
        if (behind := logging.getLogger(record.name)).level == logging.NOTSET:
            behind.setLevel(record.levelno)
        getattr(log, record.levelname.lower())(record.msg)

    _install_processor()
    return carrier_logger(name, write)


def link_logs() -> None:
    """Link structlog's lines, and those of `logging`. Call it after `structlog.configure`."""
    line_links.link_logs()
    _install_processor().is_linking = True


class _AfterRendering:
    """A processor that escapes markers in the rendered line, and adds the link.

    It follows the renderer, which stays in the list for structlog to find.
    """

    is_linking = False

    def __call__(self, logger: Any, method: str, line: Any) -> Any:
        if isinstance(line, bytes):
            return self(logger, method, line.decode(errors="backslashreplace")).encode()
        # Anything else is on its way to `logging`, which does the same.
        if not isinstance(line, str) or (MARKER in line and is_writing_provenance()):
            return line
        error = sys.exception()
        is_logged = error is not None and type(error).__name__ in line
        has_traceback = is_logged and method in ("error", "exception") and TRACEBACK in line
        logged = error if is_logged else None
        activity = self.is_linking and line_links.activity_for(logged, has_traceback)
        return defused_with_link(line, activity) if activity else defused(line)


_after_rendering = _AfterRendering()


def _install_processor() -> _AfterRendering:
    # The list is changed in place, since loggers that are in use hold it.
    processors = structlog.get_config()["processors"]
    if not isinstance(processors, list):
        structlog.configure(processors=(processors := list(processors)))
    if processors and processors[-1] is not _after_rendering:
        processors[:] = [*(p for p in processors if p is not _after_rendering), _after_rendering]
    return _after_rendering
