"""The base of every request, and the groups of parameters that several requests share."""

import base64
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, tzinfo
from functools import cache
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Generic,
    Literal,
    Self,
    TypeAlias,
    TypeVar,
    dataclass_transform,
    get_args,
    get_origin,
    get_type_hints,
)

import msgspec
from msgspec import Meta

from curator.analysis.reply import Reply
from curator.analysis.reply_fields import Internal
from curator.formats.typed_times import read_parameter
from curator.model.errors import BadInput, BadRequest
from curator.model.prov.vertices import Vertex
from curator.model.text.jsontext import storable_text

if TYPE_CHECKING:
    from curator.queries.context import Context

R = TypeVar("R", bound=Reply)
T = TypeVar("T")

NAME = "An id, prefixed name, label, file name or part of an id."
Names: TypeAlias = Annotated[Sequence[str], Meta(description=NAME)]
Count: TypeAlias = Annotated[int, Meta(ge=0)]
Limit: TypeAlias = Annotated[Count, Meta(description="At most so many. 0 is no limit.")]
History: TypeAlias = Annotated[Count, Meta(description="Follow only so many earlier runs.")]
AllEdges: TypeAlias = Annotated[bool, Meta(description="Follow every edge, whatever its time.")]
Next: TypeAlias = Annotated[str, Meta(description="The `cursor` of the next page, if any.")] | None
_TIME_PARAMETERS = "at", "good_at", "since", "until"


@contextmanager
def blamed_on(parameter: str) -> Iterator[None]:
    """Report bad input in this block as a wrong value of the parameter."""
    try:
        yield
    except BadInput as error:
        raise BadRequest(str(error), parameter) from None


@dataclass_transform(frozen_default=True, kw_only_default=True)
@dataclass(frozen=True, kw_only=True)
class Request(ABC, Generic[R]):
    """A question as a person asks it. It holds names and times as they were typed.

    Every subclass is a frozen, keyword-only dataclass, and needs no decorator.
    """

    # The reply will be shown to a person, so it also needs labels, prefixes and advice.
    for_display: Internal[bool] = False
    # A vertex's id means that vertex, even where it is also the name of several versions.
    by_id: Internal[bool] = False
    # The asker's working folder, and the time that each `parameter=text` means to the asker.
    folder: Internal[str | None] = None
    times: Internal[Sequence[tuple[str, int]]] = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclass(frozen=True, kw_only=True)(cls)

    def __post_init__(self) -> None:
        for name, kind in parameters_of(type(self)).items():
            object.__setattr__(self, name, _checked(name, getattr(self, name), kind))
        self.validate()

    def validate(self) -> None:
        """Raise BadRequest if the parameters do not go together."""

    @abstractmethod
    def answer(self, context: "Context") -> R:
        """Read the stores, and return the reply."""

    def pinned(self, zone: tzinfo | None) -> Self:
        """Return a copy whose times and paths mean the same later, and on another machine."""
        if self.folder is not None:
            return self
        return replace(self.with_fixed_times(zone), folder=os.getcwd())

    def with_fixed_times(self, zone: tzinfo | None) -> Self:
        """Return a copy in which a time such as `2h` keeps the meaning that it has now."""
        typed = self._typed(*_TIME_PARAMETERS)
        times = [(f"{name}={text}", self.time(name, zone)) for name, text in typed.items()]
        return replace(self, times=times)  # type: ignore[arg-type]

    def time(self, parameter: str, zone: tzinfo | None) -> int | None:
        """Return the time that this parameter gives, in microseconds since 1970."""
        if (text := getattr(self, parameter)) is None:
            return None
        if (pinned := dict(self.times).get(f"{parameter}={text}")) is not None:
            return pinned
        with blamed_on(parameter):
            return read_parameter(parameter, self._typed(parameter, "since", "until"), zone)

    def _typed(self, *parameters: str) -> dict[str, str]:
        given = {name: getattr(self, name, None) for name in parameters}
        return {name: text for name, text in given.items() if text is not None}


@dataclass(frozen=True, kw_only=True)
class At:
    at: Annotated[str, Meta(description="A name means the version current then.")] | None = None


@dataclass(frozen=True, kw_only=True)
class Between:
    since: Annotated[str, Meta(description="A time, such as `14:02` or `2h`.")] | None = None
    until: str | None = None


@dataclass(frozen=True, kw_only=True)
class Sized:
    # None asks for all. The HTTP routes have a default and a maximum of their own.
    page_size: Annotated[int, Meta(ge=1, description="A page may hold fewer.")] | None = None


@dataclass(frozen=True, kw_only=True)
class Paged(Sized):
    """A cursor holds the sort key of the last item, so new data does not shift a page."""

    cursor: Annotated[str, Meta(description="`next` from the page before.")] | None = None

    def position(self, key_type: type[T]) -> T | None:
        """Return the sort key after which this page begins."""
        if not self.cursor:
            return None
        try:
            return msgspec.json.decode(base64.urlsafe_b64decode(self.cursor + "=="), type=key_type)
        except (ValueError, RecursionError):
            raise BadRequest("The cursor is not one that this route gave.", "cursor") from None

    def page(
        self, items: Iterable[T], key: Callable[[T], Any], key_type: Any
    ) -> tuple[list[T], str | None]:
        """Return this page of items that are all in memory, and the cursor of the next page."""
        after = self.position(key_type)
        later = sorted((item for item in items if after is None or key(item) > after), key=key)
        page = later[: self.page_size]
        return page, cursor_at(key(page[-1])) if len(page) < len(later) else None


def cursor_at(key: object) -> str:
    return base64.urlsafe_b64encode(msgspec.json.encode(key)).decode().rstrip("=")


@cache
def parameters_of(request: type) -> dict[str, Any]:
    """Return the type of each of a request's fields, with its limits and description."""
    return get_type_hints(request, include_extras=True)


def _checked(name: str, value: Any, kind: Any) -> Any:
    """Return the value in the field's own type. One text can stand for a list of one."""
    value, bare = _plain(value), bare_type(kind)
    if get_origin(bare) is Sequence and isinstance(value, str):
        value = (value,)
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        choices = get_args(bare) if get_origin(bare) is Literal else ()
        reason = f"Choose from {', '.join(choices)}" if choices else error
        raise BadRequest(f"{value!r:.80} cannot be the {name}. {reason}.", name) from None
    return value


def bare_type(kind: Any) -> Any:
    """Return a field's type without its annotations, and without None."""
    if get_origin(kind) is Annotated or type(None) in get_args(kind):
        return bare_type(get_args(kind)[0])
    return kind


def _plain(value: Any) -> Any:
    """Turn what a program may give for a name or a time into the text that a person would type."""
    if isinstance(value, list | tuple):
        return tuple(map(_plain, value))
    if isinstance(value, Vertex):
        return value.id
    if isinstance(value, date):
        return value.isoformat()
    return storable_text(os.fspath(value)) if isinstance(value, str | os.PathLike) else value
