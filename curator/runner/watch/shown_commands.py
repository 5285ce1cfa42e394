"""A command line as it is recorded, with no credential and no variable's value in it."""

import os
import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from curator.emit.runtime.environment import keyed_digest
from curator.model.text.credentials import masked_arguments
from curator.runner.watch.command_lines import MAKE, SHELL, interpreter_of
from curator.runner.watch.programs import Program

_MOST_LETTERS = 2000
# A value this long is hardly in a command by chance, even inside a word.
_TELLING_VALUE = 6
_SHORTEST_VALUE = 3
_MOST_SCRIPT_BYTES = 64 << 10
_VALUE = r"""("[^"]*"|'[^']*'|[^\s;&|]+)"""
_in_a_script = re.compile(rf"(?<![\w$./-])([A-Za-z_]\w*)={_VALUE}")
_in_capitals = re.compile(rf"(?<![\w$./-])([A-Z_][A-Z0-9_]*)={_VALUE}")
_assignments = re.compile(rf"^[ \t]*(?:export )?([A-Za-z_]\w*) ?[:?]?= ?{_VALUE}", re.M).findall


def command_of(program: Program) -> str:
    """Return a nested program's command. Its callers may have put their own variables in it."""
    variables: dict[str, str] = {}
    for each in program.ancestors():
        if each.interpreter in (SHELL, MAKE):
            for path in (*each.sources, *(version.path for version in each.inputs)):
                variables |= _assigned_in(path)
        variables |= each.launch.environment
    variables |= program.launch.environment
    words = [source.words for each in program.ancestors() for source in each.sources.values()]
    scripts = " ".join(word for each in program.ancestors() for word in each.launch.arguments)
    text = "\0".join(program.launch.arguments)
    present = {name: value for name, value in variables.items() if value in text}
    mentioned = {name for name in present if name in scripts or any(name in own for own in words)}
    return shown_command(program.launch.arguments, present, mentioned)


def shown_command(
    arguments: Sequence[str], variables: Mapping[str, str], mentioned: Collection[str] | None
) -> str:
    """Put each variable's name back where a shell has put its value.

    `mentioned` are the variables that the calling scripts name, or None if those are not known.
    """
    sets_variables = interpreter_of(arguments) in (SHELL, MAKE) or arguments[0].endswith("env")
    assignment = _in_a_script if sets_variables else _in_capitals
    shown = [arguments[0], *(_without_assigned(word, assignment) for word in arguments[1:])]
    text, names, patterns = "\0".join(shown[1:]), {}, []
    for name, value in sorted(variables.items(), key=lambda item: -len(item[1])):
        # A file's name is recorded in any case.
        if not value.strip() or value not in text or os.path.exists(value):
            continue
        if len(value) >= _TELLING_VALUE:
            patterns.append(re.escape(value))
        elif len(value) >= _SHORTEST_VALUE if mentioned is None else name in mentioned:
            patterns.append(rf"(?<![^\W_]|\.){re.escape(value)}(?![^\W_]|\.\d)")
        else:
            continue
        if value not in names or name in (mentioned or ()):
            names[value] = name
    if names:
        values = re.compile("|".join(patterns))
        shown[1:] = [values.sub(lambda found: f"${names[found[0]]}", word) for word in shown[1:]]
    joined = shlex.join(masked_arguments(shown))
    if len(joined) <= _MOST_LETTERS:
        return joined
    return f"{joined[:_MOST_LETTERS].rpartition(' ')[0]} ..."


def _without_assigned(word: str, assignment: re.Pattern[str]) -> str:
    """Put a keyed digest in place of each value in `NAME=value`, so that a change still shows."""
    # In an argument of its own, the value may have spaces.
    if whole := assignment.match(word):
        return f"{whole[1]}=[{keyed_digest(word)}]"
    return assignment.sub(lambda found: f"{found[1]}=[{keyed_digest(found[0])}]", word)


@lru_cache(maxsize=256)
def _assigned_in(path: str) -> dict[str, str]:
    """Return the variables that a script or a file such as `.env` sets, exported or not."""
    with suppress(OSError), Path(path).open(errors="surrogateescape") as file:
        return {
            name: value.strip("'\"") for name, value in _assignments(file.read(_MOST_SCRIPT_BYTES))
        }
    return {}
