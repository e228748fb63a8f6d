"""What is particular to the Python interface. The answers themselves are in conformance/."""

import copy
import json
import pickle
import subprocess
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
import toolvet
from pydantic import BaseModel


def test_each_code_has_its_class(example):
    with pytest.warns(toolvet.DisabledToolWarning):
        broken = toolvet.Registry([{"name": "t", "inputSchema": 1}])
    for call, expected, blames_caller in [
        (lambda: example.resolve(""), toolvet.InvalidRequestError, True),
        (lambda: example.resolve("weather"), toolvet.UnknownToolError, True),
        (lambda: example.check("get_weather"), toolvet.InvalidArgumentsError, True),
        (lambda: example.check_result("get_weather", "{}"), toolvet.InvalidResultError, False),
        (lambda: broken.check("t"), toolvet.ToolUnavailableError, False),
        (lambda: toolvet.Registry("[1"), toolvet.CatalogError, False),
        (lambda: toolvet.Registry([{"name": "t", "title": {1}}]), toolvet.CatalogError, False),
        (lambda: toolvet.Registry([], profil="mcp"), toolvet.OptionError, False),
        (lambda: example.view(deny="get_weather"), toolvet.OptionError, False),
        (lambda: example.repair("get_weather", kinds="type"), toolvet.OptionError, False),
        (lambda: example.list_tools("open_ai"), toolvet.OptionError, False),
    ]:
        with pytest.raises(toolvet.ToolvetError) as caught:
            call()
        assert type(caught.value) is expected
        assert isinstance(caught.value, toolvet.InvalidRequestError) == blames_caller


def test_an_error_shows_the_same_fields_in_every_way(example):
    error = example.diagnose("get_weather", {"unit": "Celsius"})
    fields = error.to_dict()
    assert json.loads(error.to_json()) == fields == {key: getattr(error, key) for key in fields}
    assert error.issues[1].suggestions == error.issues[1]["suggestions"] == ["celsius"]
    assert all(issue.message in str(error) for issue in error.issues)


def test_a_registry_is_a_collection_of_its_callable_tools(example):
    view = example.view(deny={"send_*"})
    assert [tool.name for tool in view] == ["get_weather"]
    assert (len(example), len(view)) == (2, 1)
    assert b"get_weather" in view and "send_message" not in view and None not in view
    assert view.resolve("get_weather") is example.check("get_weather", '{"city": "Oslo"}')


def test_registries_and_errors_pickle(example_tools):
    joined = toolvet.Registry.from_servers(
        {"home": example_tools, "work": json.dumps(example_tools).encode()},
        profile="actions",
        docs_url="https://example.com/errors",
    )
    view = joined.view(allow=["home.*"], names="openai")
    error = view.diagnose("home.get_weather")
    error.seen_by = "worker"
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        twin, twin_error = pickle.loads(pickle.dumps((view, error), protocol))
        assert twin.list_tools() == view.list_tools() and not twin.diff(view)
        assert type(twin_error) is type(error) and vars(twin_error) == vars(error)
        assert twin_error.render("http") == twin.diagnose("home.get_weather").render("http")
    assert copy.deepcopy(view).fingerprint == view.fingerprint


def test_a_load_warns_once_at_the_callers_line():
    tools = [
        {"name": "good"},
        {"name": "infinite", "inputSchema": {"type": "object", "maxProperties": float("inf")}},
        {"name": "cut", "description": "half an emoji \ud83d"},
    ]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        registry = toolvet.Registry(tools).updated(tools).view(deny=[])
    assert [(warning.category, warning.filename) for warning in caught] == [
        (toolvet.DisabledToolWarning, __file__)
    ]
    assert [found.tool for found in registry.diagnostics] == ["cut", "infinite"]
    assert len(registry) == 1


def test_a_file_saved_on_windows_loads(tmp_path, root, example):
    path = tmp_path / "outils é.json"
    text = (root / "examples" / "tools.json").read_text(encoding="utf-8")
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert toolvet.Registry.from_file(path).fingerprint == example.fingerprint
    with pytest.raises(FileNotFoundError):
        toolvet.Registry.from_file(tmp_path / "absent.json")


def test_a_file_or_a_model_in_place_of_a_catalog_is_named(root):
    path, model = root / "examples" / "tools.json", type("Model", (BaseModel,), {})
    with path.open() as file:
        for catalog, advice in [
            (path, "from_file"),
            (file, "from_file"),
            (str(path), "looks like a path"),
            ([model], "whole schema"),
        ]:
            with pytest.raises(toolvet.CatalogError, match=advice):
                toolvet.Registry(catalog)


def test_threads_answer_as_one_thread_does(example_tools):
    long = json.dumps({"city": "x" * 100_000, "maxDays": 1})
    calls = [("get_weather", long), ("get_wether", None), ("send_message", {"text": ""})] * 200

    def answers(registry):
        return [registry.diagnose(*call).to_json() for call in calls]

    shared = toolvet.Registry(example_tools)
    with ThreadPoolExecutor(4) as pool:
        assert (
            list(pool.map(answers, [shared] * 4)) == [answers(toolvet.Registry(example_tools))] * 4
        )


def test_other_threads_run_during_large_work(example):
    """With switching put off, another thread can run only if the interpreter is released."""
    text = json.dumps({"city": "Oslo", "rows": [{"a": 1}] * 100_000})
    example = toolvet.Registry(example.list_tools(), undeclared="allow")
    catalog = json.dumps([{"name": f"t{n}"} for n in range(20_000)])
    usual = sys.getswitchinterval()
    for work in (lambda: example.check("get_weather", text), lambda: toolvet.Registry(catalog)):
        go, ran = threading.Event(), []
        thread = threading.Thread(target=lambda go=go, ran=ran: ran.append(go.wait()))
        thread.start()
        time.sleep(0.01)
        sys.setswitchinterval(1000)
        try:
            go.set()
            assert any(work() and ran for _ in range(2000))
        finally:
            sys.setswitchinterval(usual)
            thread.join()


MEMORY = """
import sys, toolvet

tools = toolvet.Registry.from_file(sys.argv[1]).list_tools()

def work(calls, loads):
    registry = toolvet.Registry(tools)
    for _ in range(calls // 4):
        registry.check("get_weather", {"city": "Oslo"})
        registry.parse("get_weather", '{"city": "Oslo"}')
        registry.diagnose("get_weather", '{"maxDays": 1}').to_json()
        registry.diagnose("get_weather", {"city": 1})
    for _ in range(loads):
        registry = toolvet.Registry(tools).updated(tools).view(names="openai")
        registry.repair("GetWeather", {"City": "Oslo"})

for line in sys.stdin:
    work(*map(int, line.split()))
    print("done", flush=True)
"""


def test_memory_is_flat_over_a_million_calls_and_ten_thousand_loads(root, peak_memory):
    def peak_after(calls, loads):
        print(calls, loads, file=process.stdin, flush=True)
        assert process.stdout.readline() == "done\n"
        return peak_memory(process)

    command = [sys.executable, "-c", MEMORY, root / "examples" / "tools.json"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        before, after = peak_after(10_000, 100), peak_after(1_000_000, 10_000)
    assert after < before * 1.05


def test_a_host_can_render_a_refusal_of_its_own():
    class PastDateError(toolvet.InvalidArgumentsError):
        pass

    error = PastDateError("The date is in the past.")
    assert (error.code, error.status) == ("invalid_arguments", 400)
    assert error.render("anthropic", "toolu_1")["content"] == "The date is in the past."
    unknown = pickle.loads(pickle.dumps(toolvet.UnknownToolError("Not today.")))
    assert unknown.render("mcp", 1)["error"]["code"] == -32602
    assert not hasattr(error, "missing")


@pytest.mark.parametrize("reply", [TimeoutError("slow"), None, b"\xff", [{"name": {1, 2}}], "<p>"])
def test_a_failed_reply_disables_only_its_server(reply):
    with pytest.warns(toolvet.DisabledToolWarning, match="1 server is disabled"):
        registry = toolvet.Registry.from_servers({"git": reply, "web": [{"name": "search"}]})
    copy = pickle.loads(pickle.dumps(registry))
    assert [tool.name for tool in copy] == ["web__search"]
    assert copy.diagnose("git__push", {}).code == "tool_unavailable"
    healthy = copy.updated([{"name": "push"}], server="git")
    assert (len(healthy), healthy.diagnostics) == (2, [])
    with pytest.warns(toolvet.DisabledToolWarning):
        assert len(healthy.updated(reply, server="git")) == 1


def test_a_batch_of_embeddings_is_no_large_result():
    vectors = {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
    schema = {"type": "object", "properties": {"vectors": vectors}}
    registry = toolvet.Registry([{"name": "embed", "outputSchema": schema}])
    assert registry.check_result("embed", {"vectors": [[0.25] * 1536] * 500}).name == "embed"
    with pytest.raises(toolvet.InvalidResultError, match="/vectors/500/0"):
        registry.check_result("embed", {"vectors": [[0.25] * 1536] * 500 + [["a"]]})
