"""Takes secrets out of an event before it is stored."""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import Any
from urllib.parse import quote, unquote

from curator.model.event import Event

REDACTED = "[redacted]"
# In an id, a digest follows this, so that different ids stay apart.
REDACTED_ID = "redacted-"

# This finds names and values in text that holds JSON or a Python dict, which may be cut short.
_pairs = re.compile(
    r"""
    ["'](?P<name>[\w.:%-]++)["'] \s*+:\s*+
    (?: "(?P<double>(?:[^"\\]++|\\.)*+) | '(?P<single>(?:[^'\\]++|\\.)*+) | (?P<number>\d++) )
    """,
    re.VERBOSE,
).finditer
_encoded_words = re.compile(r"(?<![\w.~/@%+-])[\w.~/@+-]*+%[\dA-Fa-f]{2}[\w.~/@%+-]*+").sub
_string_end = re.compile(r'\\*+"').search
_is_masked = re.compile(rf"{REDACTED_ID}[\da-f]{{12}}").fullmatch

Span = tuple[int, int]


class Redactor:
    """Masks whatever its patterns match. Where a pattern has groups, only those are masked."""

    def __init__(self, patterns: Sequence[re.Pattern[str]], mask: str = REDACTED) -> None:
        self._patterns, self._mask = patterns, mask

    def event(self, event: Event) -> None:
        """Redact an event that is not read as provenance, or whose provenance was refused."""
        event.message = self.text(event.message)
        event.fields = self.value(event.fields, "")
        event.rejected = event.rejected and self.text(event.rejected)

    def names(self, event: Event) -> None:
        """Redact the names by which events and records join."""
        event.activity, event.service, event.host, event.origin = (
            name and self.id(name)
            for name in (event.activity, event.service, event.host, event.origin)
        )

    def text(self, text: str, name: str = "") -> str:
        """Return the text with its secrets masked.

        A named value is also matched as `name=value`, and a percent-encoded word in its decoded
        form.
        """
        text = self._mask.join(_around(text, self._all_spans(text, name)))
        return _encoded_words(self._encoded, text) if "%" in text else text

    def id(self, id: str) -> str:
        """Replace each secret in an id with a digest, so that different ids stay different."""
        spans = _merged(self._all_spans(id, ""))
        for start, end in reversed(spans):
            if not _is_masked(secret := id[start:end]):
                id = f"{id[:start]}{masked_id(secret)}{id[end:]}"
        return id

    def piece(self, text: str) -> str:
        """Mask the secrets in the start of a split line, without breaking any JSON in it."""
        spans = (
            (start, found.start() if (found := _string_end(text, start, end)) else end)
            for start, end in self._all_spans(text, "")
        )
        return self._mask.join(_around(text, spans))

    def value(self, value: Any, name: str) -> Any:
        """Return a JSON value with the secrets in its keys and values masked."""
        if isinstance(value, dict):
            return {self.id(key): self.value(inner, key) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.value(inner, name) for inner in value]
        if type(value) is int and (text := self.text(str(value), name)) != str(value):
            return text
        return self.text(value, name) if isinstance(value, str) else value

    def _encoded(self, found: re.Match[str]) -> str:
        meant = unquote(found[0])
        spans = self._all_spans(meant, "")
        return quote(self._mask.join(_around(meant, spans)), "/@") if spans else found[0]

    def _all_spans(self, text: str, name: str) -> list[Span]:
        spans = list(self._spans(text, ""))
        if name:
            spans += self._spans(text, f"{name}=")
        for pair in _pairs(text):
            at, stop = pair.span(pair.lastgroup or 0)
            in_value = self._spans(text[at:stop], f"{pair['name']}=")
            spans += ((at + start, at + end) for start, end in in_value)
        return spans

    def _spans(self, text: str, prefix: str) -> Iterator[Span]:
        whole, skipped = prefix + text, len(prefix)
        for pattern in self._patterns:
            for found in pattern.finditer(whole):
                for start, end in map(found.span, range(bool(pattern.groups), pattern.groups + 1)):
                    # The value is secret because of its name, so a space in it does not end the
                    # secret.
                    if found.start() < skipped and start <= skipped < end == found.end():
                        yield 0, len(text)
                    elif end > max(start, skipped):
                        yield max(start - skipped, 0), end - skipped


def masked_id(secret: str) -> str:
    """Return what stands for a secret in an id."""
    return REDACTED_ID + sha256(secret.encode(errors="backslashreplace")).hexdigest()[:12]


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _around(text: str, spans: Iterable[Span]) -> Iterator[str]:
    """Yield the pieces of the text that lie outside the spans."""
    done = 0
    for start, end in _merged(spans):
        yield text[done:start]
        done = end
    yield text[done:]
