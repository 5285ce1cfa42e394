"""What a user should know of the times that were given to a file's lines."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class TimeCaveats:
    # How many lines had no time that could be read, and the file and number of the first.
    unread: int = 0
    first_unread: str | None = None
    # How many lines had a time of day and no date.
    undated: int = 0
    # The abbreviations, such as CST, that named more than one zone.
    ambiguous_zones: frozenset[str] = frozenset()

    def __add__(self, later: "TimeCaveats") -> "TimeCaveats":
        return TimeCaveats(
            self.unread + later.unread,
            self.first_unread or later.first_unread,
            self.undated + later.undated,
            self.ambiguous_zones | later.ambiguous_zones,
        )
