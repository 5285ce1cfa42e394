"""The routes that feed the log list, and its download.

They are not Dash callbacks, because Dash keeps only the latest reply and a list needs every block.
"""

from itertools import chain
from typing import Any

import msgspec
from flask import Blueprint, Response

from curator.analysis.descriptions import Describer
from curator.model.fields import as_text
from curator.model.times import to_datetime
from curator.queries.log_pages import event_pages
from curator.queries.questions.log_list import (
    HistogramRequest,
    PositionRequest,
    RowsReply,
    RowsRequest,
)
from curator.queries.questions.logs import EventRequest, EventsRequest
from curator_viz.address import Address
from curator_viz.explorer import Explorer
from curator_viz.logs.listings import order_of, selection_in
from curator_viz.replies import asked_address, data_blueprint, download, json_reply
from curator_viz.widgets import cut

BLOCK = 100
_SHOWN_LETTERS = 400
# The times in an address, and their names in a request.
_TIMES = {"since": "since", "until": "until", "when": "at"}


def log_routes(explorer: Explorer) -> Blueprint:
    routes = data_blueprint("logs")

    def listed(address: Address) -> dict[str, Any]:
        """Return the parameters that every request about the log list shares."""
        as_of = address.number("as_of")
        return selection_in(address) | {
            "as_of": explorer.last_id() if as_of is None else as_of,
            "order": order_of(address),
        }

    def fixed_times(address: Address) -> dict[str, str]:
        """Return what the typed times mean now. The list and its download then keep to that."""
        asked, words = EventsRequest(**selection_in(address)), Describer(set(), explorer.zone)
        times = {name: asked.time(parameter, explorer.zone) for name, parameter in _TIMES.items()}
        return {name: _exact(time, words) for name, time in times.items() if time is not None}

    @routes.get("/rows")
    def rows() -> Response:
        times = fixed_times(asked_address())
        address = asked_address().changed(**times)
        asked = RowsRequest(**listed(address), start=address.number("start") or 0, count=BLOCK)
        reply = explorer.ask(asked)
        rows = _rows(reply, explorer.describer())
        advice = " ".join(reply.advice)
        return json_reply({"asOf": asked.as_of, "times": times, "rows": rows, "advice": advice})

    @routes.get("/histogram")
    def histogram() -> Response:
        found, words = (
            explorer.ask(HistogramRequest(**listed(asked_address()))),
            explorer.describer(),
        )
        first, last = found.first_time, found.last_time
        buckets = [
            {
                "label": words.time(max(bucket.start, first)),
                "end": words.time(min(bucket.end, last)),
                "since": _exact(max(bucket.start, first), words),
                "until": _exact(min(bucket.end - 1, last), words),
                "counts": {level or "NONE": count for level, count in bucket.counts.items()},
                "hasStrays": bucket.has_strays,
            }
            for bucket in found.buckets
        ]
        return json_reply({"total": found.total, "buckets": buckets})

    @routes.get("/position")
    def position() -> Response:
        address = asked_address()
        event, time = address.number("event") or 0, address.get("at")
        asked = PositionRequest(**listed(address), event=event, jump_to=time)
        return json_reply(explorer.ask(asked).position)

    @routes.get("/last")
    def last() -> Response:
        return json_reply(explorer.last_id())

    @routes.get("/event.json")
    def event() -> Response:
        found = explorer.ask(EventRequest(id=asked_address().number("event") or 0)).event
        text = msgspec.json.format(msgspec.json.encode(found.to_dict()))
        return download(iter([text]), f"event-{found.id}.json", "application/json")

    @routes.get("/events.jsonl")
    def events() -> Response:
        address = asked_address()
        asked = EventsRequest(**selection_in(address), as_of=address.number("as_of"))
        asked = asked.pinned(explorer.zone)
        encode = msgspec.json.Encoder().encode_lines
        lines = (encode([e.to_dict() for e in p.events]) for p in event_pages(explorer.ask, asked))
        # The first page is read now, so that a failure is an error and not an empty file.
        return download(chain([next(lines)], lines), "events.jsonl", "application/x-ndjson")

    return routes


def _rows(reply: RowsReply, words: Describer) -> list[dict[str, Any]]:
    rows = []
    for event in reply.events:
        first, *more = event.message.split("\n")
        fields = {name: as_text(value) for name, value in event.fields.items()}
        step = reply.labels.get(event.activity or "", event.activity)
        rows.append(
            {
                "id": event.id,
                "time": words.time(event.time or 0),
                "level": event.level,
                "service": _cut(event.service),
                "host": _cut(event.host),
                "activity": event.activity,
                "step": step and _cut(words.name(step)),
                "text": _cut(first),
                "more": len(more) + sum(len(t.splitlines()) for t in fields.values() if "\n" in t),
                "fields": _cut(" ".join(f"{name}={_cut(text)}" for name, text in fields.items())),
                "isRejected": bool(event.rejected),
            }
        )
    return rows


def _cut(text: str | None) -> str:
    return cut(text or "", _SHOWN_LETTERS)


def _exact(micros: int, words: Describer) -> str:
    """Format a time in ISO 8601 at full precision, for use as a filter."""
    return to_datetime(micros).astimezone(words.zone).isoformat()
