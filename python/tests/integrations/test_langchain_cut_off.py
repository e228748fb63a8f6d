"""LangChain completes cut-off JSON. Such a call never runs, however the provider reports it."""

import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, AIMessageChunk, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.tools import tool
from pydantic import BaseModel, Field
from toolvet.integrations.langchain import ToolvetMiddleware, ToolvetNode

from .hosts import ScriptedChat, graph_around

CUT = '{"path": "a", "dryRun": tr'
WHOLE = '{"path": "b"}'


@tool
def edit(path: str = ".", dryRun: bool = False) -> str:
    """Edits."""
    return "ran"


class Model(ScriptedChat):
    """Calls a tool once for each of `texts`, and ends with a chunk of `fields`."""

    texts: list[str]
    fields: dict = Field(default_factory=dict)
    calls: str = "edit"

    def _stream(self, messages, stop=None, run_manager=None, **kwargs):
        if len(messages) > 1:
            yield ChatGenerationChunk(message=AIMessageChunk("finished"))
            return
        for index, text in enumerate(self.texts):
            first = {"index": index, "id": f"call_{index}", "name": self.calls, "args": text[:5]}
            for piece in (first, {"index": index, "args": text[5:]}):
                yield ChatGenerationChunk(message=AIMessageChunk("", tool_call_chunks=[piece]))
        yield ChatGenerationChunk(message=AIMessageChunk(**{"content": "", **self.fields}))

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        first, *others = (chunk.message for chunk in self._stream(messages))
        fields = (first + others).model_dump(exclude={"type", "tool_call_chunks", "chunk_position"})
        return ChatResult(generations=[ChatGeneration(message=AIMessage(**fields))])


def agent(model, **settings):
    return create_agent(model, [edit], middleware=[ToolvetMiddleware()], **settings)


def graph(model):
    return graph_around(ToolvetNode([edit]), model)


def invoke(runnable):
    return runnable.invoke({"messages": ["Go."]})


def stream(runnable):
    *_, (_, state) = runnable.stream({"messages": ["Go."]}, stream_mode=["messages", "values"])
    return state


def stream_async(runnable):
    async def states():
        events = runnable.astream({"messages": ["Go."]}, stream_mode=["messages", "values"])
        return [state async for _, state in events]

    return asyncio.run(states())[-1]


def outcomes(state):
    assert state["messages"][-1].text == "finished"
    answers = [each for each in state["messages"] if isinstance(each, ToolMessage)]
    answers.sort(key=lambda each: each.tool_call_id)
    return [each.artifact["reason"] if each.artifact else each.text for each in answers]


@pytest.mark.parametrize("run", [invoke, stream, stream_async])
@pytest.mark.parametrize("build", [agent, graph])
@pytest.mark.parametrize(
    "metadata",
    [
        {"finish_reason": "length"},
        {"finish_reason": "content_filter"},
        {"finish_reason": "MAX_TOKENS"},
        {"finish_reason": "model_length"},
        {"stop_reason": "max_tokens"},
        {"stop_reason": "model_context_window_exceeded"},
        {"stopReason": "max_tokens"},
        {"done_reason": "length"},
        {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}},
        {"normalized_finish_reason": "context_exceeded"},
    ],
)
def test_the_stop_reason_refuses_the_last_call_alone(metadata, build, run):
    for last in (CUT, ""):
        model = Model(texts=[WHOLE, last], fields={"response_metadata": metadata})
        assert outcomes(run(build(model))) == ["ran", "truncated"]


@pytest.mark.parametrize("build", [agent, graph])
@pytest.mark.parametrize("reason", ["stop", "tool_calls", "tool_use", "STOP", "completed", None])
def test_a_call_runs_after_an_ordinary_stop(build, reason):
    model = Model(texts=[WHOLE], fields={"response_metadata": {"finish_reason": reason}})
    assert outcomes(stream(build(model))) == ["ran"]


@pytest.mark.parametrize("build", [agent, graph])
def test_a_call_runs_if_the_output_ran_out_after_it(build):
    ran_out = {"response_metadata": {"stop_reason": "max_tokens"}}
    content = [{"type": "tool_use", "id": "call_0"}, {"type": "text", "text": "Next I wi"}]
    model = Model(texts=[WHOLE], fields={"content": content, **ran_out})
    assert outcomes(invoke(build(model))) == ["ran"]
    model = Model(texts=[WHOLE, "["], fields=ran_out)
    assert outcomes(invoke(build(model)))[0] == "ran"


@pytest.mark.parametrize("run", [stream, stream_async])
@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (CUT, "truncated"),
        (WHOLE + WHOLE, "multiple_values"),
        ('{"path": "a", "dryRun": True}', "syntax"),
        ('{"path": "a", "path": "b"}', "duplicate_key"),
        ('{"path": "line\nbreak"}', "ran"),
    ],
)
def test_the_middleware_reads_the_streamed_text(run, text, outcome):
    assert outcomes(run(agent(Model(texts=[text, WHOLE])))) == [outcome, "ran"]


@pytest.mark.parametrize("build", [agent, graph])
@pytest.mark.parametrize(
    "fields",
    [
        {"additional_kwargs": {"tool_calls": [{"id": "call_0", "function": {"arguments": CUT}}]}},
        {"content": [{"type": "tool_use", "id": "call_0", "input": {}, "partial_json": CUT}]},
        {"content": [{"type": "tool_use", "id": "call_0", "input": CUT}]},
        {"content": [{"type": "function_call", "id": "x", "call_id": "call_0", "arguments": CUT}]},
    ],
)
def test_raw_text_in_the_message_is_read(build, fields):
    assert outcomes(invoke(build(Model(texts=[CUT], fields=fields)))) == ["truncated"]


def test_cut_off_structured_output_is_no_response():
    class Plan(BaseModel):
        path: str

    state = stream(agent(Model(texts=[CUT], calls="Plan"), response_format=Plan))
    assert (outcomes(state), state["structured_response"]) == (["truncated"], None)


def test_observing_reports_a_cut_off_call_once_and_lets_it_run():
    events = []
    options = {"mode": "observe", "on_event": events.append}
    model = Model(texts=[CUT], fields={"response_metadata": {"finish_reason": "length"}})
    watched_agent = create_agent(model, [edit], middleware=[ToolvetMiddleware(**options)])
    for runnable in (watched_agent, graph_around(ToolvetNode([edit], **options), model)):
        assert outcomes(stream(runnable)) == ["ran"]
    assert [event["reason"] for event in events] == ["truncated"] * 2
