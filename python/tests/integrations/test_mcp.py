"""The wire format of both MCP adapters, and what is particular to the official SDK."""

import asyncio

import anyio
import mcp
import pytest
from mcp.server import MCPServer
from mcp.shared.message import SessionMessage
from mcp.types import JSONRPCNotification, JSONRPCRequest
from toolvet.integrations.mcp import guard

from .hosts import MCP_HOSTS, McpHighLevel, McpHighLevelWithoutMiddleware, hide_admin


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("make", MCP_HOSTS)
def test_each_refusal_takes_the_channel_that_the_protocol_gives_it(make, mode):
    host = make()
    with pytest.raises(mcp.MCPError) as raised:
        asyncio.run(host.result("get_wether", {}, mode=mode))
    assert raised.value.code == -32602
    assert raised.value.data["suggestions"] == ["get_weather"]

    result = asyncio.run(host.result("get_weather", {"city": True}, mode=mode))
    assert (result.is_error, result.structured_content) == (True, None)
    assert result.meta["dev.toolvet/error"]["issues"][0]["path"] == "/city"


async def send(server, params):
    """Sends `params` as they are, which a client would not, and gives the JSON-RPC response."""
    server = getattr(server, "_mcp_server", None) or getattr(server, "_lowlevel_server", server)
    requests, incoming = anyio.create_memory_object_stream(4)
    outgoing, responses = anyio.create_memory_object_stream(4)
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
    async with anyio.create_task_group() as group, requests, responses:
        group.start_soon(server.run, incoming, outgoing, server.create_initialization_options())
        for message in [
            JSONRPCRequest(jsonrpc="2.0", id=1, method="initialize", params=hello),
            JSONRPCNotification(jsonrpc="2.0", method="notifications/initialized"),
            JSONRPCRequest(jsonrpc="2.0", id=2, method="tools/call", params=params),
        ]:
            await requests.send(SessionMessage(message))
            if isinstance(message, JSONRPCRequest):
                response = await responses.receive()
    return response.message


SOUND = {"name": "set_volume", "arguments": {"level": 1}}


@pytest.mark.parametrize("make", MCP_HOSTS)
def test_a_malformed_request_gets_the_error_of_the_protocol(make):
    host = make()
    for params in [
        None,
        {},
        {"name": 5},
        {"name": ""},
        {"name": "\ud800"},
        {"name": "set_volum", "_meta": 5},
        *({**SOUND, "arguments": wrong} for wrong in ['{"level": 1}', 5, []]),
        *({**SOUND, key: {}} for key in ["Name", "ARGUMENTS", "argument\u017f", "_Meta"]),
    ]:
        assert asyncio.run(send(host.server, params)).error.code == -32602, params
    assert host.ran == []
    assert not asyncio.run(send(host.server, {**SOUND, "other": 1})).result.get("isError")


def test_middleware_added_after_the_guard_also_hides():
    host = McpHighLevel()
    host.server.middleware.remove(hide_admin)
    assert not host.call("admin_reset", {"level": 1}).is_error
    host.server.middleware.append(hide_admin)
    assert "There is no tool" in host.call("admin_reset", {"level": 2}).text
    assert host.ran == [("admin_reset", {"level": 1})]


def test_without_a_list_per_call_a_refusal_still_reveals_nothing():
    host = McpHighLevel(list_per_call=False)
    assert not host.call("admin_reset", {"level": 1}).is_error
    assert "There is no tool" in host.call("admin_reset", {}).text


def test_a_subclass_that_lists_less_hides_the_rest():
    class Secretive(MCPServer):
        async def list_tools(self):
            return []

    host = McpHighLevelWithoutMiddleware()
    host.server = guard(Secretive("test"))
    host.add("set_volume", None)
    assert "There is no tool" in host.call("set_volume", {"level": 1}).text


def test_a_string_is_not_taken_for_the_arguments():
    async def stringify(ctx, call_next):
        if ctx.method == "tools/call":
            ctx.params = {**ctx.params, "arguments": '{"level": 1}'}
        return await call_next(ctx)

    host = McpHighLevel()
    host.server.middleware.insert(0, stringify)
    assert host.call("set_volume", {}).is_error
    assert host.ran == []
