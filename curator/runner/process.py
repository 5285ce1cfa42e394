"""Waits for a command to end, while it reads the command's pipes and passes signals on to it."""

import os
import selectors
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_FORWARDED_SIGNALS = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2", "SIGALRM")


def wait_for(process: "subprocess.Popen[bytes]", readers: selectors.BaseSelector) -> int:
    """Return the process's status once it ends, even if its children hold its pipes open.

    Until then, call the function that is registered with each of `readers` when it has data.
    """
    ended, running = os.pipe()

    def wait() -> None:
        process.wait()
        os.close(running)

    readers.register(ended, selectors.EVENT_READ)
    with _forwarding_signals(process), open(ended, "rb"):
        threading.Thread(target=wait, daemon=True).start()
        while True:
            for key, _ in readers.select():
                if key.fd == ended:
                    readers.unregister(ended)
                    return process.wait()
                key.data()


@contextmanager
def _forwarding_signals(process: "subprocess.Popen[bytes]") -> Iterator[None]:
    def forward(number: int, _frame: object) -> None:
        # A terminal sends these to the program too.
        if not (number in (signal.SIGINT, signal.SIGQUIT) and _is_in_foreground()):
            process.send_signal(number)

    before = {
        signal.Signals[name]: signal.signal(signal.Signals[name], forward)
        for name in _FORWARDED_SIGNALS
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _is_in_foreground() -> bool:
    with suppress(OSError), open(os.ctermid(), "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
