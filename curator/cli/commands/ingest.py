"""`curator ingest`: reads log files."""

import time
from functools import partial
from typing import Annotated

import typer

from curator.analysis.descriptions import counted
from curator.cli.destination import open_destination
from curator.cli.options import Db, GraphUrl, Json, Layouts, Zone
from curator.cli.output import progress
from curator.cli.output.link_advice import link_advice
from curator.cli.output.reports import fail_with, summarise
from curator.cli.output.terminal import say
from curator.cli.signals import stop_requests
from curator.ingest.files.inputs import find_inputs
from curator.ingest.files.inputs import ingest as ingest_files
from curator.ingest.files.paths import is_pipe
from curator.ingest.files.tail import follow_files


def ingest(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="FILE", help="Log files, exports or folders. - is stdin."),
    ],
    follow: Annotated[
        bool,
        typer.Option(
            "--follow", "-f", help="Keep reading as files grow, rotate and appear, until stopped."
        ),
    ] = False,
    layout: Layouts = None,
    timezone: Zone = None,
    db: Db = None,
    graph: GraphUrl = None,
    as_json: Json = False,
) -> None:
    """Read log files into the store. What was read before is not added again."""
    opened = partial(open_destination, db, graph, layout, timezone, finishes_index=not follow)
    # A pipe is followed in any case.
    if follow and not all(map(is_pipe, paths)):
        if any(map(is_pipe, paths)):
            raise typer.BadParameter("Follow files and read a pipe in separate runs.")
        with opened() as destination, stop_requests() as stopping:
            started = time.monotonic()
            say("Following. Ctrl-C stops it, and the same command goes on from there.", "dim")
            warn = partial(say, style="yellow")
            report = follow_files(destination, paths, stopping, warn)
        summarise(report, time.monotonic() - started, as_json)
        return
    inputs = find_inputs(paths)
    if inputs.failures and not (inputs.files or inputs.has_stdin):
        fail_with(inputs.failures)
    started, size = time.monotonic(), inputs.size()
    with opened(expected_bytes=size) as destination, progress.bytes_read(size) as advance:
        try:
            report = ingest_files(destination, inputs, advance)
        except KeyboardInterrupt:
            say("Stopped. Run the same command again to go on from here.")
            raise
        advice = link_advice(destination)
    if inputs.not_logs:
        skipped = counted(len(inputs.not_logs), "file")
        say(f"Passed over {skipped} with no plain text, such as {inputs.not_logs[0]}.", "dim")
    if report.unchanged_files and (layout or timezone):
        say("Events never change. To read a file again with other options, use a new store.", "dim")
    summarise(report, time.monotonic() - started, as_json)
    if advice:
        say(advice)
