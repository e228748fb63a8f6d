"""What the two MCP adapters share."""

from collections.abc import Mapping
from typing import Any

from mcp import MCPError
from mcp.types import INVALID_PARAMS
from opentelemetry.trace import StatusCode, get_current_span

from .. import ToolvetError
from ._verdict import Verdict

_KEYS = frozenset({"name", "arguments", "_meta"})


def refuse_case_twins(params: Mapping[str, Any]) -> None:
    """Raises for a key such as `Name`, which a server that ignores case would read for `name`."""
    if not _KEYS.issuperset(params) and any(k.casefold() in _KEYS for k in params.keys() - _KEYS):
        message = 'The keys "name", "arguments" and "_meta" of "params" must be in lower case.'
        raise MCPError(INVALID_PARAMS, message)


def answer(error: ToolvetError, text: str | None = None) -> dict[str, Any]:
    """The `isError` result for a refusal. A wrong name is raised, as the protocol error it is."""
    span = get_current_span()
    span.set_attributes({"toolvet.code": error.code, "toolvet.reason": error.reason})
    span.set_status(StatusCode.ERROR)
    response = error.render("mcp")
    if "error" in response:
        raise MCPError(**response["error"]) from None
    result: dict[str, Any] = response["result"]
    if text:
        result["content"][0]["text"] = text
    return result


def name_span(verdict: Verdict) -> None:
    """Names the request's span after the tool, without any arguments that are stuck to the name."""
    name = (verdict.error.tool or "") if verdict.error else verdict.name
    span = get_current_span()
    span.update_name(f"tools/call {name}".rstrip())
    span.set_attribute("gen_ai.tool.name", name)
