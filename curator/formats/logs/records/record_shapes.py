"""Works out from a record's keys where its parts are. One source repeats the same keys."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from curator.formats.logs.records.json_formats import JsonFormat, built_in_formats, usual_keys
from curator.formats.logs.records.json_keys import PARTS, JsonKeys
from curator.formats.logs.records.record_levels import level_reader

_DOCKER_KEYS = frozenset({"log", "stream", "time"})
_PIECE_KEYS = frozenset({"logtag", "_p", "partial_last"})
_BUILT_IN_PARTS = ("logger", "python_level", "context", "template", "stream")
_NO_FORMAT = JsonFormat()


@dataclass(slots=True, frozen=True)
class Shape:
    """For each part, the keys that may hold it, spelt as the record spells them."""

    format: JsonFormat
    message: tuple[str, ...]
    template: tuple[str, ...]
    time: tuple[str, ...]
    level: tuple[str, ...]
    python_level: tuple[str, ...]
    service: tuple[str, ...]
    logger: tuple[str, ...]
    host: tuple[str, ...]
    activity: tuple[str, ...]
    context: tuple[str, ...]
    exception: tuple[str, ...]
    trace_id: tuple[str, ...]
    span_id: tuple[str, ...]
    stream: tuple[str, ...]
    # The keys of `exception` that never hold anything else.
    sure_exceptions: frozenset[str]
    # These keys stay among the fields after they are read.
    kept: frozenset[str]
    time_formats: dict[str, str]
    read_level: Callable[[Any], str | None]
    has_level: bool
    is_docker: bool
    marks_pieces: bool


def shape_of(record: dict[str, Any], own: Sequence[JsonKeys]) -> Shape:
    """Return the shape of a record, given the user's own tables of keys."""
    return _shape_of_keys(tuple(record), *own)


@lru_cache(maxsize=32)
def _shape_of_keys(keys: tuple[str, ...], *own: JsonKeys) -> Shape:
    # Records whose other fields vary still share a shape.
    known = _known_keys(*own)
    is_docker = set(keys) - {"attrs"} == _DOCKER_KEYS
    return _shape(frozenset([key for key in keys if key.lower() in known]), is_docker, own)


@lru_cache(maxsize=8)
def _known_keys(*own: JsonKeys) -> frozenset[str]:
    """Return each top-level key that can affect a shape, in lower case."""
    formats = (usual_keys(), *built_in_formats())
    lists = [each.keys_of(part) for each in formats for part in _BUILT_IN_PARTS]
    for table in (*own, *formats):
        lists += [*table.conditions, *map(table.keys_of, PARTS)]
    paths = {path.lower() for keys in lists for path in keys}
    return _PIECE_KEYS | paths | {path.partition(".")[0] for path in paths}


@lru_cache(maxsize=512)
def _shape(keys: frozenset[str], is_docker: bool, own: tuple[JsonKeys, ...]) -> Shape:
    usual = usual_keys()
    tables = [table for table in own if _meets(table.conditions, keys)]
    format = next((each for each in built_in_formats() if _is_of(each, keys, tables)), _NO_FORMAT)
    any_case = format.any_case or (format is _NO_FORMAT and _differs_in_case(keys))

    def built_in(part: str, any_case: bool = False) -> tuple[str, ...]:
        return _present(format.keys_of(part) or usual.keys_of(part), keys, any_case)

    def named(part: str) -> tuple[str, ...]:
        return _present((key for table in tables for key in table.keys_of(part)), keys)

    def either(part: str) -> tuple[str, ...]:
        return named(part) + built_in(part, any_case)

    levels = either("level")
    labels = [key for part in ("level", "service", "host") for key in format.keys_of(part)]
    words = {
        written.lower(): level
        for table in (usual, format, *reversed(tables))
        for written, level in table.levels.items()
    }
    return Shape(
        format,
        message=either("message"),
        template=built_in("template"),
        time=either("time"),
        level=levels,
        python_level=built_in("python_level"),
        service=either("service"),
        logger=built_in("logger"),
        host=either("host"),
        activity=named("activity") + built_in("activity"),
        context=built_in("context"),
        exception=either("exception"),
        trace_id=named("trace_id"),
        span_id=named("span_id"),
        stream=built_in("stream", any_case),
        sure_exceptions=frozenset([*named("exception"), *format.keys_of("exception")]),
        kept=frozenset(_present(labels, keys, any_case) if format.wraps else ()),
        time_formats={
            key: table.time_format
            for table in reversed(tables)
            for key in table.keys_of("time")
            if table.time_format
        },
        read_level=level_reader(words),
        has_level=not keys.isdisjoint(levels),
        is_docker=is_docker,
        marks_pieces=not keys.isdisjoint(_PIECE_KEYS),
    )


def _is_of(format: JsonFormat, keys: frozenset[str], own: list[JsonKeys]) -> bool:
    if format.any_case:
        keys = keys.union(map(str.lower, keys))
    tables = (usual_keys(), *own)
    excluded = [key for part in format.unless for table in tables for key in table.keys_of(part)]
    if "level" in format.unless:
        excluded += usual_keys().keys_of("python_level")
    return _meets(format.conditions, keys) and keys.isdisjoint(excluded)


def _meets(conditions: list[list[str]], keys: frozenset[str]) -> bool:
    return not any(map(keys.isdisjoint, conditions))


def _differs_in_case(keys: frozenset[str]) -> bool:
    """Return whether this is a log record whose keys are the usual ones in another letter case.

    In a record that has them as they are usually spelt, a key such as `Host` is only a field.
    """
    messages, times, levels = map(usual_keys().keys_of, ("message", "time", "level"))
    is_usual = not keys.isdisjoint(messages) and not keys.isdisjoint(times + levels)
    usual = {*messages, *times, *levels}
    return not is_usual and any(key.lower() in usual for key in keys - usual)


def _present(paths: Iterable[str], keys: frozenset[str], any_case: bool = False) -> tuple[str, ...]:
    """Return the paths that a record with these keys may have."""
    found = []
    for path in paths:
        if path in keys or path.partition(".")[0] in keys:
            found.append(path)
        if any_case:
            found += sorted(key for key in keys if key.lower() == path.lower())
    return tuple(dict.fromkeys(found))
