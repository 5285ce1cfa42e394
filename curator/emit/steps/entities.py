"""Converts the ids, paths, files and iterables that a step is given into entities."""

import io
import itertools
import os
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from types import GeneratorType
from typing import IO, Any, TypeAlias, cast

from curator.emit.faults import warn, warn_of
from curator.model.prov.vertices import Entity, Vertex

Named: TypeAlias = Vertex | str | os.PathLike[str] | IO[Any]
Entities: TypeAlias = Named | Iterable[Named]

_LAZY = (GeneratorType, map, filter, itertools.chain)


def listed(arguments: tuple[object, ...]) -> list[object]:
    """Return the things that these arguments name, one by one.

    The caller must hold the arguments in this tuple alone. An iterator is read only if the
    application has kept no reference to it, and so cannot need it again.
    """
    found: list[object] = []
    try:
        for at in range(len(arguments)):
            if isinstance(arguments[at], Vertex):
                found.append(arguments[at])
            elif type(arguments[at]) in (list, tuple):
                found += cast("list[object]", arguments[at])
            else:
                is_kept = _references(arguments, at) > _UNKEPT
                found += _items(arguments[at], is_kept)
    except Exception as error:
        warn_of("entities were not logged", error)
    return found and [each for each in found if each is not None]


def entities_of(named: Iterable[object]) -> list[Vertex]:
    """Return an entity for each item. A path or an open file means that file as it is now."""
    found = []
    for each in named:
        try:
            found.append(each if isinstance(each, Vertex) else _entity(each))
        except Exception as error:
            warn_of("an entity was not logged", error)
    return found


def _references(arguments: tuple[object, ...], at: int) -> int:
    return sys.getrefcount(arguments[at])


# The reference count of an argument that only the tuple holds.
_UNKEPT = _references((object(),), 0)


def _items(given: object, is_kept: bool) -> Iterable[object]:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        return (given,)
    if _is_file(given) or isinstance(given, os.PathLike):
        return (given,)
    if isinstance(given, Collection) and not isinstance(given, Iterator):
        return given
    if isinstance(given, _LAZY) and not is_kept:
        return given
    warn(f"a {type(given).__name__} was not logged, since reading it could use it up. Give a list")
    return ()


def _entity(given: Any) -> Vertex:
    if isinstance(given, str | bytes):
        return Entity(os.fsdecode(given))
    if isinstance(given, os.PathLike):
        # A cloud storage path would download its file if asked for a local name.
        return Entity(str(given)) if "://" in str(given) else Entity.file(given)
    if not _is_file(given):
        return Entity(given)
    if not isinstance(name := getattr(given, "name", None), str | bytes | os.PathLike):
        raise ValueError(f"this {type(given).__name__} has no path")
    with suppress(AttributeError, OSError, ValueError):
        if given.writable():
            given.flush()
    return Entity.file(os.fsdecode(name))


def _is_file(given: object) -> bool:
    return isinstance(given, io.IOBase) or (hasattr(given, "read") and hasattr(given, "name"))
