"""The official MCP SDK: `guard(server)`, for an `MCPServer` or a low-level `Server`."""

from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, TypeAlias, TypeVar

from mcp.server import MCPServer, Server
from mcp.server.context import CallNext, HandlerResult, ServerMiddleware, ServerRequestContext
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.mcpserver.utilities.func_metadata import FuncMetadata
from mcp.types import CallToolResult, ListToolsResult, PaginatedRequestParams, Tool

from .. import InvalidRequestError
from ._guard import COERCION, Guard, Mode, Parameters, Repairs, Schema
from ._mcp import answer, name_span, refuse_case_twins
from ._validator import Extra
from ._verdict import OnEvent
from ._view import View, ViewOption

__all__ = ["guard"]

_Server = TypeVar("_Server", bound=MCPServer[Any] | Server[Any])
_Context: TypeAlias = ServerRequestContext[Any, Any]


def guard(
    server: _Server,
    *,
    repair: Repairs = COERCION,
    mode: Mode = "enforce",
    on_event: OnEvent | None = None,
    view: ViewOption = None,
    list_per_call: bool | None = None,
    **options: Any,
) -> _Server:
    """Makes `server` refuse the tool calls that toolvet refuses, and returns it.

    `repair`, `mode`, `on_event` and `view` are as in every adapter; a function under `view` is
    given the request's context. `list_per_call` says whether to run `tools/list` through the
    middleware for every call, so that a tool which only a middleware hides cannot run. By default
    it does if the server has middleware of yours, or extensions. Other options are those of
    `Registry`.
    """
    checker = Guard(repair, mode, on_event, view, options)
    server.middleware.append(_Middleware(server, checker, list_per_call))
    if isinstance(server, MCPServer):
        server.call_tool = partial(_call_tool, server.call_tool)  # type: ignore[method-assign]
    return server


async def _call_tool(call_tool: Any, *args: Any, **kwargs: Any) -> Any:
    """Answers with a refusal that the tool has raised, which `MCPServer` would take for a crash."""
    try:
        return await call_tool(*args, **kwargs)
    except ToolError as error:
        if not isinstance(error.__cause__, InvalidRequestError):
            raise
        return CallToolResult.model_validate(answer(error.__cause__))


class _Middleware:
    def __init__(
        self, server: MCPServer[Any] | Server[Any], guard: Guard, list_per_call: bool | None
    ) -> None:
        self._guard = guard
        self._list_per_call = list_per_call
        # Where each tool last stood in the list, which is where the next search starts.
        self._positions: dict[str, int] = {}
        self._server = server._lowlevel_server if isinstance(server, MCPServer) else server
        self._functions = server._tool_manager if isinstance(server, MCPServer) else None
        # Any other listing is code of the user's, and may differ from one caller to the next.
        self._lists_all = getattr(type(server), "list_tools", None) is MCPServer.list_tools

    async def __call__(self, ctx: _Context, call_next: CallNext) -> HandlerResult:
        if ctx.method == "tools/list" and self._guard.views.option is not None:
            return await self._list(ctx, call_next)
        if ctx.method != "tools/call" or ctx.params is None:
            return await call_next(ctx)
        refuse_case_twins(ctx.params)
        name, arguments = ctx.params.get("name"), ctx.params.get("arguments")
        if not isinstance(name, str) or not isinstance(arguments, dict | None):
            # The SDK refuses a malformed request before any tool sees it.
            return await call_next(ctx)
        view = None if self._guard.views.option is None else await self._view(ctx, call_next)
        must_list = self._has_others() if self._list_per_call is None else self._list_per_call
        schema = None if must_list else await self._schema(ctx, name)
        if schema is None or not self._guard.accepts(name, schema, arguments, view):
            offered = await self._offered(ctx, call_next, name, schema, view)
            parameters = partial(self._parameters, offered)
            verdict = self._guard.vet(name, arguments, offered, parameters, view)
            name_span(verdict)
            if verdict.error:
                return answer(verdict.error, verdict.text)
            if verdict.changes:
                call = {"name": verdict.name, "arguments": verdict.arguments}
                ctx = replace(ctx, params={**ctx.params, **call})
        try:
            return await call_next(ctx)
        except InvalidRequestError as error:
            return answer(error)

    async def _list(self, ctx: _Context, call_next: CallNext) -> HandlerResult:
        view = await self._view(ctx, call_next)
        page = ListToolsResult.model_validate(await call_next(ctx))
        page = page.model_copy()
        if view:
            view.verify(tool.name for tool in page.tools)
            page.tools = [tool for tool in page.tools if view.permits(tool.name)]
        if callable(self._guard.views.option) and page.cache_scope == "public":
            page.cache_scope = "private"
        return page.model_dump(by_alias=True, mode="json", exclude_unset=True)

    async def _view(self, ctx: _Context, call_next: CallNext) -> View | None:
        view = await self._guard.views.get_async(ctx)
        if view and not view.is_verified:
            view.verify([tool.name for tool in await _listed(ctx, call_next)])
        return view

    async def _offered(
        self,
        ctx: _Context,
        call_next: CallNext,
        name: str,
        schema: Schema | None,
        view: View | None,
    ) -> dict[str, Schema]:
        """The schemas that the caller is offered, or only the one if no other can matter."""
        is_plain = name.isascii() and (view is None or view.permits(name))
        if schema is not None and is_plain and not self._has_others():
            return {name: schema}
        listed = await _listed(ctx, self._through_middleware(call_next))
        return {tool.name: tool.input_schema for tool in listed}

    def _parameters(self, schemas: dict[str, Schema], name: str) -> Parameters:
        tool = self._functions.get_tool(name) if self._functions else None
        return Parameters(schemas[name], partial(_validate, tool.fn_metadata) if tool else None)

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
        for each in self._server.middleware:
            if each is not self and _is_users(each):
                return True
        return bool(self._server.extensions)

    def _through_middleware(self, call_next: CallNext) -> CallNext:
        """`call_next`, inside the user's middleware that this request has already passed."""
        layers = self._server.middleware
        for each in filter(_is_users, reversed(layers[: layers.index(self)])):
            call_next = partial(_apply, each, call_next)
        return call_next


def _validate(function: FuncMetadata, arguments: dict[str, Any], extra: Extra) -> object:
    return function.arg_model.model_validate(function.pre_parse_json(arguments), extra=extra)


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
