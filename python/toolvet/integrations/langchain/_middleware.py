"""The middleware for `create_agent`."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, TypeAlias

from langchain.agents.middleware import (
    AgentMiddleware,
    ModelRequest,
    ModelResponse,
    TracePolicy,
    omit_payload,
)
from langchain.agents.structured_output import AutoStrategy, ToolStrategy
from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.prebuilt.tool_node import ToolCallRequest

from .._guard import COERCION, Guard, Mode, Repairs
from .._verdict import OnEvent, Verdict
from .._view import View, ViewOption
from ._calls import (
    AsyncExecute,
    Execute,
    Outcome,
    Vetted,
    judge_text,
    parameters_of,
    refusal,
    refuse_unparsed,
    run,
    run_async,
    to_run,
)
from ._cut_off import StreamRecorder, misread_calls
from ._innermost import innermost

_Ask: TypeAlias = Callable[[ModelRequest[Any]], ModelResponse[Any]]
_AsyncAsk: TypeAlias = Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]


class ToolvetMiddleware(AgentMiddleware[Any, Any]):
    """Answers the tool calls that toolvet refuses with an error `ToolMessage`.

    It may stand anywhere in `middleware`: its checks always run next to the model and the tool.
    `repair`, `mode`, `on_event` and `view` are as in every adapter; a function under `view` is
    given the runtime, which has the run's `context`. Other options are those of `Registry`.
    """

    # LangChain traces each hook, and would put the call's arguments in the span.
    trace_policy = TracePolicy(process_inputs=omit_payload, process_outputs=omit_payload)

    def __init__(
        self,
        *,
        repair: Repairs = COERCION,
        mode: Mode = "enforce",
        on_event: OnEvent | None = None,
        view: ViewOption = None,
        **options: Any,
    ) -> None:
        self._guard = Guard(repair, mode, on_event, view, options)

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
        request = _within(self._guard.views.get(request.runtime), _answered_once(request))
        with StreamRecorder() as stream:
            return self._screen(request, ask(request), stream)

    async def _ask_async(self, request: ModelRequest[Any], ask: _AsyncAsk) -> ModelResponse[Any]:
        view = await self._guard.views.get_async(request.runtime)
        request = _within(view, _answered_once(request))
        with StreamRecorder() as stream:
            return self._screen(request, await ask(request), stream)

    def _run(self, request: ToolCallRequest, execute: Execute) -> Outcome:
        return run(self._vet(request, self._guard.views.get(request.runtime)), execute)

    async def _run_async(self, request: ToolCallRequest, execute: AsyncExecute) -> Outcome:
        view = await self._guard.views.get_async(request.runtime)
        return await run_async(self._vet(request, view), execute)

    def _vet(self, request: ToolCallRequest, view: View | None) -> Vetted:
        """Arguments are checked last of all, since other middleware or a person may edit them."""
        call, tool = request.tool_call, request.tool
        if tool is None:
            # The agent's own answer would name every tool, the withheld ones too.
            verdict = self._guard.resolve(call["name"], ())
            self._guard.reporter.report(verdict, call["id"])
            return refusal(call, verdict)
        verdict = self._guard.vet(
            tool.name,
            call["args"],
            [tool.name],
            lambda _: parameters_of(tool),
            view,
            call_id=call["id"],
        )
        return to_run(request, verdict, tool)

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
        if len(kept) < len(rest) and not self._guard.observes:
            response, rest = replace(response, structured_response=None), kept
        answered = {each.tool_call_id for each in rest if isinstance(each, ToolMessage)}
        pending = [call for call in message.tool_calls if call["id"] not in answered]
        is_readable = not misread and not message.invalid_tool_calls
        if is_readable and all(_is_routine(call, request) for call in pending):
            return response

        offered, calls, answers = _offered(request), [], []
        for call in message.tool_calls:
            if call["id"] not in answered:
                verdict = self._address(call, offered, misread.get(call["id"]))
                if verdict.error:
                    answers.append(refusal(call, verdict))
                call = {**call, "name": verdict.name}
            calls.append(call)
        unparsed = refuse_unparsed(self._guard, message.invalid_tool_calls, offered)
        if self._guard.observes:
            unparsed = []
        message = _with_calls(message, calls, {answer.tool_call_id for answer in unparsed})
        return replace(response, result=[message, *rest, *answers, *unparsed])

    def _address(self, call: ToolCall, offered: dict[str, object], text: object) -> Verdict:
        """The name to pass the call on under, or its refusal. `text` is given if it was misread."""
        guard, name = self._guard, call["name"]
        if text is None:
            verdict = guard.resolve(name, offered)
        else:
            verdict = judge_text(guard, name, text, offered)
        tool = offered.get(verdict.name)
        # A refusal from the tools' node would end the run, as if it were this tool's result.
        if isinstance(tool, BaseTool) and tool.return_direct and not verdict.error:
            judged = guard.judge(tool.name, call["args"], parameters_of(tool))
            verdict = judged if judged.error else verdict
        if name in offered if guard.observes else not verdict.error:
            guard.reporter.defer(verdict, call["id"])
            return Verdict(verdict.name, None)
        guard.reporter.report(verdict)
        return verdict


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


def _within(view: View | None, request: ModelRequest[Any]) -> ModelRequest[Any]:
    """The request without the tools that `view` withholds."""
    if view is None:
        return request
    view.verify(map(_name, request.tools))
    return request.override(tools=[tool for tool in request.tools if view.permits(_name(tool))])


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
