"""A traceback, as the details and the findings show it."""

from typing import Any

from dash import html

from curator_viz.widgets import cut

# This is room for a whole traceback of Spark's, with its causes.
_LONGEST = 50_000


def traceback_block(text: str | None) -> list[Any]:
    if not text:
        return []
    parts = [html.Summary("Traceback"), html.Pre(cut(text, _LONGEST), tabIndex=0)]
    return [html.Details(parts, open=True, className="traceback")]
