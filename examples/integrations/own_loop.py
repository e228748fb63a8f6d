"""One step of a hand-written loop, on tool calls as three providers' SDKs return them."""

import json

from anthropic.types import ToolUseBlock
from google.genai.types import FunctionCall
from openai.types.chat import ChatCompletionMessageFunctionToolCall
from toolvet import Registry

schema = {"type": "object", "properties": {"level": {"type": "integer"}}, "required": ["level"]}
registry = Registry([{"name": "set_volume", "inputSchema": schema}])
handlers = {"set_volume": lambda level: f"Volume: {level}"}

# These stand for what the model sent, given `tools=registry.list_tools(format)`.
function = {"name": "set_volume", "arguments": '{"level": "3"}'}
calls = {
    "openai": ChatCompletionMessageFunctionToolCall(id="c1", type="function", function=function),
    "anthropic": ToolUseBlock(id="t1", type="tool_use", name="set_volum", input={"level": 3}),
    "gemini": FunctionCall(name="set_volume", args={"level": 7}),
}

for format, call in calls.items():
    vetted = registry.vet(format, call, repair=["type"])
    if vetted.ok:
        print(format, "runs:", handlers[vetted.tool.name](**vetted.arguments))
    else:
        print(format, "is sent:", json.dumps(vetted.reply))
