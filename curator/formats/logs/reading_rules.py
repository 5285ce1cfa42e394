"""What a user has said of how to read their logs."""

import msgspec

from curator.formats.link_rules import LinkRule
from curator.formats.logs.layouts import Layout
from curator.formats.logs.records.json_keys import JsonKeys


class ReadingRules(msgspec.Struct, frozen=True):
    # Each of these is tried in order, before the built-in ones.
    layouts: list[Layout] = []
    json_keys: list[JsonKeys] = []
    links: list[LinkRule] = []

    def checked(self) -> "ReadingRules":
        """Return these rules, or raise BadInput if one is invalid."""
        for layout in self.layouts:
            layout.checked()
        for keys in self.json_keys:
            keys.checked()
        for link in self.links:
            link.checked()
        return self

    def before(self, others: "ReadingRules") -> "ReadingRules":
        """Return these rules followed by the others."""
        return ReadingRules(
            self.layouts + others.layouts,
            self.json_keys + others.json_keys,
            self.links + others.links,
        )


NO_RULES = ReadingRules()
