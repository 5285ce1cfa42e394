"""The programs that a command has run, and which of them each process is running."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from curator.emit.runtime.code import SourceFile
from curator.model.ids import new_id
from curator.model.times import now
from curator.runner.watch import proc
from curator.runner.watch.command_lines import Interpreter, interpreter_of, name_of
from curator.runner.watch.proc import Launch

if TYPE_CHECKING:
    from curator.runner.watch.versions import Version

_is_pool_worker = re.compile(r"from multiprocessing\.|\bloky\.backend\b").search


@dataclass(eq=False)
class Program:
    """One run of one program, with its threads and with the forks that ran no other program."""

    launch: Launch
    parent: "Program | None"
    id: str = field(default_factory=new_id)
    pid: int = 0
    started: int = field(default_factory=now)
    ended: int | None = None
    # The exit status, or minus the signal. It is None if the end was not seen.
    status: int | None = None
    streams: dict[int, str] = field(default_factory=dict)
    sources: dict[str, SourceFile] = field(default_factory=dict)
    packages: dict[str, str] = field(default_factory=dict)
    # When it first opened each input.
    inputs: dict["Version", int] = field(default_factory=dict)
    outputs: list["Version"] = field(default_factory=list)
    # Whether its own log lines name it, and the files to which it wrote such lines.
    is_named_by_lines: bool = False
    log_files: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.name = name_of(self.launch.arguments)

    @property
    def interpreter(self) -> Interpreter | None:
        return interpreter_of(self.launch.arguments)

    @property
    def is_curator(self) -> bool:
        return self.name == "curator"

    @property
    def is_step_by_now(self) -> bool:
        """Return whether what it has done so far makes it a step, whatever happens later."""
        return bool(not self.parent or self.sources or self.inputs or self.is_named_by_lines)

    def ancestors(self) -> Iterator["Program"]:
        """Yield the program that started this one, then the one that started that, and so on."""
        program = self.parent
        while program:
            yield program
            program = program.parent


class Programs:
    def __init__(self, root: Program) -> None:
        self.root = root
        # These are in the order in which they began.
        self.running: dict[Program, None] = {root: None}
        self.ended: list[Program] = []
        self._of_thread: dict[int, Program] = {}

    def of(self, thread: int) -> Program:
        """Return the program that a thread or a process is running."""
        if (program := self._of_thread.get(thread)) is None:
            program = self._of_thread[thread] = self._inherited(thread)
        return program

    def threads_of(self, program: Program) -> set[int]:
        """Return the ids of the program's process, and of its known threads and forks."""
        return {program.pid, *(id for id, own in self._of_thread.items() if own is program)}

    def begin(self, pid: int, launch: Launch, caller: Program) -> Program:
        """Return the program that the process now runs. That may be one that it ran already."""
        program = Program(launch, caller, pid=pid)
        same = [each for each in (caller, *caller.ancestors()) if each.pid == pid]
        # A launcher, such as `env` or a version manager's shim, leads on to the real program.
        if again := next((each for each in same if each.name == program.name), None):
            again.launch, program = launch, again
        elif _is_pool_worker(" ".join(launch.arguments[1:])):
            program = caller
        else:
            self.running[program] = None
        self._of_thread[pid] = program
        return program

    def exit(self, thread: int) -> list[Program]:
        """Forget the thread, and return the programs that end with it, the innermost first."""
        self._of_thread.pop(thread, None)
        return [program for program in reversed(self.running) if program.pid == thread]

    def innermost(self, programs: list[Program]) -> Program:
        """Return the nearest common ancestor of the programs that have no child among these."""
        waiting = {outer for program in programs for outer in program.ancestors()}
        chains = [[p, *p.ancestors()] for p in programs if p not in waiting] or [[self.root]]
        return next(each for each in chains[0] if all(each in chain for chain in chains))

    def _inherited(self, thread: int) -> Program:
        """Return the program of the nearest known ancestor process, or else the command."""
        try:
            while thread > 1 and thread != os.getpid():
                process, parent = proc.process_and_parent(thread)
                if program := self._of_thread.get(process) or self._of_thread.get(parent):
                    return program
                thread = parent
        except OSError:
            pass
        return self.root
