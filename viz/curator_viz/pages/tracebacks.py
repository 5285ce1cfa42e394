"""A traceback, as the details and the findings show it."""

from typing import Any

from dash import html

# This is room for a whole traceback of Spark's, with its causes.
_LONGEST = 50_000


def traceback_block(text: str | None, is_open: bool = True) -> list[Any]:
    if not text:
        return []
    shown = text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
    parts = [html.Summary("Traceback"), html.Pre(shown, tabIndex=0)]
    return [html.Details(parts, open=is_open, className="traceback")]
