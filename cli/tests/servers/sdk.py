"""A server on the official SDK. Unlike the published servers, it also speaks MCP 2026-07-28."""

from typing import Annotated

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver import Context, Resolve, Sample
from mcp.types import CreateMessageResult, SamplingMessage, TextContent

server = MCPServer("sdk")
was_cancelled = anyio.Event()


@server.tool()
async def count(steps: int, ctx: Context) -> int:
    for step in range(steps):
        await ctx.report_progress(step + 1, steps)
    await anyio.sleep(0.1)
    return steps


@server.tool()
async def hang(ctx: Context) -> None:
    try:
        await ctx.report_progress(0)
        await anyio.sleep_forever()
    finally:
        was_cancelled.set()


@server.tool()
async def await_cancellation() -> str:
    await was_cancelled.wait()
    return "cancelled"


def ask_the_model(prompt: str) -> Sample:
    message = SamplingMessage(role="user", content=TextContent(type="text", text=prompt))
    return Sample([message], max_tokens=10)


@server.tool()
def sample(prompt: str, answer: Annotated[CreateMessageResult, Resolve(ask_the_model)]) -> str:
    return answer.content.text


def new_count(upto: int) -> int:
    return upto


@server.tool()
async def change(ctx: Context) -> None:
    """Gives `count` another parameter, and announces that as either revision does."""
    server.remove_tool("count")
    server.add_tool(new_count, name="count")
    await ctx.notify_tools_changed()
    if ctx.protocol_version < "2026":
        await ctx.session.send_tool_list_changed()


server.run()
