"""The one layout. Every part is always there, and the style sheet shows those of the page."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from curator.model.vocabulary import RELATIONS
from curator_viz import controls
from curator_viz.graph.component import canvas
from curator_viz.graph.marks import Marks
from curator_viz.graph.style import stylesheet
from curator_viz.logs.pane import log_pane
from curator_viz.widgets import attributes, badges, link, shape

_DEPTHS = (1, 2, 3, 4, 6, 8, 10, 12, 16, 24)


def shell(zone_name: str, has_sign_in: bool) -> Any:
    stores = [dcc.Store(id=id) for id in ("address", "page-name", "event-id", "drawn", "shown")]
    styles = dcc.Store(id="styles", data={"light": stylesheet(False), "dark": stylesheet(True)})
    pages = [
        html.Div(id="problem"),
        html.Div(id="page", className="page"),
        html.Div(id="holdings", className="page on-start"),
        _lineage(),
        log_pane(),
    ]
    offline = html.Div(
        "The server does not answer. Check that it is running, then reload this page.",
        className="offline",
        role="alert",
    )
    parts = [*stores, styles, _header(zone_name, has_sign_in), offline, html.Main(pages)]
    return dmc.MantineProvider(html.Div(parts, className="shell"), id="theme")


def _header(zone_name: str, has_sign_in: bool) -> html.Header:
    box = dmc.TextInput(
        id="search",
        value="",
        debounce=150,
        placeholder="A file name, label, id, key=value or log text",
        autoComplete="off",
        **attributes(aria_label="Search"),
    )
    leave = html.Form(html.Button("Sign out", className="button"), action="sign-out", method="post")
    return html.Header(
        [
            link("Curator", "brand"),
            html.H1("What made this output?", className="on-start"),
            html.Div([box, html.Nav(id="suggestions")], className="search", role="search"),
            html.Span(className="grow"),
            html.Span(f"Times in {zone_name}", className="faint"),
            link("Log viewer", "button", view="logs"),
            controls.action("theme", "Theme", "Light or dark"),
            leave if has_sign_in else None,
        ]
    )


def _lineage() -> html.Section:
    directions = {"up": "Upstream", "both": "Both", "down": "Downstream"}
    bar = [
        html.H2(id="heading", className="grow"),
        controls.segments("dir", "Direction", directions),
        controls.one_of("depth", "Depth", 100, {str(n): f"Depth {n}" for n in _DEPTHS}),
        controls.some_of("relation", "Relations", 100, tuple(RELATIONS)),
        controls.text("match", "Highlight", 170, "Highlight: text, key=value"),
        controls.switch("only", "Filter", "Keep only the ways to what is highlighted"),
        controls.switch("table", "Table", "The same lineage as a table"),
        controls.action("png", "PNG", "Download the drawing"),
        controls.download("data/lineage.json", "PROV-JSON", "Download the lineage, unfolded"),
    ]
    zoom = [
        controls.action("zoomOut", "\N{MINUS SIGN}", "Zoom out"),
        controls.action("zoomIn", "+", "Zoom in"),
        controls.action("fit", "Fit", "Show all of it"),
    ]
    drawing = [
        html.Div(id="notes", role="status"),
        html.Div(
            canvas(id="graph", style={"height": "100%"}, wheelSensitivity=1), className="canvas"
        ),
        html.Div([*_legend(), html.Span(className="grow"), *zoom], className="legend"),
        html.Div(id="table"),
    ]
    body = [html.Div(drawing, className="drawing"), html.Aside(id="details", className="panel")]
    return html.Section(
        [html.Div(bar, className="bar"), html.Div(body, className="lineage-body")],
        className="lineage",
        **attributes(aria_label="Lineage"),
    )


def _legend() -> list[Any]:
    kinds = [html.Span([shape(kind), kind]) for kind in ("entity", "activity", "agent")]
    return [
        *kinds,
        html.Span([shape("fold"), "folded"]),
        html.Span("← points to the cause"),
        *badges(Marks(failed=1, unfinished=1)),
        html.Span("⚠ warnings", className="badge warnings"),
    ]
