"""Pages. A cursor holds the sort key of the last item, so new data does not shift a page."""

import base64
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, TypeVar

import msgspec
from pydantic import BaseModel, ConfigDict, Field

from curator.model.errors import BadInput

T = TypeVar("T")


class Parameters(BaseModel):
    # A misspelt filter must not pass for no filter.
    model_config = ConfigDict(extra="forbid")


class Sized(Parameters):
    page_size: int = Field(1000, ge=1, le=10_000, description="A page may hold fewer.")


class Paged(Sized):
    cursor: str | None = Field(None, description="`next` from the page before.")

    def position(self, shape: type[T]) -> T | None:
        if not self.cursor:
            return None
        try:
            return msgspec.json.decode(base64.urlsafe_b64decode(self.cursor + "=="), type=shape)
        except (ValueError, RecursionError):
            raise BadInput("The cursor is not one that this route gave.") from None

    def page(
        self, items: Iterable[T], key: Callable[[T], Any], key_shape: Any
    ) -> tuple[list[T], str | None]:
        """Of items that are all in memory. Returns the next cursor too."""
        after = self.position(key_shape)
        later = (item for item in sorted(items, key=key) if after is None or key(item) > after)
        page = list(islice(later, self.page_size))
        return page, None if next(later, None) is None else cursor_at(key(page[-1]))


def cursor_at(key: object) -> str:
    return base64.urlsafe_b64encode(msgspec.json.encode(key)).decode().rstrip("=")
