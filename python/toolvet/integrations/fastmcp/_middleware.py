"""The middleware for a FastMCP server."""

from collections.abc import Sequence
from typing import Any

from fastmcp import Context, FastMCP
from fastmcp.exceptions import NotFoundError, ToolError
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.server.telemetry import server_span
from fastmcp.tools import Tool, ToolResult
from fastmcp.utilities.versions import dedupe_with_versions
from mcp.types import CallToolRequestParams, CallToolResult, ListToolsRequest

from ... import InvalidRequestError, ToolvetError
from .._guard import COERCION, Guard, Mode, Parameters, Repairs
from .._mcp import answer, name_span, refuse_case_twins
from .._verdict import OnEvent, Verdict
from .._view import View, ViewOption
from . import _tools


class ToolvetMiddleware(Middleware):
    """Refuses the tool calls that toolvet refuses, mounted and proxied tools included.

    `repair`, `mode`, `on_event` and `view` are as in every adapter; a function under `view` is
    given FastMCP's `Context`. A server with `strict_input_validation` gets no repairs by default.
    `list_per_call` says whether to run `tools/list` for every call, so that a tool which only a
    middleware hides cannot run. By default it does if some middleware of yours sees that list.
    Other options are those of `Registry`.
    """

    def __init__(
        self,
        *,
        repair: Repairs = COERCION,
        mode: Mode = "enforce",
        on_event: OnEvent | None = None,
        view: ViewOption = None,
        list_per_call: bool | None = None,
        **options: Any,
    ) -> None:
        self._guard = Guard(repair, mode, on_event, view, options)
        self._repair_was_chosen = repair is not COERCION
        self._list_per_call = list_per_call

    async def on_list_tools(
        self,
        context: MiddlewareContext[ListToolsRequest],
        call_next: CallNext[ListToolsRequest, Sequence[Tool]],
    ) -> Sequence[Tool]:
        tools = await call_next(context)
        view = await self._guard.views.get_async(context.fastmcp_context)
        if view is None:
            return tools
        view.verify(tool.name for tool in tools)
        return [tool for tool in tools if view.permits(tool.name)]

    async def on_call_tool(
        self,
        context: MiddlewareContext[CallToolRequestParams],
        call_next: CallNext[CallToolRequestParams, ToolResult],
    ) -> ToolResult:
        caller, call = context.fastmcp_context, context.message
        if caller is None:
            raise RuntimeError("ToolvetMiddleware can only run inside a FastMCP server.")
        if request := caller.request_context:
            refuse_case_twins(request._srctx.params or {})
        server = caller.fastmcp
        view = None if self._guard.views.option is None else await self._view(caller)
        try:
            tool = await self._find_unlisted(server, call)
            if tool and self._guard.accepts(tool.name, tool.parameters, call.arguments, view):
                try:
                    return await call_next(context)
                except NotFoundError:
                    # Either the local tool is disabled, or it has run and this error is its own.
                    if await _tools.find(server, call):
                        raise
            # FastMCP opens the call's span only when the tool runs, and a list would rename it.
            with server_span("tools/call", "tools/call", server.name, "tool", "", tool_name=""):
                verdict = await self._vet(server, call, view)
                name_span(verdict)
                if verdict.error:
                    return _result(verdict.error, verdict.text)
            if verdict.changes:
                update = {"name": verdict.name, "arguments": verdict.arguments}
                context = context.copy(message=call.model_copy(update=update))
            return await call_next(context)
        except ToolError as error:
            if not isinstance(error.__cause__, InvalidRequestError):
                raise
            return _result(error.__cause__)
        except InvalidRequestError as error:
            return _result(error)

    async def _view(self, caller: Context) -> View | None:
        view = await self._guard.views.get_async(caller)
        if view and not view.is_verified:
            view.verify(
                [each.name for each in await caller.fastmcp.list_tools(run_middleware=False)]
            )
        return view

    async def _find_unlisted(
        self, server: FastMCP[Any], call: CallToolRequestParams
    ) -> Tool | None:
        """The tool, if a sound call to it may run without a look at the list."""
        if _tools.edits_list(server) if self._list_per_call is None else self._list_per_call:
            return None
        # A local tool may be disabled, and an event must not say that the call was accepted.
        local = None if self._guard.reporter.on_event else await _tools.find_local(server, call)
        return local or await self._find(server, call)

    async def _find(self, server: FastMCP[Any], call: CallToolRequestParams) -> Tool | None:
        tool = await _tools.find(server, call)
        is_hidden = self._list_per_call is not False and await _tools.is_hidden_by_its_mount(tool)
        return None if is_hidden else tool

    async def _vet(
        self, server: FastMCP[Any], call: CallToolRequestParams, view: View | None
    ) -> Verdict:
        repair = self._repair_was_chosen or not server.strict_input_validation
        offered = await self._offered(server, call, view)
        meant = self._guard.resolve(call.name, offered, view, repair=repair).name
        if meant != call.name:
            renamed = call.model_copy(update={"name": meant})
            offered[meant] = await self._find(server, renamed) or offered[meant]
        validator = await _tools.validator_of(offered.get(meant), server)

        def parameters(name: str) -> Parameters:
            return Parameters(offered[name].parameters, validator)

        return self._guard.vet(call.name, call.arguments, offered, parameters, view, repair=repair)

    async def _offered(
        self, server: FastMCP[Any], call: CallToolRequestParams, view: View | None
    ) -> dict[str, Tool]:
        """The tools that the caller is offered, or only the one if no other can matter."""
        tool = await self._find(server, call)
        if tool and view and not view.permits(tool.name):
            tool = None
        if tool and call.name.isascii() and not (self._list_per_call or _tools.may_hide(server)):
            return {call.name: tool}
        listed = dedupe_with_versions(await server.list_tools(), lambda tool: tool.name)
        offered = {tool.name: tool for tool in listed}
        if tool and (call.name in offered or not await _tools.is_hidden(server, call.name)):
            offered[call.name] = tool
        return offered


def _result(error: ToolvetError, text: str | None = None) -> ToolResult:
    result = CallToolResult.model_validate(answer(error, text))
    return ToolResult(result.content, meta=result.meta, is_error=True)
