"""The page of `diff`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from dash import html

from curator.analysis.descriptions import Describer
from curator.analysis.diff.answer import Diff, Pair
from curator.analysis.diff.difference import Difference
from curator.analysis.diff.versions import NothingToCompare, Version
from curator.analysis.explorer_links import link_to, time_in_link
from curator.analysis.runs.steps import stated_start
from curator.analysis.titles import distinct_titles, has_version_in_place
from curator.model.prov.vertices import Vertex
from curator.queries.questions.diff import DiffRequest
from curator_viz.address import Address
from curator_viz.answers import parts
from curator_viz.answers.parts import LISTED, card, caveat_notes, cited_line, title, vertex_link
from curator_viz.choices import choice_notes
from curator_viz.explorer import Explorer
from curator_viz.pages.search import more_link, named_link
from curator_viz.status import badge
from curator_viz.widgets import change, cut, faint, link, status_badge, table, whole

_VERSIONS = 20


def diff_page(explorer: Explorer, here: Address, words: Describer) -> Iterator[Any]:
    bad, when = here.get("bad"), here.get("when")
    yield title("Where do they part?")
    yield parts.form(here, "Compare", good="A right output, or none", bad="The wrong one")
    yield from _times_asked(here)
    if not bad:
        return
    request = DiffRequest(good=here.get("good"), bad=bad, at=when, good_at=here.get("good_when"))
    try:
        answer = explorer.ask(request)
    except NothingToCompare as same:
        yield from _choice_of_versions(same, here, words)
    else:
        yield from _comparison(answer, here, words)


def _times_asked(here: Address) -> Iterator[Any]:
    """Show the times that a link has set, since they also apply to the next names typed."""
    for side, name in (("Good", "good_when"), ("Bad", "when")):
        if time := here.get(name):
            latest = change("Take the latest", here, "", **{name: None})
            yield faint([f"{side} is as it was at {cut(time, 40)}. ", latest])


def _choice_of_versions(same: NothingToCompare, here: Address, words: Describer) -> list[Any]:
    wrong, listed = same.asked, here.number("listed") or _VERSIONS
    noun = "run" if "activity" in wrong.vertex.kinds else "version"
    if len(same.versions) == 1:
        return [html.P(str(same))]
    versions = same.versions[:listed]
    titles = distinct_titles([each.vertex for each in same.versions], words)

    def comparing(text: str, css_class: str, good: Version, bad: Version) -> html.A:
        # A time for the bad one would apply to a good one that has none.
        good_when = time_in_link(good.made if bad.at else good.at)
        sides = {"good": good.vertex.id, "bad": bad.vertex.id, "when": time_in_link(bad.at)}
        return link(text, css_class, view="diff", good_when=good_when, **sides)

    def row(each: Version) -> list[Any]:
        actions: list[Any] = [html.B("The bad one")]
        if each is not wrong:
            actions = [
                comparing("This one is good", "button", each, wrong),
                comparing("This is the bad one", "", each, each),
            ]
        name = named_link(each.vertex, titles, link_to(each.vertex))
        handle = "" if has_version_in_place(each.vertex) else words.handle(each.vertex)
        return [
            html.Time(words.time(each.made)[:19]),
            html.Div(
                [name, html.Code(cut(handle, 40)), *status_badge(each.vertex)], className="row"
            ),
            html.Div(actions, className="row"),
        ]

    shown = versions if any(each is wrong for each in versions) else [*versions, wrong]
    return [
        html.P(f"Both boxes mean the same {noun}. Choose a good one to compare it with."),
        card(table(("Made", noun.title(), "Choose"), map(row, shown))),
        *more_link(len(same.versions), listed, here),
    ]


def _comparison(answer: Diff, here: Address, words: Describer) -> list[Any]:
    listed = here.number("listed") or LISTED
    choices = [
        note
        for side, vertex in (("good", answer.good), ("bad", answer.bad))
        for choice in answer.choices
        if (choice.name, choice.taken.id) == (here.get(side), vertex.id)
        for note in choice_notes([choice], here, words, side)
    ]
    by_pair = defaultdict(list)
    for difference in answer.differences:
        by_pair[difference.good, difference.bad].append(difference)
    # For a long lineage, list only the steps that differ.
    is_long = len(answer.steps) > LISTED
    pairs = [p for p in answer.steps if not is_long or p.differs or by_pair[p.good, p.bad]]

    def explanation(difference: Difference) -> html.Div:
        runs = f" (in {difference.count:,} runs)" if difference.count > 1 else ""
        text = difference.summary + runs
        lines = [cited_line(event, words) for event in difference.events]
        label = [badge(None if difference.usual else "unusual", difference.kind)]
        if difference == answer.first:
            label.insert(0, badge("failed", "first to differ"))
        said = text.partition(":")[0] if lines else whole(text)
        return html.Div([*label, said, *lines], className="faint" if difference.usual else "")

    def how(pair: Pair) -> list[Any]:
        own = by_pair[pair.good, pair.bad]
        if pair.differs and all(each.usual for each in own):
            return [badge("unusual", "differs"), " as above", *map(explanation, own)]
        return list(map(explanation, own)) or [html.Span("alike", className="faint")]

    def cell(step: Vertex | None) -> Any:
        return vertex_link(step, words) if step else html.Span("none", className="faint")

    rows = ([cell(pair.good), cell(pair.bad), how(pair)] for pair in pairs[:listed])
    outputs = [[vertex_link(answer.good, words), vertex_link(answer.bad, words), ""]]
    headings = ["Good", "Bad", "How the bad one differs"]
    if "activity" in answer.bad.kinds:
        outputs = []
        # The boxes hold only ids, which do not say which runs these are.
        for at, run in enumerate((answer.good, answer.bad)):
            if start := stated_start(run):
                headings[at] += f", of {words.time(start)[:19]}"
    return [
        *map(faint, choices),
        *caveat_notes(answer.gaps, answer.caveats),
        html.P(answer.headline),
        card(table(headings, [*rows, *outputs]), css_class="lined-up"),
        *more_link(len(pairs), listed, here),
    ]
