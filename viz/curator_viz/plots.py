"""Plots of a number over runs. This settles their scale and words, and plots.js draws them."""

import json
from collections.abc import Sequence
from typing import Any

from dash import html

from curator.analysis.baseline.plots import Plot, PlotPoint, amount_text
from curator.analysis.descriptions import Describer
from curator.analysis.why.finding import Finding
from curator_viz.widgets import attributes

# A wide range is cut off this far above the largest value, so that the values keep their room.
_HEADROOM = 1.6


def drawn_by_script(kind: str, label: str, data: object) -> html.Div:
    named = attributes(data_draw=kind, data_values=json.dumps(data), aria_label=label)
    return html.Div(className=kind, role="img", **named)


def plot_data(plot: Plot, runs: Sequence[str], words: Describer) -> dict[str, Any]:
    """Return a place for each of these runs, with its heights as fractions of the plot's."""
    values = [point.value for point in plot.points]
    highs = [point.high for point in plot.points if point.high is not None]
    bottom, largest = min(*values, 0.0), max(*values, 0.0)
    top = max(largest, min(max(highs, default=0), _HEADROOM * largest)) * 1.05 or bottom + 1

    def height(value: float | None) -> float | None:
        return (
            None if value is None else round(min(max((value - bottom) / (top - bottom), 0), 1), 3)
        )

    points = {
        point.run: {
            "heights": [height(point.value), height(point.low), height(point.high)],
            "unusual": point.unusual,
            "text": f"{words.time(point.time)[:19]}\n{point_text(plot, point)}",
        }
        for point in plot.points
    }
    ticks = [
        [height(each), amount_text(each, plot.unit) if each else "0"] for each in {bottom, largest}
    ]
    return {"points": [points.get(run) for run in runs], "ticks": ticks}


def point_text(plot: Plot, point: PlotPoint) -> str:
    """Say a point's value and its usual range."""
    value = amount_text(point.value, plot.unit)
    if point.low is None or point.high is None:
        return value
    is_count = plot.unit == "number" and point.value.is_integer() and point.high > 10
    ends = (float(round(end)) if is_count else end for end in (point.low, point.high))
    low, high = (amount_text(end, plot.unit) for end in ends)
    return f"{value}; usually {f'{low} to' if point.low else 'up to'} {high}"


def finding_plot(finding: Finding | None, words: Describer) -> html.Div | None:
    """Render the small plot of a number that left its range, with the finding's run marked."""
    if not finding or not (plot := finding.plot):
        return None
    runs = [point.run for point in plot.points]
    data = plot_data(plot, runs, words) | {"marked": runs.index(finding.step.id)}
    label = f"{finding.value} in this run, beside its {len(runs) - 1} other runs"
    return drawn_by_script("plot", label, data)
