"""The JSON loggers and exports that Curator knows. `json_formats.toml` lists them."""

import tomllib
from functools import cache
from importlib.resources import files

import msgspec

from curator.formats.logs.records.json_keys import JsonKeys, Keys


class JsonFormat(JsonKeys, msgspec.Struct, frozen=True, forbid_unknown_fields=True, eq=False):
    """One entry of `json_formats.toml`, which explains these fields."""

    name: str = ""
    unless: list[str] = []
    any_case: bool = False
    wraps: bool = False
    logger: Keys = []
    python_level: Keys = []
    context: Keys = []
    template: Keys = []
    properties: str | None = None
    arguments: str | None = None
    record: Keys = []
    stream: Keys = []
    default_level: str | None = None
    is_utc: bool = False
    samples: list[dict[str, str]] = []


class _Data(msgspec.Struct):
    usual: JsonFormat
    formats: list[JsonFormat]


def usual_keys() -> JsonFormat:
    """Return the keys that most loggers share."""
    return _data().usual


def built_in_formats() -> list[JsonFormat]:
    return _data().formats


@cache
def _data() -> _Data:
    text = files(__package__).joinpath("json_formats.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), _Data)
