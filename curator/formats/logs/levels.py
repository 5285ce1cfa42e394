"""Maps other programs' levels to Curator's six."""

import re
from functools import lru_cache

import msgspec

from curator.formats.logs.data_files import read_data


class _HeaderWords(msgspec.Struct):
    only_in_layouts: list[str]
    never_prose: list[str]
    samples: list[dict[str, str]]


class _Data(msgspec.Struct):
    names: dict[str, list[str]]
    header: _HeaderWords


_DATA = read_data("levels.toml", _Data)
HEADER_WORDS = _DATA.header
LEVEL_WORDS = {word: level for level, words in _DATA.names.items() for word in words}
# The names that count in any case, and in a header that no layout knows.
HEADER_LEVELS = frozenset(LEVEL_WORDS.keys() - HEADER_WORDS.only_in_layouts)
_LETTERS = {level[0]: level for level in _DATA.names} | {"F": "CRITICAL"}
_SYSLOG = ("CRITICAL", "CRITICAL", "CRITICAL", "ERROR", "WARNING", "INFO", "INFO", "DEBUG")
_PINO = ("TRACE", "TRACE", "DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")
_find_level = re.compile(
    r"(?<![\w./=])(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|CRITICAL|FATAL)(?![\w./=])"
).search
_HEADER_LENGTH = 100


def level_in(text: str) -> str | None:
    """Return the first level in capitals near the start of the text, even within a sentence."""
    match = _find_level(text, 0, _HEADER_LENGTH)
    return LEVEL_WORDS[match[0]] if match else None


@lru_cache(maxsize=256)
def level_of_word(word: str) -> str | None:
    # Apache has trace1 to trace8, and OpenTelemetry INFO2 and so on.
    name = word.strip().upper().rstrip("12345678")
    return LEVEL_WORDS.get(name) or _LETTERS.get(name)


def asked_level(word: str | None) -> str | None:
    """Normalise a level that a user gave. An unknown word is kept for the filter to refuse."""
    return (level_of_word(word) or word) if word else None


def level_of_number(number: int) -> str | None:
    """Map 0 to 7 as syslog, journald and GELF do, and 10 to 60 as pino and bunyan do."""
    if 0 <= number < len(_SYSLOG):
        return _SYSLOG[number]
    return _PINO[number // 10] if 10 <= number < 70 else None


def level_of_python_number(number: object) -> str | None:
    return level_of_number(number + 10) if type(number) is int and number > 0 else None


def level_of_priority(priority: int) -> str:
    return _SYSLOG[priority % 8]


def level_of_status(status: str) -> str:
    return {"4": "WARNING", "5": "ERROR"}.get(status[:1], "INFO")
