"""Finds the exception that ended a Spark application, in its driver's log.

The listener reports every application as complete, and often the query that failed too.
"""

import re
from collections.abc import Collection, Iterable
from itertools import islice
from typing import NamedTuple

from curator.analysis.baseline.spark_lines import is_spark_run
from curator.analysis.descriptions import first_line
from curator.analysis.runs.steps import start_of
from curator.formats.openlineage.spark import cause_in
from curator.model.event import TRACEBACK, Event
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import PARENT
from curator.model.times import SECOND
from curator.store import Database, LogFilter
from curator.store.log_store import EventReader

_MOST_ERRORS, _MOST_QUERIES = 5000, 100
_WRAPPERS = "Py4JJavaError", "PythonException"

# Only the traceback of the script itself begins in a module. A task's begins in Spark's worker.
_script_traceback = re.compile(
    rf'^{re.escape(TRACEBACK)}\n  File "[^\n]*, in (?:<module>|_run_module_as_main)$', re.MULTILINE
).search
_after_frames = re.compile(r"\n(?=\S)").search
_main_thread = re.compile(r'^Exception in thread "main" (?=\S)', re.MULTILINE).search
# Py4J puts a line of its own before Java's exception.
_without_py4j = re.compile(r"\Apy4j\.protocol\.Py4JJavaError: [^\n]*+\n: ").sub
_exception = re.compile(r"(?:[\w$]++\.)*+([\w$]++):? ?+(.*)", re.DOTALL).match


class Crash(NamedTuple):
    # The exception's class, and the first line of what it says.
    error: str
    text: str
    # The lines that hold it. A traceback has no header, so it may end an unrelated line.
    events: list[Event]

    @property
    def summary(self) -> str:
        return f"{self.error}: {first_line(self.text, 160)}".removesuffix(": ")


def may_have_crashed(run: Vertex) -> bool:
    return is_spark_run(run) and run.status == "ok"


def crashes_of(database: Database, runs: Iterable[Vertex]) -> dict[str, Crash]:
    """Return the crash of each of these that is reported as complete, but ended in an exception."""
    ids = [run.id for run in runs if may_have_crashed(run)]
    if not (found := last_crashes(database.logs, ids) if ids else {}):
        return {}
    queries = database.graph.samples(PARENT, found, _MOST_QUERIES)

    def is_outlived(id: str) -> bool:
        # The log's times are cut to whole seconds.
        after = (found[id].events[0].time or 0) + SECOND
        return any(start_of(query) >= after for query in queries.get(id, ()))

    return {id: crash for id, crash in found.items() if not is_outlived(id)}


def last_crashes(logs: EventReader, applications: Collection[str]) -> dict[str, Crash]:
    """Return the last exception that reached the top of each application's program."""
    found: dict[str, Crash] = {}
    where = LogFilter(activities=applications, level="ERROR")
    for event in islice(logs.events(where, newest_first=True), _MOST_ERRORS):
        if (id := event.activity or "") not in found and _raised(event.message):
            events = [event, *_cause_after(logs, event)]
            if said := _exception(_raised("\n".join(each.message for each in events))):
                text = str(cause_in(said[2])).partition("\n")[0].strip()
                found[id] = Crash(said[1], text, events)
    return found


def _cause_after(logs: EventReader, event: Event) -> list[Event]:
    """Return the next event if it holds what Java or a task raised, which PySpark only wraps."""
    if not _raised(event.message).partition(":")[0].endswith(_WRAPPERS):
        return []
    after = LogFilter(activities=[event.activity or ""], after=(event.time or 0, event.id or 0))
    return [e for e in islice(logs.events(after), 1) if e.message.startswith((TRACEBACK, ": "))]


def _raised(text: str) -> str:
    """Return the text from the exception's name on, or "" if the program did not raise one."""
    if main := _main_thread(text):
        return text[main.end() :]
    if not _script_traceback(text):
        return ""
    # The last traceback is the one raised. For a Python function that a task ran, it is the cause.
    frames = text.rpartition(TRACEBACK)[2]
    end = _after_frames(frames)
    return _without_py4j("", frames[end.end() :]) if end else ""
