"""Puts a middleware's work directly around the model or the tool, wherever it stands in the list.

A later middleware may withhold a tool, add one, or edit a call, and LangChain has no public way to
see that. The handler that it gives a middleware is a closure, made anew for each call, over the
later middleware (`inner`) and the final step. This module wraps that final step.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from langchain.agents import create_agent

_Handler = TypeVar("_Handler", bound=Callable[..., Any])
_FINAL_STEP = ("handler", "execute")


def innermost(wrapper: Callable[[Any, _Handler], Any], handler: _Handler) -> _Handler:
    """A handler that runs all later middleware, and then `wrapper(request, final_step)`."""
    step: Any = handler
    names = step.__code__.co_freevars if _is_from_create_agent(step) else ()
    if "inner" not in names:
        return partial(_call, wrapper, handler)  # type: ignore[return-value]
    (cell,) = (step.__closure__[names.index(name)] for name in _FINAL_STEP if name in names)
    cell.cell_contents = partial(_call, wrapper, cell.cell_contents)
    return handler


def _is_from_create_agent(handler: object) -> bool:
    return getattr(handler, "__module__", None) == create_agent.__module__


def _call(wrapper: Callable[[Any, _Handler], Any], final_step: _Handler, request: Any) -> Any:
    return wrapper(request, final_step)
