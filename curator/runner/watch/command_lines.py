"""Which interpreter and which script a command line runs."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple


class Interpreter(NamedTuple):
    # These are patterns: for its own name, and for the ends of the names of the code that it loads.
    names: str
    code: str
    # The options that take a value, those that bring the code itself, and those that name it.
    options: str = ""
    inline: str = ""
    naming: str = ""
    # Whether its first argument is its script.
    takes_script: bool = True


PYTHON = Interpreter(r"(?:python|pypy)[\d.]*t?", r"\.py|\.so", "-W -X", "-c", "-m")
SHELL = Interpreter(r"(?:ba|da|a|z|k)?sh", r"\.(?:ba|z|k)?sh", "-o +o -O", "-c -s")
MAKE = Interpreter(r"g?make", r"[Mm]akefile|\.mk|\.d", takes_script=False)
_INTERPRETERS = (
    PYTHON,
    SHELL,
    MAKE,
    Interpreter(
        r"node(?:js)?|bun|deno",
        r"\.[cm]?[jt]s|\.node|/package\.json",
        "-r --require --import --loader --env-file",
        "-e -p --eval --print",
    ),
    Interpreter(
        "java",
        r"\.class|\.jar|\.java",
        "-cp -classpath --class-path -p --module-path",
        "",
        "-jar -m",
    ),
    Interpreter(r"ruby[\d.]*", r"\.rb", "-I -r", "-e"),
    Interpreter(r"perl[\d.]*", r"\.p[lm]", "-I", "-e -E"),
    Interpreter(r"php[\d.]*", r"\.php", "-d", "-r"),
    Interpreter("Rscript", r"\.[Rr]", "", "-e"),
    Interpreter("R", r"\.[Rr]", naming="--file -f", takes_script=False),
    Interpreter("julia", r"\.jl", "-t -p", "-e"),
    Interpreter(r"[gmn]?awk", r"\.awk", "-F -v", "", "-f", takes_script=False),
)


def interpreter_of(arguments: Sequence[str]) -> Interpreter | None:
    return _interpreter_called(os.path.basename(arguments[0]))


@lru_cache(maxsize=256)
def _interpreter_called(program: str) -> Interpreter | None:
    return next((each for each in _INTERPRETERS if re.fullmatch(each.names, program)), None)


def script_of(arguments: Sequence[str]) -> str | None:
    """Return the script, module or class that an interpreter is told to run."""
    if not (interpreter := interpreter_of(arguments)):
        return None
    words = iter(arguments[1:])
    for word in words:
        name, _, value = word.partition("=")
        # The last of several joined letters, as in `bash -ec`, may take a value.
        option = f"-{word[-1]}" if re.fullmatch(r"-[a-zA-Z]{2,4}", word) else word
        spellings = {word} if os.path.basename(arguments[0]) == "java" else {name, option}
        if not spellings.isdisjoint(interpreter.naming.split()):
            return value or next(words, None)
        if word == "-" or not spellings.isdisjoint(interpreter.inline.split()):
            return None
        if not (value or spellings.isdisjoint(interpreter.options.split())):
            next(words, None)
        elif not word.startswith(("-", "+")):
            return word if interpreter.takes_script else None
    return None


def name_of(arguments: Sequence[str]) -> str:
    """Return the name of a program's step: its script's, or else its own."""
    return os.path.basename((script_of(arguments) or arguments[0]).rstrip("/")) or arguments[0]
