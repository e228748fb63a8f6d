"""Pydantic AI: `Agent(model, capabilities=[ToolvetCapability()])`."""

import json
from functools import partial
from typing import Any

from pydantic_ai import CallToolsNode, ModelRequestNode, ModelRetry, RunContext, ToolDefinition
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.toolsets import ToolsetTool

from .. import InvalidRequestError
from ._guard import COERCION, CUT_OFF, Guard, Mode, Parameters, Repairs
from ._validator import Extra
from ._verdict import OnEvent
from ._view import ViewOption

__all__ = ["ToolvetCapability"]

# How the framework starts to name the capabilities that the model has yet to load.
_UNLOADED = " If the tool belongs to a capability"
_EARLY_STOPS = ("length", "content_filter", "error")


class ToolvetCapability(AbstractCapability[Any]):
    """Answers the tool calls that toolvet refuses with a retry that holds the refusal.

    `repair`, `mode`, `on_event` and `view` are as in every adapter; a function under `view` is
    given the `RunContext`. Other options are those of `Registry`.
    """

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

    async def prepare_tools(
        self, ctx: RunContext[Any], tool_defs: list[ToolDefinition]
    ) -> list[ToolDefinition]:
        view = await self._guard.views.get_async(ctx)
        if view is None:
            return tool_defs
        view.verify(tool.name for tool in tool_defs)
        return [tool for tool in tool_defs if view.permits(tool.name)]

    async def before_node_run(self, ctx: RunContext[Any], *, node: Any) -> Any:
        """No other hook sees a call to an unknown tool, or the framework's answer to it."""
        if isinstance(node, CallToolsNode):
            for call in node.model_response.tool_calls:
                if call.tool_name not in _tools(ctx):
                    self._vet_name(ctx, call)
        elif isinstance(node, ModelRequestNode):
            for part in node.request.parts:
                if isinstance(part, ToolReturnPart) and part.retry:
                    self._explain_name(ctx, part, part.retry.cause)
        return node

    async def before_tool_validate(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: str | dict[str, Any],
    ) -> str | dict[str, Any]:
        name, is_text = tool_def.name, isinstance(args, str)
        verdict = self._guard.vet(
            name,
            CUT_OFF if _is_cut_off(ctx, call) else args,
            [name] if name.isascii() else sorted(ctx.available_tool_names),
            lambda _: _parameters(ctx, tool_def, is_text),
            await self._guard.views.get_async(ctx),
            call_id=call.tool_call_id,
        )
        if verdict.error:
            raise ModelRetry(verdict.text) from verdict.error
        if not verdict.changes:
            return args
        # Strict models take a date from a string in JSON text, but not in a dict.
        return json.dumps(verdict.arguments) if is_text else verdict.arguments

    async def on_tool_execute_error(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        error: Exception,
    ) -> Any:
        if isinstance(error, InvalidRequestError):
            raise ModelRetry(str(error)) from error
        raise error

    def _vet_name(self, ctx: RunContext[Any], call: ToolCallPart) -> None:
        verdict = self._guard.resolve(call.tool_name, sorted(ctx.available_tool_names))
        if verdict.error or self._guard.observes:
            self._guard.reporter.report(verdict)
        else:
            self._guard.reporter.defer(verdict, call.tool_call_id)
            call.tool_name = verdict.name

    def _explain_name(self, ctx: RunContext[Any], part: ToolReturnPart, cause: str | None) -> None:
        if cause != "unknown_tool":
            return
        offered = sorted(ctx.available_tool_names)
        if error := self._guard.resolve(part.tool_name, offered, repair=False).error:
            _, start, rest = str(part.content).partition(_UNLOADED)
            part.content = f"{error}{start}{rest}"


def _tools(ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
    return (ctx.tool_manager.tools if ctx.tool_manager else None) or {}


def _parameters(ctx: RunContext[Any], definition: ToolDefinition, is_text: bool) -> Parameters:
    schema, tool = definition.parameters_json_schema, _tools(ctx).get(definition.name)
    if tool is None:
        return Parameters(schema)
    context = ctx.validation_context
    return Parameters(schema, partial(_validate, tool.args_validator, context, is_text))


def _validate(
    validator: Any, context: object, is_text: bool, arguments: dict[str, Any], extra: Extra
) -> object:
    if is_text:
        return validator.validate_json(json.dumps(arguments), extra=extra, context=context)
    return validator.validate_python(arguments, extra=extra, context=context)


def _is_cut_off(ctx: RunContext[Any], call: ToolCallPart) -> bool:
    """Whether the model's output stopped early, and in this call."""
    response = ctx.messages[-1] if ctx.messages else None
    if not isinstance(response, ModelResponse) or response.finish_reason not in _EARLY_STOPS:
        return False
    said = (part for part in reversed(response.parts) if not _is_blank(part))
    return getattr(next(said, None), "tool_call_id", None) == call.tool_call_id


def _is_blank(part: object) -> bool:
    return isinstance(part, TextPart) and not part.content
