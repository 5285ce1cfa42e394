"""`ProvenanceLogger`, through which a service writes its provenance."""

import logging
import os
import socket
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import EllipsisType
from typing import Any

from curator.emit.faults import warn_of
from curator.emit.outlet import Outlet
from curator.emit.producer import Identity, LineWriter
from curator.emit.redaction import Redact, redacted, redacted_attributes
from curator.emit.runtime.process import WATCH_VARIABLE, ProcessRuntime
from curator.emit.safe_records import safe_note, with_short_values, without_credentials
from curator.emit.serializer import ProvJsonSerializer, Serializer
from curator.emit.steps.entities import Entities, listed
from curator.emit.steps.step import ServiceContext, Step
from curator.emit.steps.usual_lines import UsualLines
from curator.model.line import escaped_size, format_words
from curator.model.prov.edges import Edge, Record
from curator.model.prov.values import Value, to_attributes, value_json, value_text
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import CODE, NAMED_VARIABLES, PACKAGES
from curator.model.text.credentials import may_hold_credentials

_LONG_ATTRIBUTE = 200
# The environment is not among these, because a lost piece would look like unset variables.
_DIVISIBLE = (CODE, PACKAGES, NAMED_VARIABLES)
_PIECE_BYTES = 2400


class ProvenanceLogger:
    """Writes PROV records through `log`'s child `prov`, and so through `log`'s handlers.

    `service` defaults to the logger's name. `redact(name, value)` sees each attribute value and
    returns what to write in its place, or None for nothing. `heartbeat` promises a line every so
    many seconds, and starts a thread to keep that promise. `key` signs each line. `runtime` records
    the process's code, packages and environment. Logging never raises: problems are reported as
    RuntimeWarnings.
    """

    def __init__(
        self,
        log: "logging.Logger | logging.LoggerAdapter[Any]",
        serializer: Serializer | None = None,
        *,
        service: str | None = None,
        level: int | str = logging.INFO,
        redact: Redact | None = None,
        heartbeat: float | None = None,
        key: str | bytes | None = None,
        runtime: bool = True,
    ) -> None:
        if heartbeat is not None and not 0.01 <= heartbeat < 1e9:
            raise ValueError("heartbeat must be a number of seconds, from 0.01 up.")
        if key is not None and not (key := os.fsencode(key).strip()):
            raise ValueError("The key is empty. Give a secret, or None.")
        self._outlet = Outlet(log, level)
        self._serializer = serializer or ProvJsonSerializer()
        self._redact = redact
        service, host = service or _service_name(self._outlet.name), socket.gethostname()
        self._service = ServiceContext(service, host, self.log, self._log_words)
        if runtime and not os.environ.get(WATCH_VARIABLE):
            self._service.runtime = ProcessRuntime(service, self.log).attributes
        # These options must see every record, and so must a subclass's own `log`.
        is_plain = type(self._serializer) is ProvJsonSerializer and not redact
        if is_plain and isinstance(service, str) and type(self).log is ProvenanceLogger.log:
            self._service.usual_lines = UsualLines(service, host, self._write_whole)
        self._identity = Identity(service, host, heartbeat, key)
        self._writer = self._new_writer()

    def log(self, *records: Record, bundle: Vertex | str | None = None) -> None:
        """Write these vertices and edges, in as few lines as the size limit allows."""
        try:
            writer = self._current_writer()
            stated: Sequence[Record] = records
            if bundle is not None:
                stated = [_in_bundle(record, bundle) for record in stated]
            if self._redact:
                stated = [redacted(record, self._redact) for record in stated]
            for document in self._documents(stated) if stated else ():
                writer.write(document)
        except Exception as error:
            warn_of("provenance was not logged", error)

    def activity(
        self,
        name: str,
        *,
        used: Entities = (),
        attributes: Mapping[str, object] | None = None,
        parent: Step | str | EllipsisType | None = ...,
        id: str | None = None,
    ) -> Step:
        """Return a step to run with `with`, as a decorator, or between `start()` and `end()`.

        It nests in the current activity, unless `parent` gives another, an id, or None.
        """
        if callable(name):
            raise TypeError('activity needs a name: write @prov.activity("name")')
        given = (used,)
        del used  # `listed` counts the references to it
        return Step(self._service, name, listed(given), attributes, parent, id)

    def close(self) -> None:
        """Write the last line. This also happens at exit."""
        self._writer.close()

    def _log_words(self, words: Mapping[str, object]) -> None:
        """Write a line that has these `name=value` words and no records."""
        try:
            if (note := words.get("note")) is not None:
                given = to_attributes({"note": str(note)})
                kept = redacted_attributes(given, self._redact) if self._redact else given
                note = safe_note(" ".join(map(value_text, kept.get("note", ()))))
                words = {**words, "note": note or None}
            self._current_writer().write(None, format_words(words))
        except Exception as error:
            warn_of("progress was not logged", error)

    def _write_whole(self, document: str) -> bool:
        """Write a document that holds no credentials. Return False if one line cannot hold it."""
        try:
            writer = self._current_writer()
            if len(document) * 2 > writer.room and escaped_size(document) > writer.room:
                return False
            writer.write(document)
        except Exception as error:
            warn_of("provenance was not logged", error)
        return True

    def _current_writer(self) -> LineWriter:
        """Return the line writer, replacing it after a fork or after `close`."""
        if (last := self._writer).pid != os.getpid() or last.closed:
            self._writer = self._new_writer()
        return self._writer

    def _new_writer(self) -> LineWriter:
        return LineWriter(self._outlet, self._serializer.serialize(()), self._identity)

    def _documents(self, records: Sequence[Record]) -> list[str]:
        """Serialise the records, with credentials masked, into documents of one line each."""
        try:
            document = self._serializer.serialize(records)
            if may_hold_credentials(document):
                document = self._serializer.serialize(list(map(without_credentials, records)))
        except Exception as error:
            if len(records) == 1:
                warn_of("a provenance record was not logged", error)
                return []
            parts = 2  # halve until the bad record stands alone
        else:
            room = self._writer.room
            if len(document) * 2 <= room:
                return [document]
            if len(records) == 1:
                return [document] if escaped_size(document) <= room else self._parts(records[0])
            parts = -(-escaped_size(document) // room)
            if parts == 1:
                return [document]
        size = max(len(records) // parts, 1)
        pieces = (records[start : start + size] for start in range(0, len(records), size))
        return [document for piece in pieces for document in self._documents(piece)]

    def _parts(self, record: Record) -> list[str]:
        """Give each long attribute of a vertex its own line, so losing it loses nothing else."""
        parts = [record := with_short_values(without_credentials(record))]
        if isinstance(record, Vertex):
            every = record.attributes
            long = [name for name in every if len(str(every[name])) > _LONG_ATTRIBUTE]
            groups = [
                {name: values for name, values in every.items() if name not in long},
                *({name: some} for name in long for some in _pieces(name, every[name])),
            ]
            parts = [
                Vertex(record.id, record.declarations, group)
                for group in groups
                if group or not long
            ]
        return [self._serializer.serialize([part]) for part in parts]


def _pieces(name: str, values: list[Value]) -> list[list[Value]]:
    """Divide a long list of files or packages among lines. Keep any other attribute whole."""
    if name not in _DIVISIBLE:
        return [values]
    size = max(_PIECE_BYTES // max(escaped_size(value_json(value)) + 1 for value in values), 1)
    return [values[start : start + size] for start in range(0, len(values), size)]


def _service_name(name: str) -> str:
    """Return the logger's name, or the script's if the logger is `root` or `__main__`."""
    if name in ("root", "__main__") and sys.argv:
        return Path(sys.argv[0]).stem or name
    return name


def _in_bundle(record: Record, bundle: Vertex | str) -> Record:
    id = bundle.id if isinstance(bundle, Vertex) else str(bundle)
    if isinstance(record, Edge):
        return record.stated_in(frozenset({id}))
    return Vertex(record.id, frozenset((kind, id) for kind in record.kinds), record.attributes)
