"""What is particular to Pydantic AI: it passes on the arguments' text, and has tools of its own."""

import asyncio
from datetime import date
from typing import Annotated

import pytest
from pydantic import Strict
from pydantic_ai import Agent, Tool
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
