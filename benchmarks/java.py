"""The time that a Java service spends to write a step, with docs/java.md's configurations."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.results import Result
from tests.plugins.java import build, class_path, copy_of_library
from tests.project.test_docs import block_of

PROGRAM = Path(__file__).absolute().with_name("StepCost.java")
# This is the mean length of the step's three lines.
LINE_LENGTH = 390
# Each backend has its name, and the place of its configuration among the page's XML blocks.
BACKENDS = {"logback": ("Logback", 1), "log4j2": ("log4j 2", 2)}


def measure(folder: Path, _records: int) -> Iterator[Result]:
    if not shutil.which("mvn"):
        return
    library = copy_of_library(folder)
    build(library, "compile")
    for backend, (name, block) in BACKENDS.items():
        (folder / f"{backend}.xml").write_text(block_of("docs/java.md", "xml", block))
        options = ["-Xms256m", "-Xmx256m", "-cp", class_path(library, backend)]
        printed = subprocess.check_output(["java", *options, PROGRAM, str(LINE_LENGTH)], cwd=folder)
        (folder / "billing.log").unlink()
        step, same_size, short = map(float, printed.split())
        work = f"A Java step, one input and one output (3 lines), against one line of {name}"
        yield Result(work, "µs", step, same_size, at_most=6)
        yield Result("The same, against a short line with three arguments", "µs", step, short)
