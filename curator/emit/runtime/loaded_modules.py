"""Describes this Python process from the modules that it has loaded."""

import os
import platform
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from curator.emit.runtime import packages
from curator.emit.runtime.code import read_source
from curator.emit.runtime.description import describe
from curator.model.prov import vocabulary as term


@cache
def describe_process(started: float) -> dict[str, object]:
    """Return the attributes of this process, which began loading its code at about that time."""
    versions, sources, is_replaced = {"python": platform.python_version()}, [], False
    for path in dict.fromkeys(_module_files()):
        if package := packages.package_of(path):
            versions[package.name] = package.version
        elif not packages.is_installed(path):
            with suppress(OSError):
                # After a deploy with no restart, the file is not the code that is running.
                if started < os.path.getmtime(path) <= time.time():
                    is_replaced = True
                else:
                    sources.append(read_source(path))
    packages.clear_caches()
    described = describe(sources, versions, dict(os.environ))
    unknown = (term.COMMIT, term.DIRTY) if is_replaced else ()
    return {name: value for name, value in described.items() if name not in unknown}


def _module_files() -> Iterator[str]:
    """Yield the files of the loaded modules, the main one first, and without Curator's own."""
    for name, module in sorted(sys.modules.copy().items(), key=lambda item: item[0] != "__main__"):
        # Plain attribute access would load a lazy module. Any object can be in `sys.modules`.
        with suppress(Exception):
            path = object.__getattribute__(module, "__dict__").get("__file__")
            if isinstance(path, str) and name.partition(".")[0] != "curator":
                yield path
