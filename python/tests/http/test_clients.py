import asyncio
import inspect
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import toolvet
from toolvet import http


class Blocking:
    """An async client behind the sync one's interface."""

    def __init__(self, client, loop):
        self._client, self._run = client, loop.run_until_complete
        self._run(client.__aenter__())

    def __getattr__(self, name):
        async def gather(items):
            return [item async for item in items]

        def method(*arguments, **keywords):
            result = member(*arguments, **keywords)
            return self._run(gather(result) if inspect.isasyncgen(result) else result)

        member = getattr(self._client, "aclose" if name == "close" else name)
        return method if callable(member) else member


@pytest.fixture(params=["", "Async"])
def client(request):
    loop, clients = asyncio.new_event_loop(), []

    def client(api, url, api_key="alice", **options):
        made = getattr(http, f"{request.param}{api}Client")(url, api_key=api_key, **options)
        clients.append(Blocking(made, loop) if request.param else made)
        return clients[-1]

    yield client
    for made in clients:
        made.close()
    loop.close()


def raised(function, *arguments):
    with pytest.raises(toolvet.ToolvetError) as caught:
        function(*arguments)
    return caught.value


BAD_NAMES = ["", ".", "..", "a/b", "a?b#c", "%41", "a" * 201, "a" * 100_000, "\ud800", "a\nb"]


@pytest.mark.parametrize("kind", ["Platform", "Actions"])
def test_a_client_raises_what_the_engine_raises(client, platform, actions, kind):
    server, tool = (platform, "wuuuh_pay") if kind == "Platform" else (actions, "bank.pay")
    names = [*BAD_NAMES, tool.upper(), tool.replace("a", "\u0430"), "senatus_admin", "world_inbox"]
    values = [{"items": [{"amount": "1"}, {}]}, [], {"a": math.nan}, {1: 2}, '{"a":1,"a":2}', "{"]
    remote = client(kind, server.url)
    for call in [(name, {}) for name in names] + [(tool, value) for value in values]:
        theirs, ours = raised(remote.call, *call), server.app.registry.diagnose(*call)
        assert isinstance(theirs, toolvet.InvalidRequestError)
        assert (type(theirs), str(theirs)) == (type(ours), str(ours))
        assert theirs.to_dict().items() >= ours.to_dict().items()
        assert theirs.render("anthropic", "1") == ours.render("anthropic", "1")
    assert server.ran == []


def test_tool_unknown(client, actions, ledger):
    error = raised(client("Actions", actions.url).call, "fake.ecko", {})
    for seen in [error, pickle.loads(pickle.dumps(error))]:
        assert isinstance(seen, toolvet.InvalidRequestError)
        assert (seen.code, seen.status, seen.retryable) == ("tool_unknown", 404, False)
        assert '"fake.echo"' in seen.hint and seen.param is None
        assert seen.doc_url == "https://docs.example/errors/tool_unknown"
        assert ledger.action(seen.action.id).request_id == seen.request_id
    assert len(ledger.actions()) == 1


def test_the_engines_own_errors_have_no_request(sample):
    error = sample.ACTIONS.diagnose("fake.ecko")
    assert (error.request_id, error.action, error.param, error.doc_url) == (None,) * 4


def test_actions_are_called_and_read_back(client, actions):
    remote = client("Actions", actions.url)
    outcomes = [remote.call("fake.echo", {"n": 2**70 + n}) for n in range(101)]
    assert outcomes[1].result == {"n": 2**70 + 1}
    assert remote.action(outcomes[0].action.id) == outcomes[0].action
    assert list(remote.actions()) == [outcome.action for outcome in reversed(outcomes)]
    assert list(remote.actions(status="denied")) == []
    assert raised(remote.action, "a/b").code == "not_found"


def test_errors_that_are_not_the_callers(client, actions, ledger):
    remote = client("Actions", actions.url)
    errors = [raised(client("Actions", actions.url, "wrong").call, "fake.echo")]
    errors.append(raised(remote.call, "fake.crash"))
    ledger.close()
    errors.append(raised(remote.call, "fake.echo"))
    assert [(type(error), error.code, error.retryable) for error in errors] == [
        (toolvet.ToolvetError, "unauthorized", False),
        (toolvet.ToolvetError, "tool_failed", False),
        (toolvet.ToolvetError, "ledger_unavailable", True),
    ]
    assert actions.ran == ["fake.crash"]


@pytest.mark.parametrize(
    ("status", "body", "kind", "code"),
    [
        (502, b"<html>Bad gateway</html>", toolvet.ToolvetError, "unexpected_answer"),
        (200, b"<html>Log in</html>", toolvet.ToolvetError, "unexpected_answer"),
        (307, b"", toolvet.ToolvetError, "unexpected_answer"),
        (404, b'{"error": {"code": "tool_unknown"}}', toolvet.UnknownToolError, "tool_unknown"),
        (409, b'{"error": {"code": "new", "hint": 1}}', toolvet.InvalidRequestError, "new"),
    ],
)
def test_an_answer_that_is_not_ours(client, status, body, kind, code):
    requests = []

    def answer(request):
        requests.append(request)
        return httpx.Response(status, content=body, headers={"location": "/elsewhere"})

    remote = client("Actions", "http://127.0.0.1", transport=httpx.MockTransport(answer))
    error = raised(remote.call, "fake.echo")
    assert (type(error), error.code, error.status, len(requests)) == (kind, code, status, 1)
    assert isinstance(error.hint, str) and (error.action, error.issues) == (None, [])


def test_a_bad_key_is_not_quoted():
    with pytest.raises(ValueError, match="api_key") as caught:
        http.ActionsClient("http://127.0.0.1", api_key="secret\n")
    assert "secret" not in str(caught.value)


@pytest.fixture
def watched(platform, serve):
    """The platform API, noting each request. It holds calls back until `together` have come."""

    async def app(scope, receive, send):
        if scope["type"] == "http":
            app.seen.append(scope["method"])
            while scope["method"] == "POST" and app.seen.count("POST") < app.together:
                await asyncio.sleep(0.005)
            if scope["method"] == "GET" and app.is_list_down:
                scope = {**scope, "headers": []}
        await platform.app(scope, receive, send)

    app.seen, app.together, app.is_list_down = [], 0, False
    app.url = serve(app, interface="asgi3")
    return app


def test_configured_names_are_checked_at_start_up(client, watched, caplog):
    names = ["wuuuh_feed", "senatus-search", "senatus_admin"]
    error = raised(lambda: client("Platform", watched.url, tools=names))
    assert isinstance(error, toolvet.UnknownToolError)
    assert (error.tool, error.suggestions) == ("senatus-search", ["senatus_search"])
    assert "senatus_admin" in caplog.text and watched.seen == ["GET"]
    with pytest.raises(TypeError, match="list of names"):
        client("Platform", watched.url, tools="wuuuh_feed")


def test_the_list_is_cached_until_a_miss(client, watched, platform, sample, caplog):
    remote = client("Platform", watched.url, tools=["wuuuh_feed"])
    assert remote.call("wuuuh_feed", {"text": "hi"}) == {"text": "hi"}
    assert raised(remote.call, "wuuuh_feed", {"text": 1}).code == "invalid_arguments"
    assert len(remote.tools) == 4 and watched.seen == ["GET", "POST", "POST"]

    platform.app.registry = sample.PLATFORM.updated(sample.catalog(["wuuuh_feeds"]))
    error = raised(remote.call, "wuuuh_feed")
    assert watched.seen[3:] == ["POST", "GET"]
    assert [tool["name"] for tool in remote.tools] == ["wuuuh_feeds"]
    assert "wuuuh_feeds" in error.hint and error.hint in str(error)
    assert "'wuuuh_feed'" in caplog.text and error.hint in caplog.text


def test_a_failed_refresh_does_not_hide_the_miss(client, watched):
    remote = client("Platform", watched.url)
    watched.is_list_down = True
    assert raised(remote.call, "wuuuh_gone").code == "unknown_tool"
    assert len(remote.tools) == 4


def test_threads_that_miss_together_refresh_once(watched):
    watched.together = 20
    with http.PlatformClient(watched.url, api_key="a") as remote, ThreadPoolExecutor(20) as threads:
        codes = set(threads.map(lambda n: raised(remote.call, f"gone_{n}").code, range(20)))
    assert (codes, watched.seen) == ({"unknown_tool"}, ["GET", *["POST"] * 20, "GET"])


def test_tasks_that_miss_together_refresh_once(watched):
    async def miss():
        remote = http.AsyncPlatformClient(watched.url, api_key="a")
        calls = [remote.call(f"gone_{n}") for n in range(20)]
        errors = await asyncio.gather(*calls, return_exceptions=True)
        await remote.aclose()
        return {error.code for error in errors}

    watched.together = 20
    assert asyncio.run(miss()) == {"unknown_tool"}
    assert watched.seen == ["GET", *["POST"] * 20, "GET"]
