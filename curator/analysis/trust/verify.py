"""Whether the graph can be trusted: were lines lost, doubled with other text, or forged?"""

from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from curator.analysis.descriptions import counted
from curator.analysis.explorer_links import link_of
from curator.analysis.reply import Reply
from curator.analysis.reply_fields import Link
from curator.analysis.trust.gaps import Gap, all_gaps
from curator.model.event import Event
from curator.model.line import content_of, read_line
from curator.model.signatures import REFUSED
from curator.store import Database, LogFilter

Verdict = Literal["yes", "partly", "unknown", "no"]


@dataclass
class Conflict:
    src: str
    seq: int
    # One event for each different text. The graph has the records of all of them.
    events: list[Event]


@dataclass
class Verification(Reply):
    cites = True

    # No fault was found. That is also true where nothing could be checked.
    ok: bool
    # Whether the graph can be trusted: `partly` or `unknown` if some or all of it went unchecked.
    verdict: Verdict
    producers: int
    # Producers that have not closed, so that their last lines cannot be checked. It is no fault.
    open_producers: int
    gaps: list[Gap]
    conflicts: list[Conflict]
    # Lines that were kept out of the graph because of their signature.
    refused: list[Event]
    # Other provenance lines that were rejected. If one had a number, it is in a gap too.
    unreadable: int
    # Provenance with no src and seq, whose loss leaves no gap.
    unnumbered: int
    link: Link

    @property
    def headline(self) -> str:
        if not self.ok:
            found = (
                (sum(gap.last - gap.first + 1 for gap in self.gaps), "missing line"),
                (len(self.conflicts), "conflict"),
                (len(self.refused), "refused line"),
            )
            return f"Found {', '.join(counted(*each) for each in found if each[0])}."
        if not self.producers:
            reason = "no line is numbered" if self.unnumbered else "the log holds no provenance"
            return f"Nothing could be verified, because {reason}."
        return (
            f"No line of {counted(self.producers, 'producer')} is missing, in conflict or refused."
        )

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.unnumbered:
            events = counted(self.unnumbered, "provenance event")
            notes.append(
                f"Not checked: {events} with no src and seq. Imported documents, OpenLineage "
                "events, spans and steps made from ids have none, so a lost one leaves no gap."
            )
        if self.open_producers:
            producers = counted(self.open_producers, "producer")
            notes.append(f"Not closed yet, so that a loss at the end cannot show: {producers}.")
        if self.unreadable:
            lines = counted(self.unreadable, "provenance line")
            notes.append(f"Not read in full: {lines}. `curator rejects` says why.")
        return notes


def verify(database: Database) -> Verification:
    logs = database.logs
    gaps = list(all_gaps(logs))
    producers, open_producers = logs.count_producers()
    conflicts = []
    for (src, seq), same in groupby(logs.repeats(), lambda event: (event.src, event.seq)):
        different: dict[str, Event] = {}
        for event in same:
            different.setdefault(content_of(event.message, read_line(event.message)), event)
        if len(different) > 1:
            conflicts.append(Conflict(src or "", seq or 0, list(different.values())))
    rejected = [event for event in logs.events(LogFilter(only_rejected=True)) if event.kind]
    refused = [event for event in rejected if (event.rejected or "").startswith(REFUSED)]
    is_ok, unnumbered = not (gaps or conflicts or refused), logs.count_unnumbered()
    return Verification(
        is_ok,
        _verdict(is_ok, producers, unnumbered),
        producers,
        open_producers,
        gaps,
        conflicts,
        refused,
        len(rejected) - len(refused),
        unnumbered,
        link_of(view="verify"),
    )


def _verdict(is_ok: bool, producers: int, unnumbered: int) -> Verdict:
    if not is_ok:
        return "no"
    if not producers:
        return "unknown"
    return "partly" if unnumbered else "yes"
