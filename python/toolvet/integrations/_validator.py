"""Asks a tool's own Pydantic validator about arguments that its published schema refuses.

The schema cannot say that a value is trimmed, coerced or taken under a second name. The validator
knows, but it drops unknown keys in silence, so this module also finds out whether it has.
"""

from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any, Literal, TypeAlias, get_args

from pydantic import ValidationError
from pydantic_core import core_schema

from .. import ToolvetError

Extra: TypeAlias = Literal["forbid"] | None
# Validates arguments, under Pydantic's `extra` setting if one is given, and runs no tool.
Validator: TypeAlias = Callable[[dict[str, Any], Extra], object]

_KEY_KEYWORDS = ("undeclared", "additionalProperties", "unevaluatedProperties")
_EXTRA_KEY_ERRORS = ("extra_forbidden", "unexpected_keyword_argument")
_PYDANTIC_WORDING = frozenset(get_args(core_schema.ErrorType)) - {"value_error", "assertion_error"}
# A refusal lists no more issues than this, so a full list may be incomplete.
_MAX_ISSUES = 20
_MARKER = "toolvet-marker"


def checks_anything(validator: Validator) -> bool:
    """False for the stand-in that a framework gives a tool which only has a JSON Schema."""
    return isinstance(_outcome(validator, {_MARKER: None}, "forbid"), Exception)


def is_valid(validator: Validator, arguments: dict[str, Any]) -> bool:
    return not isinstance(_outcome(validator, arguments), Exception)


def loses_a_key(validator: Validator, arguments: dict[str, Any], error: ToolvetError) -> bool:
    """Whether the validator, which takes `arguments`, drops a key that `error` does not excuse."""
    refused_keys = [issue.path for issue in error.issues if issue.keyword in _KEY_KEYWORDS]
    if not all(_reads(validator, arguments, path) for path in refused_keys):
        return True
    strict = _outcome(validator, arguments, "forbid")
    if not isinstance(strict, Exception):
        return False
    extras = [fault["loc"] for fault in _faults(strict) if fault["type"] in _EXTRA_KEY_ERRORS]
    if not extras or len(error.issues) >= _MAX_ISSUES:
        return True
    # Outside the issues' paths, toolvet has seen such a key and let it pass, as in an open object.
    paths = tuple(f"{issue.path}/" for issue in error.issues)
    return any(f"{_pointer(arguments, extra)}/".startswith(paths) for extra in extras)


def author_messages(validator: Validator, arguments: dict[str, Any]) -> list[str]:
    """A line for each of the validator's errors that the tool's author has worded."""
    lines = []
    for fault in _faults(_outcome(validator, arguments)):
        if fault["type"] not in _PYDANTIC_WORDING:
            path = _pointer(arguments, fault["loc"])
            place = f"{path}: " if path and path.isascii() and path.isprintable() else ""
            lines.append(f"- {place}{fault.get('ctx', {}).get('error', fault['msg'])}")
    return list(dict.fromkeys(lines))[:_MAX_ISSUES]


def _outcome(validator: Validator, arguments: dict[str, Any], extra: Extra = None) -> object:
    """The validated value or the exception. An author's code may raise anything, or edit input."""
    try:
        return validator(deepcopy(arguments), extra)
    except Exception as fault:  # noqa: BLE001
        return fault


def _faults(outcome: object) -> list[Any]:
    return outcome.errors(include_input=False) if isinstance(outcome, ValidationError) else []


def _reads(validator: Validator, arguments: dict[str, Any], path: str) -> bool:
    """Whether the validator notices another value at `path`, by refusing it or by keeping it."""
    *parents, key = (step.replace("~1", "/").replace("~0", "~") for step in path.split("/"))
    marked = parent = deepcopy(arguments)
    try:
        for step in parents[1:]:
            parent = parent[int(step) if isinstance(parent, list) else step]
        parent[key] = [_MARKER]
    except (LookupError, TypeError, ValueError):
        return False
    outcome = _outcome(validator, marked)
    return isinstance(outcome, Exception) or _MARKER in repr(outcome)


def _pointer(value: Any, location: Iterable[str | int]) -> str:
    """A JSON Pointer for Pydantic's location, which also has the names of a union's branches."""
    path = ""
    for step in location:
        steps = range(len(value)) if isinstance(value, list) else value
        if isinstance(value, dict | list) and step in steps:
            value = value[step]  # type: ignore[index]
            path += "/" + str(step).replace("~", "~0").replace("/", "~1")
    return path
