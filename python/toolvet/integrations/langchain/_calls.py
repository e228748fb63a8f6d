"""LangChain's tools and calls, as the guard takes them."""

from collections.abc import Awaitable, Callable, Collection, Iterable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, TypeAlias

from langchain_core.messages import InvalidToolCall, ToolCall, ToolMessage
from langchain_core.tools import BaseTool, Tool
from langchain_core.utils.pydantic import model_json_schema
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command
from pydantic import BaseModel, ValidationError

from ... import InvalidRequestError
from .._guard import ANY_OBJECT, Guard, Parameters, Schema
from .._validator import Extra
from .._verdict import Verdict
from .._view import View

Outcome: TypeAlias = ToolMessage | Command[Any]
Execute: TypeAlias = Callable[[ToolCallRequest], Outcome]
AsyncExecute: TypeAlias = Callable[[ToolCallRequest], Awaitable[Outcome]]
Vetted: TypeAlias = ToolCallRequest | ToolMessage

# A `Tool` without a schema takes one value, under any key.
_ONE_VALUE: Schema = {"type": "object", "minProperties": 1, "maxProperties": 1}
_schema_of_model = lru_cache(maxsize=4096)(model_json_schema)


def schema_of(tool: BaseTool) -> Schema:
    """The schema that the model is shown."""
    if not tool.args_schema and isinstance(tool, Tool):
        return _ONE_VALUE
    shown = tool.tool_call_schema
    return shown if isinstance(shown, dict) else _schema_of_model(shown)


def parameters_of(tool: BaseTool) -> Parameters:
    model = tool.args_schema
    is_pydantic = isinstance(model, type) and issubclass(model, BaseModel)
    validator = partial(_validate, model, tool.tool_call_schema) if is_pydantic else None
    return Parameters(schema_of(tool), validator)


def _validate(model: Any, shown: Any, arguments: dict[str, Any], extra: Extra) -> object:
    """Validates without the arguments that LangChain injects, and drops any that a model sends."""
    injected = model.model_fields.keys() - shown.model_fields.keys()
    try:
        sent = {key: value for key, value in arguments.items() if key not in injected}
        return model.model_validate(sent, extra=extra)
    except ValidationError as error:
        if all(injected.intersection(fault["loc"][:1]) for fault in error.errors()):
            return None
        raise


def refusal(call: ToolCall | InvalidToolCall, verdict: Verdict) -> ToolMessage:
    return ToolMessage(
        verdict.text,
        name=call["name"],
        tool_call_id=call["id"],
        status="error",
        artifact=verdict.error and verdict.error.to_dict(),
    )


def to_run(request: ToolCallRequest, verdict: Verdict, tool: BaseTool | None) -> Vetted:
    """The request to execute with `tool`, or the refusal to answer with."""
    if verdict.error:
        return refusal(request.tool_call, verdict)
    if not verdict.changes:
        return request
    call: ToolCall = {**request.tool_call, "name": verdict.name, "args": verdict.arguments}
    return replace(request, tool_call=call, tool=tool)


def run(vetted: Vetted, execute: Execute) -> Outcome:
    """Runs a call unless it is refused. The tool may raise a refusal of its own."""
    if isinstance(vetted, ToolMessage):
        return vetted
    try:
        return execute(vetted)
    except InvalidRequestError as error:
        return refusal(vetted.tool_call, Verdict("", None, error=error))


async def run_async(vetted: Vetted, execute: AsyncExecute) -> Outcome:
    if isinstance(vetted, ToolMessage):
        return vetted
    try:
        return await execute(vetted)
    except InvalidRequestError as error:
        return refusal(vetted.tool_call, Verdict("", None, error=error))


def judge_text(
    guard: Guard, name: str, text: object, offered: Collection[str], view: View | None = None
) -> Verdict:
    """The verdict on a call whose text LangChain has not read, or has misread."""
    named = guard.resolve(name, offered, view, repair=False)
    return named if named.error else guard.judge(name, text, Parameters(ANY_OBJECT), repair=False)


def refuse_unparsed(
    guard: Guard,
    calls: Iterable[InvalidToolCall],
    offered: Collection[str],
    view: View | None = None,
) -> list[ToolMessage]:
    """Answers to calls whose arguments LangChain could not read. Such a call never runs."""
    answers = []
    for call in calls:
        verdict = judge_text(guard, call["name"] or "", call["args"], offered, view)
        if call["id"] is not None and verdict.error:
            guard.reporter.report(verdict)
            answers.append(refusal(call, verdict))
    return answers
