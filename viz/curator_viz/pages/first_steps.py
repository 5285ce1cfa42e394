"""The start page of a store that has no steps yet."""

import shlex
from typing import Any

from dash import html

from curator.queries.questions.stats import OverviewReply
from curator_viz.widgets import faint, link, section

_PROGRAM = """import logging
from pathlib import Path

from curator import Entity, ProvenanceLogger, link_logs

line = "%(asctime)s %(levelname)s %(name)s %(message)s"
logging.basicConfig(filename="first.log", format=line, level=logging.INFO)
link_logs()
prov = ProvenanceLogger(logging.getLogger("reports"), service="reports")

Path("rates.csv").write_text("EUR,1.08\\n")
with prov.activity("render", used=[Entity.file("rates.csv")]) as step:
    logging.info("rendering 1 rate")
    Path("report.txt").write_text("1 EUR is 1.08 USD\\n")
    step.generated(Entity.file("report.txt"))"""


def first_steps(overview: OverviewReply, store: str) -> list[Any]:
    """Render a program and the commands that give a first lineage. `store` is the `--db`."""
    held: Any = None
    heading = "This store is empty"
    if overview.has_graph:
        heading, held = "The graph has no steps yet", "Search above for any of its entities."
    elif overview.has_lines:
        heading, held = "There are log lines, but no lineage yet", link("Read them", view="logs")
    commands = f"python first.py\ncurator ingest first.log --db {shlex.quote(store)}"
    secret = "Set CURATOR_WRITE_TOKEN first, if this server has one. " if "://" in store else ""
    return [
        html.H2(heading),
        html.P(held) if held else None,
        section("1. Save this as first.py, where Curator is installed", html.Pre(_PROGRAM)),
        section("2. Run it, and send its log here", html.Pre(commands)),
        faint(f"{secret}This page then shows the map, and a search for report.txt its lineage."),
        section(
            "For a system that you already have",
            faint(
                "`curator run -- COMMAND` records a job with no change to its code. A server also "
                "takes OpenLineage, OpenTelemetry, fluentd, Fluent Bit and Logstash."
            ),
        ),
    ]
