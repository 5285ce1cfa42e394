"""How long a command takes to begin."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.results import Result, median_micros

_IMPORTS = "import sqlalchemy, typer"
_LEAST_COMMAND = f"{_IMPORTS}\ndef main(number: int = 0): pass\ntyper.run(main)"


def measure(folder: Path, _records: int) -> Iterator[Result]:
    # An installed package has its bytecode.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

    def python(*words: str) -> partial:
        command = [sys.executable, *words]
        return partial(subprocess.run, command, check=True, cwd=folder, env=environment, **quiet)

    python("-m", "curator", "demo", "--no-serve", "--db=small.db")()
    show = python("-m", "curator", "show", "tucson/report.pdf", "--db=small.db")
    calls = show, python("-c", _IMPORTS), python("-c", _LEAST_COMMAND)
    ours, imports, least = (each / 1000 for each in median_micros(*calls, repeats=1, rounds=31))
    # Typer imports pydantic only as a command runs, so no command can be as quick as the imports.
    work = "`curator show`, against a Typer command that imports SQLAlchemy and does nothing"
    yield Result(work, "ms", ours, least, at_most=1.25)
    yield Result("The same, against importing SQLAlchemy and Typer", "ms", ours, imports)
