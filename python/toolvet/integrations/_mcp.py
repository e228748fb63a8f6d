"""What the two MCP adapters share."""

from typing import Any

from mcp import MCPError

from .. import ToolvetError


def answer(error: ToolvetError) -> dict[str, Any]:
    """The `isError` result for a refusal. A wrong name is raised, as the protocol error it is."""
    response = error.render("mcp")
    if "error" in response:
        raise MCPError(**response["error"]) from None
    result: dict[str, Any] = response["result"]
    return result
