"""The page that lists log patterns."""

from collections.abc import Iterator
from typing import Any

from dash import html

from curator.analysis.descriptions import Describer, counted, first_line
from curator.model.patterns.counting import Pattern
from curator.model.patterns.wildcards import ANY_TEXT, ANY_WORD, EXCEPT, REQUESTS
from curator.model.text.templates import VARIABLE
from curator.queries.questions.logs import PatternsRequest
from curator_viz.address import Address
from curator_viz.answers import parts
from curator_viz.answers.parts import LISTED, card, title
from curator_viz.explorer import Explorer
from curator_viz.logs.listings import FILTERS, selection_in
from curator_viz.widgets import change, cut, faint, table

_LINEAGE = "id", "of", "scope", "dir", "when", "history", "edges"
_HINTS = {"service": "", "text": "Text in a line", "since": "2h, 14:02 or yesterday", "until": ""}
_ORDERS = {"rarest": lambda pattern: pattern.count, "newest": lambda pattern: -pattern.first_time}


def patterns_page(explorer: Explorer, here: Address, words: Describer) -> Iterator[Any]:
    # Provenance lines have no patterns.
    lines = here.only("q", *_LINEAGE, *FILTERS).changed(view="logs", prov=None)
    # A box holds one value, so several are shown as chips instead.
    boxes = {name: hint for name, hint in _HINTS.items() if len(here.all(name)) < 2}
    yield title(
        "Patterns",
        parts.choices(here, "sort", "commonest", _ORDERS),
        html.A("Lines", href=lines.query, className="button"),
    )
    yield parts.form(here, "Filter", **boxes)
    yield _chips(here, [name for name in FILTERS if name not in (*boxes, "prov")])
    reply = explorer.ask(PatternsRequest(**selection_in(lines)))
    found = reply.patterns
    if order := here.get("sort") and here.choice("sort", *_ORDERS):
        found.sort(key=_ORDERS[order])
    most = max((pattern.count for pattern in found), default=1)

    def row(pattern: Pattern) -> list[Any]:
        example = html.Div(cut(first_line(pattern.example.message), 300), className="faint")
        template = html.A(
            _marked(pattern.template), href=lines.changed(pattern=pattern.template).query
        )
        share = html.Div(className="span", style={"width": f"{pattern.count / most:.1%}"})
        return [
            f"{pattern.count:,}",
            html.Div(share, className="track"),
            html.Span(pattern.level, className=f"level {pattern.level}"),
            [template, example if pattern.example.message != pattern.template else None],
            *(html.Time(words.time(time)[:19]) for time in (pattern.first_time, pattern.last_time)),
        ]

    total = counted(sum(pattern.count for pattern in found), "line")
    yield faint(f"Kinds of line: {len(found):,} in {total}" if found else "No line matches.")
    shown = here.number("shown") or LISTED
    if found:
        headings = "Lines", "", "Level", "Pattern, and an example", "First", "Last"
        yield card(table(headings, map(row, found[:shown])), css_class="patterns")
    if len(found) > shown:
        yield html.P(change(f"And {len(found) - shown:,} more", here, shown=shown + LISTED))
    yield from map(faint, reply.remarks())


def _marked(pattern: str) -> list[Any]:
    """Render a pattern with each variable part as a highlighted `*`, and its exceptions faint."""
    wanted, *exceptions = (
        pattern.replace(ANY_WORD, VARIABLE).replace(ANY_TEXT, VARIABLE).split(EXCEPT)
    )
    marked: list[Any] = []
    for part in cut(wanted, 300).split(VARIABLE):
        marked += part, html.Span("*", className="variable")
    marked.pop()
    if exceptions:
        others = "; ".join(exceptions).replace(VARIABLE, "*").replace(REQUESTS, "HTTP requests")
        marked.append(html.Span(f" (except {cut(others, 100)})", className="faint"))
    return marked


def _chips(here: Address, names: list[str]) -> html.Div:
    """Render a removable chip for each value of these filters, and for a search or a lineage."""

    def chip(name: str, value: str) -> html.Span:
        others = [each for each in here.all(name) if each != value]
        label = f"{'search' if name == 'q' else name}: {cut(value, 40)} ✕"
        return html.Span(change(label, here, "chip", **{name: others}), title=value)

    chips: list[Any] = [chip(name, value) for name in ("q", *names) for value in here.all(name)]
    if here.only("id", "of").pairs:
        chips.append(change("this lineage only ✕", here, "chip", **dict.fromkeys(_LINEAGE)))
    return html.Div(chips, className="row")
