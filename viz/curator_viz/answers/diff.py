"""The page of `diff`."""

from collections import defaultdict
from typing import Any

from dash import html

from curator.analysis.descriptions import Describer
from curator.analysis.diff.answer import Pair
from curator.analysis.diff.difference import Difference
from curator.model.errors import BadRequest, NotFound
from curator.model.prov.vertices import Vertex
from curator.queries.questions.diff import DiffRequest
from curator_viz.address import Address
from curator_viz.answers import parts
from curator_viz.answers.parts import LISTED, card, caveat_notes, cited_line, title, vertex_link
from curator_viz.choices import choice_notes
from curator_viz.explorer import Explorer
from curator_viz.widgets import cut, faint, link, table


def diff_page(explorer: Explorer, here: Address, words: Describer) -> list[Any]:
    asking = parts.form(here, "Compare", good="A right output, or none", bad="The wrong one")
    if not (bad := here.get("bad")):
        return [title("Where do they part?"), asking]
    request = DiffRequest(
        good=here.get("good"), bad=bad, at=here.get("when"), good_at=here.get("good_when")
    )
    try:
        answer = explorer.ask(request)
    except (BadRequest, NotFound) as error:
        return [title("Where do they part?"), asking, html.P(cut(str(error)))]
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
        style = "" if difference.usual else "warnings"
        label = [html.Span(difference.kind, className=f"badge {style}")]
        if difference == answer.first:
            label.insert(0, html.Span("first to differ", className="badge failed"))
        said = text.partition(":")[0] if lines else cut(text)
        return html.Div([*label, said, *lines], className="faint" if difference.usual else "")

    def how(pair: Pair) -> list[Any]:
        own = by_pair[pair.good, pair.bad]
        if pair.differs and all(each.usual for each in own):
            badge = html.Span("differs", className="badge warnings")
            return [badge, " as above", *map(explanation, own)]
        return list(map(explanation, own)) or [html.Span("alike", className="faint")]

    def cell(step: Vertex | None) -> Any:
        return vertex_link(step, words) if step else html.Span("none", className="faint")

    rows = ([cell(pair.good), cell(pair.bad), how(pair)] for pair in pairs[:LISTED])
    outputs = [[vertex_link(answer.good, words), vertex_link(answer.bad, words), ""]]
    if "activity" in answer.bad.kinds:
        outputs = []
    why = link("Why", "button", view="why", id=answer.bad.id, when=here.get("when"))
    headings = "Good", "Bad", "How the bad one differs"
    return [
        title("Where do they part?", why),
        asking,
        *map(faint, choices),
        *caveat_notes(answer.gaps, answer.caveats),
        html.P(answer.headline),
        card(table(headings, [*rows, *outputs]), css_class="lined-up"),
        *parts.rest(len(pairs), "diff"),
    ]
