"""The summaries that commands print after writing to a store."""

import typer

from curator.analysis.descriptions import counted
from curator.cli.output.terminal import print_json, say
from curator.cli.output.time_caveats import say_time_caveats
from curator.ingest.files.reader import Report
from curator.ingest.pipeline import Counts
from curator.store import Database


def summarise(report: Report, seconds: float, as_json: bool) -> None:
    print_counts(report.counts, f"{counted(report.files, 'file')} in {seconds:.1f} s", as_json)
    if report.unchanged_files:
        unchanged = counted(report.unchanged_files, "file")
        say(f"{unchanged} had been read before, under this name or another.", "dim")
    if report.lines_not_in_utf8:
        lines = counted(report.lines_not_in_utf8, "line")
        say(f"{lines} had bytes that are not UTF-8. They are kept as \\xNN.", "yellow")
    say_time_caveats(report.time_caveats)
    for note in report.notes:
        say(note, "yellow")
    fail_with(report.failures)


def print_counts(counts: Counts, source: str, as_json: bool) -> None:
    if as_json:
        print_json(counts.to_dict())
    else:
        events, records = counted(counts.events, "event"), counted(counts.records, "PROV record")
        print(f"Added {events} and {records} from {source}; {counts.rejected:,} rejected.")
    if counts.filtered:
        say(f"Write filters left out {counted(counts.filtered, 'event')}.", "dim")
    if counts.rejected:
        say("What was rejected is kept. `curator rejects` gives the reasons.", "yellow")


def fail_with(failures: list[str]) -> None:
    """Print the failures and exit with 1, or do nothing if there are none."""
    for failure in failures:
        say(f"Error: {failure}", "red")
    if failures:
        raise typer.Exit(1)


def print_store_size(
    start: str, database: Database, events: int, as_json: bool, joint: str = "and"
) -> None:
    counts = database.graph.counts()
    if as_json:
        print_json({"vertices": counts["vertices"], "edges": counts["edges"], "events": events})
    else:
        vertices = counted(counts["vertices"], "vertex", "vertices")
        edges = counted(counts["edges"], "edge")
        print(f"{start} {vertices} and {edges}, {joint} {counted(events, 'event')}.")
