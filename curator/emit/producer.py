"""One logger's numbered lines in one process."""

import atexit
import itertools
import logging
import os

from curator.emit.faults import warn, warn_of
from curator.model.line import format_line


class Producer:
    def __init__(self, log: logging.Logger, level: int, empty_document: str) -> None:
        self.pid = os.getpid()
        self.closed = False
        self._log = log
        self._level = level
        self._empty_document = empty_document
        self._src = os.urandom(8).hex()
        self._seq = itertools.count(1)
        self._warned = False

    def write(self, document: str, closing: bool = False) -> None:
        log, level = self._log, self._level
        enabled = log.isEnabledFor(level)
        if not enabled and log.level == logging.NOTSET:
            # `dictConfig` resets the children of each logger that it names.
            log.setLevel(level)
            enabled = log.isEnabledFor(level)
        if not self._warned and not (enabled and _has_handler_for(log, level)):
            self._warned = True
            warn(f"provenance lines are dropped: {_why_dropped(log, level)}")
        # A dropped line still takes its number, so that the gap shows.
        seq = next(self._seq)
        if seq == 1:
            # Registered late, so that it runs before the exit hooks that stop the handlers.
            atexit.register(self._close_at_exit)
        if enabled:
            message = format_line(self._src, seq, document, closing)
            # Not `log.log`, which walks the stack only to find this function.
            log.handle(log.makeRecord(log.name, level, "curator", 0, message, (), None, "log"))

    def close(self) -> None:
        """Write the last line, by which a reader knows that none is missing at the end."""
        if self.closed or self.pid != os.getpid():
            return
        self.closed = True
        try:
            self.write(self._empty_document, closing=True)
        except Exception as error:
            warn_of("the last provenance line was not written", error)
        atexit.unregister(self._close_at_exit)

    def _close_at_exit(self) -> None:
        # By now the application may have closed its streams or removed its handlers.
        self._warned = True
        noisy, logging.raiseExceptions = logging.raiseExceptions, False
        self.close()
        logging.raiseExceptions = noisy


def _why_dropped(log: logging.Logger, level: int) -> str:
    if log.disabled:
        return (
            f"the logger {log.name!r} is disabled. "
            "Set disable_existing_loggers to False in the logging configuration"
        )
    name = logging.getLevelName(level)
    if not log.isEnabledFor(level):
        return f"the logger {log.name!r} has been set to drop {name} records"
    return (
        f"no handler of the logger {log.name!r} takes {name} records. Add a handler, lower a "
        "handler's level, or give ProvenanceLogger a higher level="
    )


def _has_handler_for(log: logging.Logger, level: int) -> bool:
    current: logging.Logger | None = log
    while current:
        for handler in current.handlers:
            if handler.level <= level and not isinstance(handler, logging.NullHandler):
                return True
        current = current.parent if current.propagate else None
    return False
