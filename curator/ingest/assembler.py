"""Turns one source's lines into events: unwraps them, joins pieces, and gathers stack traces."""

import re
from dataclasses import dataclass, field

from curator.formats.logs.parsed import Form, Parsed
from curator.formats.logs.parser import LineParser
from curator.ingest.logger_names import settle_names
from curator.ingest.multiline import TRACEBACK, OpenEvent
from curator.ingest.pieces import Unfinished
from curator.ingest.screening import screen
from curator.model.event import Event
from curator.model.line import MARKER

UNFINISHED_FIELD = "curator:unfinished"
_MAX_ENVELOPES = 4
_MAX_OPEN_STREAMS = 64

_colour_code = re.compile(r"\x1b\[[\d;]*+[mK]")


@dataclass(slots=True)
class Progress:
    """All that the next lines depend on. It commits with the receipt, so reading can resume."""

    lines: int = 0
    open_events: dict[str, OpenEvent] = field(default_factory=dict)
    unfinished: dict[str, Unfinished] = field(default_factory=dict)
    named_streams: set[str] = field(default_factory=set)
    leading_word: str | None = None


class Assembler:
    """Call `add_line` for some lines, `take` their events, commit those, then call `stored`."""

    def __init__(
        self, parser: LineParser, origin: str, service: str | None, progress: Progress
    ) -> None:
        self._parser = parser
        self._origin = origin
        self._service = service
        self._progress = progress
        self._begun: list[Parsed] = []
        self._later_lines: dict[int, tuple[Event, list[str]]] = {}
        self._withdrawn: list[int] = []
        parser.word = progress.leading_word

    def add_line(self, text: str) -> None:
        self._progress.lines += 1
        self._read(text.removeprefix("\ufeff"), None, self._progress.lines, 0)

    def stand_in_for_unfinished(self) -> None:
        """The input has ended, so keep each unfinished line as an event until its rest comes."""
        for unfinished in self._progress.unfinished.values():
            if unfinished.stand_in is None:
                unfinished.stand_in = self._give_up_on(unfinished)

    def take(self) -> tuple[list[Event], list[int]]:
        """The new events, and the ids of the stored stand-ins that they replace."""
        for event, lines in self._later_lines.values():
            event.message = "\n".join(lines)
        unsure = [parsed for parsed in self._begun if parsed.name_or_word]
        settle_names(unsure, self._service, self._progress.named_streams)
        for parsed in self._begun:
            if parsed.event.service in (None, "root"):
                parsed.event.service = (
                    parsed.fallback_service or self._service or parsed.event.service
                )
        taken = [parsed.event for parsed in self._begun], self._withdrawn
        self._begun, self._later_lines, self._withdrawn = [], {}, []
        return taken

    def stored(self) -> Progress:
        """The progress so far, now that the events taken have their ids."""
        progress = self._progress
        for open_event in progress.open_events.values():
            if isinstance(event := open_event.event, Event):
                open_event.event = event.continues or event.id or 0
        for unfinished in progress.unfinished.values():
            if isinstance(unfinished.stand_in, Event):
                unfinished.stand_in = unfinished.stand_in.id
        progress.leading_word = self._parser.word
        return progress

    def _read(self, text: str, envelope: Parsed | None, line: int, depth: int) -> None:
        parsed = self._parse(text, envelope)
        if parsed.form is not Form.ENVELOPE or depth == _MAX_ENVELOPES:
            self._place(parsed, line, len(text))
        elif whole := self._join(parsed, line):
            first, *more = _lines_of(whole.envelope.event.message)
            self._read(first, whole.envelope, whole.line, depth + 1)
            # A shipper has gathered these into one event already.
            for later in more:
                if MARKER in later:
                    self._read(later, whole.envelope, whole.line, depth + 1)
                else:
                    self._gather(later, whole)

    def _parse(self, text: str, envelope: Parsed | None) -> Parsed:
        if "\x1b" in text:
            text = _colour_code.sub("", text)
        parsed = self._parser.parse(text)
        return parsed.inside(envelope) if envelope else parsed

    def _gather(self, text: str, whole: Unfinished) -> None:
        parsed = Parsed(Event(_colour_code.sub("", text)), Form.BARE).inside(whole.envelope)
        parsed.event.activity = None
        if open_event := self._progress.open_events.get(parsed.stream):
            open_event.form = Form.HEADED
        self._place(parsed, whole.line, len(text))

    def _join(self, piece: Parsed, line: int) -> Unfinished | None:
        """The whole line, if this piece finishes it."""
        held = self._progress.unfinished.pop(piece.stream, None)
        if held and held.is_continued_by(piece):
            held.extend(piece)
            if isinstance(held.stand_in, int):
                self._withdrawn.append(held.stand_in)
            held.stand_in = None
        else:
            if held and held.stand_in is None:
                self._give_up_on(held)
            held = Unfinished(piece, line, piece.event.time)
        if piece.is_partial:
            self._progress.unfinished[piece.stream] = held
            return None
        return held

    def _give_up_on(self, unfinished: Unfinished) -> Event:
        envelope = unfinished.copy_of_envelope()
        parsed = self._parse(envelope.event.message, envelope)
        parsed.event.fields[UNFINISHED_FIELD] = True
        screen(parsed, len(envelope.event.message))
        self._begin(parsed, unfinished.line)
        return parsed.event

    def _place(self, parsed: Parsed, line: int, text_length: int) -> None:
        screen(parsed, text_length)
        event, open_events = parsed.event, self._progress.open_events
        open_event = open_events.get(parsed.stream)
        is_blank = not event.message or event.message.isspace()
        if open_event and open_event.is_continued_by(parsed) and not is_blank:
            self._continue(open_event, parsed, line)
        elif (
            is_blank
            and not event.activity
            and (parsed.form is Form.BARE or (open_event and open_event.is_continued_by(parsed)))
        ):
            if open_event:
                open_event.blank_lines += 1
        else:
            self._begin(parsed, line)
            if open_event:
                del open_events[parsed.stream]
            elif len(open_events) >= _MAX_OPEN_STREAMS:
                del open_events[next(iter(open_events))]
            if not (event.kind or event.rejected):
                open_events[parsed.stream] = OpenEvent.of(parsed)

    def _begin(self, parsed: Parsed, line: int) -> None:
        event = parsed.event
        event.origin, event.line = self._origin, line
        if event.level is None and event.message == TRACEBACK:
            event.level = "ERROR"
        self._begun.append(parsed)

    def _continue(self, open_event: OpenEvent, parsed: Parsed, line: int) -> None:
        text, event = open_event.take(parsed.event.message), open_event.event
        if isinstance(event, int):
            open_event.event = Event(text, continues=event)
            self._begin(Parsed(open_event.event, Form.BARE), line)
        else:
            self._later_lines.setdefault(id(event), (event, [event.message]))[1].append(text)


def _lines_of(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").removesuffix("\r").split("\n")
