"""OpenLineage events posted to /api/v1/lineage, one or an array."""

from curator.formats.logs.times.timestamps import TimeReader
from curator.formats.openlineage.events import kept_events
from curator.ingest.sources.deliveries import Block, Delivery
from curator.model.errors import BadInput
from curator.model.event import Event
from curator.model.limits import MAX_EVENT_BYTES


def read(delivery: Delivery, _start: int, _times: TimeReader) -> Block:
    text = delivery.data.decode("utf-8-sig", "backslashreplace")
    try:
        events = list(kept_events(text))
    except BadInput as error:
        events = [Event(text[:MAX_EVENT_BYTES], rejected=str(error), reject_reason=error.reason)]
    for event in events:
        event.origin, event.line = f"openlineage@{delivery.peer}", None
    return Block(events, [], len(delivery.data), len(delivery.data))
