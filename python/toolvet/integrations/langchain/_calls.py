"""LangChain's tools and calls, as the guard takes them."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from langchain_core.messages import InvalidToolCall, ToolCall, ToolMessage
from langchain_core.tools import BaseTool, Tool
from langchain_core.utils.pydantic import model_json_schema
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command

from ... import ToolvetError
from .._guard import ANY_OBJECT, Guard, Schema

Outcome: TypeAlias = ToolMessage | Command[Any]
Execute: TypeAlias = Callable[[ToolCallRequest], Outcome]
AsyncExecute: TypeAlias = Callable[[ToolCallRequest], Awaitable[Outcome]]

# A `Tool` without a schema takes one value, under any key.
_ONE_VALUE: Schema = {"type": "object", "minProperties": 1, "maxProperties": 1}
_schema_of_model = lru_cache(maxsize=4096)(model_json_schema)


def schema_of(tool: BaseTool) -> Schema:
    """The schema that the model is shown."""
    if isinstance(tool, Tool) and not tool.args_schema:
        return _ONE_VALUE
    schema = tool.tool_call_schema
    return schema if isinstance(schema, dict) else _schema_of_model(schema)


def refusal(call: ToolCall | InvalidToolCall, error: ToolvetError) -> ToolMessage:
    return ToolMessage(
        str(error),
        name=call["name"],
        tool_call_id=call["id"],
        status="error",
        artifact=error.to_dict(),
    )


def vet_arguments(guard: Guard, call: ToolCall, tool: BaseTool) -> ToolCall:
    """The call to run `tool` with, or raises."""
    schema, sent = schema_of(tool), call["args"]
    if guard.passes(tool.name, schema, sent):
        return call
    return {**call, "args": guard.arguments(tool.name, schema, sent)}


def check_text(guard: Guard, name: str, text: str | None, offered: Mapping[str, object]) -> None:
    """Raises the refusal of a call whose text LangChain has not read, or has misread."""
    guard.arguments(guard.name(name, offered, repair=False), ANY_OBJECT, text, repair=False)


def refuse_unparsed(
    guard: Guard, calls: Iterable[InvalidToolCall], offered: Mapping[str, object]
) -> list[ToolMessage]:
    """Answers to calls whose arguments LangChain could not read. Such a call never runs."""
    answers = []
    for call in calls:
        if call["id"] is None:
            continue
        try:
            check_text(guard, call["name"] or "", call["args"], offered)
        except ToolvetError as error:
            answers.append(refusal(call, error))
    return answers
