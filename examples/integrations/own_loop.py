"""One step of a hand-written loop, on responses as three providers' SDKs return them."""

import json

from anthropic.types import Message, ToolUseBlock
from google.genai.types import Candidate, Content, Part
from openai.types.chat.chat_completion import Choice
from toolvet import Registry

schema = {"type": "object", "properties": {"level": {"type": "integer"}}, "required": ["level"]}
registry = Registry([{"name": "set_volume", "inputSchema": schema}])
handlers = {"set_volume": lambda level: f"Volume: {level}"}

# These stand for what the model sent, given `tools=registry.list_tools(format)`.
function = {"name": "set_volume", "arguments": '{"level": "3"}'}
call = {"id": "c1", "type": "function", "function": function}
block = ToolUseBlock(id="t1", type="tool_use", name="set_volum", input={"level": 3})
part = Part.from_function_call(name="set_volume", args={"level": 7})
responses = {
    "openai": Choice(
        index=0, finish_reason="tool_calls", message={"role": "assistant", "tool_calls": [call]}
    ),
    "anthropic": Message.model_construct(role="assistant", stop_reason="tool_use", content=[block]),
    "gemini": Candidate(finish_reason="STOP", content=Content(parts=[part])),
}

for format, response in responses.items():
    for vetted in registry.vet_all(format, response, repair=["type"]):
        if vetted.ok:
            print(format, "runs:", handlers[vetted.tool.name](**vetted.arguments))
        else:
            print(format, "is sent:", json.dumps(vetted.reply))
