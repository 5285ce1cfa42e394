"""The line under the map that says what the store holds."""

from typing import Any

from dash import html

from curator.analysis.descriptions import Describer, counted
from curator.queries.questions.stats import StatsReply
from curator_viz.widgets import link, with_code


def holdings_line(stats: StatsReply, words: Describer) -> list[Any]:
    if stats.first_time is None or stats.last_time is None:
        return []
    figures: list[Any] = [
        "In this store:",
        counted(stats.entity, "entity", "entities"),
        counted(stats.activity, "activity", "activities"),
        counted(stats.edges, "relation"),
        link(counted(stats.events - stats.provenance, "log event"), view="logs"),
    ]
    for name, levels in (("warning", ["WARNING"]), ("error", ["ERROR", "CRITICAL"])):
        count = sum(stats.levels.get(level, 0) for level in levels)
        figures.append(link(counted(count, name), view="logs", level=levels[0]))
    if stats.rejected:
        figures.append(with_code(f"{stats.rejected:,} rejected: `curator rejects` says why"))
    figures.append(" to ".join(words.time(t)[:16] for t in (stats.first_time, stats.last_time)))
    return list(map(html.Span, figures))
