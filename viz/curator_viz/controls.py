"""Inputs that each stand for one parameter of the address. controls.js keeps them in sync."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import html

from curator_viz.widgets import attributes


def control_id(parameter: Any) -> dict[str, Any]:
    return {"parameter": parameter}


def text(parameter: str, label: str, width: int, hint: str = "") -> Any:
    return dmc.TextInput(value="", debounce=True, **_common(parameter, label, width, hint))


def one_of(parameter: str, label: str, width: int, choices: dict[str, str]) -> Any:
    data = [{"value": value, "label": name} for value, name in choices.items()]
    return dmc.Select(data=data, clearable=True, **_common(parameter, label, width))


def some_of(parameter: str, label: str, width: int, choices: tuple[str, ...] = ()) -> Any:
    """Return an input for several values. With no `choices`, it accepts any text."""
    # Mantine would refuse a value that differs from another only by case, as a duplicate.
    box = (
        partial(dmc.MultiSelect, searchable=True)
        if choices
        else partial(dmc.TagsInput, splitChars=[], allowDuplicates=True)
    )
    return box(
        value=[],
        data=list(choices),
        limit=100,
        comboboxProps={"width": 240, "position": "bottom-start"},
        className="tags",
        **_common(parameter, label, None) | {"miw": width},
    )


def segments(parameter: str, label: str, choices: dict[str, str]) -> html.Div:
    """Return a row of buttons, of which one is selected at a time."""
    buttons = [
        html.Button(name, **attributes(data_parameter=parameter, data_value=value))
        for value, name in choices.items()
    ]
    return html.Div(buttons, className="segments", role="group", **attributes(aria_label=label))


def switch(parameter: str, label: str, hint: str) -> html.Button:
    return html.Button(label, className="button", title=hint, **attributes(data_switch=parameter))


def action(name: str, label: str, hint: str | None = None) -> html.Button:
    """Return a button that runs `curator.actions[name]` in the browser."""
    return html.Button(label, className="button", title=hint, **attributes(data_action=name))


def download(route: str, label: str, hint: str) -> html.A:
    """Return a download link. Scripts in the browser add its query string."""
    return html.A(
        label, href=route, download=route.partition("/")[2], className="button", title=hint
    )


def _common(parameter: str, label: str, width: int | None, hint: str = "") -> dict[str, Any]:
    usual = {"id": control_id(parameter), "size": "xs", "w": width, "placeholder": hint or label}
    return usual | attributes(aria_label=label)
