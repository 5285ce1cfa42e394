"""Suggests `[[links]]` rules for logs that have no provenance, but have ids."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from curator.formats.id_values import ids_in_value
from curator.formats.link_rules import LinkRule, ids_of
from curator.model.event import Event
from curator.model.fields import flat_fields
from curator.model.id_vertices import is_id_step, kind_of, words_of

LINES_OF_A_FILE = 500
_MOST_LINES, _MOST_KINDS, _LONGEST_LINE = 10_000, 3, 500
# The kinds of id that a request may have, with the best first.
_OF_REQUESTS = ("request", "rid", "correlation", "x_correlation", "trace")
# These name an entity even with no `id` in the name.
_NOUNS = ("order", "invoice", "payment", "shipment", "booking", "ticket", "customer", "account")
# These name the program, its surroundings or the line, and nothing that a user asks about.
_is_machinery = re.compile(
    r"(?:.*_)?(?:id|span|parent|trace|thread|process|host|container|instance|node|pod|worker|event"
    r"|log|build|boot|machine|connection|conn|session|client|app|service|cluster|region|tenant)"
).fullmatch
_is_plain_name = re.compile(r"[A-Za-z_][\w.-]{0,60}", re.ASCII).fullmatch
_pairs = re.compile(r'(?<![\w.-])([\w.-]++)=("[^"]*+"|\[[^]]*+]|\S++)').findall
_VALUE = r'"[^"]*"|\[[^]]*]|\S+'


class _Name(NamedTuple):
    """A field, or the name of a `name=value` pair in the text."""

    text: str
    is_in_text: bool


class IdSurvey:
    """Looks for the names of ids in the first lines of each file, where `rules` find no step."""

    def __init__(self, rules: Sequence[LinkRule]) -> None:
        self._rules = rules
        self._looked_at = Counter[str | None]()
        self._values = defaultdict[_Name, set[str]](set)
        self._bracketed: set[_Name] = set()

    def add(self, events: Sequence[Event]) -> None:
        """Look at these lines of one file, unless enough have been seen."""
        if not events or self._looked_at.total() >= _MOST_LINES:
            return
        origin = events[0].origin
        for event in events[: LINES_OF_A_FILE - self._looked_at[origin]]:
            self._looked_at[origin] += 1
            for name, value in () if self._is_linked(event) else _named_values(event):
                if _may_be_id(name.text) and (ids := ids_in_value(value)):
                    self._values[name].update(ids)
                    if name.is_in_text and value.startswith(("[", '"')):
                        self._bracketed.add(name)

    def _is_linked(self, event: Event) -> bool:
        if event.kind or (event.activity and not is_id_step(event.activity)):
            return True
        return bool((ids := ids_of(event, self._rules)) and ids.step_field)

    def rules(self) -> list[LinkRule]:
        """Return rules for what was seen, or none without both a request's and an entity's id."""
        by_kind = defaultdict[str, list[_Name]](list)
        for name, values in sorted(self._values.items()):
            # An id varies, and a word with no digit is likelier a setting, as in `order=desc`.
            if sum(not value.isalpha() for value in values) >= 2:
                by_kind[kind_of(name.text)].append(name)
        steps = [name for kind in _OF_REQUESTS for name in by_kind.pop(kind, ())]
        # A trace id beside a request id would split one request in two.
        steps = [name for name in steps if kind_of(name.text) != "trace"] or steps
        kinds = sorted(by_kind, key=lambda k: -max(len(self._values[name]) for name in by_kind[k]))
        # A service that logs only the request's id still belongs with what other rules are about.
        about = list(dict.fromkeys(name for rule in self._rules for name in rule.about))
        if not (steps and (kinds or about)):
            return []
        step_fields = [name.text for name in steps if not name.is_in_text]
        step_group, step_pattern = self._pattern(steps, step_fields)
        patterns = []
        for kind in kinds[:_MOST_KINDS]:
            fields = [name.text for name in by_kind[kind] if not name.is_in_text]
            patterns.append(self._pattern(by_kind[kind], fields)[1])
            about += [name for name in fields if name not in about]
        rules = []
        for step in step_fields:
            # A group must have the name of its own rule's step.
            own = filter(None, [step_pattern if step == step_group else None, *patterns])
            rules.append(LinkRule(step, about, "|".join(own) or None))
        return rules

    def _pattern(self, names: list[_Name], fields: list[str]) -> tuple[str, str]:
        """Return a group and a pattern for the names in text. Add a new group to `fields`."""
        if not (in_text := [name for name in names if name.is_in_text]):
            return "", ""
        kind, group = kind_of(in_text[0].text), next(filter(str.isidentifier, fields), None)
        if not group:
            fields.append(group := f"{kind}_id" if kind[0].isalpha() else f"_{kind}_id")
        choices = "|".join(re.escape(name.text) for name in in_text)
        start = rf"\b(?:{choices})" if len(in_text) > 1 else rf"\b{choices}"
        value = _VALUE if self._bracketed.intersection(in_text) else r"\S+"
        return group, f"{start}=(?P<{group}>{value})"


def as_toml(rules: Sequence[LinkRule]) -> str:
    """Return suggested rules as they go in `curator.toml`."""
    return "\n\n".join(
        "[[links]]\n"
        + (f"pattern = '{rule.pattern}'\n" if rule.pattern else "")
        + f"step = {json.dumps(rule.step)}\nabout = {json.dumps(rule.about)}"
        for rule in rules
    )


@lru_cache(maxsize=1024)
def _may_be_id(name: str) -> bool:
    if not _is_plain_name(name):
        return False
    kind = kind_of(name)
    says_id = words_of(name)[-1:] in (["id"], ["ids"], ["uuid"])
    # An access log has the field `request`, which is no id.
    if kind in _OF_REQUESTS:
        return says_id or name in ("req", "rid")
    return not _is_machinery(kind) and (says_id or kind in _NOUNS)


def _named_values(event: Event) -> Iterator[tuple[_Name, Any]]:
    yield from ((_Name(name, False), value) for name, value in flat_fields(event.fields))
    if "=" in (line := event.message[:_LONGEST_LINE].partition("\n")[0]):
        yield from ((_Name(name, True), value) for name, value in _pairs(line))
