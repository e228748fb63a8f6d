"""The same bad call to a FastMCP server, before and after one line."""

import asyncio

from fastmcp import Client, FastMCP
from mcp import MCPError
from toolvet.integrations.fastmcp import ToolvetMiddleware

server = FastMCP("weather")


@server.tool
def get_weather(city: str, days: int = 1) -> str:
    return f"{city}: sunny for {days} day(s)"


async def bad_call() -> str:
    async with Client(server) as client:
        try:
            result = await client.call_tool_mcp("get_wether", {"city": "Oslo"})
        except MCPError as error:
            return error.message
    return result.content[0].text


print("Before:", asyncio.run(bad_call()))
server.add_middleware(ToolvetMiddleware())
print("After:", asyncio.run(bad_call()))
