"""Tells the rest of the package whether a compiled function is being rehearsed."""

import contextvars
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._compile.rehearsal import Rehearsal

current: "contextvars.ContextVar[Rehearsal | None]" = contextvars.ContextVar(
    "current", default=None
)


def call_for_loop(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a function that has a loop which a recording would enter only once."""
    rehearsal = current.get()
    return rehearsal.call_for_loop(function, *arguments) if rehearsal else function(*arguments)
