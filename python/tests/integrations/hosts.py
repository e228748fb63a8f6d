"""Each framework behind one interface, driven by a real client or by a scripted model.

Every host offers `get_weather`, a typed function, and `set_volume`, which has a plain JSON Schema.
It also has `admin_reset`, which is hidden in that framework's own way. `listed` gives the names
that the client or the model is shown.
"""

import asyncio
import json
from dataclasses import dataclass, replace

import agents
import fastmcp
import mcp
import pydantic_ai
from agents.testing import ScriptedModel, assistant_message, function_call
from fastmcp.tools import Tool as FastTool
from fastmcp.tools import ToolResult
from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.output_parsers.openai_tools import make_invalid_tool_call, parse_tool_call
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import StructuredTool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from mcp.server import MCPServer, Server
from mcp.types import CallToolResult, ListToolsResult, TextContent
from pydantic import Field, StrictInt
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from toolvet.integrations import fastmcp as fastmcp_adapter
from toolvet.integrations import langchain as langchain_adapter
from toolvet.integrations import openai_agents as agents_adapter
from toolvet.integrations.mcp import guard
from toolvet.integrations.pydantic_ai import ToolvetCapability

VOLUME = {"type": "object", "properties": {"level": {"type": "integer"}}, "required": ["level"]}
WEATHER = {
    "type": "object",
    "properties": {"city": {"type": "string"}, "days": {"type": "integer"}},
    "required": ["city"],
}


@dataclass
class Answer:
    text: str
    is_error: bool


class Host:
    def __init__(self, function=None, is_guarded=True, **options):
        """`function` takes the place of `get_weather`."""
        self.ran = []
        self.is_guarded = is_guarded

        def get_weather(city: str, days: int = 1) -> str:
            """Forecasts."""
            return self.run("get_weather", {"city": city, "days": days})

        self.start(function or get_weather, options)
        self.add("set_volume", VOLUME)
        self.add("admin_reset", VOLUME)

    def run(self, name, arguments):
        self.ran.append((name, arguments))
        return "done"


class McpHost(Host):
    def call(self, name, arguments):
        try:
            result = asyncio.run(self.result(name, arguments))
        except mcp.MCPError as error:
            return Answer(error.message, True)
        return Answer(result.content[0].text, result.is_error)

    async def result(self, name, arguments, **client_options):
        async with mcp.Client(self.server, **client_options) as client:
            try:
                return await client.call_tool(name, arguments)
            except mcp.MCPError as error:
                raised = error
        raise raised

    def listed(self):
        async def names():
            async with mcp.Client(getattr(self.server, "_mcp_server", self.server)) as client:
                pages = [await client.list_tools()]
                while cursor := pages[-1].next_cursor:
                    pages.append(await client.list_tools(cursor=cursor))
            return [tool.name for page in pages for tool in page.tools]

        return asyncio.run(names())


class FastMcp(McpHost):
    def start(self, get_weather, options):
        self.server = fastmcp.FastMCP("test", tools=[get_weather])
        if self.is_guarded:
            self.server.add_middleware(fastmcp_adapter.ToolvetMiddleware(**options))
        self.server.disable(names={"admin_reset"})

    def add(self, name, schema):
        run = self.run

        class Plain(FastTool):
            async def run(self, arguments):
                return ToolResult(run(name, arguments))

        self.server.add_tool(Plain(name=name, parameters=schema))

    async def result(self, name, arguments, **client_options):
        async with fastmcp.Client(self.server, **client_options) as client:
            return await client.call_tool_mcp(name, arguments)


class MountedFastMcp(FastMcp):
    def start(self, get_weather, options):
        super().start(get_weather, options)
        self.server.local_provider.remove_tool(get_weather.__name__)
        self.server.mount(fastmcp.FastMCP("child", tools=[get_weather]))


async def hide_admin(ctx, call_next):
    result = await call_next(ctx)
    if ctx.method == "tools/list":
        result["tools"] = [tool for tool in result["tools"] if tool["name"] != "admin_reset"]
    return result


class McpHighLevel(McpHost):
    def start(self, get_weather, options):
        self.server = MCPServer("test", middleware=[hide_admin])
        self.server.add_tool(get_weather)
        if self.is_guarded:
            guard(self.server, **options)

    def add(self, name, schema):
        def tool(level: StrictInt) -> str:
            return self.run(name, {"level": level})

        self.server.add_tool(tool, name=name)


class McpHighLevelWithoutMiddleware(McpHighLevel):
    def start(self, get_weather, options):
        super().start(get_weather, options)
        self.server.middleware.remove(hide_admin)

    def add(self, name, schema):
        super().add(name, schema)
        if name == "admin_reset":
            self.server.remove_tool(name)


class McpLowLevel(McpHost):
    """Lists one tool a page."""

    def start(self, get_weather, options):
        self.schemas = {"get_weather": WEATHER}

        async def list_tools(ctx, params):
            at = int(params.cursor or 0) if params else 0
            names = [name for name in self.schemas if name != "admin_reset"]
            tool = mcp.Tool(name=names[at], input_schema=self.schemas[names[at]])
            more = str(at + 1) if at + 1 < len(names) else None
            return ListToolsResult(tools=[tool], next_cursor=more)

        async def call_tool(ctx, params):
            text = self.run(params.name, params.arguments)
            return CallToolResult(content=[TextContent(type="text", text=text)])

        self.server = Server("test", on_list_tools=list_tools, on_call_tool=call_tool)
        if self.is_guarded:
            guard(self.server, **options)

    def add(self, name, schema):
        self.schemas[name] = schema


class ScriptedChat(BaseChatModel):
    """Makes the calls in the user's message, as OpenAI's would arrive, and then says so."""

    shown: list = Field(default_factory=list)

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **kwargs):
        self.shown = [tool.name for tool in tools]
        return self

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        message = AIMessage("finished")
        if messages[-1].type == "human":
            for index, (name, text) in enumerate(json.loads(messages[-1].content)):
                raw = {"id": f"call_{index}", "function": {"name": name, "arguments": text}}
                try:
                    message.tool_calls.append(parse_tool_call(raw))
                except ValueError as error:
                    message.invalid_tool_calls.append(make_invalid_tool_call(raw, str(error)))
        return ChatResult(generations=[ChatGeneration(message=message)])


def as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def asking_for(*calls):
    return {"messages": [json.dumps([(name, as_text(arguments)) for name, arguments in calls])]}


class LangChainHost(Host):
    is_async = False

    def tool(self, name, schema):
        def run(**arguments):
            return self.run(name, arguments)

        return StructuredTool(name=name, description="A tool.", args_schema=schema, func=run)

    def messages(self, *calls):
        graph, state = self.graph, asking_for(*calls)
        state = asyncio.run(graph.ainvoke(state)) if self.is_async else graph.invoke(state)
        assert state["messages"][-1].content == "finished"
        return state["messages"]

    def call(self, name, arguments):
        _, _, answer, _ = self.messages((name, arguments))
        assert isinstance(answer, ToolMessage)
        assert answer.tool_call_id == "call_0"
        return Answer(answer.content, answer.status == "error")


class DynamicTools(AgentMiddleware):
    """LangChain's way to add tools to an agent that exists, and to withhold some."""

    def __init__(self):
        self.added = {}

    def wrap_model_call(self, request, handler):
        tools = [*request.tools, *self.added.values()]
        return handler(request.override(tools=[t for t in tools if t.name != "admin_reset"]))

    def wrap_tool_call(self, request, handler):
        tool = self.added.get(request.tool_call["name"], request.tool)
        return handler(request.override(tool=tool))

    async def awrap_model_call(self, request, handler):
        return await self.wrap_model_call(request, handler)

    async def awrap_tool_call(self, request, handler):
        return await self.wrap_tool_call(request, handler)


class Agent(LangChainHost):
    position = 1

    def start(self, get_weather, options):
        self.dynamic = DynamicTools()
        middleware = [self.dynamic]
        if self.is_guarded:
            middleware.insert(self.position, langchain_adapter.ToolvetMiddleware(**options))
        self.model = ScriptedChat()
        self.graph = create_agent(self.model, [get_weather], middleware=middleware)

    def listed(self):
        self.call("nothing", {})
        return self.model.shown

    def add(self, name, schema):
        self.dynamic.added[name] = self.tool(name, schema)


class AsyncAgent(Agent):
    is_async = True


class AgentGuardedFirst(Agent):
    position = 0


class AsyncAgentGuardedFirst(AsyncAgent):
    position = 0


def graph_around(node, model=None):
    model = model or ScriptedChat()
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", node)
    graph.add_edge(START, "model")
    graph.add_conditional_edges("model", langchain_adapter.tools_condition)
    graph.add_edge("tools", "model")
    return graph.compile()


class Graph(LangChainHost):
    def start(self, get_weather, options):
        own = {key: options.pop(key) for key in {"repair", "mode", "on_event", "view"} & {*options}}
        self.node = langchain_adapter.ToolvetNode(
            [get_weather],
            offered=lambda state: [name for name in self.node.tools_by_name if "admin" not in name],
            options=options,
            **own,
        )
        if not self.is_guarded:
            self.node = ToolNode([get_weather])
        self.graph = graph_around(self.node)

    def add(self, name, schema):
        self.node.tools_by_name[name] = self.tool(name, schema)


class AsyncGraph(Graph):
    is_async = True


def scripted_model(name, arguments, finish_reason=None):
    def respond(messages, info):
        if len(messages) == 1:
            return ModelResponse(parts=[ToolCallPart(name, arguments)], finish_reason=finish_reason)
        return ModelResponse(parts=[TextPart(str(messages[-1].parts[0].content))])

    return FunctionModel(respond)


class PydanticAi(Host):
    def start(self, get_weather, options):
        self.toolset = pydantic_ai.FunctionToolset([get_weather])
        visible = self.toolset.filtered(lambda ctx, tool: tool.name != "admin_reset")
        capabilities = [ToolvetCapability(**options)] if self.is_guarded else []
        self.agent = pydantic_ai.Agent(toolsets=[visible], capabilities=capabilities)

    def add(self, name, schema):
        def run(**arguments):
            return self.run(name, arguments)

        self.toolset.add_tool(pydantic_ai.Tool.from_schema(run, name, "A tool.", schema))

    def call(self, name, arguments):
        run = self.agent.run("Go.", model=scripted_model(name, as_text(arguments)))
        result = asyncio.run(run)
        answer = result.all_messages()[2].parts[0]
        assert result.output == str(answer.content), "the history has what the model was sent"
        return Answer(answer.content, answer.outcome == "retried")

    def listed(self):
        def respond(messages, info):
            return ModelResponse(parts=[TextPart(" ".join(t.name for t in info.function_tools))])

        return asyncio.run(self.agent.run("Go.", model=FunctionModel(respond))).output.split()


class OpenAiAgents(Host):
    is_streamed = False

    def start(self, get_weather, options):
        self.agent = agents.Agent(
            "test", tools=[agents.function_tool(get_weather, strict_mode=False)]
        )
        self.config = agents.RunConfig(tracing_disabled=True)
        if self.is_guarded:
            self.config = agents_adapter.guard(self.agent, self.config, **options)

    def add(self, name, schema):
        async def run(context, text):
            return self.run(name, json.loads(text))

        settings = {"strict_json_schema": False, "is_enabled": name != "admin_reset"}
        self.agent.tools.append(agents.FunctionTool(name, "A tool.", schema, run, **settings))

    def call(self, name, arguments):
        self.result(function_call(name, as_text(arguments), call_id="1"))
        text = self.model.calls[-1].input[-1]["output"]
        return Answer(text, text != "done")

    def result(self, *calls, state=None):
        """Runs a model that makes each of `calls` in a turn of its own, and then finishes."""
        self.model = ScriptedModel([[item] for item in (*calls, assistant_message("finished"))])
        settings = {"run_config": replace(self.config, model=self.model)}

        async def run():
            if not self.is_streamed:
                return await agents.Runner.run(self.agent, state or "Go.", **settings)
            result = agents.Runner.run_streamed(self.agent, state or "Go.", **settings)
            async for _ in result.stream_events():
                pass
            return result

        return asyncio.run(run())

    def listed(self):
        self.result()
        return [tool.name for tool in self.model.calls[0].tools]


class StreamedOpenAiAgents(OpenAiAgents):
    is_streamed = True


MCP_HOSTS = [FastMcp, MountedFastMcp, McpHighLevel, McpHighLevelWithoutMiddleware, McpLowLevel]
LANGCHAIN_HOSTS = [Agent, AsyncAgent, AgentGuardedFirst, AsyncAgentGuardedFirst, Graph, AsyncGraph]
AGENTS_HOSTS = [OpenAiAgents, StreamedOpenAiAgents]
HOSTS = [*MCP_HOSTS, *LANGCHAIN_HOSTS, PydanticAi, *AGENTS_HOSTS]
