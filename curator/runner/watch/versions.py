"""One version of a data file, as a watched program found it or left it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from curator.emit.observed_files import State
from curator.model.times import now

if TYPE_CHECKING:
    from curator.runner.watch.programs import Program


@dataclass(eq=False)
class Version:
    path: str
    state: State
    # It is None for content that was there before the command, or came from outside it.
    maker: "Program | None" = None
    made: int = field(default_factory=now)
    statistics: dict[str, object] = field(default_factory=dict)
    is_log: bool = False
    is_read: bool = False
