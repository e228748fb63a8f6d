"""The tools' node, and the edge to it, for a graph of one's own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

from langchain_core.messages import AIMessage, InvalidToolCall, ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import AsyncToolCallWrapper, ToolCallRequest, ToolCallWrapper
from langgraph.runtime import Runtime

from .._guard import COERCION, Guard, Mode, Repairs
from .._verdict import OnEvent
from .._view import View, ViewOption
from ._calls import (
    AsyncExecute,
    Execute,
    Outcome,
    Vetted,
    parameters_of,
    refuse_unparsed,
    run,
    run_async,
    schema_of,
    to_run,
)
from ._cut_off import misread_calls


class ToolvetNode(ToolNode):
    """A `ToolNode` that answers the calls that toolvet refuses, and `invalid_tool_calls` too.

    If the model is bound to only some of the tools, `offered` gives their names from the state.
    `repair`, `mode`, `on_event` and `view` are as in every adapter; a function under `view` is
    given the runtime, which has the run's `context`. `options` are those of `Registry`. The rest is
    as for `ToolNode`; the check runs inside any `wrap_tool_call`.
    """

    def __init__(
        self,
        tools: Sequence[BaseTool | Callable[..., Any]],
        *,
        offered: Callable[[Any], Iterable[str]] | None = None,
        repair: Repairs = COERCION,
        mode: Mode = "enforce",
        on_event: OnEvent | None = None,
        view: ViewOption = None,
        options: Mapping[str, Any] | None = None,
        wrap_tool_call: ToolCallWrapper | None = None,
        awrap_tool_call: AsyncToolCallWrapper | None = None,
        **settings: Any,
    ) -> None:
        def wrap(request: ToolCallRequest, execute: Execute) -> Outcome:
            def checked(request: ToolCallRequest) -> Outcome:
                return run(self._vet(request, self._guard.views.get(request.runtime)), execute)

            return wrap_tool_call(request, checked) if wrap_tool_call else checked(request)

        async def awrap(request: ToolCallRequest, execute: AsyncExecute) -> Outcome:
            async def checked(request: ToolCallRequest) -> Outcome:
                view = await self._guard.views.get_async(request.runtime)
                return await run_async(self._vet(request, view), execute)

            return await (
                awrap_tool_call(request, checked) if awrap_tool_call else checked(request)
            )

        # `ToolNode` falls back on a lone sync wrapper, which an async one of ours would displace.
        async_wrapper = None if wrap_tool_call and not awrap_tool_call else awrap
        super().__init__(tools, wrap_tool_call=wrap, awrap_tool_call=async_wrapper, **settings)
        self._guard = Guard(repair, mode, on_event, view, dict(options or {}))
        self._offered_names = offered

    def _func(self, input: Any, config: RunnableConfig, runtime: Runtime[Any]) -> Any:
        output = super()._func(input, config, runtime)
        if calls := self._unparsed(input):
            return self._with_answers(input, output, calls, self._guard.views.get(runtime))
        return output

    async def _afunc(self, input: Any, config: RunnableConfig, runtime: Runtime[Any]) -> Any:
        output = await super()._afunc(input, config, runtime)
        if calls := self._unparsed(input):
            view = await self._guard.views.get_async(runtime)
            return self._with_answers(input, output, calls, view)
        return output

    def _offered(self, state: Any, tools: Mapping[str, BaseTool]) -> Mapping[str, BaseTool]:
        if self._offered_names is None:
            return tools
        return {name: tools[name] for name in self._offered_names(state) if name in tools}

    def _vet(self, request: ToolCallRequest, view: View | None) -> Vetted:
        call, tool, tools = request.tool_call, request.tool, self.tools_by_name
        if tool is not None and tools.get(call["name"]) is not tool:
            tools = tools | {call["name"]: tool}
        if view:
            view.verify(tools)
        message = _last_from_model(request.state, self._messages_key)
        text = misread_calls(message).get(call["id"]) if message else None
        name, offered = call["name"], self._offered(request.state, tools)
        is_plain = text is None and name in offered
        if is_plain and self._guard.accepts(name, schema_of(offered[name]), call["args"], view):
            return request
        verdict = self._guard.vet(
            name,
            call["args"] if text is None else text,
            offered,
            lambda name: parameters_of(tools[name]),
            view,
            repair=text is None,
        )
        return to_run(request, verdict, tools.get(verdict.name))

    def _unparsed(self, state: Any) -> list[InvalidToolCall]:
        message = _last_from_model(state, self._messages_key)
        return message.invalid_tool_calls if message else []

    def _with_answers(
        self, state: Any, output: Any, calls: list[InvalidToolCall], view: View | None
    ) -> Any:
        key, offered = self._messages_key, self._offered(state, self.tools_by_name)
        answers = refuse_unparsed(self._guard, calls, offered, view)
        if isinstance(output, dict):
            return {**output, key: output[key] + answers}
        if all(isinstance(each, ToolMessage) for each in output):
            return output + answers
        # Some tool has returned a `Command`, so the output is a list of updates.
        return [*output, answers if isinstance(state, list) else {key: answers}]


def tools_condition(state: Any, messages_key: str = "messages") -> Literal["tools", "__end__"]:
    """LangGraph's `tools_condition`, but `invalid_tool_calls` also lead to the tools' node."""
    last = _messages(state, messages_key)[-1]
    has_calls = isinstance(last, AIMessage) and (last.tool_calls or last.invalid_tool_calls)
    return "tools" if has_calls else "__end__"


def _messages(state: Any, key: str) -> Sequence[Any]:
    if isinstance(state, list):
        return state
    return state.get(key, ()) if isinstance(state, dict) else getattr(state, key, ())


def _last_from_model(state: Any, key: str) -> AIMessage | None:
    messages = reversed(_messages(state, key))
    return next((message for message in messages if isinstance(message, AIMessage)), None)
