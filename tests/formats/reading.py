"""Reads lines with no store, in one batch or resuming after each."""

from datetime import UTC

import msgspec

from curator.formats.logs.parser import LineParser
from curator.formats.logs.reading_rules import NO_RULES
from curator.formats.logs.times.timestamps import TimeReader
from curator.ingest.assembly.assembler import Assembler, AssemblyProgress
from curator.model.times import from_iso

WRITTEN = from_iso("2026-03-01T12:00:00Z")


def read(text, zone=UTC):
    parser = LineParser(NO_RULES, TimeReader(zone, WRITTEN))
    assembler = Assembler(parser, "app.log", "app", AssemblyProgress())
    assembler.add_lines(text.removesuffix("\n").split("\n"))
    return assembler.take(WRITTEN).events


def read_resuming(text):
    """The events that a store would hold if the reader stopped after every line."""
    stored, progress, last_id = {}, AssemblyProgress(), 0

    class Transaction:
        def remove(self, ids):
            for id in ids:
                del stored[id]

    for line in text.removesuffix("\n").split("\n"):
        assembler = Assembler(
            LineParser(NO_RULES, TimeReader(UTC, WRITTEN)), "app.log", "app", progress
        )
        assembler.add_lines([line])
        taken, progress = assembler.take(WRITTEN), assembler.snapshot(None)
        taken.link()
        for event in taken.events:
            event.id = last_id = last_id + 1
            if whole := stored.get(event.continues):
                whole.message += f"\n{event.message}"
                whole.level = event.level or whole.level
            else:
                stored[event.id] = event
        taken.settle(Transaction())
        progress = msgspec.json.decode(msgspec.json.encode(progress), type=AssemblyProgress)
    for event in stored.values():
        event.id = None
    return list(stored.values())
