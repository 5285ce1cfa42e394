"""Tells the user which times `ingest` had to assume."""

from pathlib import PurePath

from curator.analysis.descriptions import counted
from curator.cli.output.terminal import say
from curator.formats.logs.times.time_caveats import TimeCaveats


def say_time_caveats(caveats: TimeCaveats) -> None:
    if caveats.unread:
        say(
            f"{counted(caveats.unread, 'line')} had no time that could be read, such as "
            f"{PurePath(caveats.first_unread or '').name}. Each has the time of a line near it, or "
            "else the file's. If they do have times, give their layout with --layout, or with a "
            "time_format in curator.toml, and use a new store.",
            "yellow",
        )
    if caveats.undated:
        say(
            f"{counted(caveats.undated, 'line')} had a time of day and no date. "
            "The date comes from when the file was last written.",
            "dim",
        )
    for name in sorted(caveats.ambiguous_zones):
        say(
            f"The time zone {name} is ambiguous, so its times were read as if they had no zone. "
            "Say which place is meant with --timezone, and use a new store.",
            "yellow",
        )
