"""What is particular to Pydantic AI: it passes on the arguments' text, and has tools of its own."""

import asyncio
from datetime import date
from typing import Annotated

import pytest
from pydantic import Strict
from pydantic_ai import Agent, Tool
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from toolvet import Registry
from toolvet.integrations.pydantic_ai import ToolvetCapability

from .hosts import PydanticAi, scripted_model


def run(name, arguments, **settings):
    agent = Agent(scripted_model(name, arguments), capabilities=[ToolvetCapability()], **settings)
    return asyncio.run(agent.run("Go."))


@pytest.mark.parametrize(
    ("text", "words"), [('{"level": 1, "level": 2}', "a key twice"), ('{"level": 1', "cut off")]
)
def test_faults_in_the_text_are_refused(text, words):
    host = PydanticAi()
    assert words in host.call("set_volume", text).text
    assert host.ran == []


def test_arguments_may_arrive_as_a_dict():
    def double(number: int) -> int:
        return 2 * number

    assert run("double", {"number": "2"}, tools=[double]).output == "4"


def test_repaired_text_stays_text_for_a_strict_field():
    def book(day: Annotated[date, Strict()], guests: int) -> int:
        return day.year + guests

    assert run("book", '{"day": "2030-01-01", "guests": "2"}', tools=[book]).output == "2032"


def test_an_output_tool_is_not_an_unknown_tool():
    assert run("final_result", '{"response": 3}', output_type=int).output == 3


def test_a_tool_that_awaits_a_search_is_not_suggested():
    deferred = Tool(lambda: "done", name="launch_rocket", defer_loading=True)
    text = run("launch_rockt", "{}", tools=[deferred]).output
    assert "There is no tool" in text
    assert "launch_rocket" not in text


@pytest.mark.parametrize("reason", ["length", "content_filter"])
@pytest.mark.parametrize("arguments", [{"level": 1}, '{"level": 1}'])
def test_the_call_in_which_the_output_ran_out_is_refused(arguments, reason):
    host = PydanticAi()
    result = host.agent.run_sync("Go.", model=scripted_model("set_volume", arguments, reason))
    incomplete = {"type": "function_call", "name": "set_volume", "status": "incomplete"}
    refusal = Registry([{"name": "set_volume"}]).vet("openai_responses", incomplete).error
    assert (result.output, host.ran) == (str(refusal), [])


def test_a_call_runs_if_the_output_ran_out_after_it():
    def respond(messages, info):
        if len(messages) > 1:
            return ModelResponse(parts=[TextPart("Done.")])
        calls = [ToolCallPart("set_volume", {"level": level}) for level in (1, 2)]
        return ModelResponse(parts=[*calls, TextPart("")], finish_reason="length")

    host = PydanticAi()
    host.agent.run_sync("Go.", model=FunctionModel(respond))
    assert host.ran == [("set_volume", {"level": 1})]
