"""Which programs passed data to which through pipes."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from curator.runner.watch.programs import Program


def is_pipe(path: str) -> bool:
    """Return whether this is /proc's name for a pipe, or for the socket that Node uses as one."""
    return path.startswith(("pipe:", "socket:"))


class Pipes:
    def __init__(self) -> None:
        self._writers: dict[str, dict[Program, None]] = defaultdict(dict)
        self._readers: dict[str, dict[Program, None]] = defaultdict(dict)

    def add(self, program: Program, pipe: str, writes: bool) -> None:
        (self._writers if writes else self._readers)[pipe][program] = None

    def connected(self, is_step: Callable[[Program], bool]) -> set[Program]:
        """Return the programs that stand in a pipeline with a step, such as a `sort` in it."""
        beside = defaultdict(set)
        for pipe, readers in self._readers.items():
            writers = self._writers.get(pipe, {})
            # A script's children inherit its pipes, and most of them never touch those.
            ends = [
                p for own in (writers, readers) for p in own if p.parent not in own or is_step(p)
            ]
            for program in ends if writers else ():
                beside[program].add(ends[0])
                beside[ends[0]].add(program)
        found, waiting = set(), list(filter(is_step, beside))
        while waiting:
            if (program := waiting.pop()) not in found:
                found.add(program)
                waiting += beside[program]
        return found

    def flows(self, steps: set[Program]) -> Iterator[tuple[Program, Program]]:
        """Yield each reader with a writer whose data it got."""
        for pipe, writers in self._writers.items():
            readers = self._readers.get(pipe, {})
            for writer in (each for each in writers if each in steps):
                if readers:
                    yield from ((reader, writer) for reader in readers if reader in steps)
                elif caller := _capturer(writer, pipe, steps):
                    yield caller, writer


def _capturer(writer: Program, pipe: str, steps: set[Program]) -> Program | None:
    """Return the step that made this pipe to capture the writer's output, as `$(...)` does."""
    callers = (each for each in writer.ancestors() if each.streams.get(1) != pipe)
    return next((each for each in callers if each in steps), None)
