"""Chooses patterns for a set of lines, so that exactly one of them lists each line."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from curator.model.patterns.grouping import group_templates
from curator.model.patterns.matching import Form, PatternIndex
from curator.model.patterns.requests import group_requests, request_parts
from curator.model.patterns.wildcards import EXCEPT, REQUESTS, as_pattern, fixed_words, is_exact

# A pattern must fit in an address. One that needs more exceptions than fit was a poor one.
_MAX_LENGTH = 4000


def partition(counts: Mapping[Form, int]) -> dict[str, list[Form]]:
    """Return each pattern and the forms that it lists, given how many lines have each form."""
    requests = Counter[str]()
    for form, count in counts.items():
        if form.request:
            requests[form.request] += count
    of_request = _by_member(group_requests(requests))
    of_template = _by_member(group_templates(form.template for form in counts if not form.request))
    proposed = {
        form: of_request[form.request] if form.request else of_template[form.template]
        for form in counts
    }
    rows = _without_overlap(proposed)
    if too_long := [pattern for pattern in rows if len(pattern) > _MAX_LENGTH]:
        for form in (form for pattern in too_long for form in rows[pattern]):
            proposed[form] = form.request or as_pattern(form.template)
        rows = _without_overlap(proposed)
    return rows


def _by_member(groups: dict[str, list[str]]) -> dict[str, str]:
    return {member: pattern for pattern, members in groups.items() for member in members}


def _without_overlap(proposed: dict[Form, str]) -> dict[str, list[Form]]:
    """Give each form to the narrowest pattern that fits it, which the others name as an exception.

    So `job <_>` does not list `job failed`, which has a row of its own.
    """
    index = PatternIndex(set(proposed.values()))
    fitting = {form: list(index.listing(form)) for form in proposed}
    reach = defaultdict[str, set[str]](set)
    for form, patterns in fitting.items():
        for pattern in patterns:
            reach[pattern].add(proposed[form])
    order = {
        each: (not request_parts(each), not is_exact(each), len(own), -len(fixed_words(each)), each)
        for each, own in reach.items()
    }
    rows, exceptions = defaultdict[str, list[Form]](list), defaultdict[str, set[str]](set)
    for form, patterns in fitting.items():
        narrowest, *others = sorted(patterns, key=order.__getitem__)
        rows[narrowest].append(form)
        for other in others:
            is_of_text = form.request and not request_parts(other)
            exceptions[other].add(REQUESTS if is_of_text else narrowest)
    return {EXCEPT.join([each, *sorted(exceptions[each])]): forms for each, forms in rows.items()}
