"""The findings of `why`, for the panel beside the drawing."""

from collections.abc import Iterable
from typing import Any

from dash import html

from curator.analysis.descriptions import Describer, gist
from curator.analysis.trust.gaps import incompleteness
from curator.analysis.why.answer import Why
from curator.analysis.why.finding import Finding
from curator.analysis.why.weights import LINE_KINDS
from curator_viz.address import Address
from curator_viz.plots import finding_plot
from curator_viz.status import badge, status_of_finding
from curator_viz.widgets import change, cut, faint, link, selecting, vertex_name


def findings_panel(answer: Why, here: Address, words: Describer) -> list[Any]:
    rest = link(f"and {answer.more:,} more", view="why", id=here.all("id"), when=here.get("when"))
    is_plain = answer.findings and not (answer.clean or answer.findings[0].runs_back)
    account = answer.coverage.account if answer.clean else []
    return [
        None if is_plain else html.P(answer.headline),
        findings_list(answer.findings, here, words),
        html.P(rest) if answer.more else None,
        *map(faint, [*incompleteness(answer.gaps), *answer.caveats, *account]),
    ]


def findings_list(findings: Iterable[Finding], here: Address, words: Describer) -> html.Ol:
    return html.Ol(
        [html.Li(_finding(each, here, words)) for each in findings], className="findings"
    )


def finding_badges(finding: Finding) -> list[Any]:
    kind = badge(None if finding.usual else status_of_finding(finding.kind), finding.kind)
    return [kind, badge(None, finding.standing), badge(None, "usual" if finding.usual else "")]


def _finding(finding: Finding, here: Address, words: Describer) -> list[Any]:
    step, event = finding.step, next(iter(finding.events), None)
    text = gist(event.message) if event and finding.kind in LINE_KINDS else finding.summary
    at_line = selecting(step.id) | {"event": event.id if event else None}
    return [
        *finding_badges(finding),
        change(vertex_name(step, words), here, "vertex", **selecting(step.id)),
        change(cut(text, 240), here, "said", **at_line),
        finding_plot(finding, words),
        html.Span(finding.extent(words), className="faint extent"),
    ]
