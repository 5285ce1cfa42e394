"""Decides which lone carriage returns end a line.

In some files they all do. But a progress bar also writes one each time that it is drawn, and a
message may quote one. Those stay in their line.
"""

import re
from itertools import pairwise

from curator.model.line import MARKER

_has_provenance = re.compile(re.escape(MARKER.encode()) + rb"|\[prov=").search
_has_header = re.compile(
    rb"(?:\d[-/.]\d\d|\d{4}|[a-z] {1,2}\d\d?)[ T:_]\d\d:\d\d:\d\d|\d\d:\d\d:\d\d[.,]\d"
    rb'|(?:DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL|CRITICAL)[ :\]\x1b]|level=|^\{"'
).search
_has_progress = re.compile(rb"\d ?%|[a-zB]/s\b|s/it\b|--:--|(?<![\d/])\d++/\d++(?!/)").search
_has_runtime_header = re.compile(rb"\S{20,40} std(?:out|err) [FP] ").match
_HEADER_BYTES = 120


def split_at_returns(data: bytes, is_line_end: bool) -> list[bytes]:
    """Split bytes that hold no line feed into lines.

    `is_line_end` says that this file ends its lines with carriage returns.
    """
    pieces = data.split(b"\r")
    lines, holds_log_line = [[pieces[0]]], _is_log_line(pieces[0])
    for before, after in pairwise(pieces):
        is_log_line = _is_log_line(after)
        if is_line_end:
            is_drawn_over = not holds_log_line and (not before or _has_progress(before))
            ends = not (is_drawn_over and _has_progress(after))
        elif _has_runtime_header(lines[-1][0]):
            ends = bool(_has_runtime_header(after))
        elif holds_log_line:
            # A link alone is the end of a message that quotes a carriage return.
            begins_a_line = _has_header(after, 0, _HEADER_BYTES) or MARKER.encode() in after
            ends = bool((is_log_line and begins_a_line) or _has_provenance(before))
        else:
            # The parser finds a line after a bar, but not after other text.
            first = lines[-1][0]
            is_bar = not first or (_has_progress(first) and not _has_provenance(after))
            ends = is_log_line and not is_bar
        if ends:
            lines.append([])
        lines[-1].append(after)
        holds_log_line = is_log_line or (holds_log_line and not ends)
    return [b"\r".join(line) for line in lines]


def ends_lines_with_returns(head: bytes) -> bool:
    """Return whether a file that begins like this ends its lines with carriage returns."""
    # An editor may have added a line feed at the very end.
    if b"\n" in (head.rstrip() if head.count(b"\r") > 2 else head):
        return False
    # A progress bar begins with a carriage return, but so does a log whose first line is blank.
    return not head.startswith(b"\r") or any(map(_is_log_line, head.split(b"\r", 9)[:-1]))


def _is_log_line(piece: bytes) -> bool:
    # A log line may be written straight after a bar, and a bar's own label is not a header.
    after_bar = piece.rpartition(b"%|")[2].rpartition(b"/s]")[2]
    return bool(_has_provenance(piece) or _has_header(after_bar, 0, _HEADER_BYTES))
