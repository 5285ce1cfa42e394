"""The parts of the start page around the map: its heading, its notes and its panel."""

from collections.abc import Iterator
from typing import Any

from dash import html

from curator.analysis.descriptions import Describer, counted, failure_of
from curator.analysis.system_map.answer import SystemMap
from curator.analysis.system_map.nodes import Alert, MapNode
from curator.analysis.system_map.steps import UNNAMED
from curator.analysis.system_map.wording import volume_text
from curator_viz.address import Address
from curator_viz.answers import parts
from curator_viz.plots import drawn_by_script, finding_plot
from curator_viz.status import badge, look_of, status_of_finding
from curator_viz.system_map.drawing import SHAPES, MapDrawing
from curator_viz.system_map.groups import view_of
from curator_viz.widgets import change, cut, facts, faint, link, panel_title, section, shape

RANGE_PARAMETERS = "since", "until"
MAP_PARAMETERS = (*RANGE_PARAMETERS, "service", "job", "name")
_RANGES = "1h", "24h", "7d", "30d"
_ALERTS = 6


def map_heading(here: Address) -> Iterator[Any]:
    """Yield the way back from a group, and the choice of a range and of names."""
    trail: list[Any] = ["Map of the system"]
    if service := here.get("service"):
        trail = [change("Map", here, service=None, job=None, node=None), "/", cut(service, 60)]
        if job := here.get("job"):
            trail[2:] = [change(trail[2], here, job=None, node=None), "/", cut(job, 60)]
    yield html.H2(list(map(html.Span, trail)), className="grow")
    yield parts.choices(here.changed(until=None), "since", "Latest week", _RANGES)
    yield parts.form(here, "Show", since="Since", until="Until", name="Part of a name")


class MapPage:
    def __init__(self, answer: SystemMap, here: Address, words: Describer) -> None:
        self._answer, self._here, self._words = answer, here, words
        self._view = view_of(answer.nodes, here)
        self._nodes = {node.key: node for node in self._view.inside}
        self.drawing = MapDrawing(self._view, answer.until, here, words)

    def notes(self) -> list[html.Span]:
        answer, here, view = self._answer, self._here, self._view
        notes: list[Any] = []
        if answer.nodes and not view.inside:
            every = change("Show every name", here, name=None, service=None, job=None)
            notes.append(["Nothing of that name ran in this range. ", every])
        if answer.older_steps:
            older = f"{counted(answer.older_steps, 'other step')} last ran before this range. "
            notes.append([older, change("Show all time", here, since="1970-01-02")])
        if view.cut:
            notes.append(f"Cut: {view.cut:,} more names are not drawn. Give part of a name.")
        return list(map(html.Span, notes))

    def panel(self) -> list[Any]:
        key = self._here.get("node")
        node = next((node for node in self._answer.nodes if node.key == key), None)
        return self._node(node) if node else self._whole()

    def _whole(self) -> list[Any]:
        answer, words = self._answer, self._words
        alerts = [each for each in answer.alerts if not self._nodes.keys().isdisjoint(each.nodes)]
        shown = alerts[: self._here.number("listed") or _ALERTS]
        more = change(f"and {len(alerts) - len(shown):,} more", self._here, listed=len(alerts))
        elsewhere = len(answer.alerts) - len(alerts)
        span = " to ".join(words.time(time)[:16] for time in (answer.since, answer.until))
        failed = link("Failed runs", view="runs", status="failed", **self._here.window())
        is_waiting = not answer.is_compared and answer.nodes
        return [
            html.H2("Unusual now" if not self._here.get("until") else "Unusual at that time"),
            faint("Comparing the latest runs with earlier ones…")
            if is_waiting
            else html.P(answer.headline),
            html.Ol(list(map(self._alert, shown)), className="findings"),
            html.P(more) if len(shown) < len(alerts) else None,
            faint(f"{counted(elsewhere, 'more is', 'more are')} outside this part of the map.")
            if elsewhere
            else None,
            *(faint(cut(caveat)) for caveat in answer.caveats),
            faint([f"From {span}. ", failed]),
        ]

    def _alert(self, alert: Alert) -> html.Li:
        step = next(node for node in self._answer.nodes if node.key == alert.nodes[0])
        name = [
            html.Span(cut(self._words.name(step.name), 200), className="name"),
            html.Span(step.service and f"in {cut(step.service, 60)}", className="faint"),
        ]
        onward = html.Span("History →" if alert.kind == "overdue" else "Why →", className="onward")
        return html.Li(
            [
                badge(status_of_finding(alert.kind), alert.kind),
                change(name, self._here, "vertex", node=step.key),
                html.A([cut(alert.said, 170), onward], href=alert.link, className="said"),
                finding_plot(alert.finding, self._words),
            ]
        )

    def _node(self, node: MapNode) -> list[Any]:
        words, latest, when = self._words, node.latest, self._here.get("until")
        name = [
            shape(SHAPES[node.kind]),
            html.Span(cut(words.name(node.name), 300), className="name"),
        ]
        is_source = node.kind == "dataset" and not node.causes
        actions = [
            html.A("History", href=node.link, className="button primary"),
            link("Lineage", "button", id=latest.id, dir="down" if is_source else None),
            link("Why", "button", view="why", id=latest.id),
            link("Impact", "button", view="impact", id=latest.id),
        ]
        if node.kind == "step":
            named = None if node.name == UNNAMED else node.name
            runs = link("Runs", "button", view="runs", name=named, service=node.service, until=when)
            actions.append(runs)
        marks = [dict(look_of(each)._asdict(), text=each) for each in node.statuses]
        time = node.time and f"{words.time(node.time)[:19]}, {self.drawing.age(node)}"
        rows = [
            ("Service", node.service and cut(node.service)),
            ("Job", node.job != node.name and node.job and cut(node.job)),
            (
                "Last run" if node.kind == "step" else "Written",
                "By no step in this range" if is_source else time,
            ),
            ("Failure", failure_of(latest)),
            ("Volume", volume_text(node)),
        ]
        alerts = [self._alert(each) for each in self._answer.alerts if node.key in each.nodes]
        return [
            panel_title(html.Span(name, className="vertex"), self._here, node=None),
            html.Div(badge(node.state) if node.state != "unknown" else None, className="row"),
            html.Div(actions, className="row"),
            facts(rows),
            section("Last runs", drawn_by_script("marks", "Last runs", marks))
            if any(node.statuses)
            else None,
            section("Unusual", html.Ol(alerts, className="findings")) if alerts else None,
        ]
