"""The methods of `Registry` and `Tool` that are not on the accepting path.

Each is one operation of the host layer, with Python's manners around it. They are added to the
native classes, because a subclass would slow down every call of `check`. `_native.pyi` has their
types.
"""

from __future__ import annotations

import warnings

from ._native import Registry, Tool, dumps, perform
from ._records import Diagnostic, Diff
from .errors import CatalogError, DisabledToolWarning

# Importing `typing` would take longer than importing all of toolvet.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from os import PathLike
    from types import EllipsisType
    from typing import Any


def _method(
    cls: type, kind: Callable[[Any], object] = lambda function: function
) -> Callable[[Any], None]:
    """Adds the function to `cls`, after making it a `property` or a `classmethod` if need be."""
    return lambda function: setattr(cls, function.__name__, kind(function))


def _catalog(tools: object) -> str | bytes:
    return tools if isinstance(tools, str | bytes) else dumps(tools, is_catalog=True)


def _reply(reply: object) -> str | bytes:
    """One server's catalog. An exception, or data with no JSON form, becomes an error reply."""
    if not isinstance(reply, BaseException):
        try:
            return _catalog(reply)
        except CatalogError as error:
            reply = error
    return dumps({"error": ascii(reply)})


def _warned(registry: Registry, known: str | None = None, depth: int = 3) -> Registry:
    """Warns the caller's caller of disabled tools, unless the warning is `known` already."""
    if (warning := perform("load_warning", registry)) not in (None, known):
        warnings.warn(warning, DisabledToolWarning, stacklevel=depth)
    return registry


def _listed(names: object) -> object:
    """Any collection as a list. A bare string stays one, for the engine to refuse."""
    is_collection = hasattr(names, "__iter__") and not isinstance(names, str | bytes)
    return list(names) if is_collection else names  # type: ignore[call-overload]


def load(tools: object, options: dict[str, Any] | None, depth: int = 3) -> Registry:
    """`Registry(tools, **options)`."""
    return _warned(perform("load", _catalog(tools), dumps(options or {})), depth=depth)


@_method(Registry, classmethod)
def from_file(cls: type[Registry], path: str | PathLike[str], **options: Any) -> Registry:
    """Loads the catalog in a JSON file."""
    from pathlib import Path

    return load(Path(path).read_bytes(), options, depth=4)


@_method(Registry, classmethod)
def from_servers(cls: type[Registry], servers: object, **options: Any) -> Registry:
    """Joins the catalogs of several servers, naming each tool `<server><separator><tool>`."""
    if isinstance(servers, dict):
        servers = {name: _reply(reply) for name, reply in servers.items()}
    return _warned(perform("load_servers", _catalog(servers), dumps(options)))


@_method(Registry)
def updated(self: Registry, tools: object, *, server: str | None = None) -> Registry:
    """A registry of a newer catalog, or of one `server`'s, with this one's options and filters."""
    catalog = _catalog(tools) if server is None else _reply(tools)
    return _warned(perform("updated", self, catalog, server), perform("load_warning", self))


@_method(Registry)
def view(
    self: Registry,
    allow: Iterable[str] | EllipsisType = ...,
    deny: Iterable[str] | None = None,
    member_only: Iterable[str] | None = None,
    names: str | None = None,
    missing_ok: bool = False,
    provider: str | None = None,
) -> Any:
    """The registry as one caller sees it. The filters are lists of real names or globs."""
    given = {"names": names, "missing_ok": missing_ok, "provider": provider}
    lists = {"allow": allow, "deny": deny, "member_only": member_only}
    filters = {key: _listed(value) for key, value in lists.items() if value is not ...}
    return perform("view", self, dumps(filters | given))


@_method(Registry)
def list_tools(self: Registry, format: str = "mcp") -> Any:
    """The callable tools, in the order of their real names, in one API's shape."""
    return perform("list_tools", self, format)


@_method(Registry)
def diff(self: Registry, other: Registry) -> Diff:
    """What has changed from this registry to `other`."""
    return Diff(**perform("diff", self, other))


@_method(Registry)
def lint(self: Registry, providers: Iterable[str] | None = None) -> list[Diagnostic]:
    """`diagnostics`, and what invites trouble here or at a provider."""
    return list(map(Diagnostic, perform("lint", self, dumps(_listed(providers)))))


@_method(Registry, property)
def diagnostics(self: Registry) -> list[Diagnostic]:
    """What loading found."""
    return list(map(Diagnostic, perform("diagnostics", self)))


@_method(Registry)
def __iter__(self: Registry) -> Iterator[Tool]:
    return map(self.resolve, perform("listed_names", self))


@_method(Registry)
def __reduce__(self: Any) -> tuple[Any, ...]:
    return type(self)._from_snapshot, (perform("snapshot", self),)


@_method(Registry, classmethod)
def _from_snapshot(cls: type[Registry], snapshot: str) -> Any:
    return perform("from_snapshot", snapshot)


@_method(Tool)
def definition(self: Tool, format: str = "mcp") -> Any:
    """The definition as `Registry.list_tools` writes it."""
    return perform("definition", self, format)


@_method(Registry)
def __repr__(self: Registry) -> str:
    return f"<toolvet.Registry, callable tools: {len(self)}>"


def _attribute(cls: type, name: str, operation: str, doc: str) -> None:
    setattr(cls, name, property(lambda self: perform(operation, self), doc=doc))


_attribute(Registry, "fingerprint", "fingerprint", "A digest of the callable tools.")
_attribute(Registry, "profile", "profile", "The profile that the registry was loaded with.")
_attribute(Tool, "description", "description", "The description, if there is one.")
_attribute(Tool, "fingerprint", "tool_fingerprint", "SHA-256, in hex, of the definition.")
_attribute(Tool, "input_schema", "input_schema", "The schema that arguments are checked against.")
_attribute(
    Tool, "output_schema", "output_schema", "The same for results, if there is a usable one."
)
