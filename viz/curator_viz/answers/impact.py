"""The page of `impact`, and its downloads."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from dash import html
from flask import Response

from curator.analysis.descriptions import Describer, counted, failure_of
from curator.analysis.impact import Impact, Output, ReachedStep, Stop
from curator.analysis.impact_list import impact_csv
from curator.queries.questions.impact import ImpactRequest
from curator_viz.address import Address
from curator_viz.answers import parts
from curator_viz.answers.parts import LISTED, card, caveat_notes, title, vertex_link
from curator_viz.choices import choice_notes
from curator_viz.explorer import Explorer
from curator_viz.replies import download
from curator_viz.status import badge
from curator_viz.widgets import change, cut, faint, link, table

T = TypeVar("T")

# How many are shown at first of a list inside a line or a cell, and of a less important table.
_INLINE, _FEW = 3, 10
_GROWTH = 5


def impact_request(here: Address) -> ImpactRequest:
    return ImpactRequest(id=here.all("id"), at=here.get("when"), **here.window())


def ids_download(explorer: Explorer, here: Address) -> Response:
    found = explorer.ask(impact_request(here)).outputs
    return Response("".join(f"{output.vertex.id}\n" for output in found), mimetype="text/plain")


def list_download(explorer: Explorer, here: Address) -> Response:
    # Excel takes a CSV file for UTF-8 only if it begins with a byte order mark.
    content = impact_csv(explorer.ask(impact_request(here))).encode("utf-8-sig")
    return download(iter([content]), "impact.csv", "text/csv")


def impact_page(explorer: Explorer, here: Address, words: Describer) -> Iterator[Any]:
    if not here.get("id"):
        yield title("What did it touch?")
    hints = {"id": "An input, column, run or service", "since": "2h, or a date", "until": ""}
    # A form has one box for each parameter, so it could not keep several names.
    if len(here.all("id")) > 1:
        del hints["id"]
    yield parts.form(here, "Ask", **hints)
    if here.get("id"):
        yield from _Answer(explorer.ask(impact_request(here)), here, words).parts()


class _Answer:
    def __init__(self, answer: Impact, here: Address, words: Describer) -> None:
        self._answer, self._here, self._words = answer, here, words

    def parts(self) -> Iterator[Any]:
        answer, here, words = self._answer, self._here, self._words
        starts, more = self._some(answer.of, "starts", _INLINE)
        yield title(
            ["What came of", *(vertex_link(vertex, words) for vertex in starts), *more],
            link("Draw it", "button", id=[vertex.id for vertex in answer.of], dir="down"),
            self._download("Download the list", "impact.csv", "All that was touched, as CSV"),
            self._download("Download the ids", "impact.txt", "The final outputs, one a line"),
        )
        yield from map(faint, choice_notes(answer.choices, here, words))
        yield from caveat_notes(answer.gaps, answer.caveats)
        services = (
            f"{counted(each.outputs, 'output')} from {cut(each.name or 'no known service', 60)}"
            for each in answer.services
        )
        badges = (html.Span(text, className="badge") for text in services)
        yield html.Div([answer.headline, *badges], className="row")
        made = "Made by", "When"
        yield self._table(answer.outputs, "outputs", LISTED, ("Final output", *made), self._output)
        stopped = "Did not end well, or not yet", "Status", "Its inputs"
        yield self._table(answer.stops, "stops", LISTED, stopped, self._stop)
        yield self._table(answer.between, "between", _FEW, ("In between", *made), self._output)
        ran = "Other step", "Status", "Began"
        yield self._table(answer.other_steps, "steps", _FEW, ran, self._run)
        versions = (
            [
                parts.versioned_link(v.vertex, words, here.changed(id=v.vertex.id).query),
                html.Time(words.time(v.time)),
                f"{v.outputs:,}" + (" (this page)" if v.taken else ""),
            ]
            for v in answer.versions
        )
        if answer.versions:
            yield card(table(("Version", "Made", "Final outputs"), versions))

    def _download(self, text: str, name: str, hint: str) -> html.A:
        href = f"data/{name}{self._here.query}"
        return html.A(text, href=href, download=name, title=hint, className="button")

    def _some(self, items: Sequence[T], name: str, first: int) -> tuple[Sequence[T], list[Any]]:
        """Return as many items as the parameter `name` asks for, and a link that shows more."""
        count = self._here.number(name) or first
        more = change(f"and {len(items) - count:,} more", self._here, "", **{name: count * _GROWTH})
        return items[:count], [more] if len(items) > count else []

    def _table(
        self,
        items: Sequence[T],
        name: str,
        first: int,
        headings: Sequence[str],
        row: Callable[[T], list[Any]],
    ) -> html.Section | None:
        shown, more = self._some(items, name, first)
        return card(table(headings, map(row, shown)), *map(html.P, more)) if items else None

    def _output(self, output: Output) -> list[Any]:
        words = self._words
        return [
            parts.versioned_link(output.vertex, words),
            output.step and vertex_link(output.step, words),
            html.Time(words.time(output.time)),
        ]

    def _run(self, run: ReachedStep) -> list[Any]:
        return [
            parts.versioned_link(run.step, self._words),
            badge(run.status),
            html.Time(self._words.time(run.time)),
        ]

    def _stop(self, stop: Stop) -> list[Any]:
        inputs, more = self._some(stop.inputs, "inputs", _INLINE)
        failure = html.Span(failure_of(stop.step), className="faint")
        return [
            parts.versioned_link(stop.step, self._words),
            html.Div([badge(stop.status), failure], className="row"),
            [*(parts.versioned_link(each, self._words) for each in inputs), *more],
        ]
