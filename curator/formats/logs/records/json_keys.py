"""The keys under which a JSON logger writes the parts of a record."""

import msgspec

from curator.formats.logs.layouts import check_directives
from curator.formats.logs.levels import level_of_word
from curator.model.errors import BadInput
from curator.model.event import LEVELS

# One key, or several that are tried in order. `a.b` is one key, or `b` inside the object `a`.
Keys = str | list[str]
PARTS = (
    *("message", "level", "time", "service", "host"),
    *("exception", "activity", "trace_id", "span_id"),
)
_TABLE = "[[json_keys]]"


# Tables are compared by identity, so that they can be the keys of a cache.
class JsonKeys(msgspec.Struct, frozen=True, forbid_unknown_fields=True, eq=False):
    """One `[[json_keys]]` table of the settings."""

    # The keys that a record must have at its top level. Of an inner list, one key is enough.
    when: str | list[Keys] = []
    message: Keys = []
    level: Keys = []
    time: Keys = []
    service: Keys = []
    host: Keys = []
    exception: Keys = []
    activity: Keys = []
    trace_id: Keys = []
    span_id: Keys = []
    time_format: str | None = None
    # The logger's own words or numbers for levels.
    levels: dict[str, str] = {}

    def keys_of(self, part: str) -> list[str]:
        return listed(getattr(self, part))

    @property
    def conditions(self) -> list[list[str]]:
        """Return `when` as lists of keys. A record must have one key of each."""
        return list(map(listed, [self.when] if isinstance(self.when, str) else self.when))

    def checked(self) -> "JsonKeys":
        """Return these keys, or raise BadInput if they are invalid."""
        if not (self.levels or any(map(self.keys_of, PARTS))):
            raise BadInput(f'A {_TABLE} table names no key. Give one such as message = "text".')
        if not all(all(keys) for keys in (*map(self.keys_of, PARTS), *self.conditions)):
            raise BadInput(f"A {_TABLE} table names an empty key.")
        if bool(self.trace_id) != bool(self.span_id):
            raise BadInput(f"A {_TABLE} table needs both trace_id and span_id, or neither.")
        for written, level in self.levels.items():
            if not level_of_word(level):
                raise BadInput(
                    f"A {_TABLE} table maps {written!r} to the unknown level {level!r}. "
                    f"Choose from {', '.join(LEVELS)}."
                )
        if self.time_format is not None:
            self._check_time_format(self.time_format)
        return self

    def _check_time_format(self, time_format: str) -> None:
        if not self.time:
            raise BadInput(f'A {_TABLE} table with a time_format needs a key, as in time = "at".')
        if "%" not in time_format:
            raise BadInput(
                f"The time_format {time_format!r} of a {_TABLE} table is not one of strptime. "
                'Write one such as "%d/%m/%Y %H:%M:%S".'
            )
        check_directives(f"a {_TABLE} table", time_format)


def listed(keys: Keys) -> list[str]:
    return [keys] if isinstance(keys, str) else keys


def check_key_tables(tables: object) -> None:
    """Check the form of the settings' `json_keys`, as msgspec's errors name no valid keys."""
    if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
        raise BadInput(f"json_keys must be tables, each under the heading {_TABLE}.")
    known = JsonKeys.__struct_fields__
    for key in (key for table in tables for key in table if key not in known):
        raise BadInput(f"json_keys: there is no key {key!r}. Choose from {', '.join(known)}.")
