"""The traceback that a failed step keeps, so that it is there even if nobody logs it."""

import traceback
from collections.abc import Iterator

from curator.emit.faults import exception_describers, exception_text, warn_of
from curator.emit.line_links import is_logged_in, origin_of
from curator.emit.safe_records import fits_in_a_line, safe_exception_text
from curator.model.event import TRACEBACK
from curator.model.prov.vertices import Activity
from curator.model.prov.vocabulary import EXCEPTION_TRACEBACK, RAISED_IN

_MOST_EXCEPTIONS = 3
# These are the sizes to try, as frames of each exception and as bytes of its text.
_SIZES = ((30, 600), (20, 400), (14, 300), (9, 200), (6, 200), (3, 150), (1, 100))
_CAUSE = "The above exception was the direct cause of the following exception:"
_CONTEXT = "During handling of the above exception, another exception occurred:"


def traceback_records(error: BaseException, step: str) -> list[Activity]:
    """Return the record of the step's traceback, or of the nested step that has it, if needed."""
    try:
        if (origin := origin_of(error)) not in (None, step):
            return [Activity(step, attributes={RAISED_IN: origin})]
        if error.__traceback__ is None or is_logged_in(error, step):
            return []
        texts = ("\n".join(_lines(error, *size, _MOST_EXCEPTIONS)) for size in _SIZES)
        text = next(filter(fits_in_a_line, texts), None)
        text = text or safe_exception_text("\n".join(_lines(error, *_SIZES[-1], 1)))
        return [Activity(step, attributes={EXCEPTION_TRACEBACK: text})]
    except Exception as problem:
        warn_of("a traceback was not logged", problem)
        return []


def _lines(error: BaseException, frames: int, text_size: int, exceptions: int) -> Iterator[str]:
    """Yield the lines as Python prints them, but with each exception's text made safe to log."""
    if exceptions > 1 and (earlier := _earlier(error)):
        # If an integration hides this one's text, its cause probably quotes the same values.
        size = 0 if any(describe(error) for describe in exception_describers) else text_size
        yield from _lines(earlier[0], frames, size, exceptions - 1)
        yield from ("", earlier[1], "")
    if error.__traceback__:
        yield TRACEBACK
        yield from _frames(error, frames)
    text = safe_exception_text(exception_text(error), text_size) if text_size else ""
    yield f"{type(error).__name__}: {text}".removesuffix(": ")


def _earlier(error: BaseException) -> tuple[BaseException, str] | None:
    """Return the exception that led to this one, and the sentence that joins the two."""
    if isinstance(error, BaseExceptionGroup):
        return error.exceptions[0], "The above exception is the first of the following group:"
    if error.__cause__ is not None:
        return error.__cause__, _CAUSE
    context = None if error.__suppress_context__ else error.__context__
    return None if context is None else (context, _CONTEXT)


def _frames(error: BaseException, most: int) -> list[str]:
    """Return the outermost and the innermost frames, which are the step's own and the fault's.

    Lines of source are left out, since a literal in one may be a secret that has no known shape.
    """
    frames = [
        f'  File "{frame.f_code.co_filename}", line {line}, in {frame.f_code.co_name}'
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    if (left_out := len(frames) - most) > 0:
        frames[most // 3 : most // 3 + left_out] = [f"  [{left_out:,} more frames]"]
    return frames
