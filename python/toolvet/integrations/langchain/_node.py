"""The tools' node, and the edge to it, for a graph of one's own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import AsyncToolCallWrapper, ToolCallRequest, ToolCallWrapper

from ... import ToolvetError
from .._guard import COERCION, Guard, Repairs
from ._calls import (
    AsyncExecute,
    Execute,
    Outcome,
    check_text,
    refusal,
    refuse_unparsed,
    vet_arguments,
)
from ._cut_off import misread_calls


class ToolvetNode(ToolNode):
    """A `ToolNode` that answers the calls that toolvet refuses, and `invalid_tool_calls` too.

    If the model is bound to only some of the tools, `offered` gives their names from the state.
    `repair` names the kinds of repair to make, and `options` are those of `Registry`. The rest is
    as for `ToolNode`; the check runs inside any `wrap_tool_call`.
    """

    def __init__(
        self,
        tools: Sequence[BaseTool | Callable[..., Any]],
        *,
        offered: Callable[[Any], Iterable[str]] | None = None,
        repair: Repairs = COERCION,
        options: Mapping[str, Any] | None = None,
        wrap_tool_call: ToolCallWrapper | None = None,
        awrap_tool_call: AsyncToolCallWrapper | None = None,
        **settings: Any,
    ) -> None:
        def wrap(request: ToolCallRequest, execute: Execute) -> Outcome:
            def checked(request: ToolCallRequest) -> Outcome:
                vetted = self._vet(request)
                return vetted if isinstance(vetted, ToolMessage) else execute(vetted)

            return wrap_tool_call(request, checked) if wrap_tool_call else checked(request)

        async def awrap(request: ToolCallRequest, execute: AsyncExecute) -> Outcome:
            async def checked(request: ToolCallRequest) -> Outcome:
                vetted = self._vet(request)
                return vetted if isinstance(vetted, ToolMessage) else await execute(vetted)

            return await (
                awrap_tool_call(request, checked) if awrap_tool_call else checked(request)
            )

        # `ToolNode` falls back on a lone sync wrapper, which an async one of ours would displace.
        async_wrapper = None if wrap_tool_call and not awrap_tool_call else awrap
        super().__init__(tools, wrap_tool_call=wrap, awrap_tool_call=async_wrapper, **settings)
        self._guard = Guard(repair, dict(options or {}))
        self._offered_names = offered

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return self._with_unparsed(input, super().invoke(input, config, **kwargs))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return self._with_unparsed(input, await super().ainvoke(input, config, **kwargs))

    def _offered(self, state: Any, tools: Mapping[str, BaseTool]) -> Mapping[str, BaseTool]:
        if self._offered_names is None:
            return tools
        return {name: tools[name] for name in self._offered_names(state) if name in tools}

    def _vet(self, request: ToolCallRequest) -> ToolCallRequest | ToolMessage:
        call, tool, tools = request.tool_call, request.tool, self.tools_by_name
        if tool is not None and tools.get(call["name"]) is not tool:
            tools = tools | {call["name"]: tool}
        offered = self._offered(request.state, tools)
        message = _last_from_model(request.state, self._messages_key)
        misread = misread_calls(message) if message else {}
        try:
            if call["id"] in misread:
                check_text(self._guard, call["name"], misread[call["id"]], offered)
            if call["name"] not in offered or not call["name"].isascii():
                call = {**call, "name": self._guard.name(call["name"], offered)}
            tool = offered[call["name"]]
            call = vet_arguments(self._guard, call, tool)
        except ToolvetError as error:
            return refusal(request.tool_call, error)
        return request if call is request.tool_call else request.override(tool_call=call, tool=tool)

    def _with_unparsed(self, state: Any, output: Any) -> Any:
        key = self._messages_key
        message = _last_from_model(state, key)
        if message is None or not message.invalid_tool_calls:
            return output
        offered = self._offered(state, self.tools_by_name)
        answers = refuse_unparsed(self._guard, message.invalid_tool_calls, offered)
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
