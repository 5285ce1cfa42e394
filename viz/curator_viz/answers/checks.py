"""The pages of `check` and `verify`."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from dash import html

from curator.analysis.checks.reported import STATES
from curator.analysis.checks.shapes import Shape
from curator.analysis.checks.standing import RuleStanding, Standing
from curator.analysis.checks.violations import Violation
from curator.analysis.descriptions import Describer, counted
from curator.analysis.trust.gaps import Gap
from curator.analysis.trust.verify import Conflict
from curator.model.errors import NotFound
from curator.model.event import Event
from curator.model.prov.vertices import Vertex
from curator.queries.questions.checks import FindingsRequest, ShapesRequest, VerifyRequest
from curator_viz.address import Address
from curator_viz.answers.listing import (
    PAGE_SIZE,
    cursor,
    first_page,
    fitted,
    page_of,
    pager,
)
from curator_viz.answers.parts import card, caveat_notes, cited_line, form, title, vertex_link
from curator_viz.explorer import Explorer
from curator_viz.status import badge
from curator_viz.widgets import attributes, faint, table

_ITEMS = 8
_MEANINGS = {
    "late": "These items did arrive, but not in time.",
    "dismissed": "These still hold, but somebody has dismissed them.",
    "resolved": "These no longer hold. They are kept for 30 days.",
}
_VERDICT_LOOKS = {"yes": "ok", "no": "failed"}


def checks_page(explorer: Explorer, here: Address, words: Describer) -> Iterator[Any]:
    state: Any = here.choice("state", *STATES)
    reply = explorer.ask(FindingsRequest(state=state, page_size=PAGE_SIZE, cursor=cursor(here)))
    checks, findings = reply.checks, reply.findings
    yield title("Checks")
    yield html.P(checks.headline)
    yield from caveat_notes([], checks.caveats)
    if checks.rules:
        yield _rules_card(checks, words)
    several = findings if len(findings) > 1 else []
    states = html.Div(list(_state_links(checks, state)), className="segments")
    tabs = [states, html.Span(className="grow"), _dismiss_button(several)]
    yield html.Div(tabs, className="row states")
    if not findings:
        yield faint(f"No {'more findings are' if cursor(here) else 'finding is'} {state}.")
    elif state in _MEANINGS:
        yield faint(_MEANINGS[state])
    yield from (_finding_card(each, words) for each in findings)
    yield pager(here, reply.next)


def _rules_card(checks: Standing, words: Describer) -> html.Section:
    def row(rule: RuleStanding) -> list[Any]:
        items: Any = "counting…" if rule.items is None else f"{rule.items:,}"
        if rule.is_idle:
            items = badge("unusual", "none match")
        counts = (f"{count:,}" for count in (rule.open, rule.late, rule.dismissed))
        return [fitted(rule.rule), html.Code(fitted(rule.each)), items, *counts]

    headings = "Rule", "Each", "Items", "Open", "Late", "Dismissed"
    when = checks.counted and faint(f"The items were counted at {words.time(checks.counted)[:19]}.")
    return card(table(headings, map(row, checks.rules)), when, css_class="rules fixed")


def _state_links(checks: Standing, current: str) -> Iterator[html.A]:
    counts = {"open": checks.open, "late": checks.late, "dismissed": checks.dismissed}
    for state in STATES:
        yield html.A(
            f"{state} ({counts[state]:,})" if state in counts else state,
            href=Address().changed(view="checks", state=None if state == "open" else state).query,
            **attributes(aria_current=str(state == current).lower()),
        )


def _finding_card(finding: Violation, words: Describer) -> html.Section:
    heading = [
        badge(finding.state),
        fitted(finding.rule, css_class="rule"),
        vertex_link(finding.item, words, finding.link),
        html.Span(className="grow"),
        html.Time(words.time(finding.resolved or finding.dismissed or finding.opened or 0)[:19]),
        _dismiss_button([finding]),
    ]
    step = finding.step
    at = [html.Span("at", className="faint"), vertex_link(step, words)] if step else []
    return card(
        html.Div(heading, className="row"),
        html.Div([finding.summary, *at], className="row"),
        *(cited_line(event, words) for event in finding.events),
        *caveat_notes(finding.gaps),
        css_class="violation",
    )


def _dismiss_button(findings: Sequence[Violation]) -> html.Button | None:
    """Render the button that dismisses these findings of one state, or undoes their dismissal."""
    if not findings or findings[0].state == "resolved":
        return None
    undo = findings[0].state == "dismissed"
    text = "Restore" if undo else "Dismiss"
    asked = json.dumps({"id": [each.id for each in findings], "undo": undo})
    return html.Button(
        f"{text} these {len(findings)}" if len(findings) > 1 else text,
        className="button",
        **attributes(data_dismiss=asked),
    )


def shapes_page(explorer: Explorer, here: Address, words: Describer) -> Iterator[Any]:
    like = here.get("like")
    every = first_page(here).changed(like=None)
    back = html.A("All shapes", href=every.query, className="button") if like else None
    yield title("Shapes", back)
    yield form(here, "Narrow", since="2h, or a date", until="")
    answer = explorer.ask(ShapesRequest(**here.window(), like=like))
    if like:
        own = [shape for shape in answer.shapes if any(item.id == like for item in shape.items)]
        if not own:
            raise NotFound(f"{like} is not among the items of that time.")
        items, next = page_of(own[0].items, here)
        yield _shape_card(own[0], items, words)
    else:
        shapes, next = page_of(sorted(answer.shapes, key=lambda shape: not shape.rare), here)
        yield html.P(answer.headline)
        for shape in shapes:
            items, whole = shape.items[:_ITEMS], every.changed(like=shape.items[0].id)
            more = shape.count - len(items)
            rest = html.A(f"and {more:,} more", href=whole.query) if more else None
            yield _shape_card(shape, items, words, rest)
    yield pager(here, next)


def _shape_card(
    shape: Shape, items: Sequence[Vertex], words: Describer, rest: html.A | None = None
) -> html.Section:
    kind = badge("unusual", "rare") if shape.rare else badge("common")
    steps = " → ".join(shape.steps)
    return card(
        html.Div([kind, html.B(counted(shape.count, "item")), steps], className="row"),
        *(html.P(text, className="quote") for text in shape.differences),
        html.Div([*(vertex_link(item, words) for item in items), rest], className="row wide"),
        *caveat_notes(shape.gaps),
    )


def verify_page(explorer: Explorer, here: Address, words: Describer) -> Iterator[Any]:
    answer = explorer.ask(VerifyRequest())
    look = _VERDICT_LOOKS.get(answer.verdict, "unusual")
    verdict = "not wholly" if answer.verdict == "no" else answer.verdict
    yield title("Can this graph be trusted?")
    yield html.P([badge(look, verdict), answer.headline])
    yield from map(faint, answer.notes)
    problems, next = page_of([*answer.gaps, *answer.conflicts, *answer.refused], here)
    if gaps := [_gap_row(each) for each in problems if isinstance(each, Gap)]:
        yield card(table(("Service", "Host", "Producer", "Missing lines"), gaps), css_class="fixed")
    for each in problems:
        if isinstance(each, Conflict):
            lines = (cited_line(event, words) for event in each.events)
            yield card(html.B(f"Different lines {each.seq} of {each.src}"), *lines)
        elif isinstance(each, Event):
            yield card(html.B(each.rejected), cited_line(each, words))
    yield pager(here, next)


def _gap_row(gap: Gap) -> list[Any]:
    lines = Address().changed(view="logs", prov=1, text=f"src={gap.src}")
    return [
        fitted(gap.service or ""),
        fitted(gap.host or ""),
        html.Code(fitted(gap.src, lines.query)),
        " to ".join(dict.fromkeys(map(str, (gap.first, gap.last)))),
    ]
