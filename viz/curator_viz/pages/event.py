"""The panel that shows one log event in full."""

from typing import Any

from dash import html

from curator.analysis.descriptions import counted
from curator.model.errors import NotFound
from curator.model.fields import as_text, flat_fields
from curator.queries.questions.logs import EventRequest
from curator_viz.address import Address
from curator_viz.explorer import Explorer
from curator_viz.pages.statements import in_its_source
from curator_viz.widgets import attributes, change, cut, facts, faint, link, vertex_name

# Longer text is folded, and can be opened.
_SHOWN_LETTERS = 2000
# Past these, the page would be slow, and the rest is only in the download.
_MOST_LETTERS, _MOST_FIELDS = 200_000, 1000
# A longer value is not offered as a filter, and a longer list is not offered item by item.
_FILTER_LETTERS, _FILTER_ITEMS = 200, 50


def event_panel(explorer: Explorer, id: int, here: Address) -> list[Any]:
    close = change("Close", here, "close", event=None)
    try:
        reply = explorer.ask(EventRequest(id=id, for_display=True))
    except NotFound:
        heading = html.Div([html.H2(f"There is no event {id}"), close], className="title")
        return [heading, faint("The link may be for another store.")]
    event, activity, words = reply.event, reply.activity, explorer.describer()
    first, _, rest = event.message.partition("\n")
    every_field = [pair for pair in flat_fields(event.fields) if pair[1] is not None]
    fields = dict(every_field[:_MOST_FIELDS])
    traces = {name: text for name, text in fields.items() if "\n" in as_text(text)}
    whole = f"data/event.json?event={id}"
    level = html.Span(event.level, className=f"level {event.level}")
    actions = [
        in_its_source(event, "Lines around it", "button") if event.origin else None,
        link("Its lineage", "button", id=activity.id, dir="both", sel=activity.id, event=id)
        if activity
        else None,
        html.A("JSON", href=whole, download="", className="button", title="Download the event"),
    ]

    def narrowing(text: str | None, **to: Any) -> Any:
        return text and (change(text, here, **to) if len(text) < _SHOWN_LETTERS else _text(text))

    step = html.Span(vertex_name(activity, words), className="vertex") if activity else None
    rows = [
        ("Rejected", event.rejected),
        ("Activity", step if activity else event.activity),
        ("Service", narrowing(event.service, service=event.service)),
        ("Host", narrowing(event.host, host=event.host)),
        ("Log", narrowing(event.log, log=event.log)),
        ("Source", event.origin and _text(event.origin + (f":{event.line}" if event.line else ""))),
        *(
            (name, _value(name, value, here))
            for name, value in fields.items()
            if name not in traces
        ),
    ]
    title = html.H2([level, words.time(event.time or 0)])
    unlisted = len(every_field) - _MOST_FIELDS
    return [
        html.Div([title, *actions, close], className="title"),
        html.Pre(_text(first)),
        _fold("", rest) if rest else None,
        *(_fold(f"{name}: ", text) for name, text in traces.items()),
        facts(rows),
        faint(f"… The JSON has {counted(unlisted, 'more field')}.") if unlisted > 0 else None,
    ]


def _value(name: str, value: Any, here: Address) -> Any:
    """Render a field's value as a link that adds it to the filters, or a list as a link an item."""
    if isinstance(value, list) and 0 < len(value) <= _FILTER_ITEMS:
        items = [part for item in value for part in (", ", _filter_link(name, item, here))]
        return ["[", *items[1:], "]"]
    return _filter_link(name, value, here)


def _filter_link(name: str, value: Any, here: Address) -> Any:
    text = as_text(value)
    if value is None or not 0 < len(text) < _FILTER_LETTERS or "=" in name:
        return _text(text)
    pair = f"{name}={text}"
    href = here.changed(field=[*here.all("field"), pair]).query
    return html.A(text, href=href, title="Add this as a filter", **attributes(data_field=pair))


def _text(text: str) -> Any:
    """Render text, or the start of long text with a way to open all of it."""
    if len(text) <= _SHOWN_LETTERS:
        return text
    start = html.Span(cut(text, _SHOWN_LETTERS // 4), className="start")
    summary = html.Summary([start, f" {len(text):,} characters"])
    return html.Details([summary, *_whole(text)], className="long-text")


def _whole(text: str) -> list[Any]:
    is_cut = len(text) > _MOST_LETTERS
    return [cut(text, _MOST_LETTERS), faint("The JSON has the rest.") if is_cut else None]


def _fold(name: str, text: str) -> html.Details:
    summary = html.Summary(name + counted(len(text.splitlines()), "more line"))
    return html.Details([summary, html.Pre(_whole(text))], open=True)
