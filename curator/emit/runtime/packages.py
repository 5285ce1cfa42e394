"""Tells the files of installed packages from a project's own, and names their package."""

import json
import os
import re
from functools import lru_cache
from typing import Literal, NamedTuple

from curator.emit.runtime.code import source_path
from curator.emit.runtime.distributions import METADATA_SUFFIXES, SITE_FOLDERS, Installation

_CACHED_FOLDERS = 20_000

_in_node_package = re.compile(r".*/node_modules/((?:@[^/]+/)?[^/.@][^/]*)(?=/)").match
_in_gem = re.compile(r".*/(?:gems|extensions/[^/]+/[^/]+)/([^/]+?)-(\d+\.[\w.]+)[^/]*/").match
_versioned_jar = re.compile(r".*/([^/]+)-(\d+(?:\.\w+)+(?:[-+][\w.+-]+)?)\.jar$").match
# A project builds its own jar again and again under one version, so that jar is code.
_is_own_jar = re.compile(r"-SNAPSHOT[^/]*$|/(?:target|build/libs)/[^/]+$").search
_in_package_folder = re.compile(
    rf"/(?:{'|'.join(SITE_FOLDERS)}|node_modules)/|\.(?:dist|egg)-info(?:/|$)|/python3\d+\.zip"
).search
# Every Python process opens these, whichever packages it goes on to use.
_is_metadata = re.compile(r"\.(?:dist|egg)-info(?:/|$)|\.pth$").search


class Package(NamedTuple):
    name: str
    version: str


class _Root(NamedTuple):
    """A folder at the top of some installed software."""

    folder: str
    holds: Literal["distributions", "standard library", "R package"]


def package_of(path: str | os.PathLike[str]) -> Package | None:
    """Return the Python, Node, Java, Ruby or R package that a file belongs to."""
    path = _normal(path)
    if _is_metadata(path):
        return None
    for root in _roots(os.path.dirname(path)):
        if root.holds == "R package":
            return _read_r_package(root.folder)
        if root.holds == "distributions" and (installation := _installation(root.folder)):
            owner = installation.owner(path.removeprefix(root.folder).lstrip("/"))
            if owner and not owner.is_editable:
                return Package(owner.name, owner.version)
    if found := _in_node_package(path):
        return _read_node_package(found[0], found[1])
    found = _in_gem(path) or (None if _is_own_jar(path) else _versioned_jar(path))
    return Package(found[1], found[2]) if found else None


def is_installed(path: str | os.PathLike[str]) -> bool:
    """Return whether a file is part of an installed package or of Python's standard library."""
    path = _normal(path)
    return (
        bool(_in_package_folder(path))
        or any(root.holds == "standard library" for root in _roots(os.path.dirname(path)))
        or package_of(path) is not None
    )


def clear_caches() -> None:
    """Free what has been read, in a process that will ask no more."""
    for cached in (_roots, _read_installation, _read_node_package, _read_r_package):
        cached.cache_clear()


def _normal(path: str | os.PathLike[str]) -> str:
    return source_path(os.path.abspath(path)).replace(os.sep, "/")


@lru_cache(_CACHED_FOLDERS)
def _roots(folder: str) -> tuple[_Root, ...]:
    """Return the roots at this folder and above it, the nearest first."""
    parent = os.path.dirname(folder)
    above = _roots(parent) if parent != folder else ()
    try:
        names = set(os.listdir(folder))
    except (OSError, ValueError):
        return above
    if {"os.py", "encodings"} <= names:
        return _Root(folder, "standard library"), *above
    if {"DESCRIPTION", "Meta"} <= names:
        return _Root(folder, "R package"), *above
    if any(name.endswith(METADATA_SUFFIXES) for name in names):
        return _Root(folder, "distributions"), *above
    return above


def _installation(folder: str) -> Installation | None:
    try:
        return _read_installation(folder, os.stat(folder).st_mtime_ns)
    except OSError:
        return None


@lru_cache(32)
def _read_installation(folder: str, _modified: int) -> Installation:
    """Read a folder's distributions, and again once a job has installed something there."""
    return Installation(folder)


@lru_cache(_CACHED_FOLDERS)
def _read_node_package(folder: str, name: str) -> Package | None:
    try:
        with open(os.path.join(folder, "package.json"), "rb") as file:
            return Package(name, str(json.load(file)["version"]))
    except (OSError, ValueError, LookupError, TypeError):
        return None


@lru_cache(_CACHED_FOLDERS)
def _read_r_package(folder: str) -> Package | None:
    try:
        with open(os.path.join(folder, "DESCRIPTION"), encoding="latin-1") as file:
            found = re.search(r"^Version:\s*(\S+)", file.read(), re.MULTILINE)
    except OSError:
        return None
    return Package(os.path.basename(folder), found[1]) if found else None
