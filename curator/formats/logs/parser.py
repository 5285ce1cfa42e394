"""Recognises one line, whatever wrote it."""

import re
from collections.abc import Sequence
from typing import Any

from curator.formats.logs.crashes import read_opening
from curator.formats.logs.layouts import NO_BREAK_SPACE, Layout, built_in_chooser
from curator.formats.logs.leading_words import after_word, leading_words
from curator.formats.logs.levels import level_of_priority, level_of_status, level_of_word
from curator.formats.logs.parsed import SYSLOG_STREAM, Form, Parsed
from curator.formats.logs.progress_bars import after_progress_bar, may_have_bar
from curator.formats.logs.reading_rules import ReadingRules
from curator.formats.logs.records.key_values import read_key_values
from curator.formats.logs.records.logfmt import read_logfmt
from curator.formats.logs.records.structured import read_json_record, read_record
from curator.formats.logs.runs import read_run
from curator.formats.logs.times.time_caveats import TimeCaveats
from curator.formats.logs.times.timestamps import TimeReader
from curator.model.errors import BadInput
from curator.model.event import Event
from curator.model.line import MARKER, split_link
from curator.model.text.jsontext import TooDeep

_cri = re.compile(r"(\d{4}-\d\d-\d\dT\S{8,30}+) (stdout|stderr) ([PF])(?::\S*+)?(?: |$)").match
# rsyslog escapes tabs and newlines. After a space, `#012` is more likely an ordinary number.
_rsyslog_escape = re.compile(r"(?<! )#01([12])")
_JSON_STARTS = ("{", "@cee:{", "@cee: {")
_MAX_WRAPPERS = 2
_AFTER_NAME = (":", "-")
_FORMS = {form.value: form for form in Form}


class LineParser:
    def __init__(self, rules: ReadingRules, times: TimeReader) -> None:
        self.rules, self._own_layouts = rules, rules.layouts
        self.times = times
        # The leading word of the last line that had a known layout after it.
        self.word: str | None = None
        # The assembler adds to these, since it alone knows which lines begin an event.
        self.time_caveats = TimeCaveats()
        # The last line's layout, if `read_run` can read the next lines with it.
        self._run_layout: Layout | None = None

    def parse(self, text: str) -> Parsed:
        parsed = self._read(text) or self._after_leading_word(text)
        if parsed is None:
            parsed = Parsed(Event(text), Form.BARE)
        return _linked(parsed)

    def parse_run(self, lines: Sequence[str], start: int) -> list[Parsed]:
        """Parse the consecutive lines from `start` that have the last line's layout."""
        return read_run(self._run_layout, lines, start, self.times) if self._run_layout else []

    def parse_record(self, record: dict[str, Any]) -> Parsed:
        """Parse a record that arrived on its own, and so cannot continue another event."""
        parsed = read_record(record, None, self.times, self.rules.json_keys)
        if parsed.form is Form.BARE:
            parsed.form = Form.SINGLE
        return _linked(parsed)

    def take_time_caveats(self) -> TimeCaveats:
        """Return the caveats that have arisen since the last call."""
        caveats, self.time_caveats = self.time_caveats, TimeCaveats()
        return caveats + TimeCaveats(ambiguous_zones=frozenset(self.times.ambiguous_zones))

    def _read(self, text: str, depth: int = 0) -> Parsed | None:
        """Recognise the text, or else the line that it has after a progress bar."""
        # A bar's label may look like a header.
        if text[:1] != "\r" and (parsed := self._recognise(text, depth=depth)):
            return parsed
        if not may_have_bar(text):
            return None
        for rest in after_progress_bar(text):
            if (parsed := self._recognise(rest, depth=depth)) or rest.startswith(MARKER):
                return parsed or Parsed(Event(rest), Form.BARE)
        return None

    def _after_leading_word(self, text: str) -> Parsed | None:
        if text[:1].isspace():
            return None
        for word in leading_words(text):
            if parsed := self._recognise(word.rest, only_strong=word.is_bare):
                self.word = word.word
                return parsed.inside(word.outer())
            if word.is_certain:
                return Parsed(Event(word.rest), Form.BARE).inside(word.outer())
        if self.word and (same := after_word(text, self.word)):
            parsed = self._recognise(same.rest) or Parsed(Event(same.rest), Form.BARE)
            return parsed.inside(same.outer())
        return None

    def _recognise(self, text: str, only_strong: bool = False, depth: int = 0) -> Parsed | None:
        """Parse the text as JSON, CRI, a text layout or logfmt, or return None if it is none."""
        if text.startswith(_JSON_STARTS) and (parsed := self._json(text)):
            # In `got {"a": 1}`, the word is the start of a message.
            return None if only_strong and parsed.form is Form.BARE else parsed
        if " std" in text[:45] and (cri := _cri(text)):
            event = Event(text[cri.end() :], self.times.read(cri[1]), fields={"stream": cri[2]})
            return Parsed(event, Form.ENVELOPE, cri[2], cri[3] == "P", has_exact_time=True)
        for own in self._own_layouts:
            if parsed := self._from_layout(own, text, depth):
                return parsed
        layout = built_in_chooser(False)(spaced := text.replace(NO_BREAK_SPACE, " "))
        if only_strong and layout and layout.weak:
            # This is rare, which saves most programs the time to compile a second chooser.
            layout = built_in_chooser(True)(spaced)
        may_be_crash = not only_strong and (layout is None or layout.weak)
        if may_be_crash and (parsed := read_opening(text)):
            return parsed
        if layout and (parsed := self._from_layout(layout, text, depth)):
            self._run_layout = layout if not self._own_layouts and layout.has_runs else None
            return parsed
        # Pairs begin with a key, so an equals sign that is only in a later link does not count.
        if "=" in text[:64] and "=" in text.lstrip(" ").partition(" ")[0]:
            pairs, linked = split_link(text)
            if (
                record := read_key_values(pairs) or read_logfmt(pairs, self.rules.json_keys)
            ) is not None:
                parsed = read_record(record, pairs, self.times, self.rules.json_keys)
                parsed.form, parsed.is_structured = Form.SINGLE, True
                parsed.event.activity = parsed.event.activity or linked
                return parsed
        return None

    def _json(self, text: str) -> Parsed | None:
        try:
            # A record that was copied out of an array still has its comma.
            record = read_json_record(text[text.index("{") :].rstrip().removesuffix(","))
        except TooDeep as error:
            return Parsed.refused(text, error)
        except BadInput:
            return None
        return read_record(record, text, self.times, self.rules.json_keys)

    def _from_layout(self, layout: Layout, text: str, depth: int) -> Parsed | None:
        # A user's own layout may spell a no-break space, so the text is first tried as it is.
        spaced = text.replace(NO_BREAK_SPACE, " ")
        is_own = NO_BREAK_SPACE in text and layout in self._own_layouts
        if not (match := (is_own and layout.regex.match(text)) or layout.regex.match(spaced)):
            return None
        fields = {name: value for name, value in match.groupdict().items() if value}
        message = text[match.end() :]
        if fields.pop("message", None):
            message = text[match.start("message") : match.end("message")] + message
        if MARKER in text and MARKER not in message:
            return None
        service, host = fields.pop("service", layout.service), fields.pop("host", None)
        name_or_word = fields.pop("name_or_word", None)
        time, lacks_zone = None, False
        if "time" in fields:
            time, lacks_zone = self.times.read_with_zone(fields["time"], layout.time_format)
            if time is not None:  # A time that cannot be read stays a field.
                del fields["time"]
        level = _level(fields, layout) if fields or layout.level else None
        event = Event(message, time, level, service, host, None, fields)
        # A JSON logger's record behind a text formatter has its document escaped.
        wraps_record = message[:1] == "{" and MARKER in message
        if not wraps_record and (form := _FORMS.get(layout.lines)):
            parsed = Parsed(event, form, name_or_word=name_or_word, tool=layout.tool)
            is_named = service != layout.service and match[0].rstrip().endswith(_AFTER_NAME)
            parsed.has_whole_header = is_named or layout in self._own_layouts
            parsed.lacks_zone, parsed.omits_same_time = lacks_zone, layout.omits_same_time
            return parsed
        outer = Parsed(event, Form.HEADED, prefix_time=time, lacks_zone=lacks_zone)
        outer.has_exact_time = layout.exact_time
        if layout.lines == "syslog":
            outer.form = Form.REPEATED
            outer.stream = f"{SYSLOG_STREAM}{host} {service} {fields.get('pid')}"
            if "#01" in message and MARKER not in message:
                event.message = _rsyslog_escape.sub(lambda m: "\t\n"[m[1] == "2"], message)
        inner = self._read(event.message, depth + 1) if depth < _MAX_WRAPPERS else None
        if inner and inner.crash:
            inner.form = outer.form
        return inner.inside(outer) if inner else outer


def _linked(parsed: Parsed) -> Parsed:
    """Move the link to an activity, if there is one, from the message to `event.activity`."""
    event = parsed.event
    if "]" in event.message and parsed.form is not Form.ENVELOPE:
        event.message, linked = split_link(event.message)
        event.activity = event.activity or linked
    return parsed


def _level(fields: dict[str, str], layout: Layout) -> str | None:
    word = fields.get("level")
    if word and (level := level_of_word(layout.levels.get(word, word))):
        del fields["level"]
        return level
    if "priority" in fields and fields["priority"].isdecimal():
        return level_of_priority(int(fields["priority"][-3:]))
    if "status" in fields:
        return level_of_status(fields["status"])
    return layout.level and level_of_word(layout.level)
