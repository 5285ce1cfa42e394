"""A user's rules that make steps and entities from the ids in log lines."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from curator.formats.id_values import ids_in_field, ids_in_value
from curator.formats.logs.expressions import compile_expression
from curator.model.errors import BadInput
from curator.model.event import Event

# A search starts again at every position, so the text that it sees is bounded.
_LONGEST_TEXT = 4096


class LinkRule(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    """One `[[links]]` table of the settings."""

    step: str
    about: list[str] = []
    pattern: str | None = None

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return compile_expression(f"The pattern of {self._title}", self.pattern or "")

    @property
    def _title(self) -> str:
        return f"the [[links]] rule for {self.step!r}"

    def checked(self) -> "LinkRule":
        """Return this rule, or raise BadInput if it is invalid."""
        fields = self.step, *self.about
        if not all(map(str.strip, fields)):
            raise BadInput(
                'In [[links]], step and about name fields, such as "request_id". One is empty.'
            )
        if self.pattern is None:
            return self
        if set(self.pattern) & set("\b\f"):
            raise BadInput(
                f"The pattern of {self._title} has lost a backslash. Put it in 'single quotes'."
            )
        if not (groups := self.regex.groupindex):
            raise BadInput(
                f"The pattern of {self._title} has no named group. "
                "Write one such as 'req=(?P<request_id>\\S+)'."
            )
        if unused := [name for name in groups if name not in fields]:
            raise BadInput(
                f"The pattern of {self._title} has the group {unused[0]!r}, which is neither its "
                f"step nor in its about. Name the group one of: {', '.join(fields)}."
            )
        return self

    def captures(self, event: Event) -> dict[str, list[str]]:
        """Return the ids in every match of the pattern, by group.

        The pattern sees the message's first line, since later lines may arrive in another batch.
        If that has no match, it sees the fields, where a logfmt line has its `name=value` pairs.
        """
        found = self._search(event.message[: _LONGEST_TEXT + 1].partition("\n")[0])
        return found or (self._search(_as_pairs(event.fields)) if event.fields else found)

    def _search(self, text: str) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for match in self.regex.finditer(text, 0, _LONGEST_TEXT):
            for name, value in match.groupdict().items():
                # A value that reaches the limit may be only the start of an id.
                if value and match.end(name) < _LONGEST_TEXT:
                    found.setdefault(name, []).extend(ids_in_value(value))
        return found


class LineIds(NamedTuple):
    """The ids that the rules find in one line."""

    # The field that holds the request's id, if the line has one.
    step_field: str | None
    # The fields that hold the ids of entities, in the rules' order.
    about_fields: list[str]
    values: dict[str, list[str]]
    # The fields whose values came from a pattern.
    captured: list[str]


def ids_of(event: Event, rules: Sequence[LinkRule]) -> LineIds | None:
    """Return the line's ids, or None if it has none. The first rule to find a step decides it."""
    step_field, about_fields, values, captured = None, [], {}, []
    for rule in rules:
        in_text = None
        for name in (rule.step, *rule.about):
            if name not in values:
                found = ids_in_field(event.fields, name) if event.fields else None
                if not found and rule.pattern and name in rule.regex.groupindex:
                    in_text = rule.captures(event) if in_text is None else in_text
                    if found := list(dict.fromkeys(in_text.get(name, ()))):
                        captured.append(name)
                if not found:
                    continue
                values[name] = found
            if name == rule.step and not step_field:
                step_field = name
            if name in rule.about and name not in about_fields:
                about_fields.append(name)
    return LineIds(step_field, about_fields, values, captured) if values else None


def _as_pairs(fields: Mapping[str, Any]) -> str:
    return " ".join([f"{k}={v}" for k, v in fields.items() if type(v) in (str, int)])
