"""What a command line says: which script it runs, and how it can be shown safely."""

import os
import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from curator.emit.runtime.environment import is_setting, keyed_digest
from curator.model.text.credentials import masked_arguments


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
_MOST_LETTERS = 2000
# A shorter value is as likely to be in a command by chance.
_TELLING_VALUE = 3
_assignment = re.compile(r"""(?<![\w$./-])([A-Z_][A-Z0-9_]*)=("[^"]*"|'[^']*'|[^\s;&|]+)""")


def interpreter_of(arguments: Sequence[str]) -> Interpreter | None:
    program = os.path.basename(arguments[0])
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


def shown_command(
    arguments: Sequence[str], environment: Mapping[str, str], mentioned: Collection[str] = ()
) -> str:
    """Return the command with no credential and no variable's value in it.

    A shell has put the values of variables into the arguments, so their names are put back.
    `mentioned` are the words of the scripts that started the command.
    """
    text = "\0".join(arguments)
    names = {
        value: name
        for name, value in sorted(environment.items(), key=lambda item: item[0] in mentioned)
        if value and value in text and is_setting(name)
        if len(value) >= _TELLING_VALUE or name in mentioned
    }
    shown = [_without_assigned_values(word) for word in arguments]
    if names:
        values = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        whole = re.compile(rf"(?<![\w.$\[])(?:{values})(?![\w\]]|\.\d)")
        shown[1:] = [whole.sub(lambda found: f"${names[found[0]]}", word) for word in shown[1:]]
    joined = shlex.join(masked_arguments(shown))
    if len(joined) <= _MOST_LETTERS:
        return joined
    return f"{joined[:_MOST_LETTERS].rpartition(' ')[0]} ..."


def _without_assigned_values(word: str) -> str:
    """Put a keyed digest in place of each value in `NAME=value`, so that a change still shows."""
    name, equals, value = word.partition("=")
    if equals and re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        return f"{name}=[{keyed_digest(word)}]" if value else word
    return _assignment.sub(lambda found: f"{found[1]}=[{keyed_digest(found[0])}]", word)
