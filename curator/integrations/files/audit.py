"""Turns Python's audit events into the reads and writes of the current step."""

import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any
from urllib.parse import unquote, urlsplit

from curator.emit.faults import warn_of
from curator.emit.steps.context import current, current_activity
from curator.integrations.files.step_files import StepFiles, at_work

# What these open is code, a log or Curator's own business.
_NOT_FOR_DATA = (
    *("importlib._bootstrap", "_frozen_importlib", "zipimport", "linecache", "logging.", "loguru."),
    *("curator.model.", "curator.emit.runtime.", "curator.emit.http.", "curator.runner."),
)


def on_event(event: str, arguments: tuple[Any, ...]) -> None:
    """Handle an audit event. Python calls this before each audited operation, in every thread."""
    if event not in _HANDLERS or current.get() is None or at_work.is_set:
        return
    with at_work:
        try:
            step = current_activity()
            if step and not _is_plumbing(sys._getframe().f_back):
                _HANDLERS[event](StepFiles.of(step), *arguments)
        except Exception as error:
            warn_of("a file was not recorded", error)


def _is_plumbing(frame: FrameType | None) -> bool:
    """Return whether the caller, or what called it through the standard library, is such code."""
    while frame:
        module = f"{frame.f_globals.get('__name__')}."
        if module.startswith(_NOT_FOR_DATA):
            return True
        if module.partition(".")[0] not in sys.stdlib_module_names:
            break
        frame = frame.f_back
    return False


def _absolute(path: object, folder: int | None = None) -> str | None:
    """Return the absolute path, or None for a descriptor or a path that is relative to one."""
    if not isinstance(path, str | bytes | os.PathLike):
        return None
    text = os.fsdecode(path)
    if "\0" in text or (folder not in (None, -1) and not os.path.isabs(text)):
        return None
    return os.path.abspath(text)


def _open(files: StepFiles, given: object, _mode: object, flags: int) -> None:
    if not (path := _absolute(given)):
        return
    if not flags & (os.O_WRONLY | os.O_RDWR):
        files.read(path)
    elif flags & os.O_TRUNC:
        files.overwrite(path)
    elif flags & os.O_EXCL:
        files.create(path)
    else:
        files.update(path)


def _rename(files: StepFiles, old: object, new: object, old_folder: int, new_folder: int) -> None:
    if (source := _absolute(old, old_folder)) and (target := _absolute(new, new_folder)):
        files.move(source, target)


def _connect(files: StepFiles, database: Any) -> None:
    if not isinstance(database, str | bytes | os.PathLike):
        return
    name, is_read_only = os.fsdecode(database), False
    if name.startswith("file:"):
        parts = urlsplit(name)
        name = "" if "mode=memory" in parts.query else unquote(parts.path)
        is_read_only = "mode=ro" in parts.query
    if name not in ("", ":memory:") and (path := _absolute(name)):
        if is_read_only:
            files.read(path)
        else:
            files.update(path, is_database=True)


_HANDLERS: dict[str, Callable[..., None]] = {
    "open": _open,
    "os.rename": _rename,
    "os.link": _rename,
    "sqlite3.connect": _connect,
}
