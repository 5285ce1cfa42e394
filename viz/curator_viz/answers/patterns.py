"""The page that lists log patterns."""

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

_SUBJECT = "q", "id", "of", "scope", "dir"
_IN_FORM = "service", "text", "since", "until"
_ORDERS = {"rarest": lambda pattern: pattern.count, "newest": lambda pattern: -pattern.first_time}


def patterns_page(explorer: Explorer, here: Address, words: Describer) -> list[Any]:
    lines = here.only(*_SUBJECT, *FILTERS).changed(view="logs", pattern=None, prov=None)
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
    headings = "Lines", "", "Level", "Pattern, and an example", "First", "Last"
    return [
        title(
            "Patterns",
            html.Span(f"{len(found):,} in {total}", className="faint"),
            parts.choices(here, "sort", "commonest", _ORDERS),
            html.A("Lines", href=lines.query, className="button"),
        ),
        parts.form(
            here, "Filter", service="", text="Text in a line", since="2h, or a date", until=""
        ),
        *_other_filters(here),
        card(table(headings, map(row, found[:LISTED])), css_class="patterns")
        if found
        else faint("No line matches."),
        *parts.rest(len(found), "logs --patterns"),
        *map(faint, reply.remarks()),
    ]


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


def _other_filters(here: Address) -> list[Any]:
    """Render a removable chip for each active filter that the form has no input for."""
    names = [
        name for name in FILTERS if here.get(name) and name not in (*_IN_FORM, "pattern", "prov")
    ]
    chips = [
        change(f"{name}: {cut(', '.join(here.all(name)), 40)} ✕", here, "chip", **{name: None})
        for name in names
    ]
    if here.only("q", "id", "of").pairs:
        subject = "this search only ✕" if here.get("q") else "this lineage only ✕"
        chips.append(change(subject, here, "chip", **dict.fromkeys(_SUBJECT)))
    return [html.Div(chips, className="row")] if chips else []
