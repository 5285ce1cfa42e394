"""Turns one source's lines into events: unwraps them, joins pieces, and gathers stack traces."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field

from curator.formats.link_keys import key_of_fields, key_of_path
from curator.formats.logs import dbt
from curator.formats.logs.colours import without_colours
from curator.formats.logs.crashes import read_opening
from curator.formats.logs.dbt import DbtProgress
from curator.formats.logs.parsed import SYSLOG_STREAM, Form, Parsed
from curator.formats.logs.parser import LineParser
from curator.formats.logs.trace_context import span_named_by
from curator.ingest.assembly.classification import SURELY_SHORT, screen
from curator.ingest.assembly.held_lines import HeldLine
from curator.ingest.assembly.logger_names import settle_names
from curator.ingest.assembly.missing_times import fill_missing_times
from curator.ingest.assembly.multiline import OpenEvent, is_outermost_frame
from curator.ingest.assembly.split_lines import Unfinished
from curator.ingest.assembly.unknown_headers import read_unknown_header
from curator.ingest.assembly.zones import Zones
from curator.ingest.ids.services import set_programs
from curator.ingest.pending_ids import LEFT_OUT, PendingId
from curator.ingest.redaction import Redactor
from curator.model.event import KEY_PREFIX, LEVEL_NUMBERS, TRACEBACK, Event
from curator.model.line import MARKER
from curator.store.log_store import LogTransaction

UNFINISHED_FIELD = "curator:unfinished"
_MAX_ENVELOPES = 4
_MAX_OPEN_STREAMS = 64


@dataclass(slots=True)
class AssemblyProgress:
    """The state that the next lines depend on. It is stored so that reading can resume."""

    lines: int = 0
    open_events: dict[str, OpenEvent] = field(default_factory=dict)
    unfinished: dict[str, Unfinished] = field(default_factory=dict)
    named_streams: set[str] = field(default_factory=set)
    leading_word: str | None = None
    dbt: DbtProgress = field(default_factory=DbtProgress)
    zones: Zones = field(default_factory=Zones)
    held_lines: dict[str, HeldLine] = field(default_factory=dict)
    lower_case_streams: set[str] = field(default_factory=set)


@dataclass(slots=True)
class Taken:
    """The events from one `take`, and their links to earlier events, which may lack ids so far."""

    events: list[Event] = field(default_factory=list)
    # The stand-ins that these events replace.
    withdrawn: list[PendingId] = field(default_factory=list)
    # Each event that holds later lines of an earlier one.
    continuations: list[tuple[Event, PendingId]] = field(default_factory=list)
    by_pending_id: dict[PendingId, Event] = field(default_factory=dict)

    def link(self) -> None:
        """Point each continuation at its event. Call this after earlier events have committed."""
        for event, earlier in self.continuations:
            event.continues, event.log = earlier.id or LEFT_OUT, earlier.log

    def settle(self, transaction: LogTransaction) -> None:
        """Fill in the pending ids and remove replaced stand-ins, once these events have ids."""
        for pending_id, event in self.by_pending_id.items():
            pending_id.id, pending_id.log = event.id and (event.continues or event.id), event.log
        transaction.remove([pending_id.id for pending_id in self.withdrawn if pending_id.id])


class Assembler:
    """Builds events from one source. Add some lines or records, then `take` their events."""

    def __init__(
        self, parser: LineParser, origin: str, service: str | None, progress: AssemblyProgress
    ) -> None:
        self._parser = parser
        self._origin = origin
        self._path_key = key_of_path(origin)
        self._service = (self._path_key and self._path_key.service) or service
        self._progress = progress
        self._taken = Taken()
        self._begun: list[Parsed] = []
        self._lines_of: dict[PendingId, list[str]] = {}
        parser.word = progress.leading_word

    @property
    def count(self) -> int:
        """Return how many events `take` would give."""
        return len(self._begun)

    def add_line(self, text: str) -> None:
        self.add_record(self._parse(text.removeprefix("\ufeff"), None), len(text))

    def add_lines(self, lines: Sequence[str]) -> None:
        at, count, is_wrapped = 0, len(lines), False
        while at < count:
            # After a wrapped line the next is likely wrapped too, and then it begins no run.
            if not is_wrapped and (run := self._parser.parse_run(lines, at)):
                self._begin_all(run, list(map(len, lines[at : at + len(run)])))
                at += len(run)
            if at < count:
                parsed = self._parse(lines[at].removeprefix("\ufeff"), None)
                is_wrapped = parsed.prefix_time is not None or parsed.form is Form.ENVELOPE
                self.add_record(parsed, len(lines[at]))
                at += 1

    def add_records(self, records: Sequence[Parsed], sizes: Sequence[int]) -> None:
        """Do what `add_record` does for each record, but faster. They must all be of one stream."""
        at, lines = 0, list(map(_sole_line, records))
        while at < len(records):
            if not self._progress.unfinished and (run := self._parser.parse_run(lines, at)):
                span = slice(at, at + len(run))
                self._begin_all(list(map(Parsed.inside, run, records[span])), sizes[span])
                at += len(run)
            if at < len(records):
                self.add_record(records[at], sizes[at])
                at += 1

    def add_record(self, parsed: Parsed, size: int) -> None:
        self._progress.lines += 1
        self._unwrap(parsed, size, self._progress.lines, 0)

    def stand_in_for_unfinished(self) -> None:
        """Make a stand-in event for each unfinished line, to be replaced if its rest comes."""
        for unfinished in self._progress.unfinished.values():
            if unfinished.stand_in is None:
                unfinished.stand_in = self._begin_stand_in(unfinished)

    def take(self, written: int | None = None) -> Taken:
        """Complete and return the events that have been assembled since the last call.

        `written` is when a file was last written, which dates its times of day.
        """
        for held in self._progress.held_lines.values():
            self._stand_in_for_held(held)
        taken = self._taken
        self._parser.time_caveats += fill_missing_times(self._begun, self._parser.times, written)
        for pending_id, lines in self._lines_of.items():
            taken.by_pending_id[pending_id].message = "\n".join(lines)
        unsure = [parsed for parsed in self._begun if parsed.name_or_word]
        settle_names(unsure, self._service, self._progress.named_streams)
        self._progress.zones.correct(self._begun, self._parser.times)
        if dbt_events := [parsed.event for parsed in self._begun if parsed.tool]:
            dbt.fill_in(dbt_events, self._progress.dbt, self._parser.times)
        if self._parser.rules.links:
            set_programs(self._begun, self._service)
        for parsed in self._begun:
            if (event := parsed.event).service in (None, "root"):
                event.service = parsed.fallback_service or self._service or event.service
            if not (event.activity or event.kind):
                if event.fields or self._path_key:
                    self._add_key(event)
                event.activity = event.activity or span_named_by(event)
            taken.events.append(event)
        for event, _ in taken.continuations:
            event.activity = None
        self._taken, self._begun, self._lines_of = Taken(), [], {}
        return taken

    def snapshot(self, redactor: Redactor | None) -> AssemblyProgress:
        """Return a copy of the progress that is safe to store, with its secrets redacted."""
        self._progress.leading_word = self._parser.word
        progress = deepcopy(self._progress)
        for open_event in progress.open_events.values():
            open_event.hide_fields()
        if not redactor:
            return progress
        for waiting in progress.held_lines.values():
            for event in filter(None, (waiting.parsed.event, waiting.parsed.envelope)):
                event.message = redactor.piece(event.message)
                event.fields = redactor.value(event.fields, "")
                event.activity = event.activity and redactor.id(event.activity)
        for open_event in progress.open_events.values():
            open_event.activity = open_event.activity and redactor.id(open_event.activity)
        for unfinished in progress.unfinished.values():
            held = unfinished.envelope.event
            held.message = redactor.piece(held.message)
            held.fields = redactor.value(held.fields, "")
        return progress

    def _add_key(self, event: Event) -> None:
        """Link the event to an activity by the key in its file's path or in its fields, if any."""
        if found := self._path_key or key_of_fields(event.fields):
            event.activity = KEY_PREFIX + found.key

    def _unwrap(self, parsed: Parsed, size: int, line: int, depth: int) -> None:
        """Strip the envelopes from a line, joining split pieces, and place what is inside."""
        if parsed.form is not Form.ENVELOPE or depth == _MAX_ENVELOPES:
            self._place(parsed, line, size)
            return
        if parsed.is_partial or self._progress.unfinished:
            if not (whole := self._join(parsed, line)):
                return
            parsed, line = whole.envelope, whole.line
            size += len(parsed.event.message)
        first, *more = _split_lines(parsed.event.message.removeprefix("\ufeff"))
        self._unwrap(self._parse(first, parsed), size, line, depth + 1)
        # A shipper has already gathered these lines into one event.
        for later in more:
            if MARKER in later:
                self._unwrap(self._parse(later, parsed), len(later), line, depth + 1)
            else:
                self._gather(later, parsed, line)

    def _parse(self, text: str, envelope: Parsed | None) -> Parsed:
        if "\x1b" in text:
            text = without_colours(text)
        parsed = self._parser.parse(text)
        return parsed.inside(envelope) if envelope else parsed

    def _gather(self, text: str, envelope: Parsed, line: int) -> None:
        """Place a later line of a multi-line record, treating the open event as having a header."""
        text = without_colours(text)
        if self._progress.held_lines:
            parsed = self._parse(text, envelope)
        else:
            parsed = (read_opening(text) or Parsed(Event(text), Form.BARE)).inside(envelope)
            parsed.event.activity = None
        self._place(parsed, line, len(text), is_gathered=True)

    def _join(self, piece: Parsed, line: int) -> Unfinished | None:
        """Add a piece to its stream's split line. Return the whole line if this piece ends it."""
        held = self._progress.unfinished.pop(piece.stream, None)
        if held and held.is_continued_by(piece):
            held.extend(piece)
            if held.stand_in:
                self._taken.withdrawn.append(held.stand_in)
            held.stand_in = None
        else:
            if held and held.stand_in is None:
                self._begin_stand_in(held)
            held = Unfinished(piece, line, piece.event.time)
        if piece.is_partial:
            self._progress.unfinished[piece.stream] = held
            return None
        return held

    def _begin_stand_in(self, unfinished: Unfinished) -> PendingId:
        """Make an event of the pieces so far, marked as unfinished, and return its pending id."""
        envelope = unfinished.copy_of_envelope()
        parsed = self._parse(envelope.event.message, envelope)
        parsed.event.fields[UNFINISHED_FIELD] = True
        screen(parsed, len(envelope.event.message))
        self._begin(parsed, unfinished.line, self._header_level(parsed))
        self._taken.by_pending_id[pending_id := PendingId()] = parsed.event
        return pending_id

    def _stand_in_for_held(self, held: HeldLine) -> None:
        if held.stand_in is None:
            self._begin(parsed := held.copy(), held.line)
            held.stand_in = PendingId()
            self._taken.by_pending_id[held.stand_in] = parsed.event

    def _place(
        self, parsed: Parsed, line: int, text_length: int, is_gathered: bool = False
    ) -> None:
        """Hold the line if its meaning depends on the next, and otherwise add it."""
        if parsed.form is Form.BARE:
            self._follow_syslog(parsed)
        held_lines = self._progress.held_lines
        if held_lines and (held := held_lines.pop(parsed.stream, None)):
            if held.stand_in:
                self._taken.withdrawn.append(held.stand_in)
            if held.is_heading_of(parsed):
                parsed, line = held.with_message(parsed), held.line
            else:
                if is_outermost_frame(parsed.event.message):
                    self._progress.open_events.pop(parsed.stream, None)
                self._add(held.parsed, held.line, is_gathered)
        screen(parsed, text_length)
        if (parsed.crash or parsed.form is Form.HEADING) and self._depends_on_next(parsed):
            self._hold(parsed, line)
        else:
            self._add(parsed, line, is_gathered)

    def _depends_on_next(self, parsed: Parsed) -> bool:
        if parsed.crash and (open_event := self._progress.open_events.get(parsed.stream)):
            return open_event.may_hide_crash(parsed) and open_event.is_continued_by(parsed)
        return parsed.form is Form.HEADING and not parsed.event.message

    def _hold(self, parsed: Parsed, line: int) -> None:
        held_lines = self._progress.held_lines
        if len(held_lines) >= _MAX_OPEN_STREAMS:
            self._stand_in_for_held(held_lines.pop(next(iter(held_lines))))
        held_lines[parsed.stream] = HeldLine(parsed, line)

    def _add(self, parsed: Parsed, line: int, is_gathered: bool) -> None:
        """Add the line to its stream's open event, count it as blank, or begin a new event."""
        event, open_events = parsed.event, self._progress.open_events
        open_event = open_events.get(parsed.stream)
        is_indented = event.message[:1].isspace()
        is_blank = not event.message or (is_indented and event.message.isspace())
        # A header may begin an event, so it is read first. Most lines of a stack skip this.
        level = None if is_indented or is_gathered else self._header_level(parsed)
        belongs = (
            open_event
            and not (level and open_event.would_hide(level))
            and open_event.is_continued_by(parsed, is_gathered)
        )
        if open_event and belongs and not is_blank:
            self._continue(open_event, parsed, line)
        elif is_blank and not event.activity and (parsed.form is Form.BARE or belongs):
            if open_event:
                open_event.blank_lines += 1
        else:
            if is_indented and event.activity and open_event and not open_event.activity:
                # A logger has wrapped a message, and the link at its end needs the message's level.
                level = open_event.level
            elif is_indented or is_gathered:
                level = self._header_level(parsed)
            self._begin(parsed, line, level)
            if open_event:
                del open_events[parsed.stream]
            elif len(open_events) >= _MAX_OPEN_STREAMS:
                del open_events[next(iter(open_events))]
            if not (event.kind or event.rejected):
                begun = open_events[parsed.stream] = OpenEvent.of(parsed)
                self._taken.by_pending_id[begun.ticket] = event
                if open_event and begun.envelope:
                    begun.follow(open_event)

    def _begin_all(self, run: list[Parsed], sizes: Sequence[int]) -> None:
        """Begin an event for each line, as `add_record` would. Only the last can be continued."""
        if self._progress.held_lines and len(run) > 1:
            self.add_record(run[0], sizes[0])
            run, sizes = run[1:], sizes[1:]
        origin, first = self._origin, self._progress.lines + 1
        for line, (parsed, size) in enumerate(zip(run[:-1], sizes, strict=False), first):
            event = parsed.event
            event.origin, event.line = origin, line
            if event.activity or "@" in event.message or size > SURELY_SHORT:
                screen(parsed, size)
        self._begun += run[:-1]
        self._progress.lines += len(run) - 1
        self.add_record(run[-1], sizes[-1])

    def _follow_syslog(self, bare: Parsed) -> None:
        """Move a bare line to the latest open stream, if that is a syslog stream of its source.

        Only the first line of a syslog message says which program wrote it.
        """
        latest = next(reversed(self._progress.held_lines or self._progress.open_events), "")
        is_syslog = latest.removeprefix(bare.stream).lstrip().startswith(SYSLOG_STREAM)
        if is_syslog and SYSLOG_STREAM not in bare.stream:
            bare.stream = latest

    def _header_level(self, parsed: Parsed) -> str | None:
        """Return the level of a line whose layout gave none, even if its wrapper gave one."""
        level, envelope = parsed.event.level, parsed.envelope
        if parsed.is_structured or (level and not (envelope and level == envelope.level)):
            return None
        if parsed.event.message.rstrip() == TRACEBACK:
            return "ERROR"
        return read_unknown_header(parsed, self._parser.times, self._progress.lower_case_streams)

    def _begin(self, parsed: Parsed, line: int, level: str | None = None) -> None:
        event = parsed.event
        event.origin, event.line = self._origin, line
        if level and LEVEL_NUMBERS[level] > LEVEL_NUMBERS[event.level]:
            event.level = level
        self._begun.append(parsed)

    def _continue(self, open_event: OpenEvent, parsed: Parsed, line: int) -> None:
        """Append a line to the open event, or to a continuation if that was already taken."""
        is_crash, pending_id = open_event.hides_crash(parsed.event.message), open_event.ticket
        text = open_event.take(parsed)
        if event := self._taken.by_pending_id.get(pending_id):
            self._lines_of.setdefault(pending_id, [event.message]).append(text)
        else:
            event = self._taken.by_pending_id[pending_id] = Event(
                text, origin=self._origin, line=line
            )
            self._taken.continuations.append((event, pending_id))
            self._begun.append(Parsed(event, Form.BARE, omits_same_time=True))
        if is_crash:
            event.level = "ERROR"


def _sole_line(record: Parsed) -> str:
    """Return the one whole line that an envelope holds, or an empty string for any other record."""
    if record.form is not Form.ENVELOPE or record.is_partial:
        return ""
    lines = _split_lines(record.event.message)
    return "" if len(lines) > 1 or "\r" in lines[0] else lines[0]


def _split_lines(text: str) -> list[str]:
    if "\n" not in text:
        return [text.removesuffix("\r")]
    return text.replace("\r\n", "\n").removesuffix("\n").removesuffix("\r").split("\n")
