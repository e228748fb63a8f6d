"""The same bad call to a server on the official MCP SDK, before and after one line."""

import asyncio

from mcp import Client
from mcp.server import MCPServer
from toolvet.integrations.mcp import guard

server = MCPServer("weather", log_level="WARNING")


@server.tool()
def get_weather(city: str, days: int = 1) -> str:
    return f"{city}: sunny for {days} day(s)"


async def bad_call() -> str:
    async with Client(server) as client:
        result = await client.call_tool("get_weather", {"city": "Oslo", "dayz": 5})
    return result.content[0].text


print("Before:", asyncio.run(bad_call()))
guard(server)
print("After:", asyncio.run(bad_call()))
