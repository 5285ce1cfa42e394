"""The options that commands share, and what they stand for."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from curator.analysis.naming import resolve
from curator.cli.settings import load_settings
from curator.cli.terminal import safe, say
from curator.formats.logs.timestamps import TimeReader
from curator.model.errors import BadInput
from curator.model.jsontext import storable_text
from curator.model.times import SECOND, now
from curator.store import Database, connect

Db = Annotated[
    str | None,
    typer.Option(
        envvar="CURATOR_DB", metavar="URL", help="The store: a path or URL. By default curator.db."
    ),
]
GraphUrl = Annotated[
    str | None,
    typer.Option(
        "--graph", envvar="CURATOR_GRAPH", metavar="URL", help="Keep the graph in another store."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
At = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="A name means the version that was current at this time."),
]
Limit = Annotated[int, typer.Option(min=0, metavar="N", help="At most this many. 0 is no limit.")]
NAME_HELP = "An id, prefixed name, label, file name or part of an id. - reads ids from stdin."

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_is_relative = re.compile(r"-?(?:\d{1,6}(?:\.\d+)? ?[smhdw] ?)+(?:ago)?").fullmatch


def open_store(db: str | None, graph: str | None, create: bool = False) -> Database:
    settings = load_settings()
    url, graph = db or settings.db, graph or settings.graph
    return connect(os.path.expanduser(url), graph and os.path.expanduser(graph), create=create)


@contextmanager
def usage(option: str) -> Iterator[None]:
    """Bad input in here is wrong usage."""
    try:
        yield
    except BadInput as error:
        raise typer.BadParameter(safe(str(error)), param_hint=option) from None


def read_time(text: str | None, option: str) -> int | None:
    if text is None:
        return None
    if text == "now" or _is_relative(text):
        parts = re.findall(r"([\d.]+) ?([smhdw])", text)
        return now() - round(sum(float(count) * _UNITS[unit] for count, unit in parts) * SECOND)
    time = TimeReader(load_settings().zone, now()).read(text)
    if time is None:
        hint = "Give one such as 2026-03-01, '2026-03-01 10:00', 2026-03-01T10:00Z or 2h."
        raise typer.BadParameter(f"{text!r} is not a time. {hint}", param_hint=option)
    return time


def read_pairs(pairs: list[str], option: str) -> list[tuple[str, str]]:
    parts = [storable_text(pair).partition("=") for pair in pairs]
    for pair, (name, equals, _) in zip(pairs, parts, strict=True):
        if not (name and equals):
            raise typer.BadParameter(f"{pair!r} is not KEY=VALUE.", param_hint=option)
    return [(name, value) for name, _, value in parts]


def resolve_names(database: Database, names: list[str], at: str | None) -> list[str]:
    """The id that each name means. Says so where a name has other versions."""
    time = read_time(at, "--at")
    ids = []
    for name in (name for given in names for name in (_from_stdin() if given == "-" else [given])):
        vertex, others, is_by_part = resolve(database.graph, name, time)
        if is_by_part:
            say(f"{name} is taken as part of the id {safe(vertex.id)}", "dim")
        if others:
            count = "1 other has" if len(others) == 1 else f"{len(others):,} others have"
            chosen = f"the one current at {at}" if at else "the latest"
            say(f"{name} is {chosen}: {vertex.id}", "dim")
            say(f"{count} this name. Choose with --at TIME, or give more of the path or id.", "dim")
        ids.append(vertex.id)
    return list(dict.fromkeys(ids))


def _from_stdin() -> Iterator[str]:
    """Ids one a line, or the lines that `curator find` prints, with or without --json."""
    for line in sys.stdin.buffer.read().decode("utf-8-sig", "backslashreplace").split("\n"):
        try:
            yield str(json.loads(line)["id"])
        except (KeyError, RecursionError, TypeError, ValueError):
            if line.strip():
                yield line.removesuffix("\r").partition("\t")[0]
