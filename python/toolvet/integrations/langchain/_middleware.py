"""The middleware for `create_agent`."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, TypeAlias

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain.agents.structured_output import AutoStrategy, ToolStrategy
from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.prebuilt.tool_node import ToolCallRequest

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
from ._cut_off import StreamRecorder, misread_calls
from ._innermost import innermost

_Ask: TypeAlias = Callable[[ModelRequest[Any]], ModelResponse[Any]]
_AsyncAsk: TypeAlias = Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]


class ToolvetMiddleware(AgentMiddleware[Any, Any]):
    """Answers the tool calls that toolvet refuses with an error `ToolMessage`.

    It may stand anywhere in `middleware`: its checks always run next to the model and the tool.
    `repair` names the kinds of repair to make. Other options are those of `Registry`.
    """

    def __init__(self, *, repair: Repairs = COERCION, **options: Any) -> None:
        self._guard = Guard(repair, options)

    def wrap_model_call(self, request: ModelRequest[Any], handler: _Ask) -> ModelResponse[Any]:
        return innermost(self._ask, handler)(request)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: _AsyncAsk
    ) -> ModelResponse[Any]:
        return await innermost(self._ask_async, handler)(request)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Execute) -> Outcome:
        return innermost(self._run, handler)(request)

    async def awrap_tool_call(self, request: ToolCallRequest, handler: AsyncExecute) -> Outcome:
        return await innermost(self._run_async, handler)(request)

    def _ask(self, request: ModelRequest[Any], ask: _Ask) -> ModelResponse[Any]:
        with StreamRecorder() as stream:
            return self._screen(request, ask(_answered_once(request)), stream)

    async def _ask_async(self, request: ModelRequest[Any], ask: _AsyncAsk) -> ModelResponse[Any]:
        with StreamRecorder() as stream:
            return self._screen(request, await ask(_answered_once(request)), stream)

    def _run(self, request: ToolCallRequest, execute: Execute) -> Outcome:
        vetted = self._vet(request)
        return vetted if isinstance(vetted, ToolMessage) else execute(vetted)

    async def _run_async(self, request: ToolCallRequest, execute: AsyncExecute) -> Outcome:
        vetted = self._vet(request)
        return vetted if isinstance(vetted, ToolMessage) else await execute(vetted)

    def _vet(self, request: ToolCallRequest) -> ToolCallRequest | ToolMessage:
        """Arguments are checked last of all, since other middleware or a person may edit them."""
        if request.tool is None:
            return request
        try:
            call = vet_arguments(self._guard, request.tool_call, request.tool)
        except ToolvetError as error:
            return refusal(request.tool_call, error)
        return request if call is request.tool_call else request.override(tool_call=call)

    def _screen(
        self, request: ModelRequest[Any], response: ModelResponse[Any], stream: StreamRecorder
    ) -> ModelResponse[Any]:
        """Answers the calls that only this step can judge. The agent runs no answered call."""
        message, rest = next(iter(response.result), None), response.result[1:]
        if not isinstance(message, AIMessage):
            return response
        misread = misread_calls(message, *stream.messages())
        # The agent has already answered a call for structured output, even one that was cut off.
        kept = [each for each in rest if getattr(each, "tool_call_id", "") not in misread]
        if len(kept) < len(rest):
            response, rest = replace(response, structured_response=None), kept
        answered = {each.tool_call_id for each in rest if isinstance(each, ToolMessage)}
        pending = [call for call in message.tool_calls if call["id"] not in answered]
        is_readable = not misread and not message.invalid_tool_calls
        if is_readable and all(_is_routine(call, request) for call in pending):
            return response

        offered, calls, answers = _offered(request), [], []
        for call in message.tool_calls:
            try:
                if call["id"] in misread:
                    check_text(self._guard, call["name"], misread[call["id"]], offered)
                calls.append(call if call["id"] in answered else self._address(call, offered))
            except ToolvetError as error:
                calls.append(call)
                answers.append(refusal(call, error))
        unparsed = refuse_unparsed(self._guard, message.invalid_tool_calls, offered)
        message = _with_calls(message, calls, {answer.tool_call_id for answer in unparsed})
        return replace(response, result=[message, *rest, *answers, *unparsed])

    def _address(self, call: ToolCall, offered: dict[str, object]) -> ToolCall:
        call = {**call, "name": self._guard.name(call["name"], offered)}
        tool = offered[call["name"]]
        # A refusal from the tools' node would end the run, as if it were this tool's result.
        if isinstance(tool, BaseTool) and tool.return_direct:
            return vet_arguments(self._guard, call, tool)
        return call


def _answered_once(request: ModelRequest[Any]) -> ModelRequest[Any]:
    """A person who rejects a refused call answers it a second time, which no provider accepts."""
    messages, answered = [], set[str]()
    for message in request.messages:
        if not isinstance(message, ToolMessage):
            answered.clear()
        elif message.tool_call_id in answered:
            continue
        else:
            answered.add(message.tool_call_id)
        messages.append(message)
    return (
        request if len(messages) == len(request.messages) else request.override(messages=messages)
    )


def _is_routine(call: ToolCall, request: ModelRequest[Any]) -> bool:
    name = call["name"]
    for tool in request.tools:
        if not isinstance(tool, dict) and getattr(tool, "name", None) == name:
            return name.isascii() and not tool.return_direct
    return False


def _offered(request: ModelRequest[Any]) -> dict[str, object]:
    """The tools that the model was shown, those for structured output included, by name."""
    output = request.response_format
    if isinstance(output, AutoStrategy):
        output = ToolStrategy(output.schema)
    specs = output.schema_specs if isinstance(output, ToolStrategy) else []
    return {_name(tool): tool for tool in [*request.tools, *specs]}


def _name(tool: Any) -> str:
    if isinstance(tool, dict):
        return str(tool.get("function", tool).get("name") or tool.get("type") or next(iter(tool)))
    return str(getattr(tool, "name", None) or tool.__name__)


def _with_calls(message: AIMessage, calls: list[ToolCall], refused: set[str]) -> AIMessage:
    """The agent stops at a message with no `tool_calls`, so refused invalid calls move there."""
    moved = [call for call in message.invalid_tool_calls if call["id"] in refused]
    stand_ins = [
        ToolCall(type="tool_call", id=call["id"], name=call["name"] or "unknown", args={})
        for call in moved
    ]
    kept = {"invalid_tool_calls": moved} if moved else {}
    return message.model_copy(
        update={
            "tool_calls": calls + stand_ins,
            "invalid_tool_calls": [
                call for call in message.invalid_tool_calls if call not in moved
            ],
            "response_metadata": message.response_metadata | kept,
        }
    )
