"""The log that `curator run` writes."""

import json
import logging
import os
import re
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import BinaryIO

from curator.emit.carrier import carrier_logger
from curator.emit.format_hook import with_link
from curator.model.line import LINK_FIELD, MARKER, split_link
from curator.model.text.credentials import masked
from curator.model.text.marker_escapes import defused
from curator.model.times import now, to_iso


class RunLog:
    """Writes a command's provenance and stderr lines to its logs.

    Each line gets a header in syslog's form, after which Curator reads the program's own layout.
    """

    def __init__(
        self, service: str, logs: Sequence[BinaryIO], raw: BinaryIO | None, as_json: bool
    ) -> None:
        self.service, self.host = service, socket.gethostname()
        self._logs, self._raw, self._as_json = logs, raw, as_json
        self._has_failed = False
        self._time: int | None = None
        word = re.sub(r"[^\w.-]", "_", service, flags=re.ASCII)
        self._header = f"{self.host} {word}[{os.getpid()}]:"

    def carrier(self) -> logging.Logger:
        """Return a logger for `ProvenanceLogger` that writes to these logs."""
        return carrier_logger(self.service, lambda record: self._write(record.msg))

    @contextmanager
    def dated(self, time: int) -> Iterator[None]:
        """Give this time to the lines that are written inside the block."""
        self._time = time
        try:
            yield
        finally:
            self._time = None

    def paths(self) -> set[str]:
        """Return the real paths of the files that Curator's lines and its own stderr go to."""
        descriptors = 2, *(log.fileno() for log in self._logs)
        return {os.path.realpath(f"/dev/fd/{descriptor}") for descriptor in descriptors}

    def copy(self, data: bytes) -> None:
        """Pass the program's stderr on unchanged, if the log lines go somewhere else."""
        with suppress(OSError):
            if self._raw:
                self._raw.write(data)

    def tell(self, problem: str) -> None:
        """Write a message from Curator itself to stderr, linked to no step."""
        if self._raw:
            self._print(problem)
        else:
            self._write(defused(f"WARNING:curator:{problem}"))

    def write_output(self, activity: str, text: str) -> None:
        """Log a line of output, linked to the activity unless it has a marker or a link."""
        # A program that uses Curator has masked its provenance, and may have signed it.
        text = text if MARKER in text else masked(text)
        if text.strip():
            self._write(text if is_linked(text) else with_link(text, activity))

    def report(self, activity: str, level: str, problem: str) -> None:
        """Write a message from Curator itself, both to the log and to stderr."""
        self._print(problem)
        self.write_output(activity, defused(f"{level}:curator:{problem}".replace("\n", " ")))

    def _print(self, problem: str) -> None:
        self.copy(os.fsencode(f"curator: {problem}\n"))

    def _write(self, text: str) -> None:
        time = to_iso(self._time or now())
        line = f"{time} {self._header} {text}"
        if self._as_json:
            sender = {"time": time, "host": self.host, "service": self.service}
            line = json.dumps(sender | {"message": text})
        for log in self._logs:
            try:
                log.write(f"{line}\n".encode(errors="backslashreplace"))
            except OSError as error:  # the program goes on
                if not self._has_failed:
                    problem = f"lines are missing from {log.name}: {error.strerror}"
                    self._print(problem)
                self._has_failed = True


def is_linked(text: str) -> bool:
    """Return whether the line is provenance, or already names its step."""
    return MARKER in text or f'"{LINK_FIELD}":' in text or bool(split_link(text)[1])
