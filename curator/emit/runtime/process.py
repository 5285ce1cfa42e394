"""Describes the process that a logger is in, as one vertex that all its activities name."""

import hashlib
import os
import time
from collections.abc import Callable, Mapping
from contextvars import Context

from curator.emit.faults import warn_of
from curator.emit.graph_capture import captures
from curator.model.prov import vocabulary as term
from curator.model.prov.values import attributes_json, to_attributes
from curator.model.prov.vertices import Agent

# `curator run` sets this, and records the runtime of each process by itself.
WATCH_VARIABLE = "CURATOR_WATCH"
# The vertex is stated again this often, for a reader that has only the newer log files.
_RESTATE_SECONDS = 24 * 3600
_DIGEST_LENGTH = 12

_IMPORTED_AT = time.time()


class ProcessRuntime:
    """Logs the vertex when it is first needed, by which time the program has loaded its code."""

    def __init__(self, service: str, log: Callable[[Agent], None]) -> None:
        self._service, self._log = service, log
        self._attributes: Mapping[str, object] = {}
        self._due, self._pid = 0.0, 0

    def attributes(self) -> Mapping[str, object]:
        """Return the attribute by which an activity names the vertex."""
        # A test's graph must not depend on the machine that runs the test.
        if captures:
            return {}
        # A process may have been forked while another thread was describing it.
        if time.monotonic() >= self._due or (not self._attributes and self._pid != os.getpid()):
            # Other threads go on meanwhile, without waiting or doing the same work.
            self._due, self._pid = time.monotonic() + _RESTATE_SECONDS, os.getpid()
            try:
                self._state()
            except Exception as error:
                warn_of("the code, packages and environment were not logged", error)
        return self._attributes

    def _state(self) -> None:
        # In an empty context, the files that this reads are no activity's inputs.
        described = {term.LABEL: f"runtime of {self._service}", **Context().run(_describe)}
        content = attributes_json(to_attributes(described)).encode()
        digest = hashlib.sha256(content).hexdigest()[:_DIGEST_LENGTH]
        self._attributes = {term.RUNTIME: digest}
        self._log(Agent(f"{term.RUNTIME}/{digest}", described))


def _describe() -> Mapping[str, object]:
    # Importing this with the logger would add a fifth to the time of `import curator`.
    from curator.emit.runtime.loaded_modules import describe_process

    return describe_process(_IMPORTED_AT)
