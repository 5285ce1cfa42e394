"""Turns the parts of one file into batches of events, each with the file's receipt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from functools import partial

import msgspec

from curator.formats.logs.leading_words import service_of_file
from curator.formats.logs.parser import LineParser
from curator.formats.logs.reading_rules import ReadingRules
from curator.formats.logs.times.time_caveats import TimeCaveats
from curator.formats.logs.times.timestamps import TimeReader
from curator.ingest.assembly.assembler import Assembler, AssemblyProgress, Taken
from curator.ingest.assembly.clock import Clock
from curator.ingest.assembly.split_lines import Unfinished
from curator.ingest.assembly.zones import Zones
from curator.ingest.files.decoding import without_compressed_ending
from curator.ingest.files.edits import Edit, KnownLines
from curator.ingest.files.identity import has_rotations
from curator.ingest.files.parts import FilePart, Start
from curator.ingest.files.paths import unrotated
from curator.ingest.files.receipts import LastLine, Position, ReceiptChain
from curator.ingest.pipeline import Batch, BatchSource, Pipeline
from curator.model.event import Event
from curator.store.log_store import LogTransaction, State, state_key

_kubernetes_path = re.compile(
    r"/pods/[^/]+_[^/]+_[^/]+/([^/]+)/\d+\.log|/containers/[^/_]+_[^/_]+_([^/]+)-[0-9a-f]{64}\.log"
)


@dataclass
class _AtPath:
    """The latest time of any line that has been read from one path, whichever file was there."""

    latest: int | None = None


@dataclass(slots=True)
class _FileCommit(BatchSource):
    taken: Taken
    # The ids of the events stored for an unfinished last line, which this batch has whole.
    replaced: list[int]
    states: list[State]
    chain: ReceiptChain
    position: Position

    def before_commit(self) -> None:
        self.taken.link()

    def seal(self, batch: Batch, transaction: LogTransaction) -> None:
        self.taken.settle(transaction)
        transaction.remove(self.replaced)
        if self.position.last_line and self.taken.events:
            self.position.last_line.events = [event.id for event in self.taken.events if event.id]
        if self.states:
            transaction.set_states(self.states)
        self.chain.keep(self.position, transaction)


class FileParser:
    def __init__(
        self, pipeline: Pipeline, start: Start, rules: ReadingRules, zone: tzinfo | None
    ) -> None:
        self._pipeline, self._is_pipe, self._is_here = pipeline, start.is_pipe, not start.machine
        logs, path = pipeline.database.logs, start.path
        self.chain = ReceiptChain(logs, start)
        position = self.chain.first_position
        self._origin = path or "stdin"
        # This is the path as the store may hold it.
        self._kept_path = pipeline.redactor.id(path) if path and pipeline.redactor else path
        self._service = _service_of(path) if path and not start.is_pipe else None
        self._times = TimeReader(zone, start.written)
        self._parser = LineParser(rules, self._times)
        self._clock = Clock(start.written, position.last_time)
        self._last_line, self._edit = position.last_line, position.edit
        self._replaced: list[int] = []
        self._known: KnownLines | None = None

        # These states outlive a rotation: a split line can span one, and a rotated file may hold
        # no provenance line to tell its zone.
        log_name = start.machine + unrotated(path or "")
        self._pieces_key = state_key("pieces", log_name) if path else ""
        self._zones_key = state_key("zones", log_name) if path and not start.is_pipe else ""
        self._path_key = state_key("path", start.machine + path) if path and self._zones_key else ""
        keys = list(filter(None, (self._pieces_key, self._zones_key, self._path_key)))
        stored = logs.states(keys) if keys else {}
        if not start.receipt:
            pieces = stored.get(self._pieces_key, {})
            position.progress.unfinished = msgspec.convert(pieces, dict[str, Unfinished])
            position.progress.zones = msgspec.convert(stored.get(self._zones_key, {}), Zones)
        self._at_path = msgspec.convert(stored.get(self._path_key, {}), _AtPath)
        self.may_be_edited = start.may_be_edited or (self._path_key in stored and not start.goes_on)
        self._resume_from(position.progress)

    @property
    def is_timed(self) -> bool:
        return self._clock.last is not None

    def write(self, part: FilePart) -> None:
        self._clock.fallback = part.written
        if not self._is_pipe:
            self._times.written = part.written
        if part.last_line_goes_on is not None:
            stored, self._last_line = self._last_line, None
            if stored and part.last_line_goes_on:
                self._replaced = stored.events
                self._resume_from(stored.progress_before)
        numbers = iter(part.line_numbers) if part.line_numbers else None
        for lines in part.blocks:
            self._add(lines, numbers)
        if part.is_end:
            self._finish(part, numbers)
        else:
            self._submit(part)

    def flush(self) -> TimeCaveats:
        self._pipeline.flush()
        return self._parser.take_time_caveats()

    def _add(self, lines: list[str], numbers: Iterator[int] | None) -> None:
        if numbers is None:
            self._assembler.add_lines(lines)
            return
        for text in lines:
            self._progress.lines = next(numbers, 1) - 1
            self._assembler.add_line(text)

    def _finish(self, part: FilePart, numbers: Iterator[int] | None) -> None:
        """Submit the last part, with any unfinished line. The whole line replaces that later."""
        unfinished = self._progress.unfinished.values()
        if part.blocks or any(line.stand_in is None for line in unfinished):
            self._assembler.stand_in_for_unfinished()
            self._submit(part)
        elif part.has_moved:
            self._submit(part, self._last_line)
        if part.last_lines:
            self._last_line = LastLine(part.rest_size, [], self._snapshot())
            self._add(part.last_lines, numbers)
            self._assembler.stand_in_for_unfinished()
            self._submit(part, self._last_line)

    def _resume_from(self, progress: AssemblyProgress) -> None:
        self._progress = progress
        self._assembler = Assembler(self._parser, self._origin, self._service, progress)

    def _snapshot(self) -> AssemblyProgress:
        return self._assembler.snapshot(self._pipeline.redactor)

    def _submit(self, part: FilePart, last_line: LastLine | None = None) -> None:
        taken, progress = self._assembler.take(part.written), self._snapshot()
        self._clock.stamp(taken.events)
        events = self._without_known(taken.events)
        states = [State(self._pieces_key, progress.unfinished or None)] if self._pieces_key else []
        if self._path_key and self._clock.last and taken.events:
            latest = max([event.time or 0 for event in taken.events])
            self._at_path = _AtPath(max(latest, self._at_path.latest or 0))
            states += State(self._path_key, self._at_path), State(self._zones_key, progress.zones)
        position = Position(
            offset=part.place.offset,
            digest=part.place.digest,
            mark=part.place.mark,
            path=self._kept_path,
            file=part.place.file,
            last_time=self._clock.last,
            progress=progress,
            rest_size=0 if last_line else part.rest_size,
            last_line=last_line,
            edit=self._edit,
        )
        self.chain.add(position, part.is_passing)
        replaced, self._replaced = self._replaced, []
        commit = _FileCommit(taken, replaced, states, self.chain, position)
        links, text = (
            self._parser.rules.links,
            part.last_lines[-1] if last_line and part.last_lines else None,
        )
        self._pipeline.submit(Batch(events, commit, links=links, last_line=text))

    def _without_known(self, events: list[Event]) -> list[Event]:
        """Leave out the events that the file at this path gave before it was edited."""
        logs, latest = self._pipeline.database.logs, self._at_path.latest
        if self.may_be_edited and events:
            self.may_be_edited, first = False, events[0].time or 0
            # A log that rotates may do so between two equal lines. Only its own machine can tell.
            is_next = first == latest and (not self._is_here or has_rotations(self._origin))
            if self._clock.last and latest and first <= latest and not is_next:
                self._edit = Edit(logs.last_id(), latest)
        if self._edit and not self._known:
            origin = self._kept_path or self._origin
            as_stored = partial(self._pipeline.as_stored, links=self._parser.rules.links)
            self._known = KnownLines(logs, origin, self._edit, as_stored)
        return self._known.new(events, self._replaced) if self._known else events


def _service_of(path: str) -> str | None:
    if container := _kubernetes_path.search(path):
        return container[1] or container[2]
    return service_of_file(without_compressed_ending(path))
