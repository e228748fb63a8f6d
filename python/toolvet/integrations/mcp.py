"""The official MCP SDK: `guard(server)`, for an `MCPServer` or a low-level `Server`."""

from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, TypeAlias, TypeVar

from mcp.server import MCPServer, Server
from mcp.server.context import CallNext, HandlerResult, ServerMiddleware, ServerRequestContext
from mcp.types import ListToolsResult, PaginatedRequestParams, Tool

from .. import ToolvetError
from ._guard import COERCION, Guard, Repairs, Schema
from ._mcp import answer, refuse_case_twins

__all__ = ["guard"]

_Server = TypeVar("_Server", bound=MCPServer[Any] | Server[Any])
_Context: TypeAlias = ServerRequestContext[Any, Any]


def guard(
    server: _Server,
    *,
    repair: Repairs = COERCION,
    list_per_call: bool | None = None,
    **options: Any,
) -> _Server:
    """Makes `server` refuse the tool calls that toolvet refuses, and returns it.

    `repair` names the kinds of repair to make. `list_per_call` says whether to run `tools/list`
    through the middleware for every call, so that a tool which only a middleware hides cannot run.
    By default it does if the server has middleware of yours, or extensions. Other options are
    those of `Registry`.
    """
    server.middleware.append(_Middleware(server, Guard(repair, options), list_per_call))
    return server


class _Middleware:
    def __init__(
        self, server: MCPServer[Any] | Server[Any], guard: Guard, list_per_call: bool | None
    ) -> None:
        self._guard = guard
        self._list_per_call = list_per_call
        # Where each tool last stood in the list, which is where the next search starts.
        self._positions: dict[str, int] = {}
        self._server = server._lowlevel_server if isinstance(server, MCPServer) else server
        # Any other listing is code of the user's, and may differ from one caller to the next.
        self._lists_all = getattr(type(server), "list_tools", None) is MCPServer.list_tools

    async def __call__(self, ctx: _Context, call_next: CallNext) -> HandlerResult:
        if ctx.method != "tools/call" or ctx.params is None:
            return await call_next(ctx)
        refuse_case_twins(ctx.params)
        name, arguments = ctx.params.get("name"), ctx.params.get("arguments")
        if not isinstance(name, str) or not isinstance(arguments, dict | None):
            # The SDK refuses a malformed request before any tool sees it.
            return await call_next(ctx)
        must_list = self._has_others() if self._list_per_call is None else self._list_per_call
        schema = None if must_list else await self._schema(ctx, name)
        if schema is not None and self._guard.passes(name, schema, arguments):
            return await call_next(ctx)

        listed = await _listed(ctx, self._through_middleware(call_next))
        offered = {tool.name: tool.input_schema for tool in listed}
        try:
            name = self._guard.name(name, offered)
            arguments = self._guard.arguments(name, offered[name], arguments)
        except ToolvetError as error:
            return answer(error)
        params = {**ctx.params, "name": name, "arguments": arguments}
        return await call_next(replace(ctx, params=params))

    async def _schema(self, ctx: _Context, name: str) -> Schema | None:
        """The tool's schema, found without the middleware and without serialising the list."""
        if self._lists_all and (look_up := self._server.get_tool_input_schema):
            schema = look_up(name)
            return None if schema is None else dict(schema)
        entry = self._server.get_request_handler("tools/list")
        if entry is None:
            return None

        async def handle(ctx: _Context) -> HandlerResult:
            return await entry.handler(ctx, PaginatedRequestParams.model_validate(ctx.params))

        tools = await _listed(ctx, handle)
        at = min(self._positions.get(name, 0), len(tools))
        for index in chain(range(at, len(tools)), range(at)):
            if tools[index].name == name:
                self._positions[name] = index
                return tools[index].input_schema
        return None

    def _has_others(self) -> bool:
        """Whether anything but the handler could edit the list. Extensions have middleware."""
        others = (each is not self and _is_users(each) for each in self._server.middleware)
        return any(others) or bool(self._server.extensions)

    def _through_middleware(self, call_next: CallNext) -> CallNext:
        """`call_next`, inside the user's middleware that this request has already passed."""
        layers = self._server.middleware
        for each in filter(_is_users, reversed(layers[: layers.index(self)])):
            call_next = partial(_apply, each, call_next)
        return call_next


def _is_users(middleware: ServerMiddleware[Any]) -> bool:
    return not middleware.__module__.startswith("mcp.")


async def _apply(
    middleware: ServerMiddleware[Any], call_next: CallNext, ctx: _Context
) -> HandlerResult:
    return await middleware(ctx, call_next)


async def _listed(call: _Context, list_tools: CallNext) -> list[Tool]:
    """What `tools/list` would tell the sender of `call`."""
    meta = (call.params or {}).get("_meta")
    params = {} if meta is None else {"_meta": meta}
    tools: list[Tool] = []
    seen: set[str | None] = {None}
    while True:
        result = await list_tools(replace(call, method="tools/list", params=params))
        page = ListToolsResult.model_validate(result)
        tools += page.tools
        if page.next_cursor in seen:
            return tools
        seen.add(page.next_cursor)
        params = {**params, "cursor": page.next_cursor}
