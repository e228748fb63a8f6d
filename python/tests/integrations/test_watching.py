"""`mode`, `on_event` and `view`, held against each real framework."""

import json
from contextlib import suppress

import pytest
from toolvet import OptionError

from .hosts import AGENTS_HOSTS, HOSTS, MCP_HOSTS, VOLUME, AsyncAgent, AsyncGraph, Graph, PydanticAi

ACCEPTED = {"outcome": "accepted", "code": None, "reason": None, "issues": [], "changes": []}
REPAIRED = ACCEPTED | {"outcome": "repaired", "changes": [{"kind": "type", "path": "/level"}]}
REFUSED = ACCEPTED | {"outcome": "refused"}
UNKNOWN = REFUSED | {"code": "unknown_tool", "reason": "not_found"}
INVALID = REFUSED | {"code": "invalid_arguments", "reason": "schema"}


@pytest.fixture(params=HOSTS)
def make(request):
    return request.param


@pytest.mark.parametrize("mode", ["enforce", "observe"])
def test_each_call_has_one_event_and_no_event_has_a_value(make, mode, caplog):
    caplog.set_level("INFO", "toolvet")
    events = []
    host = make(mode=mode, on_event=events.append)
    for level in (24680, "24680", "secret"):
        host.call("set_volume", {"level": level})
    host.call("admin_reset", {"level": 24680})
    host.call('set_volume{"level": "secret"}', {})
    assert events[:4] == [
        {"tool": "set_volume", **ACCEPTED},
        {"tool": "set_volume", **REPAIRED},
        {"tool": "set_volume", **INVALID, "issues": [{"path": "/level", "keyword": "type"}]},
        {"tool": "admin_reset", **UNKNOWN},
    ]
    assert [event["outcome"] for event in events[4:]] == ["refused"]
    lines = [record.getMessage() for record in caplog.records if record.name == "toolvet"]
    assert len(lines) == 4 and lines[2].startswith("Refused a call to 'admin_reset'")
    assert lines[1].startswith("Would refuse" if mode == "observe" else "Refused")
    assert not any(value in json.dumps([events, lines]) for value in ("secret", "24680"))


@pytest.mark.parametrize("make", [each for each in HOSTS if each not in AGENTS_HOSTS])
@pytest.mark.parametrize("mode", ["enforce", "observe"])
def test_a_name_is_repaired_only_when_enforcing_and_has_one_event(make, mode):
    events = []
    host = make(mode=mode, repair=["name"], on_event=events.append)
    assert host.call("SetVolume", {"level": 1}).is_error == (mode == "observe")
    assert len(host.ran) == (mode == "enforce")
    repaired = {"tool": "set_volume", **REPAIRED, "changes": [{"kind": "name", "path": None}]}
    assert events == [repaired if mode == "enforce" else {"tool": "SetVolume", **UNKNOWN}]


def test_observing_lets_calls_run_as_they_came(make):
    watched, bare = make(mode="observe"), make(is_guarded=False)
    for host in (watched, bare):
        host.call("get_weather", {"city": "Oslo", "days": "2"})
        host.call("get_weather", {"city": "Oslo", "dayz": 5})
        for level in ("3", "loud"):
            host.call("set_volume", {"level": level})
    assert watched.ran == bare.ran != []


def test_a_faulty_listener_breaks_no_call(make, caplog):
    host = make(on_event=lambda event: 1 / 0)
    assert not host.call("set_volume", {"level": 1}).is_error
    assert "on_event raised ZeroDivisionError" in caplog.text


@pytest.mark.parametrize("mode", ["enforce", "observe"])
@pytest.mark.parametrize(
    "view",
    [{"deny": ["set_*"]}, {"deny": {"set_volume", "gone"}}, {"allow": ["get_weather", "later"]}],
)
def test_a_view_governs_the_list_and_the_calls(make, view, mode):
    host = make(view=view, mode=mode, repair=["name"])
    for name in ("set_volume", "admin_reset", "SetVolume", "set_volum"):
        answer = host.call(name, {"level": 1})
        assert answer.text.startswith("There is no tool")
        assert "set_volume" not in answer.text.replace(name, "", name == "set_volume")
    assert not host.call("get_weather", {"city": "Oslo"}).is_error
    assert [name for name, _ in host.ran] == ["get_weather"]
    if not isinstance(host, Graph):
        assert host.listed() == ["get_weather"]


def test_a_view_may_follow_the_caller(make):
    denied, contexts = [], []
    host = make(view=lambda context: contexts.append(context) or {"deny": denied})
    host.add("dim", VOLUME)
    assert not host.call("dim", {"level": 1}).is_error
    denied.append("dim")
    assert host.call("dim", {"level": 2}).is_error
    assert host.ran == [("dim", {"level": 1})]
    assert None not in contexts


@pytest.mark.parametrize("make", [*MCP_HOSTS, AsyncAgent, AsyncGraph, PydanticAi, *AGENTS_HOSTS])
def test_a_view_function_may_be_async(make):
    async def view(context):
        return {"deny": ["set_volume"]}

    assert "There is no tool" in make(view=view).call("set_volume", {"level": 1}).text


@pytest.mark.parametrize("view", [{"deny": ["set_volum"]}, lambda context: None])
def test_a_mistaken_view_leaves_no_tool_open(make, view):
    host = make(view=view)
    try:
        assert host.call("set_volume", {"level": 1}).is_error
    except OptionError as error:
        assert "`deny`" in str(error)
    assert host.ran == []


def test_a_typo_for_a_tool_that_comes_later_is_found_in_the_next_list(make):
    host = make(view={"deny": ["dim_lihgts"]})
    assert not host.call("set_volume", {"level": 1}).is_error
    host.add("dim_lights", VOLUME)
    with suppress(Exception):
        host.listed()
    with suppress(OptionError):
        host.call("dim_lights", {"level": 1})
    assert host.ran == [("set_volume", {"level": 1})]


def test_missing_ok_excuses_a_name_that_looks_mistyped(make):
    host = make(view={"deny": ["set_volumes"], "missing_ok": True})
    assert not host.call("set_volume", {"level": 1}).is_error
