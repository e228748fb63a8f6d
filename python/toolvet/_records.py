"""Plain dicts, ready for `json.dumps`, whose keys can also be read as attributes."""

from __future__ import annotations

# Importing `typing` would take longer than importing all of toolvet.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


class _Record(dict[str, "Any"]):
    __slots__ = ()

    if not TYPE_CHECKING:

        def __getattr__(self, key):
            try:
                return self[key]
            except KeyError:
                raise AttributeError(key) from None


class Issue(_Record):
    """One thing that is wrong in the arguments."""

    path: str
    keyword: str
    message: str
    suggestions: list[str]


class Change(_Record):
    """One change that a repair made. `path` is `None` for the name."""

    kind: str
    path: str | None
    message: str


class Diagnostic(_Record):
    """One finding about a catalog."""

    tool: str | None
    severity: str
    code: str
    path: str
    message: str


class Action(_Record):
    """A recorded call. `digest` is there only when it is read from the ledger itself."""

    object: str
    id: str
    tool: str
    state: str
    status: str
    states: list[str]
    decision: dict[str, Any]
    caller: str
    request_id: str
    created_at: str
    sealed_at: str | None
    digest: str | None


class Verified(_Record):
    """A sound ledger: how many records it has, and the hash of the last."""

    records: int
    head: str


class Difference(_Record):
    """One thing that differs in a tool. `breaking` says that it may refuse a call that passed."""

    tool: str
    path: str
    kind: str
    breaking: bool
    message: str


class Diff:
    """How the callable tools of two registries differ. It is false if they do not."""

    def __init__(
        self,
        added: list[str],
        removed: list[str],
        changed: list[str],
        breaking: bool = False,
        details: Iterable[dict[str, Any]] = (),
    ) -> None:
        self.added, self.removed, self.changed = added, removed, changed
        self.breaking = breaking
        self.details = [Difference(detail) for detail in details]

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Diff) and vars(self) == vars(other)

    def __repr__(self) -> str:
        lists = f"added={self.added}, removed={self.removed}, changed={self.changed}"
        return f"Diff({lists}, breaking={self.breaking})"
