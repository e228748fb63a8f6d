"""FastMCP: `server.add_middleware(ToolvetMiddleware())`."""

from functools import lru_cache
from typing import Any

from fastmcp import FastMCP
from fastmcp.exceptions import NotFoundError
from fastmcp.server.middleware import AuthMiddleware, CallNext, Middleware, MiddlewareContext
from fastmcp.server.middleware.authorization import _requested_version
from fastmcp.server.middleware.tool_injection import ToolInjectionMiddleware
from fastmcp.server.providers.addressing import parse_hashed_backend_name
from fastmcp.server.providers.fastmcp_provider import FastMCPProviderTool
from fastmcp.server.transforms import Visibility
from fastmcp.tools import Tool, ToolResult
from fastmcp.utilities.versions import dedupe_with_versions
from mcp.types import CallToolRequestParams, CallToolResult

from .. import ToolvetError
from ._guard import COERCION, Guard, Repairs, Schema
from ._mcp import answer, refuse_case_twins

__all__ = ["ToolvetMiddleware"]

# The middleware that has a say in which tool a name leads to.
_CHOOSERS = (AuthMiddleware, ToolInjectionMiddleware)
# The hooks through which a middleware can take a tool out of the list.
_LIST_HOOKS = ("on_list_tools", "on_request", "on_message", "__call__")


class ToolvetMiddleware(Middleware):
    """Refuses the tool calls that toolvet refuses, mounted and proxied tools included.

    `repair` names the kinds of repair to make; a server with `strict_input_validation` gets none.
    `list_per_call` says whether to run `tools/list` for every call, so that a tool which only a
    middleware hides cannot run. By default it does if some middleware of yours sees that list.
    Other options are those of `Registry`.
    """

    def __init__(
        self, *, repair: Repairs = COERCION, list_per_call: bool | None = None, **options: Any
    ) -> None:
        self._guard = Guard(repair, options)
        self._repair_was_chosen = repair is not COERCION
        self._list_per_call = list_per_call

    async def on_call_tool(
        self,
        context: MiddlewareContext[CallToolRequestParams],
        call_next: CallNext[CallToolRequestParams, ToolResult],
    ) -> ToolResult:
        if context.fastmcp_context is None:
            raise RuntimeError("ToolvetMiddleware can only run inside a FastMCP server.")
        server, call = context.fastmcp_context.fastmcp, context.message
        if request := context.fastmcp_context.request_context:
            refuse_case_twins(request._srctx.params or {})
        must_list = _edits_list(server) if self._list_per_call is None else self._list_per_call
        tool = (
            None if must_list else await _find_local(server, call) or await self._find(server, call)
        )
        if tool and self._guard.passes(call.name, tool.parameters, call.arguments):
            try:
                return await call_next(context)
            except NotFoundError:
                # Either the local tool is hidden, or it has run and this error is its own.
                if await _find(server, call):
                    raise
        try:
            call = await self._vet(server, call)
        except ToolvetError as error:
            result = CallToolResult.model_validate(answer(error))
            return ToolResult(result.content, meta=result.meta, is_error=True)
        return await call_next(context.copy(message=call))

    async def _vet(
        self, server: FastMCP[Any], call: CallToolRequestParams
    ) -> CallToolRequestParams:
        tool = await self._find(server, call)
        listed = dedupe_with_versions(await server.list_tools(), lambda tool: tool.name)
        offered: dict[str, Schema] = {tool.name: tool.parameters for tool in listed}
        if tool and (call.name in offered or not await _is_hidden(server, call.name)):
            offered[call.name] = tool.parameters
        repair = self._repair_was_chosen or not server.strict_input_validation
        name = self._guard.name(call.name, offered, repair=repair)
        if name != call.name:
            call = call.model_copy(update={"name": name})
            tool = await _find(server, call)
        schema = tool.parameters if tool else offered[name]
        if self._guard.passes(name, schema, call.arguments):
            return call
        arguments = self._guard.arguments(name, schema, call.arguments, repair=repair)
        return call.model_copy(update={"arguments": arguments})

    async def _find(self, server: FastMCP[Any], call: CallToolRequestParams) -> Tool | None:
        tool = await _find(server, call)
        is_hidden = self._list_per_call is not False and await _is_hidden_by_its_mount(tool)
        return None if is_hidden else tool


async def _is_hidden_by_its_mount(tool: Tool | None) -> bool:
    """Whether a middleware of the mounted server that `tool` comes from leaves it unlisted."""
    while parent := getattr(tool, "parent_tool", None):
        tool = parent
    if not isinstance(tool, FastMCPProviderTool):
        return False
    server, name = tool._server, tool._original_name or tool.name
    if _edits_list(server):
        is_listed = any(each.name == name for each in await server.list_tools())
        if not is_listed and await _is_hidden(server, name):
            return True
    return len(server.providers) > 1 and await _is_hidden_by_its_mount(await server.get_tool(name))


async def _is_hidden(server: FastMCP[Any], unlisted: str) -> bool:
    """Whether a middleware took the tool out. A search transform unlists tools that may run."""
    return any(tool.name == unlisted for tool in await server.list_tools(run_middleware=False))


async def _find(server: FastMCP[Any], call: CallToolRequestParams) -> Tool | None:
    """The tool that the server would run for this caller."""
    version = _requested_version(call.meta)
    tool = await server.get_tool(call.name, version)
    if tool is None and (hashed := parse_hashed_backend_name(call.name)):
        return await server.get_tool_by_hash(*hashed, version=version)
    return tool


async def _find_local(server: FastMCP[Any], call: CallToolRequestParams) -> Tool | None:
    """A cheaper `_find`, where only one tool could run. That tool may yet be hidden."""
    if (
        type(server) is not FastMCP
        or server.providers != [server.local_provider]
        or any(type(each) is not Visibility for each in server.transforms)
        or any(isinstance(each, _CHOOSERS) for each in server.middleware)
    ):
        return None
    tool = await server.local_provider.get_tool(call.name)
    return tool if tool and tool.version is None else None


def _edits_list(server: FastMCP[Any]) -> bool:
    return any(map(_has_list_hook, map(type, server.middleware)))


@lru_cache(maxsize=256)
def _has_list_hook(kind: type) -> bool:
    # FastMCP's own middleware refuses to call whatever it hides, so it needs no list.
    hooks = (getattr(kind, name, Middleware) for name in _LIST_HOOKS)
    return any(not getattr(hook, "__module__", "").startswith("fastmcp.") for hook in hooks)
