"""The page's query string. It holds the whole state of a view, so any view can be linked to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias
from urllib.parse import parse_qsl, urlencode, urlsplit

from curator.model.errors import BadInput

Change: TypeAlias = str | int | Sequence[str] | None

_MAX_NUMBER = 2**62


@dataclass(frozen=True)
class Address:
    pairs: tuple[tuple[str, str], ...] = ()

    @classmethod
    def read(cls, query: str) -> Self:
        return cls(tuple(parse_qsl(query.removeprefix("?"))))

    @classmethod
    def of_url(cls, url: str) -> Self:
        return cls.read(urlsplit(url).query)

    def all(self, name: str) -> list[str]:
        return [value for key, value in self.pairs if key == name]

    def get(self, name: str) -> str | None:
        return next(iter(self.all(name)), None)

    def number(self, name: str) -> int | None:
        if (text := self.get(name)) is None:
            return None
        if not (text.isdecimal() and len(text) < 20 and int(text) < _MAX_NUMBER):
            raise BadInput(f"{name} must be a whole number, not {text!r}.")
        return int(text)

    def choice(self, name: str, *choices: str) -> str:
        """Return a parameter that must be one of `choices`. The first choice is the default."""
        if (text := self.get(name) or choices[0]) not in choices:
            raise BadInput(f"{name} must be one of {', '.join(choices)}, not {text!r}.")
        return text

    def window(self) -> dict[str, Any]:
        """Return `since` and `until`, as a request takes them."""
        return {"since": self.get("since"), "until": self.get("until")}

    def only(self, *names: str) -> "Address":
        return Address(tuple((name, value) for name in names for value in self.all(name)))

    def changed(self, **changes: Change) -> "Address":
        """Return a copy with these parameters replaced. None removes a parameter."""
        kept = [pair for pair in self.pairs if pair[0] not in changes]
        new = [(name, value) for name, change in changes.items() for value in values_of(change)]
        return Address((*kept, *new))

    @property
    def page(self) -> str:
        """Return the kind of page. 0-navigation.js repeats this, so as not to wait for a reply."""
        if view := self.get("view"):
            return "logs" if view == "logs" else "answer"
        return "lineage" if self.get("id") else "search" if self.get("q") else "start"

    @property
    def query(self) -> str:
        return "?" + urlencode(self.pairs, safe="/:@")


def values_of(change: Change) -> list[str]:
    if isinstance(change, str | int):
        return [str(change)]
    return list(change or ())
