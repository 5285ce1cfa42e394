"""The page of `impact`, and its download."""

from typing import Any

from dash import html
from flask import Response

from curator.analysis.descriptions import Describer, counted
from curator.queries.questions.impact import ImpactRequest
from curator_viz.address import Address
from curator_viz.answers import parts
from curator_viz.answers.parts import LISTED, card, caveat_notes, title, vertex_link
from curator_viz.choices import choice_notes
from curator_viz.explorer import Explorer
from curator_viz.widgets import cut, faint, link, table


def impact_request(here: Address) -> ImpactRequest:
    return ImpactRequest(id=here.all("id"), at=here.get("when"), **here.window())


def impact_download(explorer: Explorer, here: Address) -> Response:
    found = explorer.ask(impact_request(here)).outputs
    return Response("".join(f"{output.vertex.id}\n" for output in found), mimetype="text/plain")


def impact_page(explorer: Explorer, here: Address, words: Describer) -> list[Any]:
    if not here.get("id"):
        return [title("What did it touch?"), parts.form(here, "Ask", id="An input, run or service")]
    answer = explorer.ask(impact_request(here))
    ids = [vertex.id for vertex in answer.of]
    services = [
        html.Span(
            f"{counted(s.outputs, 'output')} from {cut(s.name or 'no known service', 60)}",
            className="badge",
        )
        for s in answer.services
    ]
    outputs = (
        [
            parts.versioned_link(o.vertex, words),
            o.step and vertex_link(o.step, words),
            html.Time(words.time(o.time)),
        ]
        for o in answer.outputs[:LISTED]
    )
    stops = (
        [parts.versioned_link(s.step, words), parts.state_badge(s.status)]
        for s in answer.stops[:LISTED]
    )
    versions = (
        [
            parts.versioned_link(v.vertex, words, here.changed(id=v.vertex.id).query),
            html.Time(words.time(v.time)),
            f"{v.outputs:,}" + (" (this page)" if v.taken else ""),
        ]
        for v in answer.versions
    )
    href = f"data/impact.txt{here.query}"
    download = html.A("Download the ids", href=href, download="impact.txt", className="button")
    subject = parts.subject("What came of", answer.of, words)
    return [
        title(subject, link("Lineage", "button", id=ids, dir="down"), download),
        parts.form(here, "Narrow", since="2h, or a date", until=""),
        *map(faint, choice_notes(answer.choices, here, words)),
        *caveat_notes(answer.gaps),
        html.Div([answer.headline, *services], className="row"),
        card(table(("Final output", "Made by", "When"), outputs)) if answer.outputs else None,
        *parts.rest(len(answer.outputs), "impact"),
        card(table(("Did not end well, or not yet", "Status"), stops)) if answer.stops else None,
        card(table(("Version", "Made", "Final outputs"), versions)) if answer.versions else None,
    ]
