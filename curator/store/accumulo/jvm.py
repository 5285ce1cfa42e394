"""Starts the Java virtual machine that runs Accumulo's client, and calls it with a deadline."""

import os
import threading
from collections.abc import Callable, Generator
from contextlib import closing
from functools import cache, partial
from typing import Any, TypeVar

import jpype

from curator.store.errors import StoreError

T = TypeVar("T")

_OPTIONS = (
    # Signals stay with Python.
    "-Xrs",
    # The client mostly waits and copies bytes, so a quick start and a small heap matter most.
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-Xms64m",
    # Standard output carries Curator's answers, and failures reach the user as errors.
    "-XX:+DisplayVMOutputToStderr",
    "-Xlog:disable",
    "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider",
    "-Dslf4j.internal.verbosity=ERROR",
)
_NEEDED = {
    "Accumulo": "org.apache.accumulo.core.client.Accumulo",
    "Hadoop": "org.apache.hadoop.io.Text",
    "ZooKeeper": "org.apache.zookeeper.ZooKeeper",
}
# How long a call waits for an overdue one to end before it fails too.
_GRACE_SECONDS = 1
# Making or emptying a table waits for the manager, and gets this many times as long.
_SLOW = 10
_starting = threading.Lock()


class JavaFailure(Exception):
    """A call failed or ran out of time. The message gives the cause."""


def start() -> None:
    """Start the virtual machine, unless it is running, and check that it has the client's jars."""
    with _starting:
        if not jpype.isJVMStarted():
            try:
                jpype.startJVM(*_OPTIONS, interrupt=False)
            except (OSError, RuntimeError, ValueError) as error:
                raise StoreError(
                    f"The accumulo store cannot start Java ({str(error).partition('. ')[0]}). "
                    "Install Java 11 or later, or set JAVA_HOME."
                ) from error
            java("java.lang.System").setOut(java("java.lang.System").err)
    for product, name in _NEEDED.items():
        try:
            java(name)
        except (TypeError, jpype.JException) as error:
            state = "lacks some of" if os.environ.get("CLASSPATH") else "is not set. It must name"
            raise StoreError(
                f"CLASSPATH {state} the jars of {product}'s client, which the accumulo store "
                "needs. docs/backends.md says how to get them."
            ) from error


@cache
def java(name: str) -> Any:
    """Return the Java class that has this full name."""
    return jpype.JClass(name)


def accumulo(name: str) -> Any:
    """Return a class of Accumulo's client, such as `data.Range`."""
    return java(f"org.apache.accumulo.core.{name}")


def byte_array(data: bytes) -> Any:
    """Return a Java `byte[]`. JPype cannot choose between a method's overloads for `bytes`."""
    return jpype.JArray(jpype.JByte)(data)


def text(data: bytes) -> Any:
    return java("org.apache.hadoop.io.Text")(byte_array(data))


class Caller:
    """Runs each call in a thread of its own, and gives up on one that makes no progress.

    In an outage, Accumulo's client retries for ever and ignores interruption. While such a call
    is still trying, later ones fail at once. So threads do not pile up, and a late write cannot
    land after a newer one.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._overdue: set[threading.Thread] = set()

    def start(self, steps: Generator[T], is_slow: bool) -> Callable[[], list[T]]:
        """Start a generator, and return a function that waits for all that it yields.

        Each item has the whole time limit.
        """
        for late in list(self._overdue):
            late.join(_GRACE_SECONDS)
            if late.is_alive():
                raise _silence(self._seconds)
            self._overdue.discard(late)
        call = _Call(steps)
        call.start()
        return partial(self._wait, call, self._seconds * (_SLOW if is_slow else 1))

    def _wait(self, call: "_Call", seconds: float) -> list[Any]:
        try:
            done = -1
            while call.is_alive() and done < len(call.results):
                done = len(call.results)
                call.join(seconds)
        finally:
            if is_overdue := call.is_alive():
                call.is_wanted = False
                self._overdue.add(call)
        if failure := _silence(seconds) if is_overdue else call.failure:
            raise failure
        return call.results


def _silence(seconds: float) -> JavaFailure:
    return JavaFailure(f"it has not answered for {seconds:g} seconds")


class _Call(threading.Thread):
    def __init__(self, steps: Generator[Any]) -> None:
        super().__init__(daemon=True)
        self._steps, self.is_wanted = steps, True
        self.results: list[Any] = []
        self.failure: Exception | None = None

    def run(self) -> None:
        try:
            self._collect()
        finally:
            # Java would keep a record of every thread that ever called it.
            java("java.lang.Thread").detach()

    def _collect(self) -> None:
        try:
            with closing(self._steps):
                for result in self._steps:
                    self.results.append(result)
                    if not self.is_wanted:
                        break
        except jpype.JException as error:
            self.failure = JavaFailure(_cause_of(error))
        except Exception as error:
            self.failure = error


def _cause_of(error: Any) -> str:
    """Return one line that says what went wrong, from the exception that says it best."""
    chain = list(java("com.google.common.base.Throwables").getCausalChain(error))
    for each in chain:
        if isinstance(each, accumulo("client.AccumuloSecurityException")):
            if each.getSecurityErrorCode().name() == "BAD_CREDENTIALS":
                return "the user or the password is wrong"
            chain = [each]
    said = [each.getMessage() for each in chain if each.getMessage()]
    return str(said[-1] if said else chain[-1].getClass().getSimpleName()).partition("\n")[0]
