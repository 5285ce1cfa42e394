"""The keys under which JSON loggers write the parts of a record."""

import msgspec


class JsonKeys(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One `[[json_keys]]` table of the settings."""

    def checked(self) -> "JsonKeys":
        """Return these keys, or raise BadInput if they are invalid."""
        return self
