"""Long lists and long texts: pages to turn, and text that is cut to fit but can be read whole."""

from collections.abc import Sequence
from typing import Any, TypeVar

from dash import html

from curator_viz.address import Address
from curator_viz.widgets import attributes

T = TypeVar("T")

PAGE_SIZE = 100
# The address has the cursor of each page so far, so that Previous needs no query of its own.
_AFTER = "after"


def cursor(here: Address) -> str | None:
    return next(reversed(here.all(_AFTER)), None)


def first_page(here: Address) -> Address:
    return here.changed(after=None)


def page_of(items: Sequence[T], here: Address) -> tuple[Sequence[T], str | None]:
    """Return this page of a list that is all in memory, and the cursor of the next page."""
    start = here.changed(after=cursor(here)).number(_AFTER) or 0
    end = start + PAGE_SIZE
    return items[start:end], str(end) if end < len(items) else None


def pager(here: Address, next: str | None) -> html.Nav | None:
    """Render the links to the pages beside this one, if there are any."""
    if not ((trail := here.all(_AFTER)) or next):
        return None

    def turn(text: str, cursors: list[str]) -> html.A:
        return html.A(text, href=here.changed(after=cursors).query, className="button")

    links = [
        turn("First", []) if len(trail) > 1 else None,
        turn("Previous", trail[:-1]) if trail else None,
        html.Span(f"Page {len(trail) + 1}", className="faint"),
        turn("Next", [*trail, next]) if next else None,
    ]
    return html.Nav(links, className="row pager", **attributes(aria_label="Pages"))


def fitted(text: str, href: str | None = None, css_class: str = "") -> Any:
    """Render one line that ends in an ellipsis if it must. Hover or focus shows all of it."""
    if not text:
        return None
    if href:
        return html.A(text, href=href, title=text, className=f"fitted {css_class}")
    return html.Span(text, title=text, tabIndex="0", className=f"fitted {css_class}")
