"""Message templates, which decide whether two messages are the same kind of line."""

import re
from functools import lru_cache
from hashlib import blake2b

VARIABLE = "<*>"
_MAX_LENGTH = 1000

_variable = re.compile(
    r"""
      (?<!\w) (?: '[^']*+' | "[^"]*+" ) (?!\w)
    | (?<![\w./\\@-])
      (?= [\w./\\@-]*? (?: [\d/\\@] | \w\.[a-z]{1,5}+(?![\w]|\.\w) ) )  # a digit, path or file name
      [\w./\\@-]* [\w/]
      (?: [:,+] \d (?:[\w.-]*\w)? )*                                # 10:00:01, 1,000
    """,
    re.VERBOSE,
)
_digits = re.compile(r"\d+")
# This changes only text inside variables, so the template stays the same and most lines hit the
# cache.
_shortened = re.compile(r"[0-9](?:[\w.-]*\w)?", re.ASCII).sub


def template_of(message: str) -> str:
    """Return the first line, with `<*>` for numbers, ids, paths, file names and quoted text."""
    return _masked(_shortened("0", first_line_of(message)))


def without_numbers(name: str) -> str:
    """Return what names such as `part-1.csv` and `part-20.csv` have in common."""
    return _digits.sub("0", name)


def variables_of(message: str) -> list[str]:
    """Return the values that the template leaves out, in order."""
    return _variable.findall(first_line_of(message))


def template_hashes(messages: list[str]) -> list[int]:
    """Return the hash of each message's template.

    Stores persist these hashes, so a change to how templates are made needs a migration.
    """
    lines = "\n".join([message[:_MAX_LENGTH].partition("\n")[0] for message in messages])
    return list(map(_hash, _shortened("0", lines).split("\n"))) if messages else []


def hash_of(template: str) -> int:
    digest = blake2b(template.encode(errors="backslashreplace"), digest_size=6).digest()
    return int.from_bytes(digest, signed=True)


def first_line_of(message: str) -> str:
    """Return the part of a message that its template is made from."""
    return message[:_MAX_LENGTH].partition("\n")[0]


@lru_cache(maxsize=4096)
def _masked(line: str) -> str:
    return _variable.sub(VARIABLE, line.strip())


@lru_cache(maxsize=16_384)
def _hash(line: str) -> int:
    return hash_of(_masked(line))
