"""Formats the exceptions that loggers write as data, much as their languages print them."""

from collections.abc import Iterator
from textwrap import indent
from typing import Any

import msgspec

from curator.model.event import TRACEBACK

_CAUSED = "The above exception was the direct cause of the following exception:"
_DURING = "During handling of the above exception, another exception occurred:"


class _Frame(msgspec.Struct):
    filename: str
    lineno: int
    name: str
    locals: dict[str, Any] | None = None


class _Stack(msgspec.Struct):
    exc_type: str
    exc_value: str
    frames: list[_Frame]
    exc_notes: list[str] = []
    # Whether this is the `__cause__` of the stack that is listed before it.
    is_cause: bool = False
    exceptions: list[list["_Stack"]] = []


def traceback_text(value: object) -> str | None:
    """Format structlog's stacks, which have the last exception first, or else return None."""
    try:
        stacks = msgspec.convert(value, list[_Stack], strict=False)
    except msgspec.ValidationError:
        return None
    return "\n".join(_lines(stacks)) or None


def _lines(stacks: list[_Stack]) -> Iterator[str]:
    for stack in reversed(stacks):
        yield TRACEBACK
        for frame in stack.frames:
            yield f'  File "{frame.filename}", line {frame.lineno}, in {frame.name}'
            yield from (f"    {name} = {value}" for name, value in (frame.locals or {}).items())
        yield f"{stack.exc_type}: {stack.exc_value}".removesuffix(": ")
        yield from stack.exc_notes
        yield from (indent("\n".join(_lines(member)), "    ") for member in stack.exceptions)
        if stack is not stacks[0]:
            yield f"\n{_CAUSED if stack.is_cause else _DURING}\n"


def stack_text(value: object) -> str | None:
    """Format an exception of log4j 2, Logback, Monolog or zerolog, or else return None."""
    match value:
        case {"name": str(), "extendedStackTrace": str(text)}:
            return text
        case {"name": str(), "commonElementCount": _} | {"className": str(), "stepArray": _}:
            return "\n".join(_java_lines(value, "", ""))
        case {"class": str(), "file": str()}:
            return "\n".join(_php_lines(value, ""))
        case [{"func": _, "source": _}, *_]:
            return "\n".join(
                f"{frame.get('func')}\n\t{frame.get('source')}:{frame.get('line')}"
                for frame in _objects(value)
            )
    return None


def _java_lines(thrown: Any, margin: str, caption: str) -> Iterator[str]:
    yield margin + caption + _heading(thrown.get("name") or thrown.get("className"), thrown)
    for frame in _objects(thrown.get("extendedStackTrace")):
        yield margin + _java_frame(*map(frame.get, ("class", "method", "file", "line")))
    for frame in _objects(thrown.get("stepArray")):
        parts = map(frame.get, ("className", "methodName", "fileName", "lineNumber"))
        yield margin + _java_frame(*parts)
    for suppressed in _objects(thrown.get("suppressed")):
        yield from _java_lines(suppressed, f"{margin}\t", "Suppressed: ")
    if isinstance(cause := thrown.get("cause"), dict):
        yield from _java_lines(cause, margin, "Caused by: ")


def _java_frame(owner: object, method: object, file: object, line: object) -> str:
    place = f"{file}:{line}" if isinstance(line, int) and line > 0 else file or "Unknown Source"
    return f"\tat {owner}.{method}({place})"


def _php_lines(thrown: Any, caption: str) -> Iterator[str]:
    yield f"{caption}{_heading(thrown.get('class'), thrown)} in {thrown.get('file')}"
    if isinstance(trace := thrown.get("trace"), list):
        yield from (f"#{number} {frame}" for number, frame in enumerate(trace))
    if isinstance(previous := thrown.get("previous"), dict):
        yield from _php_lines(previous, "Caused by: ")


def _heading(name: object, thrown: dict[str, Any]) -> str:
    return f"{name}: {thrown['message']}" if thrown.get("message") else str(name)


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
