"""Counts what toolvet would do to a server's calls, without changing any of them."""

import asyncio
from collections import Counter

from mcp import Client
from mcp.server import MCPServer
from toolvet.integrations.mcp import guard

server = MCPServer("weather", log_level="WARNING")


@server.tool()
def get_weather(city: str, days: int = 1) -> str:
    return f"{city}: sunny for {days} day(s)"


counts = Counter()


def count(event):
    paths = [each["path"] for each in event["issues"] + event["changes"]]
    counts[(event["tool"], event["outcome"], event["reason"], *paths)] += 1


guard(server, mode="observe", on_event=count)


async def main():
    async with Client(server) as client:
        for more in [{}, {"days": 2}, {"days": "3"}, {"dayz": 5}]:
            await client.call_tool("get_weather", {"city": "Oslo", **more})
    for kind, calls in counts.most_common():
        print(calls, kind)


asyncio.run(main())
