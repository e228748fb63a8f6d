"""A server on loopback that answers as each provider does, and each SDK's way to ask it."""

import json
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

import anthropic
import boto3
import botocore.config
import openai
from google import genai

Json = dict[str, Any]


@dataclass
class Script:
    """One response: whole, and as events. The last event has the stop reason."""

    whole: Json
    events: list[Json]


Calls = list[tuple[str, list[str]]]


def in_turns(calls: Calls) -> Iterator[tuple[int, str]]:
    """Each piece of the arguments with its call's index, with the calls taking turns."""
    for turn in range(max(len(pieces) for _, pieces in calls)):
        yield from ((n, pieces[turn]) for n, (_, pieces) in enumerate(calls) if turn < len(pieces))


def openai_script(calls: Calls, ran_out: bool) -> Script:
    reason = "length" if ran_out else "tool_calls"
    base = {"id": "r", "created": 1, "model": "m"}

    def chunk(delta: Json, reason: str | None = None) -> Json:
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return {**base, "object": "chat.completion.chunk", "choices": [choice]}

    def item(n: int, text: str) -> Json:
        function = {"name": calls[n][0], "arguments": text}
        return {"index": n, "id": f"call_{n}", "type": "function", "function": function}

    items = [item(n, "".join(pieces)) for n, (_, pieces) in enumerate(calls)]
    pieces = [item(n, "") for n in range(len(calls))]
    pieces += [{"index": n, "function": {"arguments": text}} for n, text in in_turns(calls)]
    message = {"role": "assistant", "tool_calls": items}
    return Script(
        {**base, "choices": [{"index": 0, "finish_reason": reason, "message": message}]},
        [chunk({"role": "assistant"}), *(chunk({"tool_calls": [p]}) for p in pieces)]
        + [chunk({}, reason)],
    )


def openai_responses_script(calls: Calls, ran_out: bool) -> Script:
    def item(n: int, text: str, status: str) -> Json:
        ids = {"id": f"fc_{n}", "call_id": f"call_{n}", "status": status}
        return {"type": "function_call", **ids, "name": calls[n][0], "arguments": text}

    def event(kind: str, n: int, **fields: object) -> Json:
        return {"type": f"response.{kind}", "output_index": n, "item_id": f"fc_{n}", **fields}

    items = [item(n, "".join(pieces), "completed") for n, (_, pieces) in enumerate(calls)]
    whole = {"id": "r", "status": "incomplete" if ran_out else "completed", "output": items}
    events = [{"type": "response.created", "response": {**whole, "output": []}}]
    for n in range(len(calls)):
        events.append(event("output_item.added", n, item=item(n, "", "in_progress")))
    events += [event("function_call_arguments.delta", n, delta=t) for n, t in in_turns(calls)]
    for n, done in enumerate(items):
        events.append(event("function_call_arguments.done", n, arguments=done["arguments"]))
        events.append(event("output_item.done", n, item=done))
    events.append({"type": f"response.{whole['status']}", "response": whole})
    return Script(whole, [{**one, "sequence_number": n} for n, one in enumerate(events)])


def blocks(calls: Calls) -> list[Json]:
    return [
        {"id": f"call_{n}", "name": name, "input": json.loads("".join(pieces))}
        for n, (name, pieces) in enumerate(calls)
    ]


def anthropic_script(calls: Calls, ran_out: bool) -> Script:
    content = [{"type": "tool_use", **block} for block in blocks(calls)]
    usage, reason = {"input_tokens": 1, "output_tokens": 1}, "max_tokens" if ran_out else "tool_use"
    start = {"type": "message", "role": "assistant", "content": [], "usage": usage}
    events: list[Json] = [{"type": "message_start", "message": {**start, "stop_reason": None}}]
    for n, block in enumerate(content):
        empty = {**block, "input": {}}
        events.append({"type": "content_block_start", "index": n, "content_block": empty})
    for n, text in in_turns(calls):
        delta = {"type": "input_json_delta", "partial_json": text}
        events.append({"type": "content_block_delta", "index": n, "delta": delta})
    events += [{"type": "content_block_stop", "index": n} for n in range(len(calls))]
    events.append({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage})
    return Script({**start, "content": content, "stop_reason": reason}, events)


def partial_args(key: str, value: object) -> Iterator[Json]:
    path = {"jsonPath": f"$.{key}"}
    if isinstance(value, str):
        yield from ({**path, "stringValue": letter, "willContinue": True} for letter in value)
        yield {**path, "stringValue": ""}
    else:
        yield {**path, "nullValue" if value is None else "numberValue": value}


def gemini_script(calls: Calls, ran_out: bool) -> Script:
    """The first call comes as `partialArgs`, and the others come whole."""

    def chunk(*calls: Json, **fields: str) -> Json:
        parts = [{"functionCall": call} for call in calls] or [{"text": ""}]
        return {"candidates": [{"content": {"role": "model", "parts": parts}, **fields}]}

    reason = "MAX_TOKENS" if ran_out else "STOP"
    first, *others = [{"id": b["id"], "name": b["name"], "args": b["input"]} for b in blocks(calls)]
    values = (value for member in first["args"].items() for value in partial_args(*member))
    pieces = [{"id": first["id"], "name": first["name"], "willContinue": True}]
    pieces += [{"partialArgs": [value], "willContinue": True} for value in values]
    events = [*map(chunk, [*pieces, {}, *others]), chunk(finishReason=reason)]
    return Script(chunk(first, *others, finishReason=reason), events)


def gemini_interactions_script(calls: Calls, ran_out: bool) -> Script:
    steps = [
        {"type": "function_call", "id": b["id"], "name": b["name"], "arguments": b["input"]}
        for b in blocks(calls)
    ]
    ended = {"id": "r", "status": "incomplete" if ran_out else "requires_action"}
    begun = {"id": "r", "status": "in_progress"}
    events: list[Json] = [{"event_type": "interaction.created", "interaction": begun}]
    for n, step in enumerate(steps):
        events.append({"event_type": "step.start", "index": n, "step": {**step, "arguments": {}}})
    for n, text in in_turns(calls):
        delta = {"type": "arguments_delta", "arguments": text}
        events.append({"event_type": "step.delta", "index": n, "delta": delta})
    events += [{"event_type": "step.stop", "index": n} for n in range(len(calls))]
    events.append({"event_type": "interaction.completed", "interaction": ended})
    return Script({**ended, "steps": steps}, events)


def bedrock_script(calls: Calls, ran_out: bool) -> Script:
    def event(kind: str, n: int, **fields: object) -> Json:
        return {f"contentBlock{kind}": {"contentBlockIndex": n, **fields}}

    uses = [{"toolUseId": b["id"], "name": b["name"], "input": b["input"]} for b in blocks(calls)]
    stop = {"stopReason": "max_tokens" if ran_out else "tool_use"}
    events: list[Json] = [{"messageStart": {"role": "assistant"}}]
    for n, (name, _) in enumerate(calls):
        events.append(
            event("Start", n, start={"toolUse": {"toolUseId": f"call_{n}", "name": name}})
        )
    events += [event("Delta", n, delta={"toolUse": {"input": text}}) for n, text in in_turns(calls)]
    events += [*(event("Stop", n) for n in range(len(calls))), {"messageStop": stop}]
    message = {"role": "assistant", "content": [{"toolUse": use} for use in uses]}
    return Script({"output": {"message": message}, **stop}, events)


SCRIPTS = {
    "openai": openai_script,
    "openai_responses": openai_responses_script,
    "anthropic": anthropic_script,
    "gemini": gemini_script,
    "gemini_interactions": gemini_interactions_script,
    "bedrock": bedrock_script,
}


def server_sent(event: Json) -> bytes:
    name = event.get("type") or event.get("event_type")
    return ((f"event: {name}\n" if name else "") + f"data: {json.dumps(event)}\n\n").encode()


def amazon_frame(event: Json) -> bytes:
    """An event in the binary framing of `application/vnd.amazon.eventstream`."""
    [(kind, body)] = event.items()
    headers = b"".join(
        struct.pack("B", len(name)) + name + struct.pack(">BH", 7, len(value)) + value
        for name, value in [(b":message-type", b"event"), (b":event-type", kind.encode())]
    )
    payload = json.dumps(body).encode()
    frame = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame += struct.pack(">I", zlib.crc32(frame)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))


class Provider(ThreadingHTTPServer):
    """Answers each request with the next of its `turns`, or else with its `script`."""

    script: Script

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.turns: list[Script] = []
        self.requests: list[Json] = []
        url = f"http://127.0.0.1:{self.server_port}"
        self.openai = openai.OpenAI(api_key="none", base_url=url, max_retries=0)
        self.anthropic = anthropic.Anthropic(api_key="none", base_url=url, max_retries=0)
        self.gemini = genai.Client(api_key="none", vertexai=False, http_options={"base_url": url})
        # Unsigned requests need no credentials, so none are looked for.
        config = botocore.config.Config(signature_version=botocore.UNSIGNED, region_name="none")
        self.bedrock = boto3.client("bedrock-runtime", endpoint_url=url, config=config)

    def ask(self, format: str, stream: bool) -> Any:
        """The SDK's whole response, or its events."""
        messages: Any = [{"role": "user", "content": "Hi"}]
        match format:
            case "openai":
                create = self.openai.chat.completions.create
                return create(model="m", messages=messages, stream=stream)
            case "openai_responses":
                return self.openai.responses.create(model="m", input="Hi", stream=stream)
            case "anthropic":
                messages_api = self.anthropic.messages
                return messages_api.create(
                    model="m", max_tokens=9, messages=messages, stream=stream
                )
            case "gemini" if stream:
                return self.gemini.models.generate_content_stream(model="m", contents="Hi")
            case "gemini":
                return self.gemini.models.generate_content(model="m", contents="Hi")
            case "gemini_interactions":
                return self.gemini.interactions.create(model="m", input="Hi", stream=stream)
            case _ if stream:
                return self.bedrock.converse_stream(modelId="m")["stream"]
        return self.bedrock.converse(modelId="m")

    def helper(self, format: str) -> Any:
        """The SDK's stream helper, which adds events of its own."""
        messages: Any = [{"role": "user", "content": "Hi"}]
        match format:
            case "openai":
                return self.openai.chat.completions.stream(model="m", messages=messages)
            case "openai_responses":
                return self.openai.responses.stream(model="m", input="Hi")
        return self.anthropic.messages.stream(model="m", max_tokens=9, messages=messages)


class Handler(BaseHTTPRequestHandler):
    server: Provider

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])) or "{}")
        self.server.requests.append(request)
        script = self.server.turns.pop(0) if self.server.turns else self.server.script
        if self.path.endswith("converse-stream"):
            kind, parts = "application/vnd.amazon.eventstream", map(amazon_frame, script.events)
        elif request.get("stream") or "stream" in self.path:
            kind, parts = "text/event-stream", map(server_sent, script.events)
        else:
            kind, parts = "application/json", map(str.encode, [json.dumps(script.whole)])
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(b"".join(parts))

    def log_message(self, format: str, *arguments: object) -> None:
        pass


@contextmanager
def serving() -> Iterator[Provider]:
    with Provider() as provider:
        Thread(target=provider.serve_forever, daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()
