"""Finds which installed Python distribution a file belongs to, from its metadata on disk."""

import base64
import csv
import hashlib
import os
import re
from collections import defaultdict
from functools import cached_property

METADATA_SUFFIXES = (".dist-info", ".egg-info")
# Nothing but installed packages lies in a folder with such a name.
SITE_FOLDERS = ("site-packages", "dist-packages")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")

_is_editable = re.compile(rb'"editable":\s*true').search
_separators = re.compile(r"[-_.]+").sub


class Distribution:
    """One `.dist-info` or `.egg-info`. Its files are read only when they are needed."""

    def __init__(self, folder: str, entry: str) -> None:
        self._folder, self._path = folder, os.path.join(folder, entry)
        name, _, rest = entry.rpartition(".")[0].partition("-")
        # The name is normalised, because releases of one project spell it differently.
        self.name = _separators("-", name).lower()
        self._version_in_name = rest.partition("-")[0]

    @cached_property
    def version(self) -> str:
        if self._version_in_name:
            return self._version_in_name
        metadata = self._read("PKG-INFO") or self._read("METADATA")
        found = re.search(rb"^Version: *(\S+)", metadata, re.MULTILINE)
        return found[1].decode(errors="replace") if found else "unknown"

    @cached_property
    def is_editable(self) -> bool:
        return bool(_is_editable(self._read("direct_url.json")))

    @property
    def is_of_a_checkout(self) -> bool:
        """Return whether setuptools left this beside a project's own source."""
        if not self._has("SOURCES.txt") or self._has("installed-files.txt"):
            return False
        near = self._folder, os.path.dirname(self._folder)
        return any(os.path.exists(os.path.join(at, name)) for at in near for name in _PROJECT_FILES)

    def has_top_level(self, top: str) -> bool:
        """Return whether it installed this file or folder, directly in the installation."""
        if self._record:
            return any(os.fsencode(f"\n{top}{end}") in self._record for end in "/,")
        return top.partition(".")[0] in self._top_levels

    def lists(self, relative: str) -> bool:
        return os.fsencode(f"\n{relative},") in self._record

    def installed_at(self) -> int:
        try:
            return os.stat(self._path).st_mtime_ns
        except OSError:
            return 0

    def is_intact(self) -> bool:
        """Return whether the modules on disk are those that this version installed."""
        try:
            for row in csv.reader(os.fsdecode(self._record).splitlines()):
                if len(row) > 1 and row[0].endswith(".py") and row[1] and row[0][:2] != "..":
                    algorithm, _, expected = row[1].partition("=")
                    with open(os.path.join(self._folder, row[0]), "rb") as file:
                        digest = hashlib.file_digest(file, algorithm).digest()
                    if base64.urlsafe_b64encode(digest).decode().rstrip("=") != expected:
                        return False
        except (OSError, ValueError, csv.Error):
            return False
        return True

    @cached_property
    def _record(self) -> bytes:
        """Return the list of its files. Searching the text is much faster than parsing it."""
        listed = self._read("RECORD")
        return listed and b"\n" + listed

    @cached_property
    def _top_levels(self) -> list[str]:
        return os.fsdecode(self._read("top_level.txt")).split() or [self.name.replace("-", "_")]

    def _has(self, name: str) -> bool:
        return os.path.exists(os.path.join(self._path, name))

    def _read(self, name: str) -> bytes:
        try:
            with open(os.path.join(self._path, name), "rb") as file:
                return file.read()
        except OSError:
            return b""


class Installation:
    """A folder that holds distributions. A project's own files may lie beside them."""

    def __init__(self, folder: str) -> None:
        self._is_site = os.path.basename(folder) in SITE_FOLDERS
        versions = defaultdict(list)
        for entry in sorted(os.listdir(folder)):
            if entry.endswith(METADATA_SUFFIXES):
                found = Distribution(folder, entry)
                if self._is_site or not found.is_of_a_checkout:
                    versions[found.name].append(found)
        self._by_name = {name: _current(own) for name, own in versions.items()}
        self._by_top_level: dict[str, list[Distribution]] = {}

    def owner(self, relative: str) -> Distribution | None:
        """Return the distribution of a file, given its path from this folder with `/`."""
        top = relative.partition("/")[0]
        # Most distributions are named as their module, which saves reading the others' lists.
        namesake = self._by_name.get(_separators("-", top.removesuffix(".py")).lower())
        if namesake and namesake.lists(relative):
            return namesake
        if top not in self._by_top_level:
            every = self._by_name.values()
            self._by_top_level[top] = [each for each in every if each.has_top_level(top)]
        owners = self._by_top_level[top]
        if len(owners) == 1:
            return owners[0]
        # Several distributions share the folder of a namespace package.
        return next((each for each in owners if each.lists(relative)), None)


def _current(versions: list[Distribution]) -> Distribution:
    """Return the version that is installed. `pip --target` leaves the others' metadata behind."""
    if len(versions) == 1:
        return versions[0]
    newest_first = sorted(versions, key=Distribution.installed_at, reverse=True)
    return next(filter(Distribution.is_intact, newest_first), newest_first[0])
