"""The OpenAI Agents SDK: `Runner.run(agent, prompt, run_config=guard(agent))`."""

import inspect
import json
from collections.abc import Awaitable
from dataclasses import replace
from functools import partial, wraps
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, finalize

from agents import (
    Agent,
    FunctionTool,
    Handoff,
    RunConfig,
    RunContextWrapper,
    Tool,
    ToolErrorFormatter,
    ToolErrorFormatterArgs,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
)
from agents.run_internal.turn_preparation import get_handoffs
from agents.tool_context import ToolContext

from .. import InvalidRequestError, OptionError
from ._guard import COERCION, CUT_OFF, Guard, Mode, Parameters, Repairs
from ._validator import Extra
from ._verdict import OnEvent
from ._view import ViewOption

__all__ = ["guard"]


def guard(
    agent: Agent[Any],
    run_config: RunConfig | None = None,
    *,
    repair: Repairs = COERCION,
    mode: Mode = "enforce",
    on_event: OnEvent | None = None,
    view: ViewOption = None,
    **options: Any,
) -> RunConfig:
    """Makes `agent`, and each agent that it hands off to, refuse the calls that toolvet refuses.

    It returns a copy of `run_config` under which a wrong name is answered, and the run goes on.
    `repair`, `mode`, `on_event` and `view` are as in every adapter; a function under `view` is
    given the `RunContextWrapper`. Other options are those of `Registry`.
    """
    _install(agent, Guard(repair, mode, on_event, view, options))
    config = run_config or RunConfig()
    formatter = partial(_format_error, config.tool_error_formatter)
    return replace(
        config, tool_not_found_behavior="return_error_to_model", tool_error_formatter=formatter
    )


def _install(agent: Agent[Any], checker: Guard) -> None:
    earlier: Guard | None = vars(agent).get("_toolvet")
    # Other runs may be using the agent, and must not get another caller's view.
    if earlier and earlier.views.option != checker.views.option:
        raise OptionError(
            f"The agent {agent.name!r} is already guarded with another `view`. Guard it once, with "
            "a function from the run's context to the view."
        )
    kind: Any = getattr(agent, "_unguarded", type(agent))
    offer = _Offer(checker)

    # The guard is part of the class, so that a clone of the agent keeps it.
    async def get_all_tools(self: Agent[Any], run_context: RunContextWrapper[Any]) -> list[Tool]:
        _install_in_handoffs(self, checker)
        tools = await kind.get_all_tools(self, run_context)
        return await offer.tools(self, tools, run_context)

    members = {"get_all_tools": get_all_tools, "_unguarded": kind, "__module__": kind.__module__}
    agent.__class__ = type(kind.__name__, (kind,), members)
    vars(agent)["_toolvet"] = checker
    _install_in_handoffs(agent, checker)


def _install_in_handoffs(agent: Agent[Any], checker: Guard) -> None:
    """An agent that has a guard keeps it, unless that would leave this guard's view unapplied."""
    for each in agent.handoffs:
        target = each._agent_ref and each._agent_ref() if isinstance(each, Handoff) else each
        if not isinstance(target, Agent) or vars(target).get("_toolvet") is checker:
            continue
        if not hasattr(target, "_unguarded") or checker.views.option is not None:
            _install(target, checker)


class _Turn(NamedTuple):
    """What one request to the model has offered."""

    checker: Guard
    agent: Agent[Any]
    names: list[str]

    async def refuse_name(self, name: str, context: RunContextWrapper[Any]) -> str | None:
        handoffs = [each.tool_name for each in await get_handoffs(self.agent, context)]
        verdict = self.checker.resolve(name, [*self.names, *handoffs], repair=False)
        if not verdict.error:
            return None
        self.checker.reporter.report(verdict)
        return verdict.text


# The latest turn of each run.
_turns: WeakKeyDictionary[RunContextWrapper[Any], _Turn] = WeakKeyDictionary()


class _Offer:
    """Gives each turn the tools that the view permits, each function with toolvet's check."""

    def __init__(self, checker: Guard) -> None:
        self._guard = checker
        self._checked: dict[int, _CheckedTool] = {}

    async def tools(
        self, agent: Agent[Any], tools: list[Tool], context: RunContextWrapper[Any]
    ) -> list[Tool]:
        if view := await self._guard.views.get_async(context):
            view.verify(map(_name, tools))
            tools = [tool for tool in tools if view.permits(_name(tool))]
        functions = (tool for tool in tools if isinstance(tool, FunctionTool))
        checked = self._checked = {id(tool): self._with_check(tool) for tool in functions}
        names = [each.name for each in checked.values()]
        for each in checked.values():
            each.offered = names
        _turns[context] = _Turn(self._guard, agent, names)
        return [checked[id(tool)].copy if id(tool) in checked else tool for tool in tools]

    def _with_check(self, tool: FunctionTool) -> "_CheckedTool":
        known = self._checked.get(id(tool))
        return known if known and known.is_current() else _CheckedTool(self._guard, tool)


class _CheckedTool:
    """A copy of a function tool, whose first guardrail is toolvet's check."""

    def __init__(self, checker: Guard, tool: FunctionTool) -> None:
        self._guard = checker
        self._tool = tool
        self._fields = dict(vars(tool))
        self._theirs = list(tool.tool_input_guardrails or ())
        # A guardrail cannot change a call, so it leaves the text and its repair for the invoker.
        self._repairs: list[tuple[str, str]] = []
        # A tool's guardrails and approval function judge the call as it came, so that must run.
        self._may_repair = not (self._theirs or callable(tool.needs_approval))
        self.name = _name(tool)
        self.offered = [self.name]
        # `copy.copy` would convert the schema again.
        self.copy = object.__new__(type(tool))
        vars(self.copy).update(self._fields)
        self.copy.tool_input_guardrails = [
            ToolInputGuardrail(self._check, "toolvet"),
            *self._theirs,
        ]
        if self._may_repair:
            # The SDK reads the invoker's signature and attributes.
            self.copy.on_invoke_tool = wraps(tool.on_invoke_tool)(lambda *it: self._invoke(*it))

    def is_current(self) -> bool:
        tool = self._tool
        return vars(tool) == self._fields and (tool.tool_input_guardrails or []) == self._theirs

    def _check(self, data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        call, text = data.context.tool_call, data.context.tool_arguments
        verdict = self._guard.vet(
            self.name,
            CUT_OFF if call and call.status == "incomplete" else text,
            self.offered,
            lambda _: _parameters(self._tool),
            repair=self._may_repair,
        )
        if verdict.error:
            return ToolGuardrailFunctionOutput.reject_content(verdict.text)
        if verdict.changes:
            repair = text, json.dumps(verdict.arguments)
            self._repairs.append(repair)
            # The invoker may never come: the SDK also runs guardrails before it asks for approval.
            finalize(data.context, self._repairs.remove, repair)
        return ToolGuardrailFunctionOutput.allow()

    def _invoke(self, context: ToolContext[Any], text: str) -> Awaitable[Any]:
        return self._tool.on_invoke_tool(context, dict(self._repairs).get(text, text))


async def _format_error(
    theirs: ToolErrorFormatter | None, failure: ToolErrorFormatterArgs[Any]
) -> str | None:
    text = None
    if failure.kind == "tool_not_found" and (turn := _turns.get(failure.run_context)):
        text = await turn.refuse_name(failure.tool_name, failure.run_context)
    elif isinstance(failure.error, InvalidRequestError):
        text = str(failure.error)
    if text or theirs is None:
        return text
    message = theirs(failure)
    return await message if inspect.isawaitable(message) else message


def _name(tool: Tool) -> str:
    return tool.qualified_name if isinstance(tool, FunctionTool) else tool.name


def _parameters(tool: FunctionTool) -> Parameters:
    # The SDK takes the nulls of a strict MCP tool out of a call, to fit the server's own schema.
    source: Any = tool._mcp_server_ref
    if getattr(source, "clean_arguments", None) and (definition := source.definition()):
        return Parameters(definition.input_schema)
    function = getattr(tool.on_invoke_tool, "_invoke_tool_impl", None)
    names = function.__code__.co_freevars if inspect.isfunction(function) else ()
    if "schema" not in names:
        return Parameters(tool.params_json_schema)
    # `function_tool` keeps the Pydantic model only in this closure.
    schema = function.__closure__[names.index("schema")].cell_contents  # type: ignore[union-attr]
    return Parameters(tool.params_json_schema, partial(_validate, schema.params_pydantic_model))


def _validate(model: Any, arguments: dict[str, Any], extra: Extra) -> object:
    return model.model_validate(arguments, extra=extra)
