"""The page of `why`, for an output or an incident."""

from collections.abc import Iterator
from typing import Any

from dash import html

from curator.analysis.descriptions import Describer
from curator.analysis.runs.steps import start_of
from curator.analysis.why.answer import Why
from curator.analysis.why.evidence import traceback_in
from curator.analysis.why.finding import Finding
from curator.analysis.why.weights import LINE_KINDS
from curator.model.errors import BadRequest, NotFound
from curator.queries.questions.why import WhyRequest
from curator_viz.address import Address
from curator_viz.answers import parts
from curator_viz.answers.parts import card, caveat_notes, cited_line, title, vertex_link
from curator_viz.choices import choice_notes
from curator_viz.explorer import Explorer
from curator_viz.pages.findings import finding_badges
from curator_viz.pages.tracebacks import traceback_block
from curator_viz.plots import finding_plot
from curator_viz.widgets import change, faint, link, whole

_FINDINGS, _PLOTS = 50, 10


def why_page(explorer: Explorer, here: Address, words: Describer) -> Iterator[Any]:
    shown: dict[str, Any] = {"limit": here.number("listed") or _FINDINGS, "plots": _PLOTS}
    asking = parts.form(here, "Ask", id="A wrong output, or a trace's id")
    if names := here.all("id"):
        try:
            answer = explorer.ask(WhyRequest(id=names, at=here.get("when"), **shown))
        except NotFound:
            yield from (title("Why is it wrong?"), asking)
            raise
        yield title(parts.subject("What went wrong before", answer.of, words))
        yield from map(faint, choice_notes(answer.choices, here, words))
        yield from _answer(answer, here, words)
        return
    incident = parts.form(here, "Look", since="20m, or a time", until="now", service="any")
    if not any(map(here.get, ("since", "until", "service"))):
        yield from (title("Why is it wrong?"), asking)
        yield from (html.H3("Or an incident, with no one output"), incident)
        return
    yield from (title("What was unusual at that time?"), incident)
    if not here.get("since"):
        raise BadRequest("Say when the incident began, as in 20m or 14:02.", "since")
    answer = explorer.ask(WhyRequest(**here.window(), service=here.get("service"), **shown))
    yield from _answer(answer, here, words)


def _answer(answer: Why, here: Address, words: Describer) -> list[Any]:
    asked = [vertex.id for vertex in answer.of]
    cards: list[Any] = [
        _card(number, finding, asked or [finding.path[-1].id], here, words)
        for number, finding in enumerate(answer.findings, 1)
    ]
    more = 4 * len(answer.findings)
    if usual := sum(finding.usual for finding in answer.findings):
        cards.insert(-usual, html.H3("Usual for these steps"))
    return [
        *caveat_notes(answer.gaps, answer.caveats),
        html.P(answer.headline),
        *cards,
        html.P(change(f"and {answer.more:,} more", here, listed=more)) if answer.more else None,
        *map(faint, answer.coverage.account),
    ]


def _card(number: int, finding: Finding, ids: list[str], here: Address, words: Describer) -> Any:
    step = finding.step
    selecting = here.only("when").changed(id=ids, sel=step.id, of=step.id, scope="own")
    heading = [
        html.B(f"{number}."),
        *finding_badges(finding),
        vertex_link(step, words, selecting.query),
        html.Span(className="grow"),
        html.Span(finding.extent(words), className="faint"),
    ]
    compared = [
        link(words.time(start_of(run))[:19], view="diff", good=run.id, bad=step.id)
        for run in finding.compared
    ]
    return card(
        html.Div(heading, className="row"),
        None if finding.kind in LINE_KINDS else html.Div(whole(finding.summary)),
        finding_plot(finding, words),
        *(cited_line(event, words) for event in finding.events),
        *traceback_block(traceback_in(finding)),
        *(parts.versioned_link(vertex, words) for vertex in finding.related[:3]),
        parts.path(finding.path, words, ids),
        html.Div(["Compare with its run of", *compared], className="row wide faint")
        if compared
        else None,
    )
