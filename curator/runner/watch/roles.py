"""Sorts the files that a program opens into its code, its installation and its data."""

import os
import re
from collections.abc import Collection
from enum import Enum, auto
from functools import lru_cache

from curator.emit.runtime.packages import is_installed
from curator.model.file_roles import is_scratch, is_system
from curator.runner.watch.command_lines import script_of
from curator.runner.watch.programs import Program
from curator.runner.watch.python_programs import HOOK_FOLDER

_is_tool_setting = re.compile(
    r"/(?:pyvenv\.cfg|\.python-version|\.ruby-version|\.tool-versions|\.nvmrc)$"
).search
_environment_folder = re.compile(r"/(?:bin|lib|lib64|libexec|share|include|etc|ssl|conda-meta)/")
_LIBRARIES = ("lib/", "lib64/", "libexec/", "share/", "include/")
_LOCAL_SCRIPTS = ("/usr/local/bin/", "/usr/local/sbin/")


class Role(Enum):
    DATA = auto()
    CODE = auto()
    INSTALLED = auto()
    OTHER = auto()


class Roles:
    def __init__(self, folder: str, curators_own: Collection[str]) -> None:
        """`folder` is where the command runs. It may lie in a system folder, as in an image."""
        is_too_wide = folder in ("/", "/usr", "/usr/local", os.path.expanduser("~"))
        is_too_wide |= is_system(f"{folder}/") and folder.count("/") < 3
        self._project = None if is_too_wide else os.path.join(folder, "")
        self._curators_own = curators_own

    def of(self, path: str, program: Program) -> Role:
        if path.startswith(HOOK_FOLDER) or path in self._curators_own or program.is_curator:
            return Role.OTHER
        if is_installed(path):
            return Role.INSTALLED
        if is_scratch(path) or _is_tool_setting(path):
            return Role.OTHER
        is_the_program = path == program_file(program)
        if is_the_program and path.startswith(_LOCAL_SCRIPTS) and program.interpreter:
            return Role.CODE
        if _is_in_an_environment(os.path.dirname(path)):
            return Role.OTHER
        is_in_project = bool(self._project and path.startswith(self._project))
        if is_system(path) and not is_in_project:
            return Role.OTHER
        if self._is_own_installation(path, program):
            return Role.OTHER
        if is_the_program or _is_loaded(path, program):
            return Role.CODE
        return Role.OTHER if _is_in_a_cache(os.path.dirname(path)) else Role.DATA

    def _is_own_installation(self, path: str, program: Program) -> bool:
        """Return whether the file came with the program, which is `PREFIX/bin/PROGRAM`."""
        prefix, is_in_bin, _ = program.launch.executable.rpartition("/bin/")
        if not (is_in_bin and path.startswith(prefix := f"{prefix}/")):
            return False
        around = self._project or "", os.path.expanduser("~/")
        if prefix == "/usr/" or any(folder.startswith(prefix) for folder in around):
            return False
        # Someone's own program may keep its settings and its data beside it.
        return bool(program.interpreter) or path.removeprefix(prefix).startswith(_LIBRARIES)


def program_file(program: Program) -> str:
    """Return the real path of the program's script, or of the program itself if it is compiled."""
    launch = program.launch
    if not program.interpreter:
        return launch.executable
    return _script_path(launch.folder, tuple(launch.arguments))


@lru_cache(maxsize=64)
def _script_path(folder: str, arguments: tuple[str, ...]) -> str:
    script = script_of(arguments)
    return os.path.realpath(os.path.join(folder, script)) if script else ""


def _is_loaded(path: str, program: Program) -> bool:
    """Return whether the program runs such a file. To another program, source code is data."""
    code = program.interpreter.code if program.interpreter else r"\.so(?:\.\d+)*"
    return bool(re.search(f"(?:{code})$", path))


@lru_cache(maxsize=4096)
def _is_in_an_environment(folder: str) -> bool:
    """Return whether the folder is part of a virtual environment or a conda environment."""
    prefixes = (folder[: found.start()] for found in _environment_folder.finditer(f"{folder}/"))
    marks = (f"{prefix}/{mark}" for prefix in prefixes for mark in ("pyvenv.cfg", "conda-meta"))
    return any(map(os.path.exists, marks))


@lru_cache(maxsize=4096)
def _is_in_a_cache(folder: str) -> bool:
    """Return whether a tool has tagged this folder, or one around it, as its cache."""
    is_tagged = os.path.exists(os.path.join(folder, "CACHEDIR.TAG"))
    return is_tagged or (folder != "/" and _is_in_a_cache(os.path.dirname(folder)))
