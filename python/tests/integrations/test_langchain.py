"""What is particular to LangChain: unread arguments, injection, and the agent's routing."""

import asyncio
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_model_call, wrap_tool_call
from langchain_core.messages import ToolMessage
from langchain_core.tools import InjectedToolArg, InjectedToolCallId, Tool, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import InjectedState, ToolRuntime
from langgraph.types import Command
from pydantic import BaseModel
from toolvet.integrations.langchain import ToolvetMiddleware, ToolvetNode

from .hosts import LANGCHAIN_HOSTS, ScriptedChat, asking_for, graph_around


def answers(state):
    return [message for message in state["messages"] if isinstance(message, ToolMessage)]


def agent_of(*tools, middleware=(), **settings):
    middleware = [*middleware, ToolvetMiddleware()]
    return create_agent(ScriptedChat(), tools, middleware=middleware, **settings)


@pytest.fixture(params=["agent", "graph"])
def build(request):
    return agent_of if request.param == "agent" else lambda *tools: graph_around(ToolvetNode(tools))


@tool
def double(number: int) -> int:
    """Doubles."""
    return 2 * number


@pytest.mark.parametrize("make", LANGCHAIN_HOSTS)
@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("get_weather", '{"city": "Os', "truncated"),
        ("get_weather", '{"city": "a"}{"city": "b"}', "multiple_values"),
        ("get_weather", "{'city': 'Oslo'}", "syntax"),
        ("admin_reset", '{"level"', "not_found"),
    ],
)
def test_an_invalid_tool_call_is_answered_and_the_run_goes_on(make, name, text, reason):
    host = make()
    _, _, answer, _ = host.messages((name, text))
    assert (answer.status, answer.artifact["reason"], host.ran) == ("error", reason, [])


@pytest.mark.parametrize("make", LANGCHAIN_HOSTS)
def test_each_of_several_calls_gets_one_answer(make):
    host = make()
    calls = [
        ("set_volume", "{"),
        ("set_volume", {"level": 1}),
        ("set_volum", {}),
        ("set_volume", {}),
    ]
    state = {"messages": host.messages(*calls)}
    assert sorted((each.tool_call_id, each.status) for each in answers(state)) == [
        ("call_0", "error"),
        ("call_1", "success"),
        ("call_2", "error"),
        ("call_3", "error"),
    ]
    assert host.ran == [("set_volume", {"level": 1})]


def test_the_text_of_an_invalid_call_is_kept():
    message = agent_of(double).invoke(asking_for(("double", '{"num')))["messages"][1]
    assert message.response_metadata["invalid_tool_calls"][0]["args"] == '{"num'


def test_injected_arguments_are_not_asked_of_the_model(build):
    @tool
    def count(extra: int, state: Annotated[dict, InjectedState]) -> int:
        """Counts messages."""
        return len(state["messages"]) + extra

    assert answers(build(count).invoke(asking_for(("count", {"extra": "1"}))))[0].content == "3"


def test_a_tool_without_a_schema_still_runs(build):
    echo = Tool(name="echo", description="Echoes.", func=lambda text: text)
    assert answers(build(echo).invoke(asking_for(("echo", {"__arg1": "hi"}))))[0].content == "hi"


def test_an_invalid_call_is_answered_beside_a_command(build):
    @tool
    def jump(call_id: Annotated[str, InjectedToolCallId]) -> Command:
        """Updates the state."""
        return Command(update={"messages": [ToolMessage("jumped", tool_call_id=call_id)]})

    state = build(jump).invoke(asking_for(("jump", {}), ("jump", "{")))
    assert sorted(each.status for each in answers(state)) == ["error", "success"]


@pytest.mark.parametrize("is_async", [False, True])
def test_the_node_checks_what_a_wrapper_passes_on(is_async):
    def rename(request, execute):
        arguments = {"number": request.tool_call["args"]["n"]}
        return execute(request.override(tool_call=request.tool_call | {"args": arguments}))

    graph = graph_around(ToolvetNode([double], wrap_tool_call=rename))
    state = asking_for(("double", {"n": "1"}), ("double", {"n": "many"}))
    good, bad = answers(asyncio.run(graph.ainvoke(state)) if is_async else graph.invoke(state))
    assert (good.content, bad.artifact["issues"][0]["path"]) == ("2", "/number")


def test_a_refused_call_to_a_return_direct_tool_does_not_end_the_run():
    agent = agent_of(double.model_copy(update={"return_direct": True}))
    assert agent.invoke(asking_for(("double", {"number": "x"})))["messages"][-1].text == "finished"
    assert agent.invoke(asking_for(("double", {"number": "2"})))["messages"][-1].text == "4"


def test_structured_output_is_not_an_unknown_tool():
    class Verdict(BaseModel):
        score: int

    agent = agent_of(double, response_format=Verdict)
    assert agent.invoke(asking_for(("Verdict", {"score": 1})))["structured_response"].score == 1
    (answer,) = answers(agent.invoke(asking_for(("Verdict", '{"score'))))
    assert answer.artifact["reason"] == "truncated"


def test_arguments_that_a_person_has_edited_are_checked():
    review = HumanInTheLoopMiddleware({"double": True})
    agent = agent_of(double, middleware=[review], checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    agent.invoke(asking_for(("double", {"number": 1})), config)
    edit = {"type": "edit", "edited_action": {"name": "double", "args": {"numbr": 2}}}
    (answer,) = answers(agent.invoke(Command(resume={"decisions": [edit]}), config))
    assert answer.artifact["code"] == "invalid_arguments"


@pytest.mark.parametrize("decision", ["approve", "reject"])
def test_a_refused_call_has_one_answer_whatever_a_person_decides(decision):
    sent = []

    class Recording(ScriptedChat):
        def _generate(self, messages, **kwargs):
            sent[:] = messages
            return super()._generate(messages)

    middleware = [HumanInTheLoopMiddleware({"double": True}), ToolvetMiddleware()]
    agent = create_agent(Recording(), [double], middleware=middleware, checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    agent.invoke(asking_for(("double", '{"number"')), config)
    agent.invoke(Command(resume={"decisions": [{"type": decision}]}), config)
    assert [each.artifact["reason"] for each in answers({"messages": sent})] == ["truncated"]


@pytest.mark.parametrize("position", range(4))
def test_the_middleware_checks_what_the_others_pass_on(position):
    @wrap_model_call
    def retry_without_double(request, handler):
        handler(request)
        tools = [each for each in request.tools if each is not double]
        return handler(request.override(model=ScriptedChat(), tools=tools))

    @wrap_model_call
    def pass_on(request, handler):
        return handler(request)

    @wrap_tool_call
    def rename(request, handler):
        arguments = {"number": request.tool_call["args"]["n"]}
        return handler(request.override(tool_call=request.tool_call | {"args": arguments}))

    middleware = [retry_without_double, pass_on, rename]
    middleware.insert(position, ToolvetMiddleware())
    tools = [double, double.model_copy(update={"name": "twice"})]
    state = asking_for(("double", {"n": 1}), ("twice", {"n": 2}), ("twice", {"n": "many"}))
    state = create_agent(ScriptedChat(), tools, middleware=middleware).invoke(state)
    withheld, good, bad = answers(state)
    assert (withheld.artifact["code"], good.text) == ("unknown_tool", "4")
    assert bad.artifact["issues"][0]["path"] == "/number"


def test_the_validator_has_the_last_word_beside_injected_arguments(build):
    @tool
    def toggle(
        is_on: bool, runtime: ToolRuntime, user: Annotated[str, InjectedToolArg] = "ada"
    ) -> str:
        """Toggles."""
        return f"{is_on} {user}"

    calls = [("toggle", {"is_on": "yes"}), ("toggle", {"is_on": True, "user": "root"})]
    sound, forged = answers(build(toggle).invoke(asking_for(*calls)))
    assert (sound.text, forged.artifact["issues"][0]["path"]) == ("True ada", "/user")
