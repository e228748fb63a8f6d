"""What each Python adapter adds to a valid call, beside the framework's own time for that call.

A call is made through an in-process client, or by a scripted model in a run of two steps. Bare and
guarded calls alternate: "theirs" is the median bare call, and "ours" the median difference of a
pair. An addition that is smaller than the noise can come out below zero.
"""

import asyncio
import json
import time
from contextlib import AsyncExitStack
from dataclasses import replace
from statistics import median

import agents
import fastmcp
import mcp
import pydantic_ai
from agents.testing import assistant_message, function_call
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from mcp.server import MCPServer, Server
from mcp.types import CallToolResult, ListToolsResult
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from toolvet.integrations import fastmcp as fastmcp_adapter
from toolvet.integrations import langchain as langchain_adapter
from toolvet.integrations import openai_agents as agents_adapter
from toolvet.integrations.mcp import guard
from toolvet.integrations.pydantic_ai import ToolvetCapability

ARGUMENTS = {"city": "Oslo", "days": 3}
SECONDS = 2


async def get_weather(city: str, days: int = 1) -> str:
    """Forecasts."""
    return "sunny"


async def through_client(client, name, stack):
    await stack.enter_async_context(client)
    return lambda: client.call_tool(name, ARGUMENTS)


async def with_fastmcp(names, name, is_guarded, stack):
    server = fastmcp.FastMCP("bench")
    template = fastmcp.tools.Tool.from_function(get_weather, output_schema=None)
    for each in names:
        server.add_tool(template.model_copy(update={"name": each}))
    if is_guarded:
        server.add_middleware(fastmcp_adapter.ToolvetMiddleware())
    return await through_client(fastmcp.Client(server), name, stack)


async def with_mcp(names, name, is_guarded, stack):
    server = MCPServer("bench", log_level="ERROR")
    for each in names:
        server.add_tool(get_weather, name=each, structured_output=False)
    return await through_client(mcp.Client(guard(server) if is_guarded else server), name, stack)


async def with_low_level_mcp(names, name, is_guarded, stack):
    schema = fastmcp.tools.Tool.from_function(get_weather).parameters
    listing = ListToolsResult(tools=[mcp.Tool(name=each, input_schema=schema) for each in names])

    async def list_tools(ctx, params):
        return listing

    async def call_tool(ctx, params):
        return CallToolResult(content=[])

    server = Server("bench", on_list_tools=list_tools, on_call_tool=call_tool)
    return await through_client(mcp.Client(guard(server) if is_guarded else server), name, stack)


class ScriptedChat(BaseChatModel):
    asks_for: str
    _llm_type = "scripted"

    def bind_tools(self, tools, **kwargs):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        calls = [{"id": "1", "name": self.asks_for, "args": ARGUMENTS}] * (len(messages) == 1)
        return ChatResult(generations=[ChatGeneration(message=AIMessage("", tool_calls=calls))])


def langchain_tools(names):
    model = tool(get_weather)
    return [model.model_copy(update={"name": each}) for each in names]


async def with_create_agent(names, name, is_guarded, stack):
    middleware = [langchain_adapter.ToolvetMiddleware()] if is_guarded else []
    agent = create_agent(ScriptedChat(asks_for=name), langchain_tools(names), middleware=middleware)
    return lambda: agent.ainvoke({"messages": ["Go."]})


async def with_tool_node(names, name, is_guarded, stack):
    node = (langchain_adapter.ToolvetNode if is_guarded else ToolNode)(langchain_tools(names))
    graph = StateGraph(MessagesState).add_node("tools", node).add_edge(START, "tools").compile()
    state = {"messages": [ScriptedChat(asks_for=name).invoke("Go.")]}
    return lambda: graph.ainvoke(state)


async def with_pydantic_ai(names, name, is_guarded, stack):
    async def respond(messages, info):
        call = ToolCallPart(name, json.dumps(ARGUMENTS))
        return ModelResponse(parts=[call if len(messages) == 1 else TextPart("Done.")])

    schema = pydantic_ai.Tool(get_weather).function_schema
    tools = [pydantic_ai.Tool(get_weather, name=each, function_schema=schema) for each in names]
    capabilities = [ToolvetCapability()] if is_guarded else []
    agent = pydantic_ai.Agent(FunctionModel(respond), tools=tools, capabilities=capabilities)
    return lambda: agent.run("Go.")


async def with_openai_agents(names, name, is_guarded, stack):
    class Model(agents.Model):
        stream_response = None

        async def get_response(self, system_instructions, input, *args, **kwargs):
            call = function_call(name, ARGUMENTS, call_id="1")
            item = call if len(input) == 1 else assistant_message("Done.")
            return agents.ModelResponse([item], agents.Usage(), None)

    template = agents.function_tool(get_weather)
    tools = [replace(template, name=each) for each in names]
    agent = agents.Agent("bench", model=Model(), tools=tools)
    config = agents.RunConfig(tracing_disabled=True)
    config = agents_adapter.guard(agent, config) if is_guarded else config
    return lambda: agents.Runner.run(agent, "Go.", run_config=config)


async def timed(call):
    """Processor time: no call waits for anything, and other processes then count for little."""
    start = time.process_time_ns()
    await call()
    return time.process_time_ns() - start


async def compare(bare, guarded):
    await bare(), await guarded()
    pairs, end = [], time.perf_counter() + SECONDS
    while len(pairs) < 16 or time.perf_counter() < end:
        pairs.append((await timed(bare), await timed(guarded)))
        pairs.append((await timed(guarded), await timed(bare))[::-1])
    added = median(after - before for before, after in pairs)
    return {"ours": added, "theirs": median(before for before, _ in pairs), "unit": "ns"}


async def main():
    for peer, make in [
        ("FastMCP", with_fastmcp),
        ("MCP Python SDK, MCPServer", with_mcp),
        ("MCP Python SDK, low-level Server", with_low_level_mcp),
        ("LangChain create_agent", with_create_agent),
        ("LangGraph ToolNode", with_tool_node),
        ("Pydantic AI", with_pydantic_ai),
        ("OpenAI Agents SDK", with_openai_agents),
    ]:
        for count in (10, 1000):
            names = [f"get_weather_{index}" for index in range(count)]
            async with AsyncExitStack() as stack:
                calls = [await make(names, names[count // 2], on, stack) for on in (False, True)]
                times = await compare(*calls)
            job = {"job": "Adapter's added time, Python", "input": f"{count} tools", "peer": peer}
            print(json.dumps(job | times), flush=True)


asyncio.run(main())
