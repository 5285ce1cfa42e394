"""A way to refer to an event before the store has given it an id."""

from dataclasses import dataclass
from typing import Self


@dataclass(slots=True, eq=False)
class Ticket:
    """The id is filled in as the event commits."""

    id: int | None = None

    def __deepcopy__(self, _memo: object) -> Self:
        # A snapshot of the progress must learn the id too.
        return self
