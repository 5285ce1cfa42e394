"""A progress bar ends in no line break, so the next log line is written straight after it."""

import re
from collections.abc import Iterator

from curator.model.line import MARKER

# A bar is as wide as a terminal.
_WIDEST = 1000
# tqdm ends with the time so far and the rate, such as `[00:01<00:09, 9.1it/s, loss=2]`.
_RATE = r"\[\d[\d:]{4,9}+(?:<[\d:?]{1,9}+)?, *+[\d.?]++\w{0,20}+/\w{1,20}+[^\[\]]*+\]"
_has_rate = re.compile(_RATE).search
_tqdm = re.compile(
    rf"(?:.{{0,200}}?: )?? *+(?:\d++%\|[^|]*+\| *+)?\d[^\s\[]*+ {_RATE}(?:\x1b\[A| )*+"
).match
_PROGRESS = r"\d{1,3}+(?:\.\d{1,9}+)? ?%|\d{1,9}+/\d{1,9}+ [\[━]|\d{1,12}+it \["
_progress = re.compile(_PROGRESS).search
_begins_with_bar = re.compile(rf"\r|\W{{0,100}}+(?:{_PROGRESS})").match
_start_of_line = re.compile(
    r'\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d|\{"|(?:DEBUG|INFO|WARNING|ERROR|CRITICAL):\w'
).search


def may_have_bar(text: str) -> bool:
    return "\r" in text or ("]" in text and "/" in text and bool(_has_rate(text, 0, _WIDEST)))


def after_progress_bar(text: str) -> Iterator[str]:
    """Yield each part of the text that may be a line which was written after a progress bar."""
    first, was_redrawn, _ = text.partition("\r")
    if not _begins_with_bar(text):
        # A bar's label may really be a message that quotes a user, who could forge lineage.
        is_text = was_redrawn and not _progress(first, 0, _WIDEST)
        if is_text or MARKER in text:
            return
    last = text.rpartition("\r")[2]
    if bar := _tqdm(last, 0, _WIDEST):
        yield last[bar.end() :]
    elif was_redrawn:
        yield last
        # Other bars have no known end, so look for the start of the line.
        progress = _progress(last, 0, _WIDEST)
        if progress and (line := _start_of_line(last, progress.end(), _WIDEST)):
            yield last[line.start() :]
