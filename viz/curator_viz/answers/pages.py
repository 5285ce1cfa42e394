"""The function that renders each answer page, keyed by the `view` parameter."""

from collections.abc import Callable, Iterable
from typing import Any

from curator.analysis.descriptions import Describer
from curator_viz.address import Address
from curator_viz.answers import checks, diff, history, impact, patterns, runs, why
from curator_viz.explorer import Explorer

PAGES: dict[str, Callable[[Explorer, Address, Describer], Iterable[Any]]] = {
    "why": why.why_page,
    "impact": impact.impact_page,
    "diff": diff.diff_page,
    "history": history.history_page,
    "runs": runs.runs_page,
    "producers": runs.producers_page,
    "patterns": patterns.patterns_page,
    "checks": checks.checks_page,
    "shapes": checks.shapes_page,
    "verify": checks.verify_page,
}
# These show the present, so they are read again while they are open.
REFRESHED = "runs", "producers", "checks"
