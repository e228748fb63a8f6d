"""Pydantic AI: `Agent(model, capabilities=[ToolvetCapability()])`."""

import json
from typing import Any

from pydantic_ai import CallToolsNode, ModelRequestNode, ModelRetry, RunContext, ToolDefinition
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart

from .. import ToolvetError
from ._guard import COERCION, CUT_OFF, Guard, Repairs

__all__ = ["ToolvetCapability"]

# How the framework starts to name the capabilities that the model has yet to load.
_UNLOADED = " If the tool belongs to a capability"
_EARLY_STOPS = ("length", "content_filter", "error")


class ToolvetCapability(AbstractCapability[Any]):
    """Answers the tool calls that toolvet refuses with a retry that holds the refusal.

    `repair` names the kinds of repair to make. Other options are those of `Registry`.
    """

    def __init__(self, *, repair: Repairs = COERCION, **options: Any) -> None:
        self._guard = Guard(repair, options)

    async def before_tool_validate(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: str | dict[str, Any],
    ) -> str | dict[str, Any]:
        name, schema = tool_def.name, tool_def.parameters_json_schema
        if _is_cut_off(ctx, call):
            args = CUT_OFF
        if self._guard.passes(name, schema, args):
            return args
        try:
            self._guard.name(name, sorted(ctx.available_tool_names))
            arguments = self._guard.arguments(name, schema, args)
        except ToolvetError as error:
            raise ModelRetry(str(error)) from error
        # Strict models take a date from a string in JSON text, but not in a dict.
        return json.dumps(arguments) if isinstance(args, str) else arguments

    async def before_node_run(self, ctx: RunContext[Any], *, node: Any) -> Any:
        if isinstance(node, CallToolsNode) and self._guard.repairs_names:
            self._repair_names(ctx, node.model_response)
        elif isinstance(node, ModelRequestNode):
            for part in node.request.parts:
                if isinstance(part, ToolReturnPart) and part.retry:
                    self._explain_name(ctx, part, part.retry.cause)
        return node

    def _repair_names(self, ctx: RunContext[Any], response: ModelResponse) -> None:
        for call in response.tool_calls:
            if call.tool_name not in ctx.tools:
                offered = sorted(ctx.available_tool_names)
                call.tool_name = self._guard.repaired_name(call.tool_name, offered)

    def _explain_name(self, ctx: RunContext[Any], part: ToolReturnPart, cause: str | None) -> None:
        """No hook sees a call to an unknown tool, so the framework's answer to it is reworded."""
        if cause != "unknown_tool":
            return
        try:
            self._guard.name(part.tool_name, sorted(ctx.available_tool_names), repair=False)
        except ToolvetError as error:
            _, start, rest = str(part.content).partition(_UNLOADED)
            part.content = f"{error}{start}{rest}"


def _is_cut_off(ctx: RunContext[Any], call: ToolCallPart) -> bool:
    """Whether the model's output stopped early, and in this call."""
    response = ctx.messages[-1] if ctx.messages else None
    if not isinstance(response, ModelResponse) or response.finish_reason not in _EARLY_STOPS:
        return False
    said = (part for part in reversed(response.parts) if not _is_blank(part))
    return getattr(next(said, None), "tool_call_id", None) == call.tool_call_id


def _is_blank(part: object) -> bool:
    return isinstance(part, TextPart) and not part.content
