"""Follows the content of each data file, and which program read and wrote each version.

Opens are seen, but not reads, writes or closes. So a program that opens a file for writing has a
*claim* on it. The claim is *settled*, which makes a version if the file has changed, when the
program ends or before another program can touch the file.
"""

import os
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from curator.emit.observed_files import State, size_of, state_of
from curator.model.times import now
from curator.runner.watch.profiler import Profiler
from curator.runner.watch.programs import Program
from curator.runner.watch.versions import Version

_JOURNALS = ("-journal", ".wal", "-wal")


@dataclass
class _Claim:
    # Whether the program has emptied the file, which is then its output even with the same bytes.
    has_emptied: bool
    appends: bool
    is_log: bool
    # Whether it has opened the database's journal, which a program that only reads does not.
    has_journal: bool = False


class Files:
    def __init__(self) -> None:
        self._current: dict[str, Version] = {}
        self._claims: dict[str, dict[Program, _Claim]] = {}
        self._claimed: dict[Program, set[str]] = defaultdict(set)
        self.profiler = Profiler()

    def read(self, program: Program, path: str) -> None:
        if (claim := self._claims.get(path, {}).get(program)) and claim.has_emptied:
            return
        self._settle_others(program, path)
        # While it has a claim, what is new in the file is its own work.
        if version := self._current.get(path) if claim else self._look_at(path):
            version.is_read = True
            _use(program, version)

    def before_writing(self, program: Program, path: str, appends: bool = False) -> None:
        """Note the content of a file that the program is about to change in place."""
        if program in self._claims.get(path, ()):
            return
        self._settle_others(program, path)
        size, known = size_of(path), self._current.get(path)
        if not size:
            self._current.pop(path, None)
        elif not (appends and known and known.maker and known.state.size == size):
            self._look_at(path)
        self.profiler.wait_for(path)

    def claim(self, program: Program, path: str, flags: int, is_log: bool) -> None:
        has_emptied = bool(flags & (os.O_TRUNC | os.O_EXCL))
        if has_emptied:
            self._claims.pop(path, None)
        self._claimed[program].add(path)
        new = _Claim(has_emptied, bool(flags & os.O_APPEND), is_log)
        claim = self._claims.setdefault(path, {}).setdefault(program, new)
        known = self._current.get(path)
        if flags & os.O_RDWR and known and not (claim.has_emptied or is_log):
            self._fill_in(known).is_read = True
            _use(program, known)

    def inherit(self, program: Program, path: str, is_log: bool) -> None:
        """Claim a file that the program's caller has opened for it, as a shell does for `>`."""
        is_empty, claims = not size_of(path), self._claims.get(path, {})
        has_emptied = is_empty and (not claims or any(c.has_emptied for c in claims.values()))
        if is_empty:
            self._current.pop(path, None)
            for claim in claims.values():
                claim.has_emptied = False
        elif not is_log:
            self.before_writing(program, path, appends=True)
        self._claimed[program].add(path)
        self._claims.setdefault(path, {})[program] = _Claim(has_emptied, True, is_log)

    def emptied(self, program: Program, path: str) -> None:
        if claim := self._claims.get(path, {}).get(program):
            claim.has_emptied = True

    def opened_journal(self, program: Program, journal: str) -> None:
        for suffix in filter(journal.endswith, _JOURNALS):
            if claim := self._claims.get(journal.removesuffix(suffix), {}).get(program):
                claim.has_journal = True

    def mark_as_log(self, program: Program, path: str) -> None:
        if claim := self._claims.get(path, {}).get(program):
            claim.is_log = True

    def forget_input(self, program: Program, path: str) -> None:
        """Take back a read, where a shell has opened the file only for another program."""
        if version := self._current.get(path):
            program.inputs.pop(version, None)

    def moved(self, program: Program, old: str, new: str, is_link: bool, was_data: bool) -> None:
        """Follow a file to its new name. One that the command made is known by that name alone."""
        self._claims.pop(new, None)
        self._current.pop(new, None)
        if not is_link and (claims := self._claims.pop(old, None)):
            self._claims[new] = claims
            for writer in claims:
                self._claimed[writer].add(new)
        known = self._current.get(old) if is_link else self._current.pop(old, None)
        if known and known.maker and not is_link:
            known.path, self._current[new] = new, known
            self.profiler.forget(old)
            self.profiler.describe(known, new)
        elif new not in self._claims and (state := state_of(new)):
            if was_data and old not in self._claims:
                source = known if known and known.state == state else Version(old, state)
                self.profiler.describe(source, new)
                _use(program, source)
            self._make(program, new, state)

    def known_in(self, folder: str) -> list[str]:
        """Return the files under this folder that the command has made or is writing."""
        made = (path for path, version in self._current.items() if version.maker)
        return [path for path in {*made, *self._claims} if path.startswith(f"{folder}/")]

    def was_made(self, path: str) -> bool:
        return path in self._claims or bool(path in self._current and self._current[path].maker)

    def has_claims(self, program: Program) -> bool:
        return bool(self._claimed.get(program))

    def release(self, program: Program, still_open: Collection[str] = ()) -> None:
        """Settle and end the program's claims on the files that it no longer has open."""
        paths = self._claimed.pop(program, set())
        for path in sorted(paths):
            if path in still_open:
                self._claimed[program].add(path)
            elif program in (claims := self._claims.get(path, {})):
                self._settle(program, path)
                del claims[program]
                if not claims:
                    del self._claims[path]

    def finish(self) -> None:
        for version in self._current.values():
            if not version.is_log:
                self._fill_in(version)
        self.profiler.finish()

    def _settle_others(self, program: Program, path: str) -> None:
        for writer in reversed(self._claims.get(path, {})):
            if writer is not program:
                self._settle(writer, path)

    def _settle(self, program: Program, path: str) -> None:
        claims, known = self._claims[path], self._current.get(path)
        claim = claims[program]
        # Leave the change to a child of this program, or to one that has the database's journal.
        for other, theirs in claims.items():
            if program in other.ancestors() or theirs.has_journal > claim.has_journal:
                return
        if (size := size_of(path)) is None:
            return
        base = None if claim.has_emptied else known
        # A file that many programs add to in turn would be hashed again after each.
        is_deferred = claim.is_log or (claim.appends and base is not None and bool(base.maker))
        state = State(None, size) if is_deferred else state_of(path)
        if not state or not (size or claim.has_emptied):
            return
        if base and (size == base.state.size if is_deferred else state == base.state):
            return
        if base and not claim.is_log:
            _use(program, base)
        # It cannot be told how much of the change came from others that are adding to the file.
        for other, theirs in claims.items():
            if theirs.appends and not theirs.is_log and other not in program.ancestors():
                _use(program, Version(path, State(None, size), other))
        self._make(program, path, state).is_log = claim.is_log
        for each in claims.values():
            each.has_emptied = False

    def _make(self, program: Program, path: str, state: State) -> Version:
        version = self._current[path] = Version(path, state, program)
        self.profiler.describe(version, path)
        program.outputs.append(version)
        return version

    def _look_at(self, path: str) -> Version | None:
        """Return the version that the file has now."""
        if not (state := state_of(path)):
            return None
        if not (known := self._current.get(path)) or self._fill_in(known).state != state:
            known = self._current[path] = Version(path, state)
            self.profiler.describe(known, path)
        return known

    def _fill_in(self, version: Version) -> Version:
        """Hash a version that was put off, if the file still has it."""
        if version.state.version is None and size_of(version.path) == version.state.size:
            version.state = state_of(version.path) or version.state
            self.profiler.describe(version, version.path)
        return version


def _use(program: Program, version: Version) -> None:
    if version.maker is not program:
        program.inputs.setdefault(version, now())
