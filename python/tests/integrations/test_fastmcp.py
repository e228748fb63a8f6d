"""What is particular to FastMCP: its ways to hide, version, mount and proxy tools."""

import asyncio
from pathlib import Path

import mcp
import pytest
from fastmcp import Client, Context, FastMCP
from fastmcp.client.transports import StdioTransport
from fastmcp.dependencies import Depends
from fastmcp.server import create_proxy
from fastmcp.server.middleware import AuthMiddleware, Middleware
from fastmcp.server.middleware.tool_injection import ToolInjectionMiddleware
from fastmcp.server.transforms.search import RegexSearchTransform
from fastmcp.tools import Tool
from toolvet.integrations.fastmcp import ToolvetMiddleware

from .hosts import VOLUME, FastMcp

FILESYSTEM_SERVER = (
    Path(__file__).parents[3] / "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"
)


class HideVolume(Middleware):
    async def on_list_tools(self, context, call_next):
        return [tool for tool in await call_next(context) if tool.name != "set_volume"]


class HideVolumeOnRequest(Middleware):
    async def on_request(self, context, call_next):
        if context.method != "tools/list":
            return await call_next(context)
        return await HideVolume().on_list_tools(context, call_next)


@pytest.mark.parametrize("mounts", [0, 1, 2])
@pytest.mark.parametrize("hide", [HideVolume, HideVolumeOnRequest])
@pytest.mark.parametrize("position", [0, 99])
def test_a_tool_that_only_a_middleware_hides_does_not_run(position, hide, mounts):
    host = FastMcp()
    host.server.middleware.insert(position, hide())
    for _ in range(mounts):
        child, host.server = host.server, FastMCP("parent", middleware=[ToolvetMiddleware()])
        child.middleware = [each for each in child.middleware if isinstance(each, hide)]
        host.server.mount(child)
    assert "There is no tool" in host.call("set_volume", {"level": 1}).text
    assert not host.call("get_weather", {"city": "Oslo"}).is_error
    assert [name for name, _ in host.ran] == ["get_weather"]


def test_a_refusal_reveals_nothing_that_authorization_withholds():
    host = FastMcp()
    host.server.add_middleware(AuthMiddleware(auth=lambda ctx: ctx.component.name != "set_volume"))
    assert "There is no tool" in host.call("set_volume", {"level": "loud"}).text
    assert "set_volume" not in host.call("set_volum", {}).text


def test_a_tool_with_its_own_auth_check_is_unknown():
    host = FastMcp()
    host.server.tool(lambda: "done", name="purge", auth=lambda ctx: False)
    assert "There is no tool" in host.call("purge", {}).text


def test_a_tool_that_fails_to_find_something_runs_once():
    host = FastMcp()

    @host.server.tool
    async def relay(ctx: Context) -> None:
        host.run("relay", {})
        await ctx.fastmcp.call_tool("nothing", run_middleware=False)

    assert host.call("relay", {}).is_error
    assert host.ran == [("relay", {})]


def test_an_injected_tool_is_checked_in_place_of_the_one_that_it_shadows():
    host = FastMcp()

    def set_volume(room: str) -> str:
        return room

    host.server.add_middleware(ToolInjectionMiddleware([Tool.from_function(set_volume)]))
    assert host.call("set_volume", {"room": "hall"}).text == "hall"
    assert host.call("set_volume", {"level": 1}).text.startswith("The arguments")


def test_what_one_session_hides_another_still_sees():
    host = FastMcp()

    @host.server.tool
    async def mute(ctx: Context) -> None:
        await ctx.disable_components(names={"set_volume"})

    async def sessions():
        async with (
            Client(host.server, mode="legacy") as first,
            Client(host.server, mode="legacy") as second,
        ):
            await first.call_tool("mute")
            with pytest.raises(mcp.MCPError, match="There is no tool"):
                await first.call_tool("set_volume", {"level": 1})
            await second.call_tool("set_volume", {"level": 2})

    asyncio.run(sessions())
    assert host.ran == [("set_volume", {"level": 2})]


def test_each_version_is_held_to_its_own_schema():
    server = FastMCP("test", middleware=[ToolvetMiddleware()])

    @server.tool(name="greet", version="1")
    def old(name: str) -> str:
        return "old"

    @server.tool(name="greet", version="2")
    def new(names: list[str]) -> str:
        return "new"

    async def calls():
        async with Client(server) as client:
            assert (await client.call_tool("greet", {"name": "a"}, version="1")).data == "old"
            assert (await client.call_tool("greet", {"names": ["a"]})).data == "new"
            refused = await client.call_tool_mcp("greet", {"name": "a"})
            assert "dev.toolvet/error" in refused.meta

    asyncio.run(calls())


def test_mounted_tools_are_checked():
    host = FastMcp()
    child, host.server = host.server, FastMCP("parent", middleware=[ToolvetMiddleware()])
    child.middleware.clear()
    host.server.mount(child, namespace="home")
    assert '"home_set_volume"' in host.call("set_volume", {"level": 1}).text
    assert host.call("home_set_volume", {"level": "loud"}).is_error
    assert not host.call("home_set_volume", {"level": "3"}).is_error
    assert host.ran == [("set_volume", {"level": 3})]


def test_a_tool_that_overrides_another_is_held_to_its_own_schema():
    host = FastMcp()
    host.server.local_provider.remove_tool("set_volume")
    host.add("set_volume", {**VOLUME, "required": ["level", "room"]})
    assert "room" in host.call("set_volume", {"level": 1}).text


def test_tools_behind_a_search_transform_are_checked_and_run():
    host = FastMcp()
    host.server.add_transform(RegexSearchTransform())
    for level in ["loud", "3"]:
        host.call("call_tool", {"name": "set_volume", "arguments": {"level": level}})
    assert host.ran == [("set_volume", {"level": 3})]


def test_a_strict_server_stays_strict_unless_repairs_are_named():
    for options, is_refused in [({}, True), ({"repair": ["type"]}, False)]:
        host = FastMcp(**options)
        host.server.strict_input_validation = True
        assert host.call("set_volume", {"level": "3"}).is_error == is_refused


@pytest.mark.skipif(not FILESYSTEM_SERVER.exists(), reason="`npm ci` installs the server")
def test_a_proxy_guards_the_published_filesystem_server(tmp_path):
    transport = StdioTransport("node", [str(FILESYSTEM_SERVER), str(tmp_path)])
    proxy = create_proxy(transport, mode="legacy")
    proxy.add_middleware(ToolvetMiddleware())
    note = tmp_path / "note.txt"
    edit = {"path": str(note), "edits": [{"oldText": "one", "newText": "two"}]}

    async def calls():
        async with Client(proxy) as client:
            await client.call_tool("write_file", {"path": str(note), "content": "one"})
            with pytest.raises(mcp.MCPError, match='Did you mean "write_file"'):
                await client.call_tool("write_fle", {"path": str(note), "content": ""})
            refused = await client.call_tool_mcp("edit_file", edit | {"dry_run": True})
            assert refused.meta["dev.toolvet/error"]["issues"][0]["suggestions"] == ["dryRun"]
            assert note.read_text() == "one"

        # Unguarded, the server ignores the misspelt key, and the dry run is a real one.
        proxy.middleware.pop()
        async with Client(proxy) as client:
            await client.call_tool("edit_file", edit | {"dry_run": True})
        assert note.read_text() == "two"
        await transport.close()

    asyncio.run(calls())


def test_a_view_behind_a_proxy_needs_no_list_for_each_call():
    class CountLists(Middleware):
        count = 0

        async def on_list_tools(self, context, call_next):
            self.count += 1
            return await call_next(context)

    async def lists_during_calls(*middleware):
        upstream, counter = FastMcp(is_guarded=False), CountLists()
        upstream.server.add_middleware(counter)
        proxy = create_proxy(upstream.server)
        proxy.middleware += middleware
        async with Client(proxy) as client:
            await client.call_tool("set_volume", {"level": 1})
            counter.count = 0
            for level in (1, "2", "loud"):
                await client.call_tool_mcp("set_volume", {"level": level})
        return counter.count

    guard = ToolvetMiddleware(view={"deny": ["get_weather"]})
    assert asyncio.run(lists_during_calls(guard)) <= asyncio.run(lists_during_calls())


def test_the_validator_is_asked_without_running_the_tool_or_its_dependencies():
    host = FastMcp()

    @host.server.tool
    async def toggle(is_on: bool, ctx: Context, user: str = Depends(lambda: "ada")) -> str:
        return host.run("toggle", {"is_on": is_on, "user": user})

    assert not host.call("toggle", {"is_on": "yes"}).is_error
    assert host.call("toggle", {"is_on": "yes", "user": "root"}).text.startswith("The arguments")
    assert host.ran == [("toggle", {"is_on": True, "user": "ada"})]
