"""Turns the calls that strace or the Python hook reports into programs' inputs and outputs."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from curator.emit.runtime.code import SourceFile, read_source, source_path
from curator.emit.runtime.packages import package_of
from curator.emit.runtime.repository import checkout_of, repository_of
from curator.model.file_roles import is_log
from curator.model.file_versions import Stamp
from curator.model.times import now
from curator.runner.log import RunLog
from curator.runner.watch import proc
from curator.runner.watch.command_lines import SHELL
from curator.runner.watch.files import Files
from curator.runner.watch.log_files import LogFiles
from curator.runner.watch.pipes import Pipes, is_pipe
from curator.runner.watch.proc import Launch, Stream
from curator.runner.watch.programs import Program, Programs
from curator.runner.watch.roles import Role, Roles, program_file
from curator.runner.watch.steps import Steps

_WRITING = os.O_WRONLY | os.O_RDWR


class Observer:
    def __init__(
        self, programs: Programs, roles: Roles, steps: Steps, log: RunLog, flush: Callable[[], None]
    ) -> None:
        """`flush` takes the lines that have been written to stderr so far."""
        self.programs, self.files, self.pipes = programs, Files(), Pipes()
        self.log_files = LogFiles()
        self._roles, self._steps, self._log, self._flush_stderr = roles, steps, log, flush

    def started(self, pid: int, launch: Launch, caller: Program) -> Program:
        """Note that the process has begun to run a program."""
        self._take_lines()
        # The new program may overwrite what its callers have written and closed.
        for outer in filter(self.files.has_claims, (caller, *caller.ancestors())):
            self.files.release(outer, proc.open_files(self.programs.threads_of(outer)))
        program = self.programs.begin(pid, launch, caller)
        if program.pid == pid:
            self._take_streams(program, proc.standard_streams(pid))
            if self._roles.of(path := program_file(program), program) is Role.CODE:
                self._load(program, path)
        return program

    def opening(self, program: Program, path: str, flags: int) -> None:
        if self._roles.of(path, program) is not Role.DATA:
            return
        if self._is_log(program, path, flags):
            self.log_files.before_opening(path)
        else:
            self.files.before_writing(program, path, bool(flags & os.O_APPEND))

    def opened(self, program: Program, path: str, flags: int) -> None:
        if not path.startswith("/"):
            if is_pipe(path) and path not in (program.streams.get(1), program.streams.get(2)):
                self.pipes.add(program, path, bool(flags & _WRITING))
            return
        writes = flags & _WRITING
        role = self._roles.of(path := path if writes else source_path(path), program)
        if role is Role.INSTALLED and (package := package_of(path)):
            program.packages[package.name] = package.version
        elif role is Role.OTHER and writes:
            self.files.opened_journal(program, path)
        elif role is Role.CODE and not writes:
            self._load(program, path)
        elif role in (Role.DATA, Role.CODE):
            self._open_data(program, path, flags)

    def moved(self, program: Program, old: str, new: str, is_link: bool) -> None:
        if os.path.isdir(new) and not os.path.islink(new):
            for path in self.files.known_in(old):
                self.moved(program, path, new + path.removeprefix(old), is_link)
        elif is_log(old) and is_log(new):
            return  # a log has been rotated
        elif self._roles.of(new, program) is Role.DATA and not os.path.islink(new):
            was_data = self._roles.of(old, program) is Role.DATA
            self.files.moved(program, old, new, is_link, was_data)

    def logs_to(self, program: Program, path: str) -> None:
        """Note that the program links its own lines, and writes them to this file, if any."""
        program.is_named_by_lines = True
        self._steps.nearest(program)
        if path:
            program.log_files.add(path)
            self.files.mark_as_log(program, path)

    def exited(self, thread: int, status: int | None) -> None:
        for program in self.programs.exit(thread):
            self.end(program, status)

    def end(self, program: Program, status: int | None) -> None:
        ended = now()
        self._take_lines()
        self.files.release(program)
        self.log_files.remove(program)
        program.ended, program.status = ended, status
        del self.programs.running[program]
        if program.is_step_by_now or program.outputs:
            self.programs.ended.append(program)
        self._steps.ended(program)

    def author_among(self, programs: list[Program]) -> Program:
        """Return the step that a line belongs to, if any of these programs can have written it."""
        return self._steps.nearest(self.programs.innermost(programs))

    def _open_data(self, program: Program, path: str, flags: int) -> None:
        with suppress(OSError):
            if stat.S_ISFIFO(os.stat(path).st_mode):
                # A shell opens a named pipe for another program, and make uses one for its jobs.
                if program.interpreter is not SHELL and not flags & os.O_RDWR:
                    self.pipes.add(program, path, bool(flags & _WRITING))
                return
        if not flags & _WRITING:
            self.files.read(program, path)
            return
        if is_own_log := self._is_log(program, path, flags):
            self.log_files.add(program, path, flags)
        self.files.claim(program, path, flags, is_own_log)

    def _take_streams(self, program: Program, streams: dict[int, Stream]) -> None:
        """Credit the program with what its caller has redirected for it."""
        program.streams = {descriptor: stream.path for descriptor, stream in streams.items()}
        caller = program.parent
        for descriptor, (path, flags) in streams.items():
            is_data = path.startswith("/") and self._roles.of(path, program) is Role.DATA
            if is_pipe(path) or (is_data and not os.path.isfile(path)):
                if descriptor < 2:
                    self.pipes.add(program, path, descriptor == 1)
            elif is_data and descriptor:
                self._take_output(program, path, flags)
            # A script's children inherit its stdin, and most of them never read it.
            elif is_data and not (caller and caller.sources and caller.streams.get(0) == path):
                self.files.read(program, path)
                if caller and (caller.interpreter is SHELL or caller.streams.get(0) == path):
                    self.files.forget_input(caller, path)

    def _take_output(self, program: Program, path: str, flags: int) -> None:
        # If stdout goes there too, as with `> out.txt 2>&1`, it may be the program's result.
        is_stdout_too = path == program.streams.get(1)
        is_for_errors = path == program.streams.get(2) and not is_stdout_too
        is_own_log = is_for_errors or self._is_log(program, path, flags)
        if is_own_log:
            self.log_files.add(program, path, 0)
        self.files.inherit(program, path, is_own_log)

    def _is_log(self, program: Program, path: str, flags: int) -> bool:
        """Return whether it is the program's log. What `grep` filters into a new log is data."""
        writes_anew = not (flags & os.O_APPEND or program.interpreter or program.sources)
        return path in program.log_files or (is_log(path) and not writes_anew)

    def _load(self, program: Program, path: str) -> None:
        if path not in program.sources and os.path.isfile(path):
            with suppress(OSError):
                program.sources[path] = _source(path, Stamp.of(os.stat(path)))
                self._steps.nearest(program)
            # A program that the command has just built comes from that build's inputs.
            if self.files.was_made(path):
                self.files.read(program, path)

    def _take_lines(self) -> None:
        """Give the lines so far to their steps, before the set of running programs changes."""
        self._flush_stderr()
        for writers, lines in self.log_files.new_lines():
            step = self.author_among(writers)
            for line in lines:
                self._log.write_output(step.id, line)


@lru_cache(maxsize=4096)
def _source(path: str, _stamp: Stamp) -> SourceFile:
    # Git's answer is kept. Asked later, it would count the outputs that it tracks as changes.
    if repository := repository_of(os.path.dirname(path)):
        checkout_of(repository)
    return read_source(path)
