"""Finds the environment variables that some code names, and so probably reads."""

from collections.abc import Collection, Iterator, Set

# Code with one of these words reads variables by the names of its fields or options, in any case.
_SETTINGS_LIBRARIES = frozenset(
    {"BaseSettings", "SettingsConfigDict", "env_prefix", "envvar_prefix", "auto_envvar_prefix"}
)
# In lower case, these are everyday words in such code.
_EVERYDAY = frozenset({"PATH", "LANG", "LANGUAGE", "TZ", "NAME"})


def named_in(words: Set[str], variables: Collection[str]) -> Iterator[str]:
    """Yield the variables that a file with these words names."""
    has_fields = not _SETTINGS_LIBRARIES.isdisjoint(words)
    folded = {word.upper() for word in words} if has_fields else set()
    for name in variables:
        is_field = has_fields and name not in _EVERYDAY and _is_field(name.upper(), folded)
        if name in words or is_field or _is_put_together(name, words):
            yield name


def _is_put_together(name: str, words: Set[str]) -> bool:
    """Return whether the code has both `APP_` and `MARKUP`, for `APP_MARKUP`."""
    return any(prefix in words and rest in words for prefix, rest in _splits(name))


def _is_field(name: str, words: Set[str]) -> bool:
    """Return whether the name is a field, with or without a prefix. `__` leads to a nested one."""
    prefixed = (rest for prefix, rest in _splits(name) if prefix in words or prefix[:-1] in words)
    return any(words >= set(field.split("__")) for field in (name, *prefixed))


def _splits(name: str) -> Iterator[tuple[str, str]]:
    return ((name[: at + 1], name[at + 1 :]) for at, each in enumerate(name) if each == "_")
