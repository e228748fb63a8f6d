"""Races `vet` and `vet_all` against pulling out each name and its arguments by hand.

OpenAI sends the arguments as text, and Anthropic as an object.
"""

import json

import orjson
import toolvet
from anthropic.types import Message
from measure import compile_peer, race, workloads
from openai.types.chat import ChatCompletion

CALLS_IN_A_RESPONSE = 2


def completion(calls):
    listed = [
        {"id": f"call_{n:024}", "type": "function", "function": {"name": name, "arguments": text}}
        for n, (name, text) in enumerate(calls)
    ]
    message = {"role": "assistant", "content": None, "tool_calls": listed, "refusal": None}
    choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": "tool_calls"}
    usage = {"prompt_tokens": 900, "completion_tokens": 40, "total_tokens": 940}
    head = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "a-model"}
    return {**head, "choices": [choice], "usage": usage}


def message(calls):
    content = [
        {"type": "tool_use", "id": f"toolu_{n:024}", "name": name, "input": json.loads(text)}
        for n, (name, text) in enumerate(calls)
    ]
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": "a-model"}
    usage = {"input_tokens": 900, "output_tokens": 40}
    return {**head, "content": content, "stop_reason": "tool_use", "usage": usage}


def by_hand(validators):
    """For each kind of response: its calls, and the loop that a host would write over some."""

    def openai_dicts(calls):
        for call in calls:
            function = call["function"]
            validators[function["name"]].is_valid(orjson.loads(function["arguments"]))
            _ = call["id"]

    def openai_objects(calls):
        for call in calls:
            function = call.function
            validators[function.name].is_valid(orjson.loads(function.arguments))
            _ = call.id

    def anthropic_dicts(blocks):
        for block in blocks:
            if block["type"] == "tool_use":
                validators[block["name"]].is_valid(block["input"])
                _ = block["id"]

    def anthropic_objects(blocks):
        for block in blocks:
            if block.type == "tool_use":
                validators[block.name].is_valid(block.input)
                _ = block.id

    return {
        "OpenAI dicts": (lambda r: r["choices"][0]["message"]["tool_calls"], openai_dicts),
        "OpenAI objects": (lambda r: r.choices[0].message.tool_calls, openai_objects),
        "Anthropic dicts": (lambda r: r["content"], anthropic_dicts),
        "Anthropic objects": (lambda r: r.content, anthropic_objects),
    }


def contest(source, registry, kind, responses, calls_in, handle):
    format, peer = kind.split()[0].lower(), f"by hand, on {kind}"
    calls = [call for response in responses for call in calls_in(response)]

    def vet():
        for call in calls:
            _ = registry.vet(format, call).arguments

    def vet_all():
        for response in responses:
            for answer in registry.vet_all(format, response):
                _ = answer.arguments

    def handle_all():
        for response in responses:
            handle(calls_in(response))

    assert all(registry.vet(format, call) for call in calls)
    race("vet, Python", source, len(calls), vet, peer, lambda: handle(calls))
    race("vet_all, Python", source, len(calls), vet_all, peer, handle_all)


def main():
    for source, tools, calls in workloads():
        registry, ways = toolvet.Registry(tools), by_hand(compile_peer(tools))
        valid = [(call["name"], call["arguments"]) for call in calls if call["valid"]]
        starts = range(0, len(valid), CALLS_IN_A_RESPONSE)
        groups = [valid[start : start + CALLS_IN_A_RESPONSE] for start in starts]
        for api, write, model in [
            ("OpenAI", completion, ChatCompletion),
            ("Anthropic", message, Message),
        ]:
            dicts = list(map(write, groups))
            objects = list(map(model.model_validate, dicts))
            for kind, responses in [(f"{api} dicts", dicts), (f"{api} objects", objects)]:
                contest(source, registry, kind, responses, *ways[kind])


if __name__ == "__main__":
    main()
