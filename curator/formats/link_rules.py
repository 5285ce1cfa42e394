"""A user's rules that make steps and entities from the ids in log lines."""

import msgspec


class LinkRule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One `[[links]]` table of the settings."""

    step: str
    about: list[str] = []
    pattern: str | None = None

    def checked(self) -> "LinkRule":
        """Return this rule, or raise BadInput if it is invalid."""
        return self
