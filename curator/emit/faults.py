"""Reports the logger's own problems without raising into the application."""

import sys
import warnings
from collections.abc import Callable
from contextlib import suppress

# Each of these functions may return a text for an exception, to be logged in place of its own.
exception_describers: set[Callable[[BaseException], str | None]] = set()


class StepFailure(Exception):
    """Why a step failed, where no exception was raised or its text cannot be logged as it is."""

    def __init__(self, kind: str, text: str) -> None:
        super().__init__(text)
        self.kind = kind


def warn(problem: str) -> None:
    message = f"curator: {problem}"
    try:
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    except RuntimeWarning:  # the application turns warnings into errors
        with suppress(Exception):
            print(message, file=sys.stderr)


def exception_text(error: BaseException) -> str:
    try:
        texts = (describe(error) for describe in exception_describers)
        return next(filter(None, texts), None) or str(error)
    except Exception:
        return "<unprintable>"


def warn_of(what: str, error: BaseException) -> None:
    warn(f"{what}: {type(error).__name__}: {exception_text(error)}")
