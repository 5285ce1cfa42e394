"""Runs a command as a step."""

import os
import selectors
import shlex
import subprocess
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from curator.emit.logger import ProvenanceLogger
from curator.emit.steps.nested_records import PARENT_VARIABLE
from curator.emit.steps.step import Step
from curator.model.prov.vertices import Activity
from curator.model.prov.vocabulary import COMMAND, EXIT_STATUS
from curator.model.text.credentials import masked_arguments
from curator.runner.log import RunLog
from curator.runner.named_files import NamedFiles
from curator.runner.outcomes import exit_status_of, failure_of
from curator.runner.process import wait_for
from curator.runner.stderr import OutputLine, StderrPipe
from curator.runner.watch.command_lines import name_of
from curator.runner.watch.proc import own_environment
from curator.runner.watch.shown_commands import shown_command
from curator.runner.watch.watcher import Watcher

# These are the exit statuses that a shell gives.
_CANNOT_RUN, _NOT_FOUND = 126, 127


class Outcome(NamedTuple):
    # The exit status, or minus the signal that ended the command.
    status: int
    # The programs' own log files, to which they wrote lines that are linked to their steps.
    log_files: list[str]


def run(
    command: Sequence[str],
    name: str | None,
    named: NamedFiles,
    log: RunLog,
    key: str | None,
    watches: bool,
) -> Outcome:
    """Run the command as a step. If it `watches`, the programs that it starts are steps too."""
    prov = ProvenanceLogger(log.carrier(), service=log.service, key=key, runtime=False)
    if watches:
        name, shown = name or name_of(command), shown_command(command, os.environ, None)
    else:
        name, shown = name or Path(command[0]).name, shlex.join(masked_arguments(command))
    step = prov.activity(name, used=named.inputs(), attributes={COMMAND: shown}).start()
    named.report_missing_inputs(step, log)
    watcher = Watcher(command, step, prov, log) if watches else None
    status = _run_inside(step, command, log, watcher)
    named.record_outputs(step, log, status)
    prov.log(Activity(step.id, attributes={EXIT_STATUS: exit_status_of(status)}))
    step.end(failure_of(status))
    log_files = watcher.record() if watcher else []
    prov.close()
    return Outcome(status, log_files)


def _run_inside(step: Step, command: Sequence[str], log: RunLog, watcher: Watcher | None) -> int:
    def write(line: OutputLine) -> None:
        log.write_output(watcher.author_of(line) if watcher else step.id, line.text)

    environment = own_environment() | {PARENT_VARIABLE: step._as_parent()}
    with closing(StderrPipe(log.copy, write)) as stderr, selectors.DefaultSelector() as readers:
        readers.register(stderr.reader, selectors.EVENT_READ, stderr.read)
        arguments, descriptor = command, stderr.writer
        if watcher:
            arguments, descriptor = watcher.prepare(environment, stderr, readers)
        try:
            # Open files stay open, since make's job server is among them.
            process = subprocess.Popen(
                arguments, env=environment, stderr=descriptor, close_fds=False
            )
        except OSError as error:
            log.report(step.id, "ERROR", f"cannot run {command[0]}: {error.strerror}")
            status = _NOT_FOUND if isinstance(error, FileNotFoundError) else _CANNOT_RUN
        else:
            if watcher:
                watcher.started(process.pid)
            status = wait_for(process, readers)
        if watcher:
            watcher.stop(status)
    return status
