"""Every refusal, in every envelope, is what that API's own SDK takes."""

import pytest
from anthropic.types import ToolResultBlockParam
from google.genai import interactions
from google.genai.types import FunctionResponse
from mcp.types import CallToolResult, JSONRPCError, JSONRPCResponse
from openai.types.chat import ChatCompletionToolMessageParam
from openai.types.responses.response_input_item_param import FunctionCallOutput
from toolvet import DisabledToolWarning, Registry, ToolvetError

from .strictly import accepts

TOOLS = [
    {"name": "site_clock", "outputSchema": {"type": "object"}},
    {"name": "site_diary"},
    {"name": "site_broken", "inputSchema": {"type": "object", "required": 7}},
]
CAUSES = {
    "invalid_name": lambda registry: registry.check(b"\xff"),
    "unknown_tool": lambda registry: registry.check("site_cl\u043eck"),
    "invalid_arguments": lambda registry: registry.check("site_clock", {"zone\0": 1}),
    "invalid_result": lambda registry: registry.check_result("site_clock", 7),
    "tool_unavailable": lambda registry: registry.check("site_broken"),
    "world_tools_unavailable": lambda registry: (
        Registry(TOOLS[:2], profile="platform").view(member_only=["site_diary"]).check("site_diary")
    ),
    "invalid_catalog": lambda registry: Registry("{"),
    "invalid_option": lambda registry: registry.view(deny="site_clock"),
}


@pytest.fixture(params=CAUSES)
def error(request):
    with pytest.warns(DisabledToolWarning):
        registry = Registry(TOOLS)
    with pytest.raises(ToolvetError) as raised:
        CAUSES[request.param](registry)
    assert raised.value.code == request.param
    return raised.value


@pytest.mark.parametrize("id", ["call_1", 7, None])
@pytest.mark.parametrize(
    ("format", "sdk_type"),
    [
        ("openai", ChatCompletionToolMessageParam),
        ("openai_responses", FunctionCallOutput),
        ("anthropic", ToolResultBlockParam),
        ("gemini", FunctionResponse),
        ("gemini_interactions", interactions.FunctionResultStep),
    ],
)
def test_a_provider_takes_the_reply(error, format, sdk_type, id):
    accepts(sdk_type, error.render(format, id=id))


@pytest.mark.parametrize("id", ["request-1", 7])
def test_mcp_takes_the_response(error, id):
    response = error.render("mcp", id=id)
    if error.code in ("invalid_name", "unknown_tool", "world_tools_unavailable"):
        accepts(JSONRPCError, response)
    else:
        accepts(JSONRPCResponse, response)
        accepts(CallToolResult, response["result"])
