"""Python objects, read in place."""

import collections
import datetime
import decimal
import enum
import json
import sys
import threading

import pytest
import toolvet


class Unit(str, enum.Enum):
    CELSIUS = "celsius"


class Days(enum.IntEnum):
    WEEK = 7
    MONTH = 30


class Text(str):
    pass


class Ratio(float):
    pass


class Masked(dict):
    """Holds one thing and shows another, as a web framework's multi-dict does."""

    def items(self):
        return [(key, values[0]) for key, values in super().items()]


@pytest.fixture
def anything():
    return toolvet.Registry([{"name": "t", "inputSchema": {"type": "object"}}])


def answer(registry, name, arguments):
    error = registry.diagnose(name, arguments)
    return error and error.to_json()


@pytest.mark.parametrize(
    ("arguments", "is_valid"),
    [
        ({Text("city"): Text("Oslo"), "unit": Unit.CELSIUS, "max_days": Days.WEEK}, True),
        (collections.OrderedDict(city="Oslo", max_days=Ratio(3.0), rest=(1, (2,))), True),
        (Masked(city=["Oslo"]), True),
        ({"city": "Oslo", "id": 10**40}, True),
        (Masked(city=[1]), False),
        ({"city": "Oslo", "max_days": Days.MONTH}, False),
        ({"city": "Oslo", "max_days": True}, False),
        ({"city": "Oslo", "max_days": -(10**40)}, False),
        ({"city": ("Oslo",)}, False),
        ({"city": "é", "other": "\ud800"}, False),
        ({"city": "Oslo", "\udfff": 1}, False),
        ([], False),
    ],
)
def test_ordinary_data_gets_the_answer_of_its_text(example, arguments, is_valid):
    example = toolvet.Registry(example.list_tools(), undeclared="allow")
    found = answer(example, "get_weather", arguments)
    assert (found is None) == is_valid
    for escaped in (True, False):
        assert found == answer(example, "get_weather", json.dumps(arguments, ensure_ascii=escaped))


@pytest.mark.parametrize(
    "value",
    [
        float("nan"),
        Ratio("inf"),
        {1},
        b"bytes",
        {1: 2},
        decimal.Decimal(1),
        datetime.date(2027, 1, 1),
        enum.Enum("Plain", "A").A,
        object(),
    ],
)
def test_what_json_lacks_is_not_json(anything, value):
    error = anything.diagnose("t", {"a": [value]})
    assert (error.reason, error.issues[0].path) == ("not_json", "/a/0")


def test_cycles_depth_and_sharing_end_quickly_on_a_small_stack(anything):
    cycle, deep, doubled, long = {}, [], [], "x" * (1 << 20)
    cycle["a"] = cycle["b"] = [cycle]
    for _ in range(100_000):
        deep = [deep]
    for _ in range(60):
        doubled = [doubled, doubled]
    reasons = []

    def work():
        for value in (cycle, deep, doubled, [long] * 100_000, 10**5000):
            reasons.append(anything.diagnose("t", {"v": value}).reason)
        with pytest.warns(toolvet.DisabledToolWarning):
            reasons.append(len(toolvet.Registry([{"name": "a", "title": deep}, {"name": "b"}])))

    usual = threading.stack_size(256 << 10)
    thread = threading.Thread(target=work)
    thread.start()
    threading.stack_size(usual)
    thread.join()
    assert reasons == ["not_json", "too_deep", "too_large", "too_large", "too_large", 1]


def test_max_bytes_counts_a_value_as_its_compact_text():
    value = {"a": ["é\n", 1.5, None]}
    size = len(json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode())
    tools = [{"name": "t", "inputSchema": {}}]
    assert toolvet.Registry(tools, max_bytes=size).diagnose("t", value) is None
    assert toolvet.Registry(tools, max_bytes=size - 1).diagnose("t", value).reason == "too_large"


def test_objects_that_change_or_fail_while_they_are_read_are_refused(anything):
    class Saboteur(dict):
        def items(self):
            return self["act"]()

    def endless():
        while True:
            yield "k", 1

    outer = {"list": [str(n) * 50 for n in range(100)]}
    outer["list"][1] = Saboteur(act=lambda: outer["list"].clear() or outer.clear() or [])
    for value in (outer, Saboteur(act=lambda: 1 / 0), Saboteur(act=endless)):
        assert anything.diagnose("t", value).reason == "not_json"


def test_a_check_leaves_reference_counts_as_they_were(example):
    city, days = Text("Oslo"), [1.5]
    for arguments in ({"city": city, "rest": days}, {"city": days, "rest": city}):
        before = sys.getrefcount(city), sys.getrefcount(days), sys.getrefcount(arguments)
        for _ in range(100):
            example.diagnose("get_weather", arguments)
        assert before == (sys.getrefcount(city), sys.getrefcount(days), sys.getrefcount(arguments))


def test_parse_gives_what_json_loads_gives(anything):
    keys = {f"{'k' * (n % 40)}{n}é": n for n in range(3000)}
    text = json.dumps({"big": -(10**30), "f": [1.0, 0.1, -0.0, 1e300], "s": "a\n😀\0", **keys})
    for _ in range(2):
        assert repr(anything.parse("t", text).arguments) == repr(json.loads(text))
    assert anything.parse("t", b" ").arguments == anything.parse("t").arguments == {}


def test_parse_makes_strings_of_the_width_that_python_would(anything):
    # Two strings of different widths are never equal, whatever their characters.
    edges = "a\x7f\x80\xff\u0100\u07ff\u0800\uffff\U00010000\U0010ffff\n"
    value = {"s": [*edges, *(first + last for first in edges for last in edges), edges * 40]}
    for is_escaped in (False, True):
        assert anything.parse("t", json.dumps(value, ensure_ascii=is_escaped)).arguments == value


def test_every_real_call_gets_its_verdict_as_text_and_as_a_value(corpus):
    for registry, calls in corpus:
        for call in calls:
            found = answer(registry, call["name"], call["arguments"])
            assert (found is None) == call["valid"]
            assert found == answer(registry, call["name"], json.dumps(call["arguments"]))


def test_parse_tells_apart_keys_that_begin_alike():
    registry = toolvet.Registry([{"name": "any", "inputSchema": {"type": "object"}}])
    keys = [f"{'k' * length}{end}" for length in range(70) for end in ("", "a", "b", "é", "\0")]
    value = {key: [key, index] for index, key in enumerate(keys)}
    for is_escaped in (False, True, False):
        assert registry.parse("any", json.dumps(value, ensure_ascii=is_escaped)).arguments == value


@pytest.mark.parametrize("order", [[1, "x"], ["x", 1]])
def test_what_is_returned_is_what_was_checked(order):
    class Changing(dict):
        def items(self):
            return [("n", self.values.pop() if len(self.values) > 1 else self.values[0])]

    schema = {"properties": {"n": {"type": "integer"}}}
    registry = toolvet.Registry([{"name": "t", "inputSchema": schema}])
    returned = []
    for read in (registry.parse, registry.repair):
        arguments = Changing()
        arguments.values = list(order)
        try:
            returned.append(read("t", arguments).arguments)
        except toolvet.InvalidArgumentsError:
            returned.append(None)
    assert returned == [{"n": 1} if order[-1] == 1 else None] * 2
