"""Links a watched Python program's `logging` records to its step.

A line on the command's stderr gets a tag, which Curator takes off again. A line in a log file gets
the link that Curator's own logger would give it. Any other output stays as it is, and Curator gets
a copy of the record.
"""

from __future__ import annotations

import _thread
import os
import stat
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from logging import Handler, Logger, LogRecord
    from typing import Any

    from . import Link

_LINK_FIELD, _MARKER = "prov_activity", "@prov: "
# These are where a record can go, besides a log file. A queue's listener handles it again.
_STDERR, _DATA, _QUEUE, _ELSEWHERE = "stderr", "a data file", "a queue", "elsewhere"


def install(link: Link) -> None:
    if "logging" in sys.modules:
        _Linker(link, sys.modules["logging"])
    else:
        sys.meta_path.insert(0, _OnImport(link))


class _OnImport:
    """Waits for the program to import `logging`."""

    def __init__(self, link: Link) -> None:
        self._link = link

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name != "logging":
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        spec: Any = next(filter(None, (each.find_spec(name, path) for each in others)), None)
        # A loader that is a class serves other modules too.
        if spec and spec.loader and not isinstance(spec.loader, type):
            run = spec.loader.exec_module

            def run_and_link(module: Any) -> None:
                run(module)
                if module.__name__ == "logging" and hasattr(module, "Handler"):
                    _Linker(self._link, module)

            spec.loader.exec_module = run_and_link
        return spec


class _Linker:
    """Wraps `Handler.format` and `Logger.callHandlers`."""

    def __init__(self, link: Link, logging: Any) -> None:
        self._link, self._plain = link, logging.Formatter("%(levelname)s:%(name)s:%(message)s")
        self._reported: set[tuple[str, str]] = set()
        # For each record that is being handled, the places that it has gone to so far.
        self._places: dict[tuple[int, int], set[str]] = {}
        format_record, call_handlers = logging.Handler.format, logging.Logger.callHandlers

        def format(handler: Handler, record: LogRecord) -> Any:
            text = format_record(handler, record)
            try:
                return self._linked(handler, record, text)
            except Exception:  # the program's own line matters more than its link
                return text

        def callHandlers(logger: Logger, record: LogRecord) -> None:
            key = _thread.get_ident(), id(record)
            places = self._places.setdefault(key, set())
            try:
                call_handlers(logger, record)
            finally:
                self._places.pop(key, None)
            self._went_to(places, record)

        logging.Handler.format, logging.Logger.callHandlers = format, callHandlers

    def _linked(self, handler: Handler, record: LogRecord, text: Any) -> Any:
        place = self._place_of(handler) if isinstance(text, str) else _ELSEWHERE
        is_own = _LINK_FIELD in record.__dict__ or _is_provenance(record)
        is_file = os.path.isabs(place)
        if is_file and not is_own and _may_be_data(place, record, text):
            place, is_file = _DATA, False
        if is_file or place == _STDERR:
            self._report("logs", place if is_file else "")
        if (places := self._places.get((_thread.get_ident(), id(record)))) is None:
            self._went_to({place}, record)
        else:
            places.add(place)
        if is_own or not (is_file or place == _STDERR):
            return text
        if is_file and "curator.emit.format_hook" in sys.modules and _curator_formats():
            record.__dict__[_LINK_FIELD] = self._link.step
            return text
        return self._suffixed(text) if is_file else self._tagged(record, text)

    def _place_of(self, handler: Handler) -> str:
        """Return the path of the handler's file, its stream's number, or another of the places."""
        if hasattr(handler, "queue"):
            return _QUEUE
        try:
            status = os.fstat(descriptor := handler.stream.fileno())  # type: ignore[attr-defined]
        except (AttributeError, OSError, ValueError):
            return _ELSEWHERE
        if stat.S_ISFIFO(status.st_mode) and status.st_ino == self._link.stderr:
            return _STDERR
        path = getattr(handler, "baseFilename", None)
        if path and stat.S_ISREG(status.st_mode):
            return str(path)
        return str(descriptor) if descriptor in (1, 2) else _ELSEWHERE

    def _went_to(self, places: set[str], record: LogRecord) -> None:
        """If the record missed stderr, send Curator a copy of it or the name of its log file."""
        if places and places <= {"1", "2", _ELSEWHERE}:
            self._copy(record, places - {_ELSEWHERE})
        elif _STDERR not in places:
            for path in filter(os.path.isabs, places):
                self._report("logs only", path)

    def _report(self, verb: str, path: str) -> None:
        if (verb, path) not in self._reported:
            self._reported.add((verb, path))
            self._link.send(verb, path and os.path.realpath(path))

    def _tagged(self, record: LogRecord, text: str) -> str:
        """Tag each line. The first gets the level too, if the format is the bare message."""
        is_bare = text.startswith(record.message) and record.levelname.isalpha()
        tag = f"\x1e{self._link.step}"
        first = f"{tag}{record.levelname.upper()[:12] if is_bare else ''}\x1f"
        return first + text.replace("\n", f"\n{tag}\x1f")

    def _suffixed(self, text: str) -> str:
        text, step = _defused(text), self._link.step
        if text.startswith('{"') and text.endswith("}") and "\n" not in text:
            return f'{text[:-1]},"{_LINK_FIELD}":"{step}"}}'
        first, newline, rest = text.partition("\n")
        return f"{first} [prov={step}]{newline}{rest}"

    def _copy(self, record: LogRecord, streams: set[str]) -> None:
        try:
            text = self._plain.format(record)
        except Exception:
            return
        self._report("logs", "")
        if not _is_provenance(record):
            first, newline, rest = _defused(text).partition("\n")
            own = record.__dict__.get(_LINK_FIELD)
            text = f"{first} [prov={own}]{newline}{rest}" if own else first + newline + rest
        self._link.send("record", text, *streams)


def _is_provenance(record: LogRecord) -> bool:
    return record.name.rpartition(".")[2] == "prov" and str(record.msg).startswith(_MARKER)


def _may_be_data(path: str, record: LogRecord, text: str) -> bool:
    """Return whether a handler may be writing a table, which a link would spoil."""
    header = text.partition(record.message)[0] if record.message in text[1:] else text
    is_bare = text == record.message or text.startswith(f"{record.message}\n")
    has_level = record.levelname.upper()[:4] in (text if text[:1] == "{" else header).upper()
    return is_bare or path.endswith((".csv", ".tsv")) or not has_level


def _curator_formats() -> bool:
    """Return whether Curator's logger has wrapped `Handler.format`, and so will add the link."""
    return hasattr(sys.modules["logging"].Handler.format, "__wrapped__")


def _defused(text: str) -> str:
    """Keep a user's text from passing for provenance or for a link."""
    return text.replace("@prov:", "@prov%3A").replace("[prov=", "[prov%3D")
