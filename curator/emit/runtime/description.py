"""Makes the attributes that say what a step ran. docs/line-format.md describes them.

Each file, package or variable is one value, `NAME@VERSION`. So no value is long enough to be
shortened, and none looks like a password that follows its name.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from curator.emit.runtime.code import SourceFile, words_in
from curator.emit.runtime.environment import is_service_link, is_setting, key_id, keyed_digest
from curator.emit.runtime.named_variables import named_in
from curator.emit.runtime.repository import checkout_of, repository_of
from curator.model.prov import vocabulary as term

# An attribute's line must stay well within the size of an event.
_MOST_CHARACTERS = 250_000
_FILES_FOR_A_VARIABLE = 3
# These often hold the project's own folder, which a deploy may move.
_SEARCH_PATHS = {"PATH", "PYTHONPATH", "VIRTUAL_ENV", "NODE_PATH", "CLASSPATH", "LD_LIBRARY_PATH"}


def describe(
    sources: Sequence[SourceFile],
    packages: Mapping[str, str],
    environ: Mapping[str, str],
    command: str = "",
) -> dict[str, object]:
    """Return an activity's attributes. Give the main script first, since its commit is recorded."""
    roots = _roots([source.path for source in sources])
    files = [(_relative(source.path, roots[source.path]), source) for source in sources]
    # A name such as PAYMENT_SERVICE_HOST is a setting after all, if the code has it.
    candidates = [name for name in environ if is_setting(name) or is_service_link(name)]
    named = _named(files, command, candidates)
    root = roots[sources[0].path] if sources else None
    settings = [name for name in candidates if is_setting(name) or name in named]
    lists = {
        term.CODE: [f"{name}@{source.digest}" for name, source in files],
        term.PACKAGES: [f"{name}@{version}" for name, version in sorted(packages.items())],
        term.ENVIRONMENT: [f"{name}@{_digest(name, environ[name], root)}" for name in settings],
        term.NAMED_VARIABLES: [f"{name}@{place}" for name in named for place in named[name]],
    }
    attributes: dict[str, object] = {name: _fitting(own) for name, own in lists.items() if own}
    if settings:
        attributes[term.DIGESTED_WITH] = key_id()
    repositories = (repository_of(os.path.dirname(source.path)) for source in sources)
    if (repository := next(filter(None, repositories), None)) and (at := checkout_of(repository)):
        attributes |= {term.COMMIT: at.commit, term.DIRTY: at.is_dirty}
    return attributes


def _roots(paths: Sequence[str]) -> dict[str, str]:
    """Return each file's repository, or else the folder that it has in common with the others."""
    roots, loose = {}, defaultdict(list)
    for path in paths:
        if repository := repository_of(os.path.dirname(path)):
            roots[path] = repository
        else:
            # A file in /etc must not put the name of a release folder in /srv into every path.
            loose[tuple(path.split(os.sep)[:2])].append(path)
    for group in loose.values():
        roots |= dict.fromkeys(group, os.path.commonpath(list(map(os.path.dirname, group))))
    return roots


def _relative(path: str, root: str) -> str:
    return path.removeprefix(root).replace(os.sep, "/").lstrip("/")


def _named(
    files: Sequence[tuple[str, SourceFile]], command: str, variables: Collection[str]
) -> dict[str, list[str]]:
    """Return the first few places that name each variable."""
    places = [(name, source.words) for name, source in files]
    places.append((term.IN_THE_COMMAND, words_in(command.encode(errors="replace"))))
    named = defaultdict(list)
    for place, words in places:
        for variable in named_in(words, variables):
            named[variable].append(place)
    return {variable: own[:_FILES_FOR_A_VARIABLE] for variable, own in named.items()}


def _digest(name: str, value: str, root: str | None) -> str:
    if root and name in _SEARCH_PATHS:
        folders = (f"{folder}{os.sep}" for folder in value.split(os.pathsep))
        value = os.pathsep.join(folder.replace(f"{root}{os.sep}", "\0") for folder in folders)
    return keyed_digest(f"{name}={value}")


def _fitting(values: Iterable[str]) -> list[str]:
    kept, room = [], _MOST_CHARACTERS
    for value in dict.fromkeys(values):
        if (room := room - len(ascii(value))) < 0:
            break
        kept.append(value)
    return sorted(kept)
