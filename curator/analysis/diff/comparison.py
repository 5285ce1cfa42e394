"""How one run of a step differs from another."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from curator.analysis.baseline.values import INPUT, OUTPUT
from curator.analysis.descriptions import (
    counted,
    failure_of,
    length_of_time,
    short_label,
    short_version,
    status_of,
)
from curator.analysis.diff.attributes import Attributes
from curator.analysis.diff.difference import ENOUGH_RUNS, Difference, is_usual
from curator.analysis.diff.lines import line_differences
from curator.analysis.diff.pairs import paired
from curator.analysis.diff.sides import Sides
from curator.analysis.runs.steps import NOTICEABLE, duration_of
from curator.analysis.why.case import Case
from curator.analysis.why.detectors.duplicates import DUPLICATES, duplicates
from curator.analysis.why.detectors.numbers import logged_numbers
from curator.analysis.why.detectors.spark_failures import spark_failures
from curator.analysis.why.detectors.stale import stale
from curator.analysis.why.scores import weigh
from curator.analysis.why.suspect import Suspect
from curator.model.datasets.records import NAMESPACE
from curator.model.prov import vocabulary as term
from curator.model.prov.vertices import Vertex
from curator.store import Database

_SLOWER_TIMES = 3
# The detectors that compare the bad run with its baseline, each with its kind of difference.
_FROM_BASELINE = (
    ("input", stale),
    ("input", duplicates),
    ("line", logged_numbers),
    ("status", spark_failures),
)


class Comparison:
    def __init__(self, database: Database, sides: Sides) -> None:
        self._sides, self._good, self._bad = sides, sides.good, sides.bad
        self.case = case = Case(database, sides.bad.steps, sides.bad)
        self._suspects = defaultdict[str, list[tuple[str, Suspect]]](list)
        for kind, detect in _FROM_BASELINE:
            for suspect in detect(case):
                if (weighed := weigh(case, [suspect])) and not weighed.finding.usual:
                    self._suspects[suspect.step.id].append((kind, suspect))

    def differences(self, good: Vertex, bad: Vertex) -> Iterator[Difference]:
        runs = [run for run in self.case.baseline.of(bad).all if run.id not in (good.id, bad.id)]
        attributes = Attributes(self._sides, self.case, good, bad)
        yield from self._inputs(good, bad, attributes)
        yield from self._settings(good, bad, attributes)
        yield from attributes.of_steps()
        if (host := bad.text(term.HOST)) != good.text(term.HOST):
            hosts = Counter(run.text(term.HOST) for run in runs)
            usual = is_usual(hosts[host], len(runs)) or len(hosts) > len(runs) / 2 > 1
            yield Difference("host", f"ran on {host}, not {good.text(term.HOST)}", usual)
        yield from line_differences(self._sides, self.case, good, bad)
        for kind, suspect in self._suspects[bad.id]:
            if good.id not in suspect.alike:
                yield Difference(kind, suspect.summary, related=suspect.related[:1])
        yield from self._outcome(good, bad, runs)
        yield from self._outputs(good, bad, attributes)

    def _inputs(self, good: Vertex, bad: Vertex, attributes: Attributes) -> Iterator[Difference]:
        """Compare the external inputs. One that a step made is compared as that step's output."""
        ours = [v for v in self._good.inputs_of(good) if v.id not in self._good.makers]
        theirs = [v for v in self._bad.inputs_of(bad) if v.id not in self._bad.makers]
        pairs, missing, added = self._paired(ours, theirs)
        # An input that arrived twice is a difference of its own.
        doubled = (each for _, each in self._suspects[bad.id] if each.form == DUPLICATES)
        copies = {entity.id for each in doubled for entity in each.related}
        added = [entity for entity in added if entity.id not in copies]
        for old, new in pairs:
            if old.id == new.id:
                continue
            is_taken_over = old.id in self._good.taken_over or new.id in self._bad.taken_over
            if is_taken_over:
                pass  # Each run builds on the one before it.
            elif attributes.is_in_a_crowd(INPUT, new):
                pass  # The folder is compared as a whole.
            elif old.label == new.label and term.VERSION in new.attributes:
                yield _other_version(old, new, attributes.is_new_each_time(INPUT, new))
            elif self._good.is_shared(old, good) or self._bad.is_shared(new, bad):
                yield Difference(
                    "input", f"used {short_label(new)}, not {short_label(old)}", related=[old, new]
                )
            # What is odd in the tables that a run takes over was an earlier run's doing.
            if not (is_taken_over or copies):
                yield from attributes.of_tables(INPUT, old, new)
            yield from attributes.of_entities(INPUT, old, new, short_label(new))
        # With as many inputs on each side, a missing or added step made the unpaired one.
        if len(self._good.inputs.get(good.id, ())) != len(self._bad.inputs.get(bad.id, ())):
            unpaired = (self._good, missing, "did not use"), (self._bad, added, "also used")
            for side, entities, verb in unpaired:
                for entity in entities:
                    if not (
                        entity.id in side.taken_over or attributes.is_in_a_crowd(INPUT, entity)
                    ):
                        yield Difference("input", f"{verb} {short_label(entity)}", related=[entity])

    def _settings(self, good: Vertex, bad: Vertex, attributes: Attributes) -> Iterator[Difference]:
        """Compare the settings that a step made. Unlike other outputs, many runs share them."""
        made = {v.label: v for v in self._good.inputs_of(good) if v.id in self._good.makers}
        for new in self._bad.inputs_of(bad):
            old = made.get(new.label)
            if old and old.id != new.id and term.VERSION in new.attributes:
                is_of_job = bad.id in self._bad.lineage.enclosing
                if is_of_job or self._good.is_shared(old, good) or self._bad.is_shared(new, bad):
                    yield _other_version(old, new, attributes.is_new_each_time(INPUT, new))

    def _outputs(self, good: Vertex, bad: Vertex, attributes: Attributes) -> Iterator[Difference]:
        is_rerun = self._good.inputs.get(good.id) == self._bad.inputs.get(bad.id)
        # A dataset that has no versions may hold something else at each read.
        is_rerun &= not any(NAMESPACE in each.attributes for each in self._bad.inputs_of(bad))
        for old, new in self._paired(self._good.outputs[good.id], self._bad.outputs[bad.id])[0]:
            is_remade = is_rerun and old.label == new.label
            is_remade = is_remade and not attributes.is_in_a_crowd(OUTPUT, new)
            if is_remade and old.text(term.VERSION) != new.text(term.VERSION):
                summary = f"made another version of {short_label(new)} from the same inputs"
                # A version that is not a hash is new each time.
                usual = not (
                    short_version(new).startswith("sha256:") and self._bad.inputs.get(bad.id)
                )
                yield Difference("output", summary, usual, related=[old, new])
            yield from attributes.of_tables(OUTPUT, old, new)
            yield from attributes.of_entities(OUTPUT, old, new, short_label(new))

    def _paired(
        self, ours: list[Vertex], theirs: list[Vertex]
    ) -> tuple[list[tuple[Vertex, Vertex]], list[Vertex], list[Vertex]]:
        return paired(
            ours,
            theirs,
            lambda entity, _: entity.id,
            lambda entity, _: entity.label,
            lambda entity, _: self._sides.without_names(entity.label),
            lambda *_: None,
        )

    def _outcome(self, good: Vertex, bad: Vertex, runs: list[Vertex]) -> Iterator[Difference]:
        ends = [
            f"{status_of(step) or 'unknown'} ({failure_of(step)})".removesuffix(" ()")
            for step in (good, bad)
        ]
        if status_of(good) != status_of(bad):
            yield Difference("status", f"is {ends[1]}, not {ends[0]}")
        tried = self._good.attempts.get(good.id, []), self._bad.attempts.get(bad.id, [])
        if len(tried[0]) != len(tried[1]):
            summary = f"took {counted(len(tried[1]) + 1, 'attempt')}, not {len(tried[0]) + 1}"
            yield Difference("retried", summary, related=[*tried[0], *tried[1]])
        old, new = duration_of(good), duration_of(bad)
        # The time that a job takes is that of all its steps, in this lineage or not.
        if old is not None and new is not None and bad.id not in self._bad.lineage.enclosing:
            short, long = sorted((old, new))
            if long > max(_SLOWER_TIMES * short, short + NOTICEABLE):
                times = sorted(filter(None, map(duration_of, runs)))
                usual = len(times) >= ENOUGH_RUNS and times[1] <= new <= times[-2]
                summary = f"took {length_of_time(new)}, not {length_of_time(old)}"
                yield Difference("duration", summary, usual)


def _other_version(old: Vertex, new: Vertex, is_routine: bool) -> Difference:
    summary = f"used version {short_version(new)} of {short_label(new)}, not {short_version(old)}"
    return Difference("input", summary, is_routine, related=[old, new])
