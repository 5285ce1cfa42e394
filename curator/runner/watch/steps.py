"""Writes the watched programs as steps, with their files."""

import os
import signal
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from curator.emit.logger import ProvenanceLogger
from curator.emit.observed_files import entity_of, state_of
from curator.emit.runtime.description import describe
from curator.emit.steps.step import exit_of
from curator.model.prov import vocabulary as term
from curator.model.prov.edges import Record
from curator.model.prov.relations import Used, WasAssociatedWith, WasGeneratedBy, WasInformedBy
from curator.model.prov.vertices import Activity, Entity, service_agent
from curator.model.times import now, to_iso
from curator.runner.log import RunLog
from curator.runner.outcomes import exit_status_of, failure_of
from curator.runner.watch.files import Files
from curator.runner.watch.pipes import Pipes
from curator.runner.watch.programs import Program
from curator.runner.watch.python_programs import without_hook
from curator.runner.watch.roles import program_file
from curator.runner.watch.shown_commands import command_of
from curator.runner.watch.versions import Version

# For these, a status of 1 is an answer: nothing matched, or the files differ.
_ANSWER_WITH_1 = frozenset({"grep", "egrep", "fgrep", "zgrep", "rg", "diff", "cmp"})
_RECORDS_AT_ONCE = 300
_DIGEST_LETTERS = len("sha256:") + 12


class Steps:
    """Logs a script's start and end as they happen, and all else when the command ends.

    Only then is it known which files were temporary, and what the others are called.
    """

    def __init__(self, root: Program, prov: ProvenanceLogger, log: RunLog) -> None:
        self._prov, self._log = prov, log
        # The step that each written program is nested in.
        self._outer: dict[Program, Program | None] = {root: None}
        self._exited = {root}
        self._commands: dict[Program, str] = {}
        self._found: set[Program] = set()

    def nearest(self, program: Program) -> Program:
        """Return the program's own step, or else the enclosing one, and log its start once."""
        step = next(each for each in (program, *program.ancestors()) if self._is_step(each))
        if step not in self._outer and step.parent:
            self._outer[step] = self.nearest(step.parent)
            self._write_start(step)
        return step

    def ended(self, program: Program) -> None:
        if program in self._outer and program not in self._exited:
            self._exited.add(program)
            self._write([_exit_of(program)], program.ended or now())

    def write_all(self, programs: list[Program], files: Files, pipes: Pipes) -> None:
        kept = {v for p in programs for v in (*p.inputs, *p.outputs) if _is_data(v)}
        informants = defaultdict[Program, set[Program]](set)
        for program in programs:
            # A temporary file carries lineage as a pipe does.
            informants[program] = {v.maker for v in program.inputs if v.maker and v not in kept}
            self._found |= informants[program]
            if not kept.isdisjoint(program.outputs):
                self._found.add(program)
        self._found |= pipes.connected(self._is_step)
        steps = sorted(filter(self._is_step, {*programs, *self._found}), key=lambda p: p.started)
        for reader, writer in pipes.flows(set(steps)):
            informants[reader].add(writer)
        feeding = set().union(*informants.values())
        for step in map(self.nearest, steps):
            # A job that has no output of its own stands for the work of its steps.
            outer = self._outer[step]
            if outer and outer not in feeding and kept.isdisjoint(outer.outputs):
                informants[outer].add(step)
        for step in steps:
            self.ended(step)
            others = sorted(each.id for each in informants[step] - {step})
            records = [
                Activity(step.id, attributes=self._what_ran(step)),
                *(WasInformedBy(step.id, id) for id in others),
                *_file_records(step, kept, files),
            ]
            self._write(records, step.ended or now())

    def _is_step(self, program: Program) -> bool:
        return program.is_step_by_now or program in self._found or program in self._outer

    def _write_start(self, step: Program) -> None:
        self._commands[step] = command_of(step)
        outer, agent = self._outer[step], service_agent(self._log.service)
        attributes = {
            term.LABEL: step.name,
            term.START_TIME: to_iso(step.started),
            term.SERVICE: self._log.service,
            term.HOST: self._log.host,
            term.PARENT: outer and outer.id,
            term.COMMAND: self._commands[step],
        }
        records = Activity(step.id, attributes=attributes), agent, WasAssociatedWith(step.id, agent)
        self._write(records, step.started)

    def _what_ran(self, step: Program) -> dict[str, object]:
        packages, executable = step.packages, step.launch.executable
        is_built_here = program_file(step) == executable and executable in step.sources
        if not ("python" in packages or is_built_here) and (state := state_of(executable)):
            packages = packages | {
                os.path.basename(executable): str(state.version)[:_DIGEST_LETTERS]
            }
        command = self._commands.pop(step, None) or command_of(step)
        environment = without_hook(step.launch.environment)
        found = describe(list(step.sources.values()), packages, environment, command)
        return found | {term.LOG_FILE: sorted(step.log_files)}

    def _write(self, records: Iterable[Record], time: int) -> None:
        remaining = iter(records)
        with self._log.dated(time):
            while some := list(islice(remaining, _RECORDS_AT_ONCE)):
                self._prov.log(*some)


def _is_data(version: Version) -> bool:
    """Return whether the version is worth an entity, and is no temporary file or unread log."""
    if not version.maker:
        return True
    is_wanted = version.is_read or not version.is_log
    return bool(is_wanted and version.state.version and os.path.exists(version.path))


def _file_records(step: Program, kept: set[Version], files: Files) -> Iterable[Record]:
    def described(version: Version) -> Entity:
        statistics = {} if files.profiler.is_one_of_many(version.path) else version.statistics
        return entity_of(version.path, version.state, statistics)

    for version, time in step.inputs.items():
        if version in kept:
            yield from (entity := described(version), Used(step.id, entity, to_iso(time)))
    for version in step.outputs:
        if version in kept:
            time = min(version.made, step.ended or version.made)
            yield from (entity := described(version), WasGeneratedBy(entity, step.id, to_iso(time)))


def _exit_of(step: Program) -> Activity:
    if (status := step.status) is None:
        return Activity(step.id)
    # A program whose reader has had enough, as `head` has, ends by SIGPIPE.
    is_fine = status == -signal.SIGPIPE or (status == 1 and step.name in _ANSWER_WITH_1)
    record = exit_of(step.id, None if is_fine else failure_of(status))
    record.set_attribute(term.END_TIME, to_iso(step.ended or now()))
    record.set_attribute(term.EXIT_STATUS, exit_status_of(status))
    return record
