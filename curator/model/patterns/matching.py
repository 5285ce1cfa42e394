"""Which lines a pattern lists. Filters and counts both ask here, so that they always agree."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from curator.model.event import Event
from curator.model.patterns.requests import request_fits, request_of, request_parts
from curator.model.patterns.wildcards import ANY_WORD, EXCEPT, REQUESTS, TemplateIndex, fits


class Form(NamedTuple):
    """All that a pattern can tell about a line."""

    template: str
    # The method, route and status, for a line of an access log.
    request: str = ""

    @classmethod
    def of(cls, event: Event) -> "Form":
        return cls(event.template, request_of(event.message, event.fields))


def matches(form: Form, pattern: str) -> bool:
    wanted, *exceptions = pattern.split(EXCEPT)
    return _fits(form, wanted) and not any(_fits(form, each) for each in exceptions)


def is_about_requests(pattern: str) -> bool:
    """Return whether a line's template is not enough to tell if the pattern lists it."""
    return any(each == REQUESTS or request_parts(each) for each in pattern.split(EXCEPT))


def _fits(form: Form, pattern: str) -> bool:
    if pattern == REQUESTS:
        return bool(form.request)
    if request_parts(pattern):
        return request_fits(form.request, pattern)
    return fits(form.template, pattern)


class PatternIndex:
    """Finds the patterns that list a line, without trying each of them."""

    def __init__(self, patterns: Collection[str]) -> None:
        self._whole = defaultdict[str, list[str]](list)
        for pattern in patterns:
            self._whole[pattern.partition(EXCEPT)[0]].append(pattern)
        self._templates = TemplateIndex([each for each in self._whole if not request_parts(each)])
        # The places of the wildcards in the routes that have some.
        self._places = {
            frozenset(at for at, segment in enumerate(parts[1]) if segment == ANY_WORD)
            for parts in map(request_parts, self._whole)
            if parts
        }

    def listing(self, form: Form) -> Iterator[str]:
        for wanted in {*self._templates.fitting(form.template), *self._routes(form.request)}:
            for pattern in self._whole.get(wanted, ()):
                if pattern == wanted or matches(form, pattern):
                    yield pattern

    def _routes(self, request: str) -> Iterator[str]:
        if parts := request_parts(request):
            method, route, rest = parts
            for places in self._places:
                masked = (ANY_WORD if at in places else each for at, each in enumerate(route))
                yield f"{method} {'/'.join(masked)} {rest}"
