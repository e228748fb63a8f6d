"""What the two MCP adapters share."""

from collections.abc import Mapping
from typing import Any

from mcp import MCPError
from mcp.types import INVALID_PARAMS

from .. import ToolvetError

_KEYS = frozenset({"name", "arguments", "_meta"})


def refuse_case_twins(params: Mapping[str, Any]) -> None:
    """Raises for a key such as `Name`, which a server that ignores case would read for `name`."""
    if not _KEYS.issuperset(params) and any(k.casefold() in _KEYS for k in params.keys() - _KEYS):
        message = 'The keys "name", "arguments" and "_meta" of "params" must be in lower case.'
        raise MCPError(INVALID_PARAMS, message)


def answer(error: ToolvetError) -> dict[str, Any]:
    """The `isError` result for a refusal. A wrong name is raised, as the protocol error it is."""
    response = error.render("mcp")
    if "error" in response:
        raise MCPError(**response["error"]) from None
    result: dict[str, Any] = response["result"]
    return result
