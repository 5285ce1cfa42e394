"""Writes provenance through loguru, and links loguru's lines to activities."""

import logging
import traceback
from typing import Any

from loguru import logger

from curator.emit import line_links
from curator.emit.carrier import carrier_logger
from curator.emit.own_records import OWN_PATH, is_writing_provenance
from curator.model.line import MARKER, link_suffix
from curator.model.text.marker_escapes import defused

__all__ = ["carrier", "link_logs"]


def carrier(name: str) -> logging.Logger:
    """Return a logger for `ProvenanceLogger` whose lines go to loguru's sinks."""

    def rename(record: Any) -> None:
        record["name"] = name

    named = logger.patch(rename)
    _install_patcher()
    return carrier_logger(name, lambda record: named.log(record.levelname, record.msg))


def link_logs() -> None:
    """Link loguru's lines, and those of `logging`. A patcher that is set already still runs."""
    line_links.link_logs()
    _install_patcher().is_linking = True


class _Patcher:
    """Escapes the markers in loguru's messages, and adds the link if linking is on."""

    def __init__(self, earlier: Any) -> None:
        self._earlier, self.is_linking = earlier, False

    def __call__(self, record: Any) -> None:
        if self._earlier:
            self._earlier(record)
        if MARKER in record["message"] and is_writing_provenance():
            # A sink may hand it to `logging` from another thread.
            record["file"].path = OWN_PATH
            return
        error = record["exception"] and record["exception"].value
        has_traceback = bool(error) and record["level"].no >= logging.ERROR
        activity = self.is_linking and line_links.activity_for(error, has_traceback)
        first, newline, rest = defused(record["message"]).partition("\n")
        record["message"] = first + (link_suffix(activity) if activity else "") + newline + rest
        if error:
            record["exception"] = _defused_exception(record["exception"])


def _install_patcher() -> _Patcher:
    if not isinstance(patcher := logger._core.patcher, _Patcher):  # type: ignore[attr-defined]
        logger.configure(patcher=(patcher := _Patcher(patcher)))
    return patcher


def _defused_exception(logged: Any) -> Any:
    """Replace an exception whose text could pass for a line, as loguru prints it unescaped."""
    text = "".join(traceback.format_exception(logged.value))
    if (harmless := defused(text)) == text:
        return logged
    return logged._replace(type=Exception, value=Exception(harmless), traceback=None)
