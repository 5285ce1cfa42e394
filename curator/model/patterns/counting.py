"""Counts the events of each pattern, in bounded memory."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Annotated, TypedDict

from curator.model.event import LEVEL_NUMBERS, Event, EventJson
from curator.model.patterns.matching import Form, PatternIndex, matches
from curator.model.patterns.partition import partition
from curator.model.times import to_iso

# At most this many different forms of line are held and compared.
MAX_FORMS = 20_000
# To make room, a large group is cut to this many forms, which is enough to find its pattern again.
_KEPT_FORMS = 100


class PatternJson(TypedDict):
    template: str
    count: int
    first_time: str
    last_time: str
    level: Annotated[str | None, "The highest."]
    example: EventJson


@dataclass(slots=True)
class Pattern:
    """The events that a pattern lists: their number, time range and an example."""

    template: str
    count: int
    first_time: int
    last_time: int
    # The highest level among the events.
    level: str | None
    # The event that was committed first.
    example: Event

    def to_dict(self) -> PatternJson:
        return {
            "template": self.template,
            "count": self.count,
            "first_time": to_iso(self.first_time),
            "last_time": to_iso(self.last_time),
            "level": self.level,
            "example": self.example.to_dict(),
        }


class Patterns(list[Pattern]):
    """Patterns, the commonest first."""

    # How many events none of them lists, because there were too many kinds of line to hold.
    unlisted = 0


@dataclass(slots=True)
class Tally:
    """The number, time range and highest level of some events."""

    count: int
    first_time: int
    last_time: int
    level: str | None
    # The id of the event that was committed first.
    first_id: int
    # That event, if it has been read.
    example: Event | None = None

    @classmethod
    def of(cls, event: Event) -> "Tally":
        return cls(1, event.time or 0, event.time or 0, event.level, event.id or 0, event)

    def add(self, other: "Tally") -> None:
        self.count += other.count
        self.first_time = min(self.first_time, other.first_time)
        self.last_time = max(self.last_time, other.last_time)
        if other.level != self.level:
            self.level = max(self.level, other.level, key=LEVEL_NUMBERS.__getitem__)
        if other.first_id < self.first_id:
            self.first_id, self.example = other.first_id, other.example


Tallies = Iterable[tuple[Form, Tally]]


def count_patterns(read: Callable[[], Tallies], only: str | None) -> tuple[dict[str, Tally], int]:
    """Return the tally of each pattern, and the number of events that none of them lists.

    `read` may give a form many times, and is called again if there are too many forms to hold.
    Events that were selected by a pattern have `only` that one, since any other might list more.
    """
    if only is not None:
        return _count(read(), lambda form: [only] if matches(form, only) else [])
    sample, is_whole = _sample(read())
    rows = _partition(sample)
    if not is_whole:
        return _count(read(), PatternIndex(rows).listing)
    of_form = {form: [pattern] for pattern, forms in rows.items() for form in forms}
    return _count(sample.items(), of_form.__getitem__)


def _count(
    tallies: Tallies, listing: Callable[[Form], Iterable[str]]
) -> tuple[dict[str, Tally], int]:
    counted, unlisted = dict[str, Tally](), 0
    for form, tally in tallies:
        if not (patterns := list(listing(form))):
            unlisted += tally.count
        for pattern in patterns:
            if pattern in counted:
                counted[pattern].add(tally)
            else:
                counted[pattern] = replace(tally)
    return counted, unlisted


def _sample(tallies: Tallies) -> tuple[dict[Form, Tally], bool]:
    """Return forms to choose the patterns from, and whether they are all that there are.

    When the sample is full, its large groups stop taking room, so a rare line is still seen after a
    million that differ in a name.
    """
    sample, large = dict[Form, Tally](), set[str]()
    known = PatternIndex(large)
    for form, tally in tallies:
        if form in sample:
            sample[form].add(tally)
        elif not (large and any(known.listing(form))):
            sample[form] = tally
        if len(sample) > MAX_FORMS:
            for pattern, forms in _partition(sample).items():
                if len(forms) > _KEPT_FORMS:
                    large.add(pattern)
                    for each in forms[_KEPT_FORMS:]:
                        del sample[each]
            if len(sample) > MAX_FORMS * 3 // 4:
                return sample, False
            known = PatternIndex(large)
    return sample, not large


def _partition(sample: dict[Form, Tally]) -> dict[str, list[Form]]:
    return partition({form: tally.count for form, tally in sample.items()})
