"""The log list with its filters. Every page has the same one, and logs.js fills it."""

from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash_ag_grid import AgGrid

from curator.model.event import LEVELS
from curator_viz import controls
from curator_viz.logs.routes import BLOCK
from curator_viz.widgets import attributes


def log_pane() -> html.Section:
    listed = html.Div(
        [_grid(), html.Div(id="log-state", role="status")], id="log-list", className="log-list"
    )
    return html.Section(
        [
            _lineage_bar(),
            _viewer_bar(),
            html.Div(id="log-trouble", className="log-trouble", role="status"),
            html.Div(id="histogram", className="on-logs"),
            html.Div([listed, html.Aside(id="event", className="panel")], className="log-body"),
        ],
        className="logs",
        **attributes(aria_label="Logs"),
    )


def _lineage_bar() -> html.Div:
    levels = {level: f"{level.capitalize()} and up" for level in LEVELS[1:]}
    scopes = {"own": "Selection", "up": "Upstream", "down": "Downstream"}
    hint = "Every matching event, as JSON lines"
    download = controls.download("data/events.jsonl", "Download", hint)
    return html.Div(
        [
            html.H2("Logs"),
            html.Div(controls.segments("scope", "Whose logs", scopes), className="with-subject"),
            html.Div(id="subject", className="row"),
            html.Div(id="hidden-filters", className="row"),
            html.Span(id="log-paused", className="badge late", role="status"),
            html.Span(id="log-count", className="faint grow", role="status"),
            html.Div(controls.text("text", "Text", 200, "Text in a line"), className="off-search"),
            controls.one_of("level", "Level", 160, levels),
            controls.switch("live", "Live", "Show lines as they come, the last to arrive on top"),
            controls.action("patterns", "Patterns", "The kinds of line among these"),
            html.Div(controls.action("viewer", "Open in log viewer"), className="off-logs"),
            html.Div(download, className="on-logs"),
        ],
        className="bar",
    )


def _viewer_bar() -> html.Div:
    jump = dmc.TextInput(
        id="jump",
        size="xs",
        w=150,
        placeholder="Jump to a time",
        **attributes(aria_label="Jump to a time"),
    )
    return html.Div(
        [
            controls.some_of("service", "Service", 100),
            controls.some_of("host", "Host", 80),
            controls.some_of("log", "Log", 70),
            controls.some_of("field", "Field=value", 110),
            controls.text("since", "Since", 170, "Since: 2h, or 14:02"),
            controls.text("until", "Until", 170),
            controls.switch("prov", "Provenance", "Show provenance lines too"),
            html.Span(className="grow"),
            jump,
            controls.segments("order", "Order", {"newest": "Newest", "oldest": "Oldest"}),
        ],
        className="bar on-logs",
    )


def _grid() -> Any:
    columns: list[dict[str, Any]] = [
        {"field": "time", "width": 186, "cellClass": "faint"},
        {"field": "level", "width": 84, "cellRenderer": "Level"},
        {"field": "service", "width": 140},
        {"field": "host", "width": 100, "cellClass": "faint"},
        {"field": "step", "headerName": "Activity", "width": 110},
        {
            "field": "text",
            "headerName": "Message",
            "flex": 1,
            "minWidth": 200,
            "cellRenderer": "Message",
        },
    ]
    return AgGrid(
        id="grid",
        columnDefs=columns,
        defaultColDef={"sortable": False, "suppressMovable": True, "cellDataType": False},
        rowModelType="infinite",
        rowClassRules={"chosen": "isChosen(params.data)", "kin": "isKin(params.data)"},
        dashGridOptions={
            "rowHeight": 24,
            "rowBuffer": 4,
            "headerHeight": 26,
            "cacheBlockSize": BLOCK,
            "maxBlocksInCache": 20,
            "enableCellTextSelection": True,
            "ensureDomOrder": True,
            "animateRows": False,
            "suppressOverlays": ["noRows", "noMatchingRows", "loading"],
        },
        style={"height": "100%"},
    )
