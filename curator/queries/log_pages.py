"""Reads a log through any query service, page by page, and then as it grows."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

from curator.model.errors import Unavailable
from curator.queries.questions import logs, sequences
from curator.queries.service import QueryService

Page = TypeVar("Page", bound=logs.EventPage | sequences.SequencesReply)
_Listing = logs.EventsRequest | logs.RejectsRequest | sequences.SequencesRequest
# Pages grow, so that the first lines show at once and a long log takes few requests.
_FIRST_PAGE, _GROWTH, _LARGEST_PAGE = 100, 10, 10_000
_POLL_SECONDS = 0.1
# A large lineage is walked less often, and a distant server is asked less often.
_PAUSE_PER_SECOND_OF_WORK = 4


def event_pages(ask: Callable[..., Page], request: _Listing, limit: int = 0) -> Iterator[Page]:
    """Yield the pages of a pinned request, with at most `limit` items in all. 0 is no limit."""
    size, count = _FIRST_PAGE, 0
    while True:
        page = ask(replace(request, page_size=min(size, limit - count) if limit else size))
        yield page
        size, count = min(size * _GROWTH, _LARGEST_PAGE), count + page.count
        if page.next is None or 0 < limit <= count:
            return
        request = replace(request, cursor=page.next)


def new_event_pages(
    service: QueryService,
    request: logs.EventsRequest,
    first: logs.EventsReply,
    warn: Callable[[str], None],
) -> Iterator[logs.NewEventsReply]:
    """Yield, for ever, the events that commit after the request's first page was read.

    If the server goes away, warn once, and go on from the same place when it is back.
    """
    # A name keeps the meaning that it had at first, even when a newer version comes.
    selection = request.selection()
    selection.update(id=first.start, by_id=True, page_size=_LARGEST_PAGE)
    after, known, was_down = first.last_id, first.activities, False
    while True:
        started, page = time.monotonic(), None
        try:
            if service.ask(logs.LastEventRequest()).id != after:
                page = service.ask(logs.NewEventsRequest(**selection, after=after, known=known))
            was_down = False
        except Unavailable as error:
            if not was_down:
                warn(f"{error} Trying again until it works.")
            was_down = True
        pause = _PAUSE_PER_SECOND_OF_WORK * (time.monotonic() - started)
        if page:
            after, known = page.last_id, page.activities
            yield page
        if not (page and page.has_more):
            time.sleep(max(_POLL_SECONDS, pause))
