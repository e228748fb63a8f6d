"""The official Python client gets the same from a server with the proxy as without it."""

import asyncio
import json
import subprocess
from contextlib import AsyncExitStack, suppress

import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.types import CreateMessageResult, TextContent, ToolListChangedNotification

pytestmark = pytest.mark.filterwarnings("ignore:.*deprecated")

STATELESS = "2026-07-28"


class Visit:
    """One connection, and all that the client has seen in it."""

    def __init__(self, command, mode):
        self.seen = []
        self.list_changed = asyncio.Event()
        self.client = Client(
            StdioServerParameters(command=command[0], args=command[1:]),
            mode=mode,
            sampling_callback=self.sample,
            message_handler=self.hear,
        )

    async def sample(self, context, params):
        self.seen.append(params.messages)
        content = TextContent(type="text", text="Bergen")
        return CreateMessageResult(role="assistant", content=content, model="scripted")

    async def hear(self, message):
        if isinstance(message, ToolListChangedNotification):
            self.list_changed.set()

    async def progress(self, *report):
        self.seen.append(report)

    async def list(self):
        self.seen.append((await self.client.list_tools(cache_mode="bypass")).tools)

    async def call(self, name, /, **arguments):
        result = await self.client.call_tool(name, arguments, progress_callback=self.progress)
        self.seen.append(result)
        assert not result.is_error, result
        return result.content[0].text if result.content else None

    async def cancel_at_first_progress(self, name, /, **arguments):
        async def cancel(*_):
            task.cancel()

        task = asyncio.create_task(self.client.call_tool(name, arguments, progress_callback=cancel))
        with suppress(asyncio.CancelledError):
            await task
        assert task.cancelled()


def visit(command, mode, script):
    async def connect():
        visit = Visit(command, mode)
        async with visit.client:
            visit.seen.append(visit.client.protocol_version)
            await asyncio.wait_for(script(visit), 60)
        return visit.seen

    return asyncio.run(connect())


def same_with_the_proxy(binary, server, mode, script):
    seen = visit(server, mode, script)
    assert visit([*binary, "proxy", "--", *server], mode, script) == seen
    return seen


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_filesystem_server(binary, servers, tmp_path, mode):
    path = str(tmp_path / "note.txt")

    async def script(visit):
        await visit.list()
        await visit.call("write_file", path=path, content="one ø\n")
        await visit.call("edit_file", path=path, edits=[{"oldText": "one", "newText": "two"}])
        assert await visit.call("read_text_file", path=path) == "two ø\n"
        visit.seen.append(await visit.client.call_tool("read_text_file", {"path": path + "x"}))

    assert same_with_the_proxy(binary, servers["filesystem"], mode, script)[-1].is_error


def test_a_misspelt_dry_run_leaves_the_file_untouched(binary, servers, tmp_path):
    note, server = tmp_path / "note.txt", servers["filesystem"]
    edit = {"path": str(note), "edits": [{"oldText": "one", "newText": "two"}], "dry_run": True}

    async def script(visit):
        visit.seen.append(await visit.client.call_tool("edit_file", edit))

    note.write_text("one")
    refused = visit([*binary, "proxy", "--", *server], "auto", script)[-1]
    assert refused.meta["dev.toolvet/error"]["issues"][0]["suggestions"] == ["dryRun"]
    assert note.read_text() == "one"
    repaired = visit([*binary, "proxy", "--repair", "--", *server], "auto", script)[-1]
    assert "+two" in repaired.content[0].text and note.read_text() == "one"
    visit(server, "auto", script)
    assert note.read_text() == "two"


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_everything_server(binary, servers, mode):
    async def script(visit):
        await visit.list_changed.wait()
        await visit.list()
        sums = [visit.client.call_tool("get-sum", {"a": a, "b": 0.5}) for a in range(50)]
        visit.seen += await asyncio.gather(*sums)
        await visit.call("get-tiny-image")
        await visit.call("get-structured-content", location="Chicago")
        await visit.call("trigger-long-running-operation", duration=0.2, steps=2)
        assert "Bergen" in await visit.call("trigger-sampling-request", prompt="A city?")
        await visit.cancel_at_first_progress("trigger-long-running-operation", duration=1, steps=9)
        visit.seen += [await visit.client.list_prompts(), await visit.client.list_resources()]

    assert (1, 2, None) in same_with_the_proxy(binary, servers["everything"], mode, script)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_server_of_either_revision(binary, servers, mode):
    async def script(visit):
        await visit.call("count", steps=2)
        assert await visit.call("sample", prompt="A city?") == "Bergen"
        await visit.cancel_at_first_progress("hang")
        await visit.call("await_cancellation")
        async with AsyncExitStack() as stack:
            if mode == "auto":
                changes = await stack.enter_async_context(
                    visit.client.listen(tools_list_changed=True)
                )
            await visit.call("change")
            await (anext(changes) if mode == "auto" else visit.list_changed.wait())
        assert await visit.call("count", upto=3) == "3"
        await visit.list()

    seen = same_with_the_proxy(binary, servers["sdk"], mode, script)
    assert (seen[0] == STATELESS) == (mode == "auto")


@pytest.mark.parametrize(
    ("name", "conditional"), [("everything", "trigger-sampling-request"), ("sdk", "sample")]
)
def test_a_servers_own_catalog_as_a_pin_withholds_nothing(
    binary, servers, tmp_path, name, conditional
):
    server, pin = servers[name], tmp_path / "pin.json"
    pin.write_bytes(subprocess.check_output([*binary, "tools", "--", *server]))
    assert conditional in [tool["name"] for tool in json.loads(pin.read_bytes())["tools"]]

    async def script(visit):
        await visit.client.list_prompts()
        await visit.list()

    async def pinned_script(visit):
        await script(visit)
        assert "Bergen" in await visit.call(conditional, prompt="A city?")
        if name == "sdk":
            await visit.call("change")
            await visit.list()
            with pytest.raises(MCPError, match="no tool named"):
                await visit.call("count", upto=3)

    pinned = visit([*binary, "proxy", "--pin", str(pin), "--", *server], "auto", pinned_script)
    assert pinned[:2] == visit(server, "auto", script)
