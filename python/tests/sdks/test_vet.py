"""`Registry.vet` on calls as each provider's SDK returns them."""

import json

import pytest
from anthropic.lib.streaming._messages import accumulate_event
from anthropic.types import ToolUseBlock
from google.genai import interactions
from google.genai.types import FunctionCall, GenerateContentResponse, Part
from mcp.types import CallToolRequestParams, JSONRPCRequest
from openai.types.chat import (
    ChatCompletion,
    ChatCompletionMessageCustomToolCall,
    ChatCompletionMessageFunctionToolCall,
)
from openai.types.responses import Response, ResponseFunctionToolCall
from toolvet import OptionError, Registry

SCHEMA = {
    "type": "object",
    "properties": {
        "city": {"type": "string"},
        "days": {"type": "integer"},
        "note": {"type": ["string", "null"]},
        "ratio": {"type": "number"},
    },
}
REGISTRY = Registry([{"name": "get_weather", "inputSchema": SCHEMA}])


def openai_chat(name, arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return ChatCompletionMessageFunctionToolCall(id="call_1", type="function", function=function)


def openai_responses(name, arguments, **fields):
    text = json.dumps(arguments)
    return ResponseFunctionToolCall(
        id="fc_1", call_id="call_1", type="function_call", name=name, arguments=text, **fields
    )


def anthropic(name, arguments):
    return ToolUseBlock.model_construct(id="call_1", type="tool_use", name=name, input=arguments)


def gemini(name, arguments):
    return FunctionCall(id="call_1", name=name, args=arguments)


def gemini_part(name, arguments):
    return Part(function_call=gemini(name, arguments), thought_signature=b"\xff\x00")


def gemini_interactions(name, arguments):
    return interactions.FunctionCallStep(id="call_1", name=name, arguments=arguments)


def mcp(name, arguments):
    params = {"name": name, "arguments": arguments}
    return JSONRPCRequest(jsonrpc="2.0", id="call_1", method="tools/call", params=params)


MAKERS = [
    ("openai", openai_chat),
    ("openai_responses", openai_responses),
    ("anthropic", anthropic),
    ("gemini", gemini),
    ("gemini", gemini_part),
    ("gemini_interactions", gemini_interactions),
    ("mcp", mcp),
]
FORMS = {
    "object": lambda call: call,
    "model_dump": lambda call: call.model_dump(),
    "json": lambda call: call.model_dump_json(),
}


@pytest.fixture(
    params=[(*maker, form) for maker in MAKERS for form in FORMS],
    ids=lambda param: f"{param[1].__name__}-{param[2]}",
)
def vet(request):
    format, make, form = request.param

    def vet(name, arguments, **options):
        vetted = REGISTRY.vet(format, FORMS[form](make(name, arguments)), **options)
        assert vetted or vetted.reply == vetted.error.render(format, id="call_1")
        return vetted

    return vet


@pytest.mark.parametrize(
    "arguments", [{}, {"city": "Troms\u00f8", "note": None}, {"days": 2**70, "ratio": 0.1}]
)
def test_a_good_call_gives_the_tool_and_the_arguments(vet, arguments):
    vetted = vet("get_weather", arguments)
    assert (vetted.tool.name, vetted.arguments, vetted.reply) == ("get_weather", arguments, None)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("get_wether", {}),
        ("g\u0435t_weather", {}),
        ("get_weather", {"dayz": 1}),
        ("get_weather", {"days": "3"}),
        ("get_weather", {"days": None}),
    ],
)
def test_a_bad_call_gives_the_reply(vet, name, arguments):
    vetted = vet(name, arguments)
    assert (bool(vetted), vetted.tool, vetted.arguments) == (False, None, None)
    assert vetted.error.to_dict() == REGISTRY.diagnose(name, arguments).to_dict()


def test_repairs_are_made_on_request(vet):
    vetted = vet("functions.get_weather", {"days": "3"}, repair=["name", "type"])
    assert (vetted.arguments, [each.kind for each in vetted.changes]) == (
        {"days": 3},
        ["name", "type"],
    )


@pytest.mark.parametrize(("format", "make"), MAKERS)
def test_a_number_that_json_lacks_is_not_passed_on_as_null(format, make):
    assert not REGISTRY.vet(format, make("get_weather", {"note": float("nan")}))


@pytest.mark.parametrize(("format", "make"), MAKERS)
def test_half_of_a_surrogate_pair_gets_a_reply(format, make):
    assert REGISTRY.vet(format, make("get_weather", {"city": "\ud83d"})).reply
    assert REGISTRY.vet(format, make("get_weather", {"\ud83d": 1})).reply


@pytest.mark.parametrize(("format", "make"), MAKERS)
def test_deep_arguments_get_a_reply(format, make):
    deep = json.loads("[" * 400 + "]" * 400)
    assert REGISTRY.vet(format, make("get_weather", {"x": deep})).error.reason == "too_deep"


@pytest.mark.parametrize(("format", "make"), [("anthropic", anthropic), ("mcp", mcp)])
def test_a_string_is_not_json_text_where_the_protocol_has_an_object(format, make):
    assert REGISTRY.vet(format, make("get_weather", '{"days": 1}')).error.reason == "not_object"


@pytest.mark.parametrize(
    ("text", "reason"), [('{"city": "Os', "truncated"), ('{"days":1,"days":2}', "duplicate_key")]
)
def test_faults_in_openais_text_are_found(text, reason):
    call = openai_chat("get_weather", {})
    call.function.arguments = text
    assert REGISTRY.vet("openai", call).error.reason == reason


def test_arguments_may_be_absent():
    assert REGISTRY.vet("gemini", FunctionCall(name="get_weather")).arguments == {}
    assert REGISTRY.vet("mcp", CallToolRequestParams(name="get_weather")).arguments == {}


def test_a_namespace_is_part_of_the_name():
    tool = {"type": "function", "name": "find", "parameters": SCHEMA}
    registry = Registry([{"type": "namespace", "name": "crm", "tools": [tool]}])
    call = openai_responses("find", {}, namespace="crm")
    assert registry.vet("openai_responses", call).tool.server == "crm"
    assert not REGISTRY.vet("openai_responses", openai_responses("get_weather", {}, namespace="x"))


def test_what_is_no_function_call_is_the_programs_fault():
    custom = {"name": "get_weather", "input": "free text"}
    with pytest.raises(OptionError):
        REGISTRY.vet(
            "openai", ChatCompletionMessageCustomToolCall(id="1", type="custom", custom=custom)
        )
    with pytest.raises(OptionError):
        REGISTRY.vet("gemini", Part(text="Hello."))


@pytest.mark.parametrize("value", [b"Oslo", b"\xff", {"Oslo"}, float("nan")])
def test_what_is_not_json_gets_the_refusal_that_check_gives(value):
    refusal = REGISTRY.diagnose("get_weather", {"city": value}).to_dict()
    for call in (block := anthropic("get_weather", {"city": value}), dict(block)):
        assert REGISTRY.vet("anthropic", call).error.to_dict() == refusal


def test_bytes_that_are_not_utf8_are_not_made_into_text():
    call = {"function": {"name": "get_weather", "arguments": b'{"city": "\xff"}'}}
    assert REGISTRY.vet("openai", call).error.reason == "syntax"
    assert REGISTRY.vet("openai", {"name": b"get\xff"}).error.reason == "not_utf8"


def responses(is_whole):
    """The same two calls in each provider's response."""
    first, second = ("get_weather", {"days": 1}), ("get_weather", {})
    message = {"role": "assistant", "tool_calls": [openai_chat(*first), openai_chat(*second)]}
    choice = {"index": 0, "finish_reason": "stop" if is_whole else "length", "message": message}
    yield (
        "openai",
        ChatCompletion(id="r", choices=[choice], created=1, model="m", object="chat.completion"),
    )
    output = [openai_responses(*first), openai_responses(*second)]
    status = "completed" if is_whole else "incomplete"
    yield "openai_responses", Response.model_construct(status=status, output=output)
    content = {"role": "model", "parts": [gemini_part(*first), gemini_part(*second)]}
    candidate = {"finish_reason": "STOP" if is_whole else "MAX_TOKENS", "content": content}
    yield "gemini", GenerateContentResponse(candidates=[candidate], create_time="2027-01-02T00:00Z")
    steps = [gemini_interactions(*first), gemini_interactions(*second)]
    status = "requires_action" if is_whole else "incomplete"
    yield "gemini_interactions", interactions.Interaction(status=status, steps=steps)


@pytest.mark.parametrize("form", FORMS.values())
@pytest.mark.parametrize("is_whole", [True, False])
def test_the_call_that_a_response_runs_out_in_is_truncated(form, is_whole):
    for format, response in responses(is_whole):
        first, second = REGISTRY.vet_all(format, form(response))
        assert (first.id, first.arguments, second.id) == ("call_1", {"days": 1}, "call_1")
        assert second.ok if is_whole else second.error.reason == "truncated"


@pytest.mark.parametrize("stop_reason", ["max_tokens", None])
def test_a_call_that_anthropics_sdk_has_completed_is_truncated(stop_reason):
    usage = {"input_tokens": 1, "output_tokens": 1}
    start = {"type": "message", "role": "assistant", "content": [], "stop_reason": None}
    block = {"type": "tool_use", "id": "a", "name": "get_weather", "input": {}}
    delta = {"type": "input_json_delta", "partial_json": '{"days": 1, "city": "Os'}
    message, texts = None, {}
    for event in [
        {"type": "message_start", "message": {**start, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
    ][: 4 if stop_reason else 3]:
        message = accumulate_event(event=event, current_snapshot=message, json_bufs=texts)
    assert message.content[0].input == {"days": 1}
    assert [each.error.reason for each in REGISTRY.vet_all("anthropic", message)] == ["truncated"]
