"""Decides whether a line is provenance, and holds it to the limits."""

import re

import msgspec

from curator.formats.logs.levels import level_in
from curator.formats.logs.parsed import Parsed
from curator.model.errors import BadInput, RejectReason
from curator.model.event import SEVERE_LEVELS, Event, EventKind
from curator.model.limits import MAX_EVENT_BYTES
from curator.model.line import LOGGER_SUFFIX, MARKER
from curator.model.notations.names import check_id
from curator.model.text.prose import has_sentence, has_words, is_only_brackets

CUT_FIELD = "curator:cut"
# Text of this many characters is within the limit, since a character takes at most four bytes.
SURELY_SHORT = MAX_EVENT_BYTES // 4

_LOGGER = rf"(?<![\w.-])(?:[\w.-]+\.)?{LOGGER_SUFFIX}(?![\w.])"
_names_the_logger = re.compile(_LOGGER).search
_is_only_the_logger = re.compile(rf"{_LOGGER}[ :|-]*+").fullmatch


def screen(parsed: Parsed, text_length: int) -> None:
    """Mark the event as provenance or reject its marker, check its link, and limit its size."""
    event = parsed.event
    if (position := event.message.find(MARKER)) >= 0:
        if position > 0 and not _follows_header(parsed, position):
            event.reject(
                "the marker is not at the start of the message", RejectReason.MISPLACED_MARKER
            )
        else:
            event.kind = EventKind.PROVENANCE
            event.service = event.service and without_logger_suffix(event.service)
    if event.activity:
        try:
            check_id(event.activity)
        except BadInput as error:
            event.fields["curator:activity"] = event.activity
            event.activity, event.rejected = None, f"its link was not made: {error}"
            event.reject_reason = RejectReason.INVALID_LINK
    if text_length > SURELY_SHORT:
        _cut_to_limit(event)


def _follows_header(parsed: Parsed, position: int) -> bool:
    """Return whether the text before the marker is the format's, and not a message's own.

    A layout may have matched only the start of a format that has more fields.
    """
    event = parsed.event
    if parsed.is_structured:
        return False
    if event.service and without_logger_suffix(event.service) != event.service:
        return True
    before = event.message[:position]
    if _is_only_the_logger(before):
        return True
    names_the_logger = bool(_names_the_logger(before))
    is_numbered = event.message.startswith("src=", position + len(MARKER))
    # A second level is that of a whole line which a message quotes.
    if event.level and (
        level_in(before) or (event.level in SEVERE_LEVELS and not names_the_logger)
    ):
        return False
    if parsed.has_whole_header:
        is_plain = not has_words(before) if names_the_logger else is_only_brackets(before)
        return is_numbered and is_plain
    return not (has_sentence(before) if is_numbered else has_words(before))


def without_logger_suffix(name: str) -> str:
    """Return the name of the logger whose child wrote a provenance line."""
    return "root" if name == LOGGER_SUFFIX else name.removesuffix(f".{LOGGER_SUFFIX}")


def _cut_to_limit(event: Event) -> None:
    message = event.message.encode()
    fields = msgspec.json.encode(event.fields) if event.fields else b""
    if len(message) + len(fields) <= MAX_EVENT_BYTES:
        return
    if len(fields) > MAX_EVENT_BYTES // 16:
        message, event.fields = message + b" " + fields, {}
    elif len(message) <= MAX_EVENT_BYTES:
        return
    event.message = message[:MAX_EVENT_BYTES].decode(errors="ignore")
    event.fields[CUT_FIELD] = True
    event.rejected = f"longer than {MAX_EVENT_BYTES >> 20} MiB: the rest was cut"
    event.reject_reason = RejectReason.TOO_LONG
