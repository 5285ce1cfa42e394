"""The inputs and outputs that the user has named with `--used` and `--generated`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from curator.emit.steps.step import Step
from curator.model.prov.vertices import Entity
from curator.runner.log import RunLog


class NamedFiles:
    def __init__(self, used: Sequence[Path], generated: Sequence[Path]) -> None:
        self._used, self._generated = used, generated
        self._before = {path: _stamp(path) for path in _files(generated)}

    def inputs(self) -> list[Path]:
        return list(_files(self._used))

    def report_missing_inputs(self, step: Step, log: RunLog) -> None:
        for path in self._used:
            if not path.exists():
                log.report(step.id, "WARNING", f"the input {path} does not exist")

    def record_outputs(self, step: Step, log: RunLog, status: int) -> None:
        for path in self._generated:
            if not (status or path.exists()):
                log.report(step.id, "WARNING", f"{path} was not generated")
        # An unchanged file is an output only if it was named directly and the program succeeded.
        step.generated(
            Entity.file(path)
            for path in _files(self._generated)
            if path.exists()
            and (_stamp(path) != self._before.get(path) or (path in self._generated and not status))
        )


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        yield from sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ctime_ns, found.st_size
