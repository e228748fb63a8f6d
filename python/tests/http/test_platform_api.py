import pytest
import toolvet

TOOLS = "/api/platform/v1/tools"


def error_of(response, status, code):
    """Every error is JSON with a code, a message and a hint."""
    assert response.headers["content-type"] == "application/json"
    (error,) = response.json().values()
    assert response.json() == {"error": error}
    assert (response.status_code, error["code"]) == (status, code)
    assert error["message"] and error["hint"]
    assert isinstance(error["suggestions"], list) and isinstance(error["issues"], list)
    return error


def test_lists_each_offered_tool_with_its_schema(platform, sample):
    tools = platform.get(TOOLS).json()["tools"]
    names = ["senatus_search", "wuuuh_crash", "wuuuh_feed", "wuuuh_pay"]
    assert [tool["name"] for tool in tools] == names
    assert tools[0] == {
        "name": "senatus_search",
        "description": "Does senatus_search.",
        "input_schema": sample.TEXT,
    }


@pytest.mark.parametrize("name", ["senatus_search", "wuuuh_feed", "wuuuh%5Ffeed"])
def test_calls_a_tool(platform, name):
    response = platform.post(f"{TOOLS}/{name}", json={"text": "å", "n": 2**70})
    assert (response.status_code, response.json()) == (200, {"result": {"text": "å", "n": 2**70}})


def test_no_body_is_no_arguments(platform):
    assert platform.post(f"{TOOLS}/wuuuh_feed").json() == {"result": {}}


@pytest.mark.parametrize("name", ["Senatus_Search", "senatus-search", "search"])
def test_only_the_exact_name_resolves(platform, name):
    error = error_of(platform.post(f"{TOOLS}/{name}", json={}), 404, "unknown_tool")
    assert error["message"] == f"There is no tool named {name}."
    assert error["suggestions"] == ["senatus_search"]
    assert platform.ran == []


@pytest.mark.parametrize("name", ["Senatus_Search", "senatus-search", "search"])
def test_a_name_outside_the_grammar_is_never_offered(api, name):
    with pytest.warns(toolvet.DisabledToolWarning):
        platform = api(toolvet.Registry([{"name": name}], profile="platform"))
    assert platform.get(TOOLS).json() == {"tools": []}
    assert platform.post(f"{TOOLS}/{name}").is_error and platform.ran == []


def test_a_tool_that_is_not_offered(platform):
    error = error_of(platform.post(f"{TOOLS}/senatus_admin", json={}), 404, "unknown_tool")
    assert error["message"] == "That tool is not available to platform clients."
    assert platform.ran == []


def test_a_world_tool(platform):
    error_of(platform.post(f"{TOOLS}/world_inbox", json={}), 403, "world_tools_unavailable")
    assert platform.ran == []


@pytest.mark.parametrize(
    "body", [b'{"text": 1}', b"{", b"[]", b'"{}"', b'{"text":"a","text":"b"}', b"\xff", b"{}{}"]
)
def test_a_bad_body_is_never_an_unknown_tool(platform, body):
    error_of(platform.post(f"{TOOLS}/wuuuh_feed", content=body), 400, "invalid_arguments")
    assert platform.ran == []


@pytest.mark.parametrize("path", ["/", "/api/platform/v2/tools/wuuuh_feed", f"{TOOLS}x"])
def test_a_missing_route_is_never_an_unknown_tool(platform, path):
    error_of(platform.post(path, json={}), 404, "not_found")


@pytest.mark.parametrize(
    ("method", "path", "allowed"),
    [("POST", TOOLS, "GET, HEAD"), ("GET", f"{TOOLS}/wuuuh_feed", "POST")],
)
def test_a_wrong_method(platform, method, path, allowed):
    response = platform.request(method, path)
    error_of(response, 405, "method_not_allowed")
    assert response.headers["allow"] == allowed and platform.ran == []


@pytest.mark.parametrize(
    "name", ["", "a" * 201, "%FF", "a%2Fb", "a/b", "wuuuh_feed/", "wuuuh_feed%00", "a%0D%0Ab"]
)
def test_what_is_no_name_is_an_unknown_tool(platform, name):
    error_of(platform.post(f"{TOOLS}/{name}", json={}), 404, "unknown_tool")


def test_errors_of_the_server_have_the_same_form(platform, connect):
    error_of(connect(platform.url, "wrong").get(TOOLS), 401, "unauthorized")
    error_of(platform.post(f"{TOOLS}/wuuuh_crash"), 500, "tool_failed")
    error_of(platform.post(f"{TOOLS}/wuuuh_feed", content=b" " * 200_000), 413, "body_too_large")


def test_a_caller_sees_and_calls_only_its_view(platform, connect):
    guest = connect(platform.url, "guest")
    assert [tool["name"] for tool in guest.get(TOOLS).json()["tools"]] == ["senatus_search"]
    error = error_of(guest.post(f"{TOOLS}/wuuuh_feed"), 404, "unknown_tool")
    assert error["message"] == "There is no tool named wuuuh_feed."
    assert guest.post(f"{TOOLS}/wuuuh_fed").json()["error"]["suggestions"] == []
    # Its own `allow` matches this one, but a view of a view only narrows.
    error_of(guest.post(f"{TOOLS}/senatus_admin"), 404, "unknown_tool")
    assert platform.ran == []


def test_a_ledger_records_calls_and_changes_no_answer(api, sample, ledger):
    platform = api(sample.PLATFORM)
    assert platform.post(f"{TOOLS}/wuuuh_feed").json() == {"result": {}}
    assert "action" not in platform.post(f"{TOOLS}/search").json()["error"]
    platform.post(f"{TOOLS}/world_inbox")
    assert [(action.tool, action.decision["code"]) for action in ledger.actions()] == [
        ("wuuuh_feed", None),
        ("search", "unknown_tool"),
        ("world_inbox", "world_tools_unavailable"),
    ]
