"""A fast path for consecutive lines that each begin an event in one layout, as most lines do.

It gives the same results as `LineParser.parse`, in about a third of the time.
"""

from collections.abc import Sequence

from curator.formats.logs.layouts import NO_BREAK_SPACE, Layout, only_if_chosen
from curator.formats.logs.levels import LEVEL_WORDS, level_of_word
from curator.formats.logs.parsed import Form, Parsed
from curator.formats.logs.times.timestamps import TimeReader, has_zone
from curator.model.event import Event
from curator.model.line import MARKER, split_link

_KNOWN_GROUPS = {"time", "level", "service", "name_or_word"}
_USUAL_TIME_LENGTH = len("2026-03-01 10:00:00,123")


def read_run(layout: Layout, lines: Sequence[str], start: int, times: TimeReader) -> list[Parsed]:
    """Parse lines from `start` until one needs the full parser. Each has a time and a level."""
    pattern = only_if_chosen(layout.name)
    match, numbers, read_time = pattern.match, pattern.groupindex, times.read_text
    others = [name for name in numbers if name not in _KNOWN_GROUPS]
    time_at, level_at = numbers["time"], numbers["level"]
    service_at, word_at = numbers.get("service"), numbers.get("name_or_word")
    levels = LEVEL_WORDS
    if layout.levels:
        levels = levels | {own: level_of_word(usual) or "" for own, usual in layout.levels.items()}
    run: list[Parsed] = []
    form = Form.HEADED  # Looking up a member of an enum is slow.
    for number in range(start, len(lines)):
        if not (found := match(text := lines[number])) or "\x1b" in text or " std" in text[:45]:
            break
        if NO_BREAK_SPACE in text:
            break
        if not (written := found[time_at]) or (time := read_time(written)) is None:
            break
        message, name = text[found.end() :], found[level_at]
        if not (level := levels.get(name) or (name and level_of_word(name))):
            break
        word = found[word_at] if word_at else None
        if "@" in text and MARKER in text and not message.startswith((MARKER, f"{word} {MARKER}")):
            break
        event = Event(message, time, level, (service_at and found[service_at]) or layout.service)
        if others:
            event.fields = {name: found[name] for name in others if found[name]}
        if "]" in message:
            event.message, event.activity = split_link(message)
        parsed = Parsed(event, form, name_or_word=word)
        parsed.lacks_zone = (
            len(written) == _USUAL_TIME_LENGTH and written[19] == ","
        ) or not has_zone(written)
        run.append(parsed)
    return run
