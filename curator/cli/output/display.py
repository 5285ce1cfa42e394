"""Terminal formatting of vertices, times and events."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from datetime import tzinfo

from curator.analysis.descriptions import Describer, failure_of, first_line, status_of
from curator.cli.output.terminal import paint
from curator.model.event import Event
from curator.model.fields import as_text
from curator.model.id_vertices import is_id_step
from curator.model.patterns.counting import Pattern
from curator.model.prov import vocabulary as term
from curator.model.prov.vertices import Vertex

_KIND_STYLES = {"entity": "bold", "activity": "cyan", "agent": "magenta"}
STATUS_STYLES = {"ok": "green", "failed": "alarm", "unfinished": "yellow", "running": "cyan"}
STATUS_STYLES |= {"presumed dead": "alarm", "live": "green", "silent": "alarm", "closed": "dim"}
STATUS_STYLES |= {"unusual": "yellow", "overdue": "yellow", "stale": "yellow"}
LEVEL_STYLES = {
    "TRACE": "dim",
    "DEBUG": "dim",
    "INFO": "green",
    "WARNING": "yellow",
    "ERROR": "red",
    "CRITICAL": "alarm",
}


class Display(Describer):
    def __init__(self, namespaces: set[tuple[str, str]], zone: tzinfo | None) -> None:
        super().__init__(namespaces, zone)
        self._here = os.path.join(os.getcwd(), "")
        # This only grows, so that the column stays steady from page to page.
        self._service_width = 0

    def name(self, id: str) -> str:
        """Shorten an IRI with its prefix, or a path by making it relative to the working folder."""
        return super().name(id).removeprefix(self._here if len(self._here) > 1 else "")

    def label(self, vertex: Vertex) -> str:
        return paint(self.name(vertex.label), _KIND_STYLES.get(min(vertex.kinds, default="")))

    def status(self, vertex: Vertex) -> str:
        status = status_of(vertex)
        return paint(status, STATUS_STYLES.get(status))

    def vertex(self, vertex: Vertex) -> str:
        """Format a vertex on one line, ending with enough of its id to identify it."""
        parts = [self.label(vertex), self.status(vertex), paint(failure_of(vertex), "red")]
        if service := vertex.text(term.SERVICE):
            parts.append(paint(f"in {service}", "magenta"))
        # On a version, the attribute says only that its statistics could not be read.
        if vertex.text(term.UNREADABLE) and term.VERSION not in vertex.attributes:
            parts.append(paint("unreadable", "yellow"))
        parts.append(paint(self.handle(vertex), "dim"))
        return "  ".join(filter(None, parts))

    def events(self, events: Iterable[Event], labels: Mapping[str, str]) -> Iterator[str]:
        """Yield each event's lines. `labels` has the label of each activity that is known."""
        for event in events:
            first, *more = event.message.expandtabs(4).split("\n")
            service = event.service or "-"
            self._service_width = max(self._service_width, min(len(service), 24))
            parts = [
                paint(self.time(event.time or 0), "dim"),
                paint(f"{event.level or '-':7}", LEVEL_STYLES.get(event.level or "")),
                paint(service.ljust(self._service_width), "magenta"),
                paint(f"[{self.name(labels.get(event.activity, event.activity))}]", "cyan")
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
                elif value is not None and not _is_captured(event, text, first):
                    quoted = json.dumps(text, ensure_ascii=False) if " " in text else text
                    parts.append(paint(f"{name}={quoted if text is value else text}", "dim"))
            yield " ".join(filter(None, parts))
            yield from (f"    {paint(line)}" for line in more)

    def patterns(self, patterns: list[Pattern]) -> Iterator[str]:
        width = len(f"{max((pattern.count for pattern in patterns), default=0):,}")
        for each in patterns:
            count, level = f"{each.count:{width},}", f"{each.level or '-':8}"
            span = " to ".join(self.time(time)[:19] for time in (each.first_time, each.last_time))
            styled = paint(level, LEVEL_STYLES.get(each.level or ""))
            yield f"{paint(count, 'bold')}  {paint(span, 'dim')}  {styled} {paint(each.template)}"
            if (example := first_line(each.example.message)).strip() != each.template:
                yield " " * (width + len(span) + 8) + paint(f"e.g. {example}", "dim")

    def first_seen(self, vertex: Vertex) -> str:
        return "-" if vertex.first_seen is None else self.time(vertex.first_seen)


def _is_captured(event: Event, value: str, line: str) -> bool:
    """Return whether a field only repeats an id that a rule's pattern took from the line."""
    return is_id_step(event.activity or "") and f"={value} " in f"{line} "
