"""What is particular to the OpenAI Agents SDK: handoffs, approvals, strict tools and MCP."""

import asyncio
import gc
from dataclasses import replace

import agents
import pytest
from agents.mcp import MCPServer
from agents.testing import ScriptedModel, assistant_message, function_call
from mcp.types import CallToolResult, TextContent, Tool
from toolvet import OptionError
from toolvet.integrations.openai_agents import guard

from .hosts import AGENTS_HOSTS, WEATHER, OpenAiAgents


@pytest.fixture(params=AGENTS_HOSTS)
def make(request):
    return request.param


def outputs(result):
    return [item["output"] for item in result.to_input_list() if "output" in item]


@pytest.mark.parametrize(
    ("text", "words"), [('{"level": 1, "level": 2}', "a key twice"), ('{"level": 1', "cut off")]
)
def test_faults_in_the_text_are_refused(make, text, words):
    host = make()
    assert (words in host.call("set_volume", text).text, host.ran) == (True, [])


def test_an_incomplete_call_is_refused():
    host = OpenAiAgents()
    call = function_call("set_volume", {"level": 1}, call_id="1")
    (output,) = outputs(host.result(call.model_copy(update={"status": "incomplete"})))
    assert ("cut off" in output, host.ran) == (True, [])


def test_a_strict_tool_runs_without_a_key_that_has_a_default():
    def forecast(city: str, days: int = 1) -> str:
        return f"{city} {days}"

    host = OpenAiAgents()
    host.agent.tools.append(agents.function_tool(forecast))
    assert host.call("forecast", {"city": "Oslo"}).text == "Oslo 1"
    assert '"days"' in host.call("forecast", {"city": "Oslo", "dayz": 2}).text


@pytest.mark.parametrize("wrap", [lambda agent: agent, agents.handoff])
def test_an_agent_that_is_handed_off_to_is_guarded(make, wrap):
    expert, host = make(is_guarded=False), make(view={"deny": ["get_weather"]})
    expert.agent.name, expert.agent.handoffs = "expert", [host.agent]
    host.agent.handoffs.append(wrap(expert.agent))
    calls = [
        ("transfer_to_exprt", {}),
        ("transfer_to_expert", {}),
        ("set_volume", {"level": "loud"}),
        ("get_weather", {"city": "Oslo"}),
    ]
    result = host.result(*(function_call(*call, call_id=call[0]) for call in calls))
    typo, _, invalid, withheld = outputs(result)
    assert 'Did you mean "transfer_to_expert"' in typo
    assert invalid.startswith("The arguments")
    assert withheld.startswith("There is no tool")
    assert (result.last_agent, expert.ran) == (expert.agent, [])


def test_a_clone_keeps_the_guard_and_may_get_its_own():
    host = OpenAiAgents(view={"deny": ["set_volume"]})
    host.agent = host.agent.clone()
    assert host.listed() == ["get_weather"]
    guard(host.agent, view={"deny": ["get_weather"]})
    assert host.listed() == ["set_volume"]


def test_guarding_again_adds_no_second_check_and_cannot_change_the_view():
    events, host = [], OpenAiAgents()
    for _ in range(2):
        guard(host.agent, on_event=events.append)
    host.call("set_volume", {"level": 1})
    assert len(events) == 1
    with pytest.raises(OptionError, match="already guarded"):
        guard(host.agent, view={"deny": ["set_volume"]})


def test_an_approved_call_is_checked_and_repaired(make):
    host = make()
    host.agent.tools[1].needs_approval = True
    for level in ("loud", "3"):
        state = host.result(function_call("set_volume", {"level": level}, call_id="1")).to_state()
        state.approve(state.get_interruptions()[0])
        assert host.result(state=state).final_output == "finished"
    assert host.ran == [("set_volume", {"level": 3})]


def test_the_arguments_of_a_repaired_call_are_not_kept_if_it_never_runs():
    host = OpenAiAgents()
    host.agent.tools[1].needs_approval = True
    host.config.tool_execution = agents.ToolExecutionConfig(pre_approval_tool_input_guardrails=True)
    assert host.result(function_call("set_volume", {"level": "3"}, call_id="1")).interruptions
    gc.collect()
    _, offered = asyncio.run(host.agent.get_all_tools(agents.RunContextWrapper(None)))
    assert offered.tool_input_guardrails[0].guardrail_function.__self__._repairs == []


def test_no_repair_is_made_behind_the_back_of_an_approval_function():
    async def is_loud(context, arguments, call_id):
        return arguments["level"] == 11

    host = OpenAiAgents()
    host.agent.tools[1].needs_approval = is_loud
    assert host.call("set_volume", {"level": "11"}).is_error
    assert host.ran == []


def test_another_formatter_still_words_the_other_errors():
    host = OpenAiAgents(is_guarded=False)
    host.agent.tools.append(agents.function_tool(lambda: 1 / 0, name_override="divide"))
    theirs = replace(host.config, tool_error_formatter=lambda failure: "It broke.")
    host.config = guard(host.agent, theirs)
    assert host.call("divide", {}).text == "It broke."
    assert 'Did you mean "divide"' in host.call("divid", {}).text


class Weather(MCPServer):
    name = "weather"
    connect = cleanup = list_prompts = get_prompt = None

    async def list_tools(self, run_context=None, agent=None):
        return [Tool(name="forecast", input_schema=WEATHER)]

    async def call_tool(self, tool_name, arguments, meta=None):
        return CallToolResult(content=[TextContent(type="text", text=str(arguments))])


@pytest.mark.parametrize("is_strict", [False, True])
def test_the_tools_of_an_mcp_server_are_guarded(is_strict):
    host = OpenAiAgents()
    host.agent.mcp_servers = [Weather()]
    host.agent.mcp_config = {"convert_schemas_to_strict": is_strict}
    sound = {"city": "Oslo", "days": None} if is_strict else {"city": "Oslo"}
    assert host.call("forecast", sound).text[0]["text"] == "{'city': 'Oslo'}"
    assert "'days': 2" in host.call("forecast", {"city": "Oslo", "days": "2"}).text[0]["text"]
    assert '"days"' in host.call("forecast", {"city": "Oslo", "dayz": 2}).text


def test_an_agent_that_serves_as_a_tool_has_its_own_guard_and_its_approvals_resume():
    inner, host = OpenAiAgents(), OpenAiAgents()
    inner.agent.name, inner.agent.tools[1].needs_approval = "inner", True
    steps = [
        [function_call("set_volume", {"level": "3"}, call_id="2")],
        [assistant_message("Set.")],
    ]
    config = replace(inner.config, model=ScriptedModel(steps))
    host.agent.tools.append(inner.agent.as_tool("ask", "Asks.", run_config=config))
    paused = host.result(function_call("ask", {"input": "Louder."}, call_id="1")).to_state()
    state = asyncio.run(agents.RunState.from_string(host.agent, paused.to_string()))
    state.approve(state.get_interruptions()[0])
    assert outputs(host.result(state=state)) == ["Set."]
    assert inner.ran == [("set_volume", {"level": 3})]


def test_a_tool_that_is_edited_between_runs_is_followed():
    host = OpenAiAgents()
    assert not host.call("set_volume", {"level": 1}).is_error
    host.agent.tools[1].params_json_schema = WEATHER
    assert not host.call("set_volume", {"city": "Oslo"}).is_error
    host.agent.tools[1].needs_approval = True
    assert host.result(function_call("set_volume", {"city": "Oslo"}, call_id="1")).interruptions
