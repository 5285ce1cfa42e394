"""Groups a step's log lines into kinds, by their template or their place in the source."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from curator.model.patterns.grouping import group_templates
from curator.model.patterns.outlines import without_dates
from curator.model.text.templates import template_of

# A place in the source, which begins the message or follows the level of a header left in it.
_site = re.compile(
    r"(?:(?=\S{1,80}?(?:#|\.[a-z]{2,4}:)\d)\S{0,80}?"
    r"|.{0,80}?\b(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL)\b.{0,80}?)"
    r"(\b[A-Z]\w+(?:\.java)?[#:]\d{1,5}|\b\w+\.(?:py|go|rs|js|ts|rb|cc|cpp):\d{1,5})\b"
).match
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_VARIANTS = 3


def kinds_of_lines(runs: Iterable[Iterable[str]]) -> dict[str, str]:
    """Return the kind of each text that these runs logged."""
    sites, templates = dict[str, str](), dict[str, str]()
    # For each place in the source, the runs that passed it and its first line.
    passed, examples = defaultdict[str, set[int]](set), dict[str, str]()
    for run, texts in enumerate(runs):
        for text in texts:
            if text in templates:
                continue
            if (template := _template(shape_of(text))) is not None:
                templates[text] = template
            elif found := _site(text):
                sites[text] = found[1]
                passed[found[1]].add(run)
                examples.setdefault(found[1], text)
    patterns, of_site = _kinds_of_templates(templates.values()), _kinds_of_sites(passed, examples)
    return {text: patterns[each] for text, each in templates.items()} | {
        text: of_site[site] for text, site in sites.items()
    }


def shape_of(text: str) -> str:
    """Return the text with every digit as 0, so that similar lines are parsed only once."""
    return text.encode().translate(_ZEROS).decode()


@lru_cache(maxsize=4096)
def _template(shape: str) -> str | None:
    """Return None for a line that names its place in the source."""
    return None if _site(shape) else template_of(shape)


def _kinds_of_templates(templates: Iterable[str]) -> dict[str, str]:
    """Return each template's pattern, if enough others share it.

    A line that has always said `source=live` and now says `source=cache` is a new kind of line.
    """
    kinds = {}
    for pattern, members in group_templates(templates).items():
        variants = {member: without_dates(member) for member in members}
        distinct = len(set(variants.values()))
        first = {variant: member for member, variant in reversed(variants.items())}
        for member, variant in variants.items():
            kinds[member] = pattern if distinct >= _VARIANTS else first[variant]
    return kinds


def _kinds_of_sites(passed: dict[str, set[int]], examples: dict[str, str]) -> dict[str, str]:
    """Return a kind for each place in the source.

    The kind is the line's template, since a deploy can change the line number. Two places that one
    run passes get different kinds.
    """
    kinds, runs_of_kind = {}, defaultdict[str, set[int]](set)
    for site in sorted(passed, key=lambda site: (len(site), site)):
        kind = template_of(examples[site])
        while not runs_of_kind[kind].isdisjoint(passed[site]):
            kind += " again"
        runs_of_kind[kind] |= passed[site]
        kinds[site] = kind
    return kinds
