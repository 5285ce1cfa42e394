"""`link_logs`: puts the current activity on ordinary log records.

It wraps `Logger.makeRecord`. An application's `extra=` would clash with a field that a record
factory had set.
"""

import logging
import sys
from functools import cache, wraps
from typing import Any

from curator.emit.format_hook import guard_formatting
from curator.emit.own_records import holds_provenance
from curator.emit.steps.context import current_activity
from curator.model.line import LINK_FIELD

_MARK = "__curator_activity__"
_LOGGED = "__curator_logged_in__"
_MAX_CAUSES = 16


@cache
def link_logs() -> None:
    """Link every record made inside an activity to it. Calling this again is harmless."""
    guard_formatting()
    make_record = logging.Logger.makeRecord

    @wraps(make_record)
    def make_linked_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        if LINK_FIELD not in record.__dict__ and (activity := _activity_of(record)):
            record.__dict__[LINK_FIELD] = activity
        return record

    logging.Logger.makeRecord = make_linked_record  # type: ignore[method-assign]


def mark_exception(error: BaseException, activity: str, started: int) -> None:
    """Remember the innermost activity that the exception came out of."""
    marks = getattr(error, "__dict__", {})
    # An older mark is from an earlier attempt that raised the same object.
    if marks.get(_MARK, ("", -1))[1] < started:
        marks[_MARK] = (activity, started)


def origin_of(error: BaseException) -> str | None:
    """Return the id of the innermost activity that this very exception came out of."""
    mark = getattr(error, "__dict__", {}).get(_MARK)
    return mark[0] if mark else None


def is_logged_in(error: BaseException, activity: str) -> bool:
    """Return whether a line that is linked to the activity has the exception's traceback."""
    return bool(getattr(error, "__dict__", {}).get(_LOGGED) == activity)


def _activity_of(record: logging.LogRecord) -> str | None:
    """Return the id of the activity that a record should link to, if any."""
    if holds_provenance(record):
        return None
    error = record.exc_info[1] if isinstance(record.exc_info, tuple) else None
    has_traceback = error is not None and record.levelno >= logging.ERROR
    if error is None and (error := sys.exception()) is not None:
        arguments = record.args if isinstance(record.args, tuple) else ()
        if not any(logged is error for logged in (record.msg, *arguments)):
            error = None
    return activity_for(error, has_traceback)


def activity_for(error: BaseException | None, has_traceback: bool = False) -> str | None:
    """Return the id of the activity that a line belongs to, given the exception it logs.

    If the line is an error with the traceback, the activity will not keep the traceback again.
    """
    step = current_activity()
    # A step that began later, such as a fallback, is logging why it runs, so it keeps the line.
    if error is not None and (mark := _mark_of(error)) and not (step and step._started > mark[1]):
        return mark[0]
    if step and has_traceback:
        getattr(error, "__dict__", {})[_LOGGED] = step.id
    return step.id if step else None


def _mark_of(error: BaseException | None) -> tuple[str, int] | None:
    """Return what `mark_exception` left on the error, or on the nearest of its causes."""
    for _ in range(_MAX_CAUSES):
        if mark := getattr(error, "__dict__", {}).get(_MARK):
            return mark[0], mark[1]
        if (error := getattr(error, "__cause__", None)) is None:
            break
    return None
