"""PROV's shapes, in pale versions of its colours. explorer.css has the same colours."""

from typing import Any

from curator.model.prov.vocabulary import KINDS

_HOUSE = "-1 1 -1 -0.3 0 -1 1 -0.3 1 1"
# Each colour in the light theme and in the dark one.
_COLOURS = {
    "page": ("#f9fafb", "#11141a"),
    "text": ("#1b2029", "#e1e5ec"),
    "faint": ("#5f6877", "#99a2b2"),
    "line": ("#a3abb8", "#5b6577"),
    "accent": ("#2560d8", "#7ab0ff"),
    "plain": ("#ffffff", "#20252f"),
    "plain line": ("#b3bac6", "#566072"),
    "entity": ("#fdf9e3", "#2b2a20"),
    "entity line": ("#cdc08a", "#7b7449"),
    "activity": ("#e9eefc", "#202840"),
    "activity line": ("#a3b2e3", "#53649f"),
    "agent": ("#fdeedd", "#33281e"),
    "agent line": ("#dfb88a", "#8a6842"),
    "bad": ("#fde8e8", "#45212a"),
    "bad line": ("#d3303f", "#ff7b7b"),
    "odd": ("#ffe9c2", "#4a3512"),
    "odd line": ("#dd7d00", "#ffb03b"),
}


def stylesheet(dark: bool) -> list[dict[str, Any]]:
    colours = {name: both[dark] for name, both in _COLOURS.items()}

    def painted(name: str) -> dict[str, Any]:
        return {"background-color": colours[name], "border-color": colours[f"{name} line"]}

    halo = {"underlay-color": colours["accent"], "underlay-opacity": 0.3, "underlay-padding": 7}
    lit = {"line-color": colours["accent"], "target-arrow-color": colours["accent"], "opacity": 1}
    on_route = dict.fromkeys(("line-color", "target-arrow-color"), colours["odd line"])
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
            "color": colours["text"],
            **painted("plain"),
            "border-width": 1,
            "overlay-opacity": 0,
        },
        **{f'node[kind="{kind}"]': painted(kind) for kind in KINDS},
        'node[kind="group"]': {"shape": "round-rectangle"},
        'node[kind="activity"][width]': {"shape": "rectangle"},
        'node[kind="agent"][width]': {
            "shape": "polygon",
            "shape-polygon-points": _HOUSE,
            "text-margin-y": 4,
        },
        "node[?isStart]": {
            "border-width": 2,
            "border-color": colours["accent"],
            "font-weight": 600,
        },
        "node[?isFold]": {
            "ghost": "yes",
            "ghost-offset-x": 5,
            "ghost-offset-y": -5,
            "ghost-opacity": 0.5,
        },
        'node[tone="going"]': {"border-width": 2, "border-color": colours["accent"]},
        'node[tone="late"]': {
            "border-width": 2.5,
            "border-color": colours["odd line"],
            "border-style": "dashed",
        },
        'node[tone="odd"]': {"border-width": 2.5, **painted("odd")},
        'node[tone="bad"]': {"border-width": 2.5, **painted("bad")},
        'node[match="no"]': {"opacity": 0.3},
        "edge": {
            "width": 1.25,
            "line-color": colours["line"],
            "target-arrow-color": colours["line"],
            "target-arrow-shape": "triangle",
            "arrow-scale": 0.85,
            "curve-style": "straight",
            "font-size": 10,
            "font-family": "system-ui, sans-serif",
            "color": colours["faint"],
            "text-background-color": colours["page"],
            "text-background-opacity": 0.9,
            "text-background-padding": 2,
            "overlay-opacity": 0,
        },
        # An edge that leaves from the side does not pass behind the nodes above and below.
        "edge[?isForward]": {"source-endpoint": "-50% 0", "target-endpoint": "50% 0"},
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
        "edge.beside": {"width": 2, **lit},
        "edge.route": {"width": 3, "opacity": 1, "z-index": 1, **on_route},
        "edge.chosen": {"width": 3, **lit},
        # What is selected must be readable, even where a highlight dims it.
        "node.chosen": {"opacity": 1, **halo},
        'node.chosen[kind="entity"]': {"underlay-shape": "ellipse"},
    }
    return [{"selector": selector, "style": style} for selector, style in rules.items()]
