"""What a program's exit status says of its step."""

import signal

from curator.emit.faults import StepFailure


def exit_status_of(status: int) -> int:
    """Return the status as a shell gives it. A negative `status` is a signal's number."""
    return status if status >= 0 else 128 - status


def failure_of(status: int) -> StepFailure | None:
    if status < 0:
        return StepFailure("Signal", signal.strsignal(-status) or str(-status))
    return StepFailure("ExitStatus", str(status)) if status else None
