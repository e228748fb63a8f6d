"""`Registry.stream` on the events of each provider's own client, from a server on loopback."""

import json

import pytest
from toolvet import OptionError, Registry

from .mock_provider import SCRIPTS, serving

PROPERTIES = {"city": {"type": "string"}, "days": {"type": "integer"}, "note": {"type": "null"}}
REGISTRY = Registry([{"name": "get_weather", "inputSchema": {"properties": PROPERTIES}}])
SOUND = {"city": 'Bø "😀"', "note": None, "days": 12}
CALLS = [("get_weather", SOUND), ("get_wether", {"days": 1}), ("get_weather", {"days": "3"})]


@pytest.fixture(scope="module")
def provider():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("no_proxy", "127.0.0.1")
        with serving() as provider:
            yield provider


def in_pieces(calls, length):
    texts = [(name, json.dumps(arguments)) for name, arguments in calls]
    return [(name, [t[at : at + length] for at in range(0, len(t), length)]) for name, t in texts]


def shown(answers):
    return [
        (a.id, a.tool, a.arguments, a.changes, a.error and str(a.error), a.reply) for a in answers
    ]


def collect(format, events, repair=None):
    stream = REGISTRY.stream(format, repair)
    early = [answer for event in events for answer in stream.feed(event)]
    return early, stream.finish()


@pytest.mark.parametrize("format", SCRIPTS)
@pytest.mark.parametrize("ran_out", [False, True])
@pytest.mark.parametrize("repair", [None, ["type"]])
def test_finish_equals_vet_all(provider, format, ran_out, repair):
    for length in (1, 7, 100):
        provider.script = SCRIPTS[format](in_pieces(CALLS, length), ran_out)
        whole = REGISTRY.vet_all(format, provider.ask(format, stream=False), repair)
        assert [answer.ok for answer in whole] == [True, False, bool(repair) and not ran_out]
        assert whole[0].arguments == SOUND
        events = list(provider.ask(format, stream=True))
        dumped = [e if isinstance(e, dict) else e.model_dump() for e in events]
        for form in (events, dumped, provider.script.events):
            early, answers = collect(format, form, repair)
            assert shown(answers) == shown(whole)
            assert [answer.id for answer in early] == ["call_1"] + ([] if repair else ["call_2"])


@pytest.mark.parametrize("format", ["openai", "openai_responses", "anthropic"])
def test_the_events_of_a_stream_helper_give_the_same(provider, format):
    provider.script = SCRIPTS[format](in_pieces(CALLS, 5), False)
    with provider.helper(format) as events:
        _, answers = collect(format, events)
    assert shown(answers) == shown(REGISTRY.vet_all(format, provider.script.whole))


@pytest.mark.parametrize("format", SCRIPTS)
def test_a_connection_that_ends_early_approves_nothing(provider, format):
    provider.script = SCRIPTS[format](in_pieces(CALLS[:1], 4), False)
    events, reasons = provider.script.events, []
    for length in range(1, len(events)):
        provider.script.events = events[:length]
        early, answers = collect(format, provider.ask(format, stream=True))
        assert not early and not any(answers)
        reasons += [answer.error.reason for answer in answers]
    assert set(reasons) == {"truncated"}


@pytest.mark.parametrize("format", SCRIPTS)
def test_a_long_call_can_be_cancelled_at_its_fault(provider, format):
    calls = [("get_weather", {"days": "many", "city": "a" * 1000})]
    provider.script = SCRIPTS[format](in_pieces(calls, 4), False)
    stream, events = REGISTRY.stream(format, ["type"]), list(provider.ask(format, stream=True))
    [refused] = next(filter(None, map(stream.feed, events[:10])))
    assert refused.error.issues[0].path == "/days"
    assert shown(stream.finish()) == shown([refused])


def test_arguments_that_are_not_data_are_never_taken_for_null():
    def chunk(value):
        part = {"functionCall": {"name": "get_weather", "args": {"note": value}}}
        return {"candidates": [{"content": {"parts": [part]}, "finishReason": "STOP"}]}

    assert collect("gemini", [chunk(None)])[1][0].ok
    assert not collect("gemini", [chunk(float("nan"))])[1][0].ok
    with pytest.raises(OptionError, match="holds a set"):
        collect("gemini", [chunk(set())])


def test_a_stream_serves_one_response():
    stream = REGISTRY.stream("openai")
    assert stream.finish() == stream.finish() == []
    with pytest.raises(OptionError, match="has finished"):
        stream.feed({"choices": []})
