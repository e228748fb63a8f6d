import asyncio
import contextvars
import math
import select
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import fastapi
import httpx
import pydantic
import pytest
import toolvet
from toolvet.http import create_app

FEED = "/api/platform/v1/tools/wuuuh_feed"
ECHO = {"tool": "fake.echo"}


def test_importing_toolvet_imports_nothing_of_http():
    program = """if True:
        import sys, toolvet
        assert not {"asyncio", "httpx", "toolvet.http", "sqlite3"} & sys.modules.keys()
        sys.modules["httpx"] = None
        from toolvet.http import create_app
        from toolvet.http import PlatformClient
    """
    line = [sys.executable, "-c", program]
    result = subprocess.run(line, capture_output=True, text=True, check=False)
    assert result.stderr.endswith("need httpx: install toolvet's extra `http`\n")


def test_what_cannot_be_served_is_refused_at_once(sample, ledger):
    host = {"run": sample.run, "authorize": sample.authorize}
    with pytest.raises(toolvet.OptionError, match="profile"):
        create_app(toolvet.Registry([]), **host)
    with pytest.raises(toolvet.OptionError, match="needs a ledger"):
        create_app(sample.ACTIONS, **host)
    with pytest.raises(toolvet.OptionError, match="only for reading"):
        create_app(sample.ACTIONS, **host, ledger=toolvet.Ledger(ledger.path, read_only=True))
    with pytest.raises(TypeError, match="authorize"):
        create_app(sample.PLATFORM, run=sample.run)
    with pytest.raises(TypeError, match="authorize"):
        create_app(sample.PLATFORM, run=sample.run, authorize=None)


def test_anything_but_a_caller_is_a_401(api, sample):
    verdicts = [None, "", True, 1, b"alice", "\ud800", ["alice"], {"id": "alice"}, ("", {})]
    verdicts += [("alice", None), ("alice", {}, {}), ("alice", {"deny": "wuuuh_feed"})]
    verdicts += [("alice", {"deny": ["wuuuh_fed"]}), ("alice", {"denny": []})]
    platform = api(sample.PLATFORM, authorize=lambda _: verdicts.pop())
    # The last of these finds the list empty, and raises.
    for _ in range(len(verdicts) + 1):
        assert platform.post(FEED).status_code == 401
    assert (verdicts, platform.ran) == ([], [])


def test_headers_come_in_lower_case_with_repeats_joined(api, sample, ledger):
    async def authorize(headers):
        return headers["x-key"]

    api(sample.PLATFORM, authorize=authorize).post(FEED, headers=[("X-Key", "a"), ("X-KEY", "b")])
    assert ledger.actions()[0].caller == "a, b"


async def async_run(tool, arguments):
    await asyncio.sleep(0)
    return tool.name


@pytest.mark.parametrize("run", [async_run, lambda *call: async_run(*call), lambda t, _: t.name])
def test_run_may_be_sync_or_async(api, sample, run):
    assert api(sample.PLATFORM, run=run).post(FEED).json() == {"result": "wuuuh_feed"}


def test_sync_tools_run_side_by_side(api, sample):
    barrier = threading.Barrier(20, timeout=20)
    platform = api(sample.PLATFORM, run=lambda *_: barrier.wait())
    with ThreadPoolExecutor(20) as threads:
        results = threads.map(lambda _: platform.post(FEED).json()["result"], range(20))
    assert sorted(results) == list(range(20))


def test_a_model_is_a_result(api, sample):
    class Post(pydantic.BaseModel):
        title: str | None = None

    platform = api(sample.PLATFORM, run=lambda *_: [Post()])
    assert platform.post(FEED).json() == {"result": [{"title": None}]}


def cancel(*_):
    raise asyncio.CancelledError


async def await_what_was_cancelled(*_):
    future = asyncio.get_running_loop().create_future()
    future.cancel()
    await future


async def async_exit(*_):
    sys.exit(1)


@pytest.mark.parametrize(
    "run",
    [
        cancel,
        await_what_was_cancelled,
        async_exit,
        lambda *_: math.nan,
        lambda *_: {1, 2},
        lambda *_: "\ud800",
        lambda *_: {1: 1, "1": 2},
        lambda *_: sys.exit(1),
        lambda *_: next(iter([])),
        lambda *_: toolvet.Registry([]).resolve("inner"),
    ],
)
def test_any_failure_of_a_tool_is_a_sealed_500(api, sample, ledger, run):
    response = api(sample.ACTIONS, run=run).post("/v1/actions", json=ECHO)
    assert (response.status_code, response.json()["error"]["code"]) == (500, "tool_failed")
    assert [action.status for action in ledger.actions()] == ["failed"]


def test_cancelling_a_request_cancels_its_tool_and_leaves_it_unfinished(sample, ledger):
    started, ended = asyncio.Event(), []

    async def run(tool, arguments):
        started.set()
        try:
            await asyncio.sleep(60)
        finally:
            await asyncio.sleep(0.01)
            ended.append(tool.name)

    async def cancel_a_request():
        app = create_app(sample.ACTIONS, run=run, authorize=lambda _: "alice", ledger=ledger)
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
            request = asyncio.create_task(client.post("http://127.0.0.1/v1/actions", json=ECHO))
            await started.wait()
            request.cancel()
            with pytest.raises(asyncio.CancelledError):
                await request
            assert ended == ["fake.echo"]

    asyncio.run(cancel_a_request())
    assert [action.status for action in ledger.actions()] == ["unfinished"]


def test_run_sees_the_context_that_an_async_authorize_sets(api, sample):
    caller = contextvars.ContextVar("caller")

    async def authorize(headers):
        caller.set("alice")
        return "alice"

    platform = api(sample.PLATFORM, authorize=authorize, run=lambda *_: caller.get())
    assert platform.post(FEED).json() == {"result": "alice"}


def drive(app, headers, messages, path=FEED):
    """The statuses that the app sends, given these messages."""
    scope = {"type": "http", "method": "POST", "path": path, "headers": headers}
    sent = []

    async def receive():
        return next(messages)

    async def send(message):
        sent.append(message)

    asyncio.run(app(scope, receive, send))
    return [message["status"] for message in sent if "status" in message]


def test_a_body_is_read_no_further_than_need_be(platform):
    key, chunk = (b"authorization", b"alice"), {"body": b" " * 1000, "more_body": True}
    for headers, status, read in [
        ([key], 413, 105),
        ([key, (b"content-length", b"9" * 5000)], 413, 0),
        ([], 401, 0),
    ]:
        messages = iter([{"type": "http.request", **chunk}] * 1000)
        assert drive(platform.app, headers, messages) == [status]
        assert 1000 - len(list(messages)) == read


@pytest.mark.parametrize(("drip", "status"), [(b"", 408), (b" ", 408), (b" " * 1000, 200)])
def test_an_upload_that_stalls_is_dropped(platform, monkeypatch, drip, status):
    monkeypatch.setattr("toolvet.http.app.STALL_SECONDS", 1)
    monkeypatch.setattr("toolvet.http.app.STALL_BYTES", 1000)
    head = f"POST {FEED} HTTP/1.1\r\nHost: a\r\nAuthorization: alice\r\nContent-Length: 15002"
    with socket.create_connection(("127.0.0.1", platform.base_url.port), timeout=10) as upload:
        upload.sendall(f"{head}\r\n\r\n{{}}".encode())
        for _ in range(15):
            time.sleep(0.1)
            if select.select([upload], [], [], 0)[0]:
                break
            upload.sendall(drip)
        answer = upload.recv(4096).decode()
    assert answer.startswith(f"HTTP/1.1 {status}")
    assert ("connection: close" in answer) == (platform.ran == []) == (status == 408)


def test_head_works_where_get_does(platform, actions):
    id = actions.post("/v1/actions", json=ECHO).json()["action"]["id"]
    for client, path, status in [
        (platform, "/api/platform/v1/tools", 200),
        (platform, FEED, 405),
        (actions, "/v1/actions", 200),
        (actions, f"/v1/actions/{id}", 200),
        (actions, "/v1/actions/act_0", 404),
    ]:
        head, length = client.head(path), len(client.get(path).content)
        assert (head.status_code, head.content) == (status, b"")
        assert head.headers["content-length"] == str(length)
    assert (platform.ran, actions.ran) == ([], ["fake.echo"])


def test_half_a_request_does_not_run(platform):
    messages = iter([{"type": "http.request", "more_body": True}, {"type": "http.disconnect"}])
    assert drive(platform.app, [(b"authorization", b"alice")], messages) == []
    assert platform.ran == []


def test_a_path_loses_no_step_unless_the_app_is_mounted(platform):
    key, messages = (b"authorization", b"alice"), iter([{"type": "http.request"}])
    assert drive(platform.app, [key], messages, path="x" + FEED) == [404]


def test_a_chunked_body_is_capped(platform):
    assert platform.post(FEED, content=(b" " * 10_000 for _ in range(100))).status_code == 413
    assert platform.post(FEED, content=iter([b"{", b"}"])).status_code == 200


@pytest.mark.parametrize("root_path", ["", "/proxy"])
@pytest.mark.parametrize("prefix", ["", "/api", "/a/b c"])
def test_mounts_in_fastapi(platform, serve, connect, prefix, root_path):
    outer = fastapi.FastAPI()
    outer.mount(prefix, platform.app)
    client = connect(serve(outer, root_path=root_path) + prefix)
    assert client.post(FEED).json() == {"result": {}}
    assert client.post(FEED + "%2Fx").json()["error"]["code"] == "unknown_tool"


def test_the_registry_is_swapped_while_serving(platform, sample):
    old = platform.app.registry
    new = old.updated(sample.catalog(["wuuuh_feed", "wuuuh_new"]))
    with ThreadPoolExecutor(4) as threads:
        calls = [threads.submit(platform.post, FEED) for _ in range(40)]
        for number, call in enumerate(calls):
            platform.app.registry = [old, new][number % 2]
            assert call.result().status_code == 200
    assert platform.post("/api/platform/v1/tools/wuuuh_new").status_code == 200
    assert platform.post("/api/platform/v1/tools/wuuuh_pay").status_code == 404

    with pytest.raises(toolvet.OptionError):
        platform.app.registry = toolvet.Registry([])
    assert platform.app.registry is new
