"""Sets up the watching of a command, and keeps any failure of that from the command itself."""

import os
import select
import selectors
import shutil
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress

from curator.emit.logger import ProvenanceLogger
from curator.emit.steps.step import Step
from curator.model.prov.vertices import Activity
from curator.model.prov.vocabulary import UNWATCHED
from curator.runner.log import RunLog
from curator.runner.stderr import OutputLine, StderrPipe
from curator.runner.watch import calls, proc, strace
from curator.runner.watch.command_lines import MAKE, script_of
from curator.runner.watch.hook_messages import HookMessages
from curator.runner.watch.observer import Observer
from curator.runner.watch.programs import Program, Programs
from curator.runner.watch.python_programs import HookSocket
from curator.runner.watch.roles import Roles
from curator.runner.watch.steps import Steps

# This is how long strace may take to report the command's own exit.
_LAST_REPORT_SECONDS = 2


class Watcher:
    """Call `prepare`, `started`, `stop` and `record`, in that order. None of them raises."""

    def __init__(
        self, command: Sequence[str], step: Step, prov: ProvenanceLogger, log: RunLog
    ) -> None:
        self._command, self._step, self._prov, self._log = command, step, prov, log
        self._resources = ExitStack()
        self._trace: strace.TracePipe | None = None
        self._observer: Observer | None = None
        self._messages: HookMessages | None = None
        self._has_launched = self._has_root_exited = False

    def prepare(
        self,
        environment: MutableMapping[str, str],
        stderr: StderrPipe,
        readers: selectors.BaseSelector,
    ) -> tuple[Sequence[str], int]:
        """Add to the environment and the readers. Return the arguments to run, and their stderr."""
        if executable := shutil.which(self._command[0]):
            with self._guarded():
                launch = proc.Launch(
                    list(self._command), proc.own_environment(), os.getcwd(), executable
                )
                root = Program(launch, None, self._step.id)
                self._steps = Steps(root, self._prov, self._log)
                roles = Roles(launch.folder, self._log.paths())
                self._observer = Observer(
                    Programs(root), roles, self._steps, self._log, stderr.read
                )
                self._stderr = f"pipe:[{os.fstat(stderr.reader).st_ino}]"
                obstacle = strace.obstacle(self._command, _scripts_of(root))
                self._messages = HookMessages(
                    self._observer, self._steps, self._log, stderr.writer, not obstacle
                )
                hook = self._resources.enter_context(closing(HookSocket(readers, self._answer)))
                hook.install(environment)
                if obstacle:
                    self._report_gap(f"only the files that Python opens are seen, since {obstacle}")
                else:
                    self._trace = self._resources.enter_context(closing(strace.TracePipe()))
                    readers.register(self._trace.reader, selectors.EVENT_READ, self._read_trace)
                    return self._trace.traced(self._command, stderr.writer), self._trace.writer
        return self._command, stderr.writer

    def started(self, pid: int) -> None:
        self._parser = calls.CallParser(pid)
        if self._observer:
            self._observer.programs.root.pid = pid

    def author_of(self, line: OutputLine) -> str:
        """Return the id of the step that wrote this line to stderr."""
        if line.step:
            return line.step
        with self._guarded():
            if self._observer and self._trace:
                running = self._observer.programs.running
                writers = [each for each in running if each.streams.get(2) == self._stderr]
                return self._observer.author_among(writers).id
        return self._step.id

    def stop(self, status: int) -> None:
        """Take the last reports, now that the command has ended."""
        while self._trace and self._observer and self._has_launched and not self._has_root_exited:
            if not select.select([self._trace.reader], [], [], _LAST_REPORT_SECONDS)[0]:
                break
            self._read_trace()
        with suppress(OSError):
            self._resources.close()
        with self._guarded():
            if self._observer and self._messages:
                self._messages.finish_renames()
                programs = self._observer.programs
                self._observer.exited(programs.root.pid, status)
                # The command has left these behind, or they ended unseen.
                for program in reversed(list(programs.running)):
                    self._observer.end(program, None)
                self._observer.files.finish()

    def record(self) -> list[str]:
        """Write the steps and their files. Return the log files that hold linked lines."""
        with self._guarded():
            if observer := self._observer:
                self._steps.write_all(observer.programs.ended, observer.files, observer.pipes)
                return sorted(filter(os.path.isfile, observer.log_files.linked))
        return []

    def _read_trace(self) -> None:
        assert self._trace
        with self._trace.next_report() as report, self._guarded():
            for call in self._parser.feed(report) if self._observer else ():
                self._observe(call)

    def _observe(self, call: calls.Call) -> None:
        assert self._observer
        observer, programs = self._observer, self._observer.programs
        if isinstance(call, calls.Exited):
            self._has_root_exited |= call.thread == programs.root.pid
            observer.exited(call.thread, call.status)
        elif isinstance(call, calls.Executed):
            self._executed(observer, call.thread)
        elif self._has_launched:
            program = programs.of(call.thread)
            match call:
                case calls.Opened(_, path, flags):
                    observer.opened(program, path, flags)
                case calls.Opening(_, path, flags):
                    observer.opening(program, path, flags)
                case calls.Moved(_, old, new, is_link):
                    observer.moved(program, old, new, is_link)
                case calls.Emptied(_, path):
                    observer.files.emptied(program, path)

    def _executed(self, observer: Observer, pid: int) -> None:
        try:
            launch = proc.launch_of(pid)
        except OSError:  # it was killed at once, or it may not be looked at
            return
        if not self._has_launched and strace.is_launcher(launch.arguments):
            return
        self._has_launched = True
        observer.started(pid, launch, observer.programs.of(pid))
        if strace.gains_privileges(launch.executable):
            problem = f"{launch.executable} gains no privileges while it is watched; see --no-watch"
            self._log.tell(problem)

    def _answer(self, message: list[str]) -> str:
        with self._guarded():
            if self._observer and self._messages:
                return self._messages.answer(message)
        return ""

    def _report_gap(self, problem: str) -> None:
        self._log.tell(problem)
        self._prov.log(Activity(self._step.id, attributes={UNWATCHED: problem}))

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Stop watching at any error, and let the command go on."""
        try:
            yield
        except Exception as error:
            self._observer = None
            self._report_gap(f"no files are recorded, since watching failed ({error!r})")


def _scripts_of(root: Program) -> list[str]:
    if root.interpreter is MAKE:
        return ["GNUmakefile", "makefile", "Makefile"]
    return [script_of(root.launch.arguments) or root.launch.executable]
