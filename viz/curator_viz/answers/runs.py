"""The pages of `runs` and `producers`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from dash import html

from curator.analysis.descriptions import Describer, length_of_time
from curator.analysis.runs.activities import STATUSES, Run
from curator.analysis.trust.producers import STATES
from curator.model.producers import QUIET
from curator.model.times import SECOND
from curator.queries.questions.runs import ProducersRequest, RunsRequest
from curator_viz.address import Address
from curator_viz.answers import parts
from curator_viz.answers.listing import PAGE_SIZE, cursor, first_page, fitted, pager
from curator_viz.answers.parts import card, title
from curator_viz.explorer import Explorer
from curator_viz.status import badge, look_of
from curator_viz.widgets import faint, link, table

_FILTERS = "name", "service", "host", "status", "since", "until", "under"
_HINTS = {"name": "", "service": "", "host": "", "since": "2h, or a date", "until": ""}
_DEEPEST_INDENT = 8


def runs_page(explorer: Explorer, here: Address, words: Describer) -> Iterator[Any]:
    under, first = here.get("under"), first_page(here)
    every = [link("All runs", "button", view="runs")] if under else []
    yield title(
        "Timeline" if under else "Runs", *every, parts.choices(first, "status", "any", STATUSES)
    )
    yield parts.form(here, "Filter", **_HINTS)
    if any(map(here.get, ("name", "service", "host"))):
        yield parts.choices(first, "match", "match any part", ["exactly"])
    texts: dict[str, Any] = {name: here.get(name) for name in _FILTERS}
    partial = here.choice("match", "partly", "exactly") == "partly"
    reply = explorer.ask(
        RunsRequest(
            **texts, partial=partial, as_timeline=True, page_size=PAGE_SIZE, cursor=cursor(here)
        )
    )
    yield _runs_table(reply.runs, words) if reply.runs else faint("No activity matches.")
    yield pager(here, reply.next)


def _runs_table(shown: list[Run], words: Describer) -> html.Section:
    start = min(run.started for run in shown)
    length = max(max(map(_end, shown)) - start, 1)

    def row(run: Run, depth: int) -> list[Any]:
        indent = {"paddingLeft": 14 * min(depth, _DEEPEST_INDENT)}
        name, parent = fitted(words.name(run.name), run.link), None
        if run.parent and not depth:
            timeline = Address().changed(view="runs", under=run.parent.id).query
            parent = fitted(f"in {words.name(run.parent.label)}", timeline, "faint")
        place = {
            "left": f"{(run.started - start) / length:.2%}",
            "width": f"{(_end(run) - run.started) / length:.2%}",
        }
        bar = html.Div(className=f"span {look_of(run.status).tone}", style=place)
        lines = Address().changed(view="logs", of=run.id, scope="own").query
        return [
            html.Div(
                [name, parent, fitted(str(run.progress or ""), css_class="progress")],
                className="row",
                style=indent,
            ),
            html.Span(badge(run.status), title=run.failure),
            fitted(" on ".join(filter(None, (run.service, run.host)))),
            "unknown" if run.is_undated else html.Time(words.time(run.started)[5:19]),
            "" if run.seconds is None else length_of_time(run.seconds * SECOND),
            fitted(run.logged, lines) if run.lines else "",
            html.Div(bar, className="track"),
            link("History", view="history", id=run.id),
        ]

    over = f"Over {length_of_time(length)}"
    headings = "Name", "Status", "Where", "Started", "Took", "Lines", over, ""
    rows = (row(*each) for each in _nested(shown))
    return card(table(headings, rows), css_class="runs fixed")


def _end(run: Run) -> int:
    end = run.last_seen if run.seconds is None else run.started + round(run.seconds * SECOND)
    return max(end, run.started)


def _nested(listed: list[Run]) -> Iterator[tuple[Run, int]]:
    """Yield each run with its depth. Children follow their parent, in the order that they began."""
    ids, inside = {run.id for run in listed}, defaultdict(list)
    for run in sorted(listed, key=lambda run: run.started, reverse=True):
        inside[run.parent and run.parent.id].append(run)
    outermost = [run for run in listed if not run.parent or run.parent.id not in ids]
    # Every run is queued after the outermost, so that runs in a cycle of parents are listed too.
    waiting = [(run, 0) for run in reversed([*outermost, *listed])]
    while waiting:
        run, depth = waiting.pop()
        if run.id in ids:
            ids.remove(run.id)
            yield run, depth
            waiting += [(child, depth + 1) for child in inside[run.id]]


def producers_page(explorer: Explorer, here: Address, words: Describer) -> list[Any]:
    state: Any = here.get("state")
    reply = explorer.ask(ProducersRequest(state=state, page_size=PAGE_SIZE, cursor=cursor(here)))
    runs = Address().changed(view="runs", match="exactly")
    rows = (
        [
            fitted(each.service or "", runs.changed(service=each.service).query),
            fitted(each.host or ""),
            each.pid,
            badge(each.state),
            *(html.Time(words.time(time)[:19]) for time in (each.first_heard, each.last_heard)),
            length_of_time(each.heartbeat * SECOND)
            if each.heartbeat
            else html.Span("none", className="faint"),
            html.A(f"{each.lines:,}", href=each.link),
            link(badge("missing", f"{each.missing:,}"), view="verify") if each.missing else "",
        ]
        for each in reply.producers
    )
    heard = "First heard", "Last heard"
    headings = "Service", "Host", "Process", "State", *heard, "Heartbeat", "Lines", "Missing"
    return [
        title("Producers", parts.choices(first_page(here), "state", "any", STATES)),
        card(table(headings, rows), css_class="producers fixed")
        if reply.producers
        else faint("No producer matches."),
        pager(here, reply.next),
        faint(f"One that promised no heartbeat counts as silent after {length_of_time(QUIET)}."),
    ]
