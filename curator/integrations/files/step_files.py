"""The files that one step has opened, and when each becomes an input or an output."""

import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakValueDictionary

from curator.emit.faults import warn_of
from curator.emit.observed_files import State, entity_of, size_of, state_of
from curator.emit.runtime.packages import is_installed
from curator.emit.steps.observers import Observer
from curator.emit.steps.step import Step
from curator.model.file_roles import is_log, is_scratch, is_system
from curator.model.prov.vertices import Activity, FileEntity, Vertex
from curator.model.statistics.files import statistics_of
from curator.model.times import now, to_iso

# On a step: it opened more files than are recorded.
INCOMPLETE = "files.incomplete"
# A step records this many inputs, and this many outputs.
_MOST_FILES = 1000


class _AtWork(threading.local):
    """Whether this thread is recording, so that the files that it opens for that are ignored."""

    depth = 0

    @property
    def is_set(self) -> bool:
        return self.depth > 0

    def __enter__(self) -> None:
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1


at_work = _AtWork()
# For each path, the running step that last opened it for writing.
_writers: "WeakValueDictionary[str, StepFiles]" = WeakValueDictionary()


@dataclass(slots=True)
class _Claim:
    """A file that the step may have written."""

    # The id of the version that is not an output: the one it found, or the last that was logged.
    known: str | None = None
    is_database: bool = False
    # The step that had the database open before, and may go on writing it afterwards.
    shared_with: "StepFiles | None" = None


class StepFiles(Observer):
    """An input is logged as it is opened. An output waits for the step's end, or for a reader.

    Each change of its state is one operation on a dict or a set, so threads need no lock.
    """

    def __init__(self, step: Step) -> None:
        super().__init__(step)
        # The ids of the inputs that were logged from here.
        self._inputs: dict[str, object] = {}
        self._named_paths: set[str] = set()
        self._claims: dict[str, _Claim] = {}
        self._outputs: set[str] = set()
        self._is_incomplete = False

    def read(self, path: str) -> None:
        if _is_data(path) and not self._is_own(path):
            self._use(path)

    def overwrite(self, path: str) -> None:
        # The event comes before the call, which may fail.
        if _is_output(path) and (not os.path.exists(path) or os.access(path, os.W_OK)):
            self._claim(path, _Claim())

    def create(self, path: str) -> None:
        if not os.path.lexists(path):
            self.overwrite(path)

    def update(self, path: str, is_database: bool = False) -> None:
        """Note a file whose content is kept. It is an input, and an output only if it changes."""
        if _is_output(path) and not self._is_own(path):
            size = size_of(path)
            found = self._use(path) if size else _version_of(path)
            # Without the earlier version, it cannot be told whether the file changes.
            if found or size is None:
                self._claim(path, _Claim(found.id if found else None, is_database))

    def move(self, old: str, new: str) -> None:
        """Note a rename or a link. The old name stays an output only if it is there in the end."""
        if os.path.isdir(old):
            for path in [path for path in list(self._claims) if path.startswith(old + os.sep)]:
                if self._is_own(path) and _is_output(moved := new + path.removeprefix(old)):
                    self._claim(moved, _Claim(None, self._claims[path].is_database))
        elif size_of(old) is not None and _is_output(new):
            is_database = old in self._claims and self._claims[old].is_database
            if _is_data(old) and not self._is_own(old):
                self._use(old)
            # If the call fails, what has the new name is still there, and is no output.
            can_move = os.access(os.path.dirname(new), os.W_OK) and _share_a_device(old, new)
            if can_move:
                self._claim(new, _Claim(None, is_database))

    def unlogged(self, inputs: Sequence[Vertex]) -> Sequence[Vertex]:
        if at_work.is_set:
            return inputs
        self._named_paths.update(each.path for each in inputs if isinstance(each, FileEntity))
        return [each for each in inputs if each.id not in self._inputs]

    def finish(self) -> None:
        with at_work:
            try:
                for path in list(self._claims):
                    if _writers.get(path) is self:
                        _writers.pop(path, None)
                        self._publish(path)
                        self._hand_back(path)
                self._claims.clear()
            except Exception as error:
                warn_of("a file was not recorded", error)

    def _hand_back(self, path: str) -> None:
        claim = self._claims[path]
        if claim.shared_with and (theirs := claim.shared_with._claims.get(path)):
            theirs.known, _writers[path] = claim.known, claim.shared_with

    def _is_own(self, path: str) -> bool:
        """Return whether the step was the last to write the file, so that it is no input."""
        return _writers.get(path) is self

    def _use(self, path: str) -> Vertex | None:
        """Log the file as an input, after any step that is still writing it has logged it."""
        writer = _writers.get(path)
        if writer:
            writer._publish(path)
        if len(self._inputs) >= _MOST_FILES:
            if size_of(path) is not None:
                self._note_incomplete()
            return None
        entity = _version_of(path)
        if entity and path not in self._named_paths:
            mark = object()
            if self._inputs.setdefault(entity.id, mark) is mark:
                self.step._log(*self.step._usage([entity], to_iso(now())))
        return entity

    def _claim(self, path: str, claim: _Claim) -> None:
        if os.path.isdir(path):
            return
        if (writer := _writers.get(path)) and writer is not self:
            writer._publish(path)
            claim.shared_with = writer if claim.is_database else None
        if path not in self._claims and not self._has_room():
            self._note_incomplete()
            return
        self._claims[path], _writers[path] = claim, self

    def _has_room(self) -> bool:
        """Return whether another output fits, after dropping the temporary files that are gone."""
        if len(self._claims) >= 2 * _MOST_FILES and not self._is_incomplete:
            for path in [path for path in list(self._claims) if not os.path.exists(path)]:
                self._claims.pop(path, None)
            return len(self._claims) < _MOST_FILES
        return len(self._claims) < 2 * _MOST_FILES

    def _publish(self, path: str) -> None:
        """Log the file as an output, if it has changed and the code has not named it as one."""
        if not (claim := self._claims.get(path)) or path in self.step._files:
            return
        if len(self._outputs) >= _MOST_FILES:
            if size_of(path) is not None:
                self._note_incomplete()
        elif (entity := _version_of(path)) and entity.id != claim.known:
            claim.known = entity.id
            self._outputs.add(entity.id)
            self.step._log(*self.step._generation([entity]))

    def _note_incomplete(self) -> None:
        if not self._is_incomplete:
            self._is_incomplete = True
            self.step._log(Activity(self.step.id, attributes={INCOMPLETE: True}))


def _is_data(path: str) -> bool:
    return not (is_system(path) or is_scratch(path) or is_installed(path))


def _is_output(path: str) -> bool:
    """Return whether the file is data when it is written. A log is data only to its readers."""
    return _is_data(path) and not is_log(path)


def _share_a_device(old: str, new: str) -> bool:
    return os.stat(old).st_dev == os.stat(os.path.dirname(new)).st_dev


def _version_of(path: str) -> Vertex | None:
    """Return the entity for a file's content, or None if it is not a file that can be read."""
    state = state_of(path)
    return entity_of(path, state, _statistics(path, state)) if state else None


@lru_cache(maxsize=256)
def _statistics(path: str, _state: State) -> dict[str, object]:
    return statistics_of(path)
