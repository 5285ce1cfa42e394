"""What `why` compared, and what it could not see."""

from dataclasses import dataclass, field
from typing import Self

from curator.analysis.baseline.runtimes import Part, Runtime
from curator.analysis.baseline.spark_lines import is_spark_run
from curator.analysis.descriptions import counted, first_line
from curator.analysis.runs.steps import StepName, duration_of
from curator.analysis.runtime_descriptions import SHARED_KEY_ADVICE
from curator.analysis.why.case import Case
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import PARENT

_NAMED = 3


@dataclass
class Coverage:
    # The other runs that the steps were compared with, and how many things were compared.
    runs: int
    attributes: int
    entities: int
    kinds_of_line: int
    durations: int
    # The names of the steps that have no linked line, and of those with under two other runs.
    without_lines: list[str]
    without_baseline: list[str]
    steps: int
    # How many source files, packages and environment variables were compared.
    source_files: int = 0
    packages: int = 0
    settings: int = 0
    # The names of the steps whose environment was digested with another key in most other runs.
    without_settings: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, case: Case) -> Self:
        compared = dict(case.compared())
        values = [case.values(name) for name in compared]
        return cls(
            sum(len(case.baseline.pools[name]) or len(own) - 1 for name, own in compared.items()),
            sum(len(each.columns) for each in values),
            sum(len(each.entities) for each in values),
            sum(len(set(case.facts.kinds(name).values())) for name in compared),
            sum(duration_of(own[0]) is not None for own in compared.values()),
            [n.name for n, own in case.runs.items() if not any(_has_lines(case, r) for r in own)],
            [name.name for name in case.runs if name not in compared],
            len(case.runs),
            len(_names_compared(case, "code")),
            len(_names_compared(case, "packages")),
            len(_names_compared(case, "environment")),
            [name.name for name in compared if _has_another_key(case, name)],
        )

    @property
    def has_no_baseline(self) -> bool:
        return len(self.without_baseline) == self.steps

    @property
    def is_blind(self) -> bool:
        """Return whether no step has a baseline or a line, so that there is nothing to go on."""
        return self.has_no_baseline and len(self.without_lines) == self.steps

    @property
    def account(self) -> list[str]:
        """Return sentences on what was compared and what could not be."""
        counts = (
            (self.attributes, "attribute", None),
            (self.entities, "input or output", "inputs and outputs"),
            (self.kinds_of_line, "kind of line", "kinds of line"),
            (self.durations, "duration", None),
            (self.source_files, "source file", None),
            (self.packages, "package", None),
            (self.settings, "setting", None),
        )
        things = ", ".join(counted(*each) for each in counts if each[0]) or "how each ended"
        said = [f"Compared with {counted(self.runs, 'other run')}: {things}."] if self.runs else []
        return said + self.blind_spots

    @property
    def blind_spots(self) -> list[str]:
        said = []
        for names, lack in (
            (self.without_baseline, "Too few other runs to compare with"),
            (self.without_lines, "No linked line"),
            (self.without_settings, "Settings could not be compared"),
        ):
            if names and not self.is_blind:
                shown = [first_line(name, 60) for name in dict.fromkeys(names)][:_NAMED]
                more = f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else ""
                said.append(f"{lack}: {', '.join(shown)}{more}.")
        return [*said, SHARED_KEY_ADVICE] if self.without_settings else said


def _has_lines(case: Case, run: Vertex) -> bool:
    """Return False only if the run's log was read, and is empty."""
    lines = case.facts.lines
    # A Spark query's lines are in the log of its application, which is its parent.
    if is_spark_run(run) and lines.get(run.text(PARENT) or ""):
        return True
    return run.id not in lines or bool(lines[run.id])


def _runtimes(case: Case, name: StepName) -> tuple[Runtime | None, list[Runtime]]:
    """Return the runtime of the step's last run here, and those of the runs in its baseline."""
    known, last = case.facts.runtimes, case.runs[name][-1]
    if last.id not in known:
        return None, []
    others = [run.id for run in case.baseline.of_step(last).all if run is not last]
    return known[last.id], [known[id] for id in others if id in known]


def _names_compared(case: Case, part: Part) -> set[str]:
    names = set[str]()
    for name, _ in case.compared():
        own, others = _runtimes(case, name)
        if (
            own
            and len(others) >= 2
            and not (part == "environment" and _has_another_key(case, name))
        ):
            names.update(own.versions(part))
    return names


def _has_another_key(case: Case, name: StepName) -> bool:
    own, others = _runtimes(case, name)
    keys = [each.key for each in others if each.key]
    if not (own and own.key) or set(keys) <= {own.key}:
        return False
    return keys.count(own.key) < max(2, len(keys) / 2)
