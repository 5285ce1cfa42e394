"""Records the files that each activity opens as its inputs and outputs."""

import sys
from functools import cache

from curator.emit.steps.observers import input_observers
from curator.integrations.files.audit import on_event
from curator.integrations.files.step_files import StepFiles

__all__ = ["instrument"]


@cache
def instrument() -> None:
    """Record the files that are opened inside an activity. Calling this again is harmless."""
    input_observers.add(StepFiles)
    sys.addaudithook(on_event)
