"""What an integration has seen a step do, kept with the step until it ends."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self, cast

from curator.model.prov.vertices import Vertex

if TYPE_CHECKING:
    from curator.emit.steps.step import Step

# The kinds of observer that must hear of each input that a step's code names.
input_observers: set[type["Observer"]] = set()


class Observer:
    """One integration's state for one attempt at a step."""

    def __init__(self, step: "Step") -> None:
        self.step = step

    @classmethod
    def of(cls, step: "Step") -> Self:
        """Return the step's observer of this kind, and make it if this is the first call."""
        return cast(Self, step._observers.get(cls) or step._observers.setdefault(cls, cls(step)))

    def unlogged(self, inputs: Sequence[Vertex]) -> Sequence[Vertex]:
        """Note inputs that the code has named, and return those whose use is not yet logged."""
        return inputs

    def finish(self) -> None:
        """Log what is left, as the step ends. This must not raise."""


def unlogged(step: "Step", inputs: Sequence[Vertex]) -> Sequence[Vertex]:
    """Return the inputs whose use no integration has logged for the step."""
    for kind in input_observers if inputs else ():
        inputs = kind.of(step).unlogged(inputs)
    return inputs
