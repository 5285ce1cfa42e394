"""PROV's shapes and colours. explorer.css has the same colours, for the legend."""

from typing import Any

_FILLS = {"entity": "#fffc87", "activity": "#9fb1fc", "agent": "#fed37f"}
_HOUSE = "-1 1 -1 -0.3 0 -1 1 -0.3 1 1"
_LIGHT = {"page": "#ffffff", "line": "#7b8494", "text": "#4b5563", "accent": "#1c64f2"}
_DARK = {"page": "#14171d", "line": "#8791a3", "text": "#b4bcc9", "accent": "#6ea8ff"}


def stylesheet(dark: bool) -> list[dict[str, Any]]:
    colours = _DARK if dark else _LIGHT
    red, amber = ("#ff6b6b", "#ffa826") if dark else ("#d01f2f", "#d9700a")
    halo = {"underlay-color": colours["accent"], "underlay-opacity": 0.35, "underlay-padding": 8}
    rules: dict[str, dict[str, Any]] = {
        "node": {
            "label": "data(label)",
            "width": "data(width)",
            "height": "data(height)",
            "font-size": 12,
            "font-family": "system-ui, sans-serif",
            "line-height": 1.25,
            "text-wrap": "wrap",
            "text-valign": "center",
            "color": "#16191f",
            "background-color": "#e2e5ea",
            "border-width": 1,
            "border-color": "#6b7280",
            "overlay-opacity": 0,
        },
        **{f'node[kind="{kind}"]': {"background-color": fill} for kind, fill in _FILLS.items()},
        'node[kind="activity"][width]': {"shape": "rectangle"},
        'node[kind="agent"][width]': {
            "shape": "polygon",
            "shape-polygon-points": _HOUSE,
            "text-margin-y": 4,
        },
        "node[?isStart]": {"border-width": 3, "border-color": colours["accent"]},
        "node[?isFold]": {
            "ghost": "yes",
            "ghost-offset-x": 5,
            "ghost-offset-y": -5,
            "ghost-opacity": 0.5,
        },
        'node[mark="warnings"]': {"border-width": 4, "border-color": amber},
        'node[mark="errors"]': {"border-width": 4, "border-color": red},
        'node[mark="unfinished"]': {
            "border-width": 4,
            "border-color": amber,
            "border-style": "dashed",
        },
        'node[mark="failed"]': {
            "border-width": 7,
            "border-color": red,
            "border-style": "double",
            "background-color": "#ffc9c9",
        },
        'node[match="no"]': {"opacity": 0.3},
        "edge": {
            "width": 1.5,
            "line-color": colours["line"],
            "target-arrow-color": colours["line"],
            "target-arrow-shape": "triangle",
            "curve-style": "straight",
            "font-size": 10,
            "font-family": "system-ui, sans-serif",
            "color": colours["text"],
            "text-background-color": colours["page"],
            "text-background-opacity": 0.9,
            "text-background-padding": 2,
            "overlay-opacity": 0,
        },
        "edge[?isBent]": {
            "curve-style": "unbundled-bezier",
            "edge-distances": "node-position",
            "control-point-weights": "data(shares)",
            "control-point-distances": "data(sides)",
        },
        "edge[?isLoop]": {"curve-style": "bezier", "control-point-step-size": "data(reach)"},
        "edge[!isPlain]": {"line-style": "dashed"},
        "edge[?isLong]": {"opacity": 0.25},
        "edge.chosen, edge.pointed": {"label": "data(words)", "z-compound-depth": "top"},
        "edge.chosen, edge.beside": {
            "width": 2.5,
            "opacity": 1,
            "line-color": colours["accent"],
            "target-arrow-color": colours["accent"],
        },
        "node.chosen": halo,
        'node.chosen[kind="entity"]': {"underlay-shape": "ellipse"},
    }
    return [{"selector": selector, "style": style} for selector, style in rules.items()]
