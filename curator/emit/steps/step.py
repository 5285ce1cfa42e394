"""A running activity."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from contextvars import Token
from functools import partial
from types import EllipsisType
from typing import Any, Self

from curator.emit.faults import StepFailure, exception_text, warn, warn_of
from curator.emit.line_links import mark_exception
from curator.emit.safe_records import safe_exception_text
from curator.emit.steps.context import Function, current, current_activity
from curator.emit.steps.decorator import decorate
from curator.emit.steps.entities import Entities, entities_of, listed
from curator.emit.steps.nested_records import PARENT_VARIABLE, Nest
from curator.emit.steps.observers import Observer, unlogged
from curator.emit.steps.outputs import OutputFiles
from curator.emit.steps.spans import current_span
from curator.emit.steps.usual_lines import UsualLines
from curator.emit.tracebacks import traceback_records
from curator.model.ids import new_id
from curator.model.notations.names import decode_name, encode_name
from curator.model.prov import vocabulary as term
from curator.model.prov.edges import Record
from curator.model.prov.relations import (
    Used,
    WasAssociatedWith,
    WasDerivedFrom,
    WasGeneratedBy,
    WasInformedBy,
)
from curator.model.prov.vertices import Activity, Vertex, service_agent
from curator.model.text.credentials import masked, may_hold_credentials
from curator.model.text.marker_escapes import defused
from curator.model.times import SECOND, now, to_iso

_PROGRESS_INTERVAL = SECOND

_services: dict[str, "ServiceContext"] = {}
# Each of these functions returns extra attributes for a step as it starts.
attribute_sources: set[Callable[[], Mapping[str, object]]] = set()


class ServiceContext:
    """The service that runs the steps, and the functions that write their lines."""

    def __init__(
        self,
        name: str,
        host: str,
        log: Callable[..., None],
        log_words: Callable[[Mapping[str, object]], None],
    ) -> None:
        self.name = name
        self.log, self.log_words = log, log_words
        # The quick way to write the commonest lines, where the logger's options allow it.
        self.usual_lines: UsualLines | None = None
        self.attributes = {term.SERVICE: name, term.HOST: host}
        # Returns the attribute that names the code, packages and environment of this process.
        self.runtime: Callable[[], Mapping[str, object]] = dict
        self.agent = service_agent(name)
        # The ids of the activity around this process and of the checkpoint of its inputs.
        self.parent = list(map(decode_name, os.environ.get(PARENT_VARIABLE, "").split()))
        _services[name] = self


class Step:
    """One attempt at some work. `ProvenanceLogger.activity` makes these."""

    def __init__(
        self,
        service: ServiceContext | None,
        name: str,
        used: Sequence[object],
        attributes: Mapping[str, object] | None,
        parent: "Step | str | EllipsisType | None",
        id: str | None,
    ) -> None:
        self.id = defused(masked(str(id))) if id else new_id()
        self.name = str(name)
        self._service = service
        self._log = service.log if service else _no_logger
        is_plain_id = not id or (self.id and not may_hold_credentials(self.id))
        self._usual = service.usual_lines if service and is_plain_id else None
        self._inputs = used
        self._files = OutputFiles()
        self._observers: dict[type, Observer] = {}
        self._attributes = attributes
        self._parent = parent
        self._new_attempt = partial(Step, service, name, self._inputs, attributes, parent, id)
        self._nest = Nest(self.id, self.name)
        self._started = 0
        self._running_in: int | None = None
        self._token: Token[Step | None] | None = None
        self._outer: Step | None = None
        self._span: str | None = None
        self._has_ended = False
        self._progress_at = 0
        self._pending_progress: Mapping[str, object] | None = None

    def start(self) -> Self:
        """Write the entry line and make this the current activity."""
        if self._running_in is not None:
            return self
        if self._started:
            self.id = self._new_attempt().id
            self._nest, self._has_ended = Nest(self.id, self.name), False
        # The first step of a process must not look slow for the time that this takes.
        runtime = self._service.runtime() if self._service else {}
        self._started, self._running_in = now(), os.getpid()
        self._outer = current_activity()
        self._token = current.set(self)
        try:
            self._log_entry(runtime)
        except Exception as error:
            warn_of(f"the start of {self.name!r} was not logged", error)
        return self

    def used(self, *entities: Entities) -> None:
        """Record inputs: entities, their ids, or paths and open files."""
        inputs, time = entities_of(listed(entities)), to_iso(now())
        new = self._note_use(inputs)
        if not (new == inputs and self._usual and self._usual.entities("used", self.id, time, new)):
            self._log(*self._use_records(inputs, new, time))

    def generated(self, *entities: Entities, derived_from: Entities = ()) -> None:
        """Record outputs, and which inputs in particular they were made from."""
        given = (derived_from,)
        del derived_from  # `listed` counts the references to it
        if outputs := entities_of(listed(entities)):
            self._files.note(outputs, sources := entities_of(listed(given)))
            self._derive(outputs, sources)

    def progress(self, done: float, total: float | None = None, note: str | None = None) -> None:
        """Say how far the work has come. Call it as often as you like: it writes once a second."""
        self._pending_progress = {"activity": self.id, "done": done, "total": total, "note": note}
        if done == total or not 0 <= now() - self._progress_at < _PROGRESS_INTERVAL:
            self._write_progress()

    def end(self, error: BaseException | None = None) -> None:
        """Write the exit line, as failed if there is an error. Only the first call counts."""
        running_in, self._running_in = self._running_in, None
        if running_in is None:
            return
        self._leave_context()
        if running_in != os.getpid():  # an exiting fork must not end its parent's step
            return
        if self._pending_progress:
            self._write_progress()
        while self._observers:
            self._observers.popitem()[1].finish()
        for output, sources in self._files.changed():
            self._derive([output], sources)
        failure = error if error is not None and _is_failure(error) else None
        if failure is not None:
            mark_exception(failure, self.id, self._started)
            # This has a line of its own, so that the exit still fits in one.
            if records := traceback_records(failure, self.id):
                self._log(*records)
        links = self._nest.finish()
        usual = self._usual if failure is None and not links else None
        if not (usual and usual.exit(self.id, to_iso(now()))):
            self._log(exit_of(self.id, failure), *links)

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self.end(error)

    async def __aenter__(self) -> Self:
        return self.start()

    async def __aexit__(self, _type: object, error: BaseException | None, _trace: object) -> None:
        self.end(error)

    def __call__(self, function: Function) -> Function:
        return decorate(function, self._new_attempt)

    def __reduce__(self) -> tuple[Any, ...]:
        # The other process gets what it needs to link lines to this step and to nest in it.
        trigger, records = self._nest.trigger()
        self._log(*records)
        return _unpickle, (self._service and self._service.name, self.name, self.id, trigger)

    def __repr__(self) -> str:
        return f"<Step {self.name!r} {self.id}>"

    def _as_parent(self) -> str:
        """Return the value of `CURATOR_PARENT` that nests a child process in this step."""
        trigger, records = self._nest.trigger()
        self._log(*records)
        return " ".join(map(encode_name, filter(None, (self.id, trigger))))

    def _send(self, message: Vertex) -> None:
        """Record a message as an output that derives from all the step's inputs so far."""
        sources, records = self._nest.sources()
        records += [WasDerivedFrom(message, id, attributes={term.INFERRED: True}) for id in sources]
        self._log(*self._generation([message]), *records)

    def _derive(self, outputs: list[Vertex], sources: Sequence[Vertex]) -> None:
        time, links = to_iso(now()), self._nest.generate([output.id for output in outputs])
        usual = None if sources or links else self._usual
        if usual and usual.entities("wasGeneratedBy", self.id, time, outputs):
            return
        derivations = [WasDerivedFrom(output, source) for output in outputs for source in sources]
        self._log(*self._generation_records(outputs, time), *links, *sources, *derivations)

    def _write_progress(self) -> None:
        words, self._pending_progress, self._progress_at = self._pending_progress, None, now()
        if words and self._service:
            self._service.log_words(words)

    def _log_entry(self, runtime: Mapping[str, object]) -> None:
        attributes: dict[str, object] = {}
        links: list[Record] = []
        if nest := self._nest_of_parent():
            attributes[term.PARENT] = nest.id
            links += self._nest.begin(nest)
        # If the enclosing step began in the same span, the span already leads here through it.
        self._span = current_span()
        if self._span and self._span != (self._outer and self._outer._span):
            attributes.setdefault(term.PARENT, self._span if self._parent is ... else None)
            links.append(WasInformedBy(self._span, self.id))
        for source in attribute_sources:
            attributes.update(source())
        if self._attributes:
            attributes.update(self._attributes)
        inputs, time = entities_of(self._inputs), to_iso(self._started)
        new = self._note_use(inputs)
        usual, digest = None if links or new != inputs else self._usual, runtime.get(term.RUNTIME)
        if usual and usual.entry(self.id, self.name, time, digest, attributes, inputs):
            return
        given: dict[str, object] = {term.LABEL: self.name, term.START_TIME: time, **runtime}
        if service := self._service:
            given |= service.attributes
            links[:0] = service.agent, WasAssociatedWith(self.id, service.agent)
        activity = Activity(self.id, attributes=given | attributes)
        self._log(activity, *links, *self._use_records(inputs, new, None))

    def _nest_of_parent(self) -> Nest | None:
        if parent := (self._outer if self._parent is ... else self._parent):
            return parent._nest if isinstance(parent, Step) else Nest(str(parent), "")
        if self._parent is ... and self._service and (outer := self._service.parent):
            return Nest(outer[0], "", *outer[1:2])
        return None

    def _generation(self, outputs: list[Vertex]) -> list[Record]:
        """Note these outputs, and return their records."""
        records = self._generation_records(outputs, to_iso(now()))
        return records + self._nest.generate([output.id for output in outputs])

    def _generation_records(self, outputs: list[Vertex], time: str) -> list[Record]:
        return [*outputs, *(WasGeneratedBy(output, self.id, time) for output in outputs)]

    def _usage(self, inputs: list[Vertex], time: str) -> list[Record]:
        """Note these inputs, and return their records."""
        return self._use_records(inputs, self._note_use(inputs), time)

    def _note_use(self, inputs: list[Vertex]) -> Sequence[Vertex]:
        """Note these inputs, and return those whose use is not yet logged."""
        self._nest.use([entity.id for entity in inputs])
        return unlogged(self, inputs)

    def _use_records(
        self, inputs: list[Vertex], new: Sequence[Vertex], time: str | None
    ) -> list[Record]:
        """Return the inputs, and an edge for each new one. No `time` means at the step's start."""
        return [*inputs, *(Used(self.id, entity, time) for entity in new)]

    def _leave_context(self) -> None:
        token, self._token, self._has_ended = self._token, None, True
        # A chain of ended steps would keep them all in memory.
        while self._outer is not None and self._outer._has_ended:
            self._outer = self._outer._outer
        if token and current.get() is self:
            with suppress(ValueError):  # it may end in a copy of the context that it began in
                current.reset(token)


def exit_of(id: str, failure: BaseException | None) -> Activity:
    """Return the record that ends an activity now, with its status and any exception."""
    outcome = {term.END_TIME: to_iso(now()), term.STATUS: "ok"}
    if failure is not None:
        kind = failure.kind if isinstance(failure, StepFailure) else type(failure).__name__
        outcome[term.STATUS], outcome[term.EXCEPTION_TYPE] = "failed", kind
        outcome[term.EXCEPTION_TEXT] = safe_exception_text(exception_text(failure))
    return Activity(id, attributes=outcome)


def _is_failure(error: BaseException) -> bool:
    if isinstance(error, SystemExit):
        return error.code not in (None, 0)
    return not isinstance(error, GeneratorExit)


def _unpickle(service: str | None, name: str, id: str, trigger: str | None) -> Step:
    step = Step(_services.get(service or ""), name, (), None, None, id)
    step._nest = Nest(id, name, trigger)
    return step


def _no_logger(*records: Record) -> None:
    if records:
        warn("provenance was not logged: this process has no ProvenanceLogger for the service")
