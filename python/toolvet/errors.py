"""The exceptions. Each is a view of one refusal, made by the engine or sent by a server."""

from __future__ import annotations

from . import _native
from ._records import Action, Issue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._native import Refusal, _Format


class ToolvetError(Exception):
    """Any refusal. `str(error)` is all that a model needs to fix its call.

    A host can make one of its own from a message, which should also say what to do, as in
    `InvalidArgumentsError("The date is in the past. Pick a later one.")`. Its `hint` is empty.
    """

    __slots__ = ("_fields", "_refusal")
    _refusal: Refusal
    _fields: dict[str, Any]

    def _field(self, name: str) -> Any:
        if not hasattr(self, "_fields"):
            self._fields = self.to_dict()
        return self._fields.get(name)

    def _text(self, name: str) -> str | None:
        return None if (text := self._field(name)) is None else str(text)

    @property
    def code(self) -> str:
        """What is at fault, as the registry's profile spells it."""
        return str(self._field("code"))

    @property
    def reason(self) -> str:
        """The finer cause, which is the same in every profile."""
        return str(self._field("reason"))

    @property
    def status(self) -> int:
        """The HTTP status."""
        return int(self._field("status"))

    @property
    def retryable(self) -> bool:
        """Whether the same call could get another answer."""
        return bool(self._field("retryable"))

    @property
    def tool(self) -> str | None:
        """The name that was sent, unless it was no name at all."""
        return self._text("tool")

    @property
    def message(self) -> str:
        """What is wrong, in a sentence."""
        return str(self._field("message"))

    @property
    def hint(self) -> str:
        """What to do about it."""
        return str(self._field("hint"))

    @property
    def suggestions(self) -> list[str]:
        """Up to three tools that may have been meant, the likeliest first."""
        return list(self._field("suggestions"))

    @property
    def issues(self) -> list[Issue]:
        """Up to 20 things that are wrong, sorted by path."""
        return list(map(Issue, self._field("issues")))

    @property
    def param(self) -> str | None:
        """The field of the request that is at fault, if an `actions` server has said so."""
        return self._text("param")

    @property
    def request_id(self) -> str | None:
        """The id that an `actions` server gave the request."""
        return self._text("request_id")

    @property
    def doc_url(self) -> str | None:
        """Where an `actions` server documents the code."""
        return self._text("doc_url")

    @property
    def action(self) -> Action | None:
        """What an `actions` server has recorded of the call."""
        return Action(action) if (action := self._field("action")) is not None else None

    def to_dict(self) -> dict[str, Any]:
        """All of the fields above; the last four only in a server's answer."""
        return self._refusal.to_dict()

    def to_json(self) -> str:
        """All of the fields above, as the same JSON text that every language gives."""
        return self._refusal.to_json()

    def render(self, format: _Format, id: str | int | None = None) -> dict[str, Any]:
        """What to send back, in one protocol's form, for the call or the request `id`."""
        return dict(_native.perform("render", self._refusal.snapshot(), format, _native.dumps(id)))

    def __str__(self) -> str:
        return str(self._refusal)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args, {**self.__dict__, "_refusal": self._refusal}

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            # A host's own error gets its refusal late, since `__init__` would slow every error.
            if name != "_refusal":
                return object.__getattribute__(self, name)
            kind = next(base for base in type(self).__mro__ if base.__module__ == __name__)
            try:
                _native.perform("own_error", kind.__name__, Exception.__str__(self))
            except ToolvetError as made:
                self._refusal = made._refusal
            return self._refusal


class InvalidRequestError(ToolvetError):
    """The caller is at fault, and can fix the call."""


class UnknownToolError(InvalidRequestError):
    """No tool that the caller can see has this name."""


class InvalidArgumentsError(InvalidRequestError):
    """The arguments cannot be read, or do not fit the tool's schema."""


class InvalidResultError(ToolvetError):
    """The tool's result cannot be read, or does not fit its output schema."""


class ToolUnavailableError(ToolvetError):
    """The tool's definition cannot be used."""


class CatalogError(ToolvetError, ValueError):
    """The catalog cannot be loaded."""


class OptionError(ToolvetError, ValueError, TypeError):
    """An option, a filter or a format has the wrong name, type or value."""


class LedgerError(Exception):
    """A ledger cannot be opened, written or read, or does not verify."""


class DisabledToolWarning(UserWarning):
    """A load has disabled some tools. `Registry.diagnostics` says which, and why."""


def _unpickle_answer(*answer: object) -> Refusal:
    return _native.Refusal(_native.dumps(answer).decode())


# The pickles that release 0.1.0 made of a server's errors call this name.
vars(_native)["ErrorAnswer"] = _unpickle_answer
