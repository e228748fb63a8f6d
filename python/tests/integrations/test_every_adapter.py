"""What all adapters promise, held against each real framework."""

import asyncio
import logging
import subprocess
import sys
from copy import deepcopy

import pytest
from toolvet import InvalidArgumentsError, OptionError, Registry
from toolvet.integrations import _guard

from .hosts import AGENTS_HOSTS, HOSTS, VOLUME, WEATHER, Answer, Graph

VISIBLE = Registry(
    [{"name": "get_weather", "inputSchema": WEATHER}, {"name": "set_volume", "inputSchema": VOLUME}]
)


@pytest.fixture(params=HOSTS)
def make(request):
    return request.param


def renamed(make, name):
    """The Agents SDK has no hook that could repair a name."""
    return "set_volume" if make in AGENTS_HOSTS else name


def test_a_good_call_runs(make):
    host = make()
    assert host.call("get_weather", {"city": "Oslo", "days": 2}) == Answer("done", False)
    assert host.ran == [("get_weather", {"city": "Oslo", "days": 2})]


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("get_wether", {"city": "Oslo"}, 'Did you mean "get_weather"?'),
        ("g\u0435t_weather", {"city": "Oslo"}, "only looks like"),
        ("Get_Weather", {"city": "Oslo"}, "Names are exact"),
        ("admin_reset", {"level": 1}, "There is no tool named"),
        ("admin_reset", {"level": "high"}, "There is no tool named"),
        ("admin_rest", {"level": 1}, "No tool has a name like it"),
        ("get_weather", {"city": "Oslo", "dayz": 5}, '"days"'),
        ("get_weather", {"city": "Oslo", "days": "three"}, "integer"),
        ("set_volume", {"level": "loud"}, "integer"),
        ("set_volume", {}, "level"),
    ],
)
def test_a_bad_call_gets_the_refusal_and_does_not_run(make, name, arguments, words):
    host = make()
    answer = host.call(name, arguments)
    assert (answer.is_error, host.ran) == (True, [])
    assert words in answer.text
    assert answer.text == str(VISIBLE.diagnose(name, arguments))


def test_a_tool_added_later_is_checked_suggested_and_run(make):
    host = make()
    assert host.call("set_brightness", {"level": 1}).is_error
    host.add("set_brightness", VOLUME)
    assert '"set_brightness"?' in host.call("set_brightnes", {"level": 1}).text
    assert host.call("set_brightness", {"level": "dim"}).is_error
    assert not host.call("set_brightness", {"level": 1}).is_error
    assert host.ran == [("set_brightness", {"level": 1})]


@pytest.mark.filterwarnings("ignore::toolvet.DisabledToolWarning")
def test_a_registered_look_alike_does_not_run(make):
    host = make()
    host.add("s\u0435t_volume", VOLUME)
    assert "unavailable" in host.call("s\u0435t_volume", {"level": 1}).text
    assert not host.call("set_volume", {"level": 1}).is_error
    assert host.ran == [("set_volume", {"level": 1})]


def test_a_quoted_number_is_passed_on_as_a_number(make):
    host = make()
    assert not host.call("set_volume", {"level": "3"}).is_error
    assert host.ran == [("set_volume", {"level": 3})]


@pytest.mark.parametrize("none", [None, []])
def test_repairs_can_be_turned_off(make, none):
    host = make(repair=none)
    assert host.call("set_volume", {"level": "3"}).is_error
    assert host.ran == []


def test_other_repairs_can_be_chosen(make):
    host = make(repair=["name", "key"])
    assert not host.call(renamed(make, "functions.SetVolume"), {"Level": 3}).is_error
    assert host.call("AdminReset", {"level": 3}).is_error
    assert host.ran == [("set_volume", {"level": 3})]


def test_options_reach_the_registry(make):
    arguments = {"level": 1, "zebra": 1}
    assert make().call("set_volume", arguments).is_error
    assert not make(undeclared="allow").call("set_volume", arguments).is_error


@pytest.mark.parametrize(
    "options",
    [
        {"repair": ["typo"]},
        {"repair": "type"},
        {"undeclard": 1},
        {"mode": "watch"},
        {"on_event": 1},
        {"on_event": asyncio.sleep},
        {"view": ["a"]},
        {"view": {"denny": []}},
        {"view": {"deny": "set_volume"}},
        {"view": {"deny": ["get_weather,set_*"]}},
        {"view": {"missing_ok": "false"}},
    ],
)
def test_a_bad_option_fails_at_once(make, options):
    with pytest.raises(OptionError):
        make(**options)


def test_the_log_has_names_and_codes_and_no_values(make, caplog):
    host = make()
    with caplog.at_level(logging.INFO, "toolvet"):
        host.call("set_volume", {"level": "secret"})
        host.call("set_volume", {"level": "12345"})
        host.call("set\nsecret", {})
    assert [record.getMessage() for record in caplog.records if record.name == "toolvet"] == [
        "Refused a call to 'set_volume': invalid_arguments (schema)",
        "Repaired a call to 'set_volume': type",
        "Refused a call to 'set\\n...': unknown_tool (not_found)",
    ]


def test_nothing_is_compiled_twice(make, monkeypatch):
    host, loads = make(), []
    monkeypatch.setattr(_guard, "Registry", lambda tools: loads.append(tools) or Registry(tools))

    def calls():
        host.call("set_volume", {"level": 1})
        host.call("set_volume", {"level": "loud"})
        host.call("set_volum", {})
        return len(loads)

    assert 0 < calls() == calls()


def test_a_schema_edited_in_place_is_followed():
    host, schema = Graph(), deepcopy(VOLUME)
    host.add("dim", schema)
    assert not host.call("dim", {"level": 11}).is_error
    schema["properties"]["level"]["maximum"] = 10
    assert host.call("dim", {"level": 11}).is_error


def test_a_default_of_infinity_does_not_disable_the_tool():
    host = Graph()
    host.add("search", {"type": "object", "properties": {"limit": {"default": float("inf")}}})
    assert not host.call("search", {}).is_error


def test_a_tool_may_raise_a_refusal_of_its_own(make):
    def get_weather(city: str) -> str:
        """Forecasts."""
        raise InvalidArgumentsError("No such city.")

    host = make(get_weather)
    host.run = lambda name, arguments: get_weather(**arguments)
    assert host.call("get_weather", {"city": "Atlantis"}) == Answer("No such city.", True)


def test_no_framework_is_imported_until_it_is_used():
    code = "import sys, toolvet.integrations; sys.exit('pydantic_core' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
