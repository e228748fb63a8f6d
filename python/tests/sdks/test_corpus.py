"""Every catalog of the corpus, exported in every format, suits the SDK and loads again."""

import re

import mcp.types
import pytest
from anthropic.types import ToolParam
from google.genai.types import FunctionDeclaration
from openai.types.chat import ChatCompletionFunctionTool, ChatCompletionFunctionToolParam
from openai.types.responses import FunctionTool, FunctionToolParam
from toolvet import Registry

from .strictly import accepts


@pytest.mark.parametrize(
    ("format", "sdk_type", "grammar"),
    [
        ("mcp", mcp.types.Tool, r"[\w.-]{1,128}"),
        ("openai", ChatCompletionFunctionToolParam, r"[\w-]{1,64}"),
        ("openai_responses", FunctionToolParam, r"[\w-]{1,128}"),
        ("anthropic", ToolParam, r"[\w-]{1,128}"),
        ("gemini", FunctionDeclaration, r"[A-Za-z_][\w.:-]{0,127}"),
    ],
)
def test_the_sdk_takes_every_exported_tool(corpus, format, sdk_type, grammar):
    views = [registry.view(names=format) for registry, _ in corpus]
    tools = [tool for view in views for tool in view.list_tools(format)]
    assert len(tools) > 1000
    for tool in tools:
        if format == "mcp":
            # One server's own key, which MCP's format passes on and its SDK ignores.
            tool.pop("category", None)
        accepts(sdk_type, tool)
        assert re.fullmatch(grammar, tool.get("function", tool)["name"], re.ASCII)


def through(sdk_type, **dump):
    def convert(tool):
        model = sdk_type.model_validate(tool)
        return model.model_dump(**dump) if dump else model

    return convert


SDK_TYPES = {
    "mcp": mcp.types.Tool,
    "openai": ChatCompletionFunctionTool,
    "openai_responses": FunctionTool,
    "gemini": FunctionDeclaration,
}


@pytest.mark.parametrize(
    ("format", "convert"),
    [
        *[(format, dict) for format in [*SDK_TYPES, "anthropic", "http"]],
        *[(format, through(sdk_type)) for format, sdk_type in SDK_TYPES.items()],
        *[(format, through(sdk_type, mode="python")) for format, sdk_type in SDK_TYPES.items()],
    ],
)
def test_an_exported_list_loads_again_to_the_same_verdicts(corpus, format, convert):
    for registry, calls in corpus:
        again = Registry(
            [convert(tool) for tool in registry.list_tools(format)], undeclared="allow"
        )
        assert [tool.name for tool in again] == [tool.name for tool in registry]
        for call in calls:
            verdicts = [
                each.diagnose(call["name"], call["arguments"]) for each in (registry, again)
            ]
            assert str(verdicts[0]) == str(verdicts[1])
