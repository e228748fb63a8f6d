"""Responses, calls and events that are Python objects, of which only some parts are read."""

import datetime
import enum
import json
import types

import pytest
import toolvet

SCHEMA = {"properties": {"tags": {"type": "array"}, "text": {"type": "string"}}}
REGISTRY = toolvet.Registry([{"name": "note", "inputSchema": SCHEMA}])


class Reason(enum.Enum):
    DONE = "tool_use"
    CUT = "max_tokens"


def block(arguments, id="t1"):
    return {"type": "tool_use", "id": id, "name": "note", "input": arguments}


def message(*blocks, reason="tool_use"):
    return {"role": "assistant", "content": list(blocks), "stop_reason": reason}


def test_the_arguments_are_a_copy_at_every_depth():
    sent = {"tags": [{"a": [1]}], "text": "é"}
    copies = [
        REGISTRY.vet("anthropic", block(sent)).arguments,
        REGISTRY.parse("note", sent).arguments,
    ]
    sent["tags"][0]["a"].append(2)
    sent["text"] = 5
    assert copies == [{"tags": [{"a": [1]}], "text": "é"}] * 2


def test_arguments_come_back_as_plain_data():
    class Text(str):
        pass

    arguments = REGISTRY.vet("anthropic", block({Text("tags"): (1, Text("a"))})).arguments
    assert arguments == {"tags": [1, "a"]}
    assert [type(part) for part in (*arguments, *arguments["tags"])] == [str, int, str]


@pytest.mark.parametrize(
    "arguments",
    [set(), datetime.date(2020, 1, 1), [], True, 5, {"tags": [float("nan")]}, {"text": "\ud83d"}],
)
def test_arguments_get_the_refusal_that_check_gives(arguments):
    answer = REGISTRY.vet("anthropic", block(arguments))
    assert answer.error.to_json() == REGISTRY.diagnose("note", arguments).to_json()


def test_arguments_that_share_their_parts_are_refused_before_they_are_copied():
    tags = []
    for _ in range(25):
        tags = [tags] * 10
    assert REGISTRY.vet("anthropic", block({"tags": tags})).error.reason == "too_large"


def test_parts_that_lead_to_no_call_may_be_anything():
    response = {**message(block({})), "created": datetime.date(2020, 1, 1), 5: object()}
    response["itself"] = response
    assert [answer.ok for answer in REGISTRY.vet_all("anthropic", response)] == [True]


def test_mappings_iterators_and_enums_are_read_as_data():
    def outcomes(reason):
        blocks = (types.MappingProxyType(block({}, id)) for id in ["t1", 2])
        response = types.MappingProxyType({**message(reason=reason), "content": blocks})
        return [(answer.id, answer.ok) for answer in REGISTRY.vet_all("anthropic", response)]

    assert outcomes(Reason.DONE) == [("t1", True), (2, True)]
    assert outcomes(Reason.CUT) == [("t1", True), (2, False)]


def test_an_exception_while_a_response_is_read_is_raised():
    def blocks():
        yield block({})
        raise ConnectionError

    with pytest.raises(ConnectionError):
        REGISTRY.vet_all("anthropic", {**message(), "content": blocks()})


@pytest.mark.parametrize("text", ['{"text": "é\\n"}', '{"text": "\ud83d"}', "", '{"text": 5}'])
@pytest.mark.parametrize("key", ["arguments", "input"])
def test_objects_get_the_answer_that_their_text_gets(key, text):
    call = {"id": "c\n1", "type": "function", "function": {"name": "note", key: text}}
    objects, as_text = (REGISTRY.vet("openai", form) for form in (call, json.dumps(call)))
    assert (objects.id, objects.arguments, objects.reply) == (
        "c\n1",
        as_text.arguments,
        as_text.reply,
    )
