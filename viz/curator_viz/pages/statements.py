"""The log lines and documents that stated a vertex or an edge."""

from dash import html

from curator.analysis.descriptions import Describer
from curator.model.event import Event, EventKind
from curator_viz.widgets import cut, link


def statement_item(event: Event, words: Describer) -> html.Li:
    return html.Li([in_its_source(event, place_of(event)), html.Time(words.time(event.time or 0))])


def in_its_source(event: Event, text: str, css_class: str = "") -> html.A:
    """Link to the log viewer, showing the event among the other lines from its source."""
    prov = 1 if event.kind is not EventKind.LOG else None
    return link(
        text, css_class, view="logs", origin=event.origin, order="oldest", prov=prov, event=event.id
    )


def place_of(event: Event) -> str:
    name = cut((event.origin or "").rpartition("/")[2], 100) or f"event {event.id}"
    return f"{name}:{event.line}" if event.line else name
