"""Which activity is current, and how to carry it elsewhere."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import update_wrapper, wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from curator.emit.step import Step

Function = TypeVar("Function", bound=Callable[..., Any])

current: ContextVar["Step | None"] = ContextVar("curator_activity", default=None)


def current_activity() -> "Step | None":
    """The innermost activity that this code runs in."""
    step = current.get()
    while step is not None and step._left_behind:
        step = step._outer
    return step


@contextmanager
def inside(step: "Step | None") -> Iterator[None]:
    previous = current.get()
    current.set(step)
    try:
        yield
    finally:
        current.set(previous)


def bind(function: Function) -> Function:
    """`function`, to run inside the activity that is current now, in any thread or process."""
    step = current_activity()
    if not inspect.iscoroutinefunction(function):
        return cast(Function, _Bound(function, step))

    @wraps(function)
    async def bound(*args: Any, **kwargs: Any) -> Any:
        with inside(step):
            return await function(*args, **kwargs)

    return cast(Function, bound)


class _Bound:
    """Not a closure, because a process pool has to pickle it."""

    def __init__(self, function: Callable[..., Any], step: "Step | None") -> None:
        update_wrapper(self, function, updated=())
        self._function = function
        self._step = step

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        with inside(self._step):
            return self._function(*args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Bound, (self._function, self._step)
