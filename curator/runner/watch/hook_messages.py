"""What Curator does with each message from the hook in a Python program."""

import os

from curator.runner.log import RunLog
from curator.runner.watch.observer import Observer
from curator.runner.watch.proc import Launch, parsed_environment
from curator.runner.watch.programs import Program
from curator.runner.watch.steps import Steps


class HookMessages:
    def __init__(
        self, observer: Observer, steps: Steps, log: RunLog, stderr: int, is_traced: bool
    ) -> None:
        self._observer, self._steps, self._log = observer, steps, log
        self._stderr_inode, self._is_traced = os.fstat(stderr).st_ino, is_traced
        self._programs: dict[str, Program] = {}
        # Python reports a rename before it makes it.
        self._renames: list[tuple[Program, str, str]] = []

    def answer(self, message: list[str]) -> str:
        """Act on a message, which is a verb, the id of the sender's step, and some fields."""
        self.finish_renames()
        verb, id, *fields = message
        if verb == "start":
            return self._start(id, fields)
        program = self._programs[id]
        if verb == "logs":
            self._observer.logs_to(program, fields[0])
        elif verb == "logs only":
            self._observer.log_files.linked.add(fields[0])
        elif verb == "record":
            self._copy(program, fields[0], [int(number) for number in fields[1:]])
        elif verb == "open":
            self._open(program, os.path.realpath(fields[0]), int(fields[1]))
        elif verb == "rename":
            old, new = map(os.path.realpath, fields)
            self._renames.append((program, old, new))
        elif verb == "exit":
            self._observer.exited(int(fields[0]), int(fields[1]))
        return ""

    def finish_renames(self) -> None:
        renames, self._renames = self._renames, []
        for program, old, new in renames:
            if not os.path.lexists(old):
                self._observer.moved(program, old, new, is_link=False)

    def _start(self, caller: str, fields: list[str]) -> str:
        """Answer with the program's step id, the inode of its stderr, and what it is to report."""
        pid, version, folder, executable, count, *rest = fields
        programs = self._observer.programs
        if self._is_traced:
            program = programs.of(int(pid))
        else:
            arguments, variables = rest[: int(count)], "\0".join(rest[int(count) :])
            environment = parsed_environment(os.fsencode(variables))
            launch = Launch(arguments, environment, folder, os.path.realpath(executable))
            program = self._observer.started(
                int(pid), launch, self._programs.get(caller) or programs.root
            )
        if program.is_curator:
            return f"{self._steps.nearest(program).id} 0 nothing"
        self._programs[program.id], program.packages["python"] = program, version
        return f"{program.id} {self._stderr_inode} {'lines' if self._is_traced else 'files'}"

    def _copy(self, program: Program, record: str, streams: list[int]) -> None:
        """Log a record, unless one of the streams that it went to is a log that is being read."""
        if not any(self._observer.log_files.has(program.streams.get(n, "")) for n in streams):
            for line in record.split("\n"):
                self._log.write_output(program.id, line)

    def _open(self, program: Program, path: str, flags: int) -> None:
        """Note a file that the program is about to open, if it will succeed."""
        if flags & (os.O_WRONLY | os.O_RDWR):
            if not os.access(path if os.path.exists(path) else os.path.dirname(path), os.W_OK):
                return
            if not flags & os.O_TRUNC:
                self._observer.opening(program, path, flags)
        self._observer.opened(program, path, flags)
