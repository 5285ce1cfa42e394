"""Vertices, times and events as a person reads them."""

import json
import os
from collections.abc import Iterable, Iterator
from functools import lru_cache

from curator.cli.settings import load_settings
from curator.cli.terminal import paint
from curator.model import vocabulary as term
from curator.model.event import Event
from curator.model.fields import as_text
from curator.model.names import Prefixes
from curator.model.times import to_datetime
from curator.model.vertices import Vertex
from curator.store import Query

_KIND_STYLES = {"entity": "bold", "activity": "cyan", "agent": "magenta"}
_STATUS_STYLES = {"ok": "green", "failed": "alarm", "unfinished": "yellow"}
LEVEL_STYLES = {
    "TRACE": "dim",
    "DEBUG": "dim",
    "INFO": "green",
    "WARNING": "yellow",
    "ERROR": "red",
    "CRITICAL": "alarm",
}


class Display:
    def __init__(self, graph: Query) -> None:
        self._graph = graph
        self._prefixes = Prefixes(graph.namespaces())
        self._zone = load_settings().zone
        self._here = os.path.join(os.getcwd(), "")
        self._activity_label = lru_cache(maxsize=4096)(self._look_up_label)

    def name(self, id: str) -> str:
        """An IRI with its prefix, or a path from the working folder."""
        if namespace := self._prefixes.namespace_of(id):
            prefix = self._prefixes.declared_as[namespace]
            return (
                id[len(namespace) :] if prefix == "default" else f"{prefix}:{id[len(namespace) :]}"
            )
        return id.removeprefix(self._here) if len(self._here) > 1 else id

    def time(self, micros: int) -> str:
        moment = to_datetime(micros).astimezone(self._zone).replace(tzinfo=None)
        return moment.isoformat(" ", "milliseconds")

    def label(self, vertex: Vertex) -> str:
        return paint(self.name(vertex.label), _KIND_STYLES.get(min(vertex.kinds, default="")))

    def status(self, vertex: Vertex) -> str:
        # Only Curator's logger promises an exit, and it always names the service.
        is_open = vertex.text(term.SERVICE) and "activity" in vertex.kinds
        status = vertex.status or ("unfinished" if is_open else "")
        return paint(status, _STATUS_STYLES.get(status))

    def vertex(self, vertex: Vertex) -> str:
        """One line, which ends with enough of the id to name this vertex and no other."""
        parts = [self.label(vertex), self.status(vertex)]
        if vertex.status == "failed" and (error := vertex.text(term.EXCEPTION_TYPE)):
            text = (vertex.text(term.EXCEPTION_TEXT) or "").partition("\n")[0]
            parts.append(paint(f"{error}: {text[:80]}".removesuffix(": "), "red"))
        if service := vertex.text(term.SERVICE):
            parts.append(paint(f"in {service}", "magenta"))
        if vertex.text(term.UNREADABLE):
            parts.append(paint("unreadable", "yellow"))
        parts.append(paint(self._handle(vertex), "dim"))
        return "  ".join(filter(None, parts))

    def events(self, events: Iterable[Event]) -> Iterator[str]:
        service_width = 0
        for event in events:
            first, *more = event.message.expandtabs(4).split("\n")
            service = event.service or "-"
            service_width = max(service_width, min(len(service), 24))
            parts = [
                paint(self.time(event.time or 0), "dim"),
                paint(f"{event.level or '-':7}", LEVEL_STYLES.get(event.level or "")),
                paint(service.ljust(service_width), "magenta"),
                paint(f"[{self._activity_label(event.activity)}]", "cyan")
                if event.activity
                else "",
                paint("(continued)", "dim") if event.continues else "",
                paint(first),
                paint(f"(rejected: {event.rejected})", "red") if event.rejected else "",
            ]
            for name, value in event.fields.items():
                text = as_text(value)
                if "\n" in text:
                    more += [f"{name}:", *text.expandtabs(4).rstrip("\n").split("\n")]
                elif value is not None:
                    quoted = json.dumps(text, ensure_ascii=False) if " " in text else text
                    parts.append(paint(f"{name}={quoted if text is value else text}", "dim"))
            yield " ".join(filter(None, parts))
            yield from (f"    {paint(line)}" for line in more)

    def _handle(self, vertex: Vertex) -> str:
        if vertex.label == vertex.id:
            return ""
        if version := vertex.text(term.VERSION):
            return f"@{version[:19] if version.startswith('sha256:') else version}"
        # The end of a UUIDv7 is its random part.
        is_uuid = len(vertex.id) == 36 and vertex.id.count("-") == 4
        return vertex.id[-12:] if is_uuid else self.name(vertex.id)

    def _look_up_label(self, id: str) -> str:
        vertex = self._graph.vertex(id)
        return self.name(vertex.label if vertex else id)
