"""The SDKs' own tool objects load, as they are and as their plain dumps."""

from typing import Literal

import anthropic
import mcp.types
import openai
import pytest
from google.genai import interactions
from google.genai import types as gemini
from openai.types.chat import ChatCompletionFunctionTool
from openai.types.responses import FunctionTool
from pydantic import BaseModel, Field
from toolvet import Registry


class Guest(BaseModel):
    name: str = Field(max_length=3)


class Book(BaseModel):
    """Books a table."""

    seats: Literal[2, 4]
    guests: list[Guest] = Field(min_length=1)
    note: str | None
    when: int | Literal["now"]


SCHEMA = Book.model_json_schema()
GEMINI_SCHEMA = gemini.Schema(
    type=gemini.Type.OBJECT,
    required=["seats", "guests", "note", "when"],
    property_ordering=["seats", "guests", "note", "when"],
    defs={"Guest": {"type": "OBJECT", "properties": {"name": {"type": "STRING", "max_length": 3}}}},
    properties={
        "seats": {"type": "INTEGER", "format": "enum", "enum": ["2", "4"]},
        "guests": {"type": "ARRAY", "min_items": 1, "items": {"ref": "#/defs/Guest"}},
        "note": {"type": "STRING", "nullable": True},
        "when": {"any_of": [{"type": "INTEGER"}, {"type": "STRING", "enum": ["now"]}]},
    },
)
DECLARATION = gemini.FunctionDeclaration(name="Book", parameters=GEMINI_SCHEMA)
MCP_TOOL = mcp.types.Tool(name="Book", input_schema=SCHEMA, _meta={"a": 1})
CATALOGS = {
    "mcp": [MCP_TOOL],
    "mcp result": mcp.types.ListToolsResult(tools=[MCP_TOOL]),
    "openai chat": [
        ChatCompletionFunctionTool(type="function", function={"name": "Book", "parameters": SCHEMA})
    ],
    "openai helper": [openai.pydantic_function_tool(Book)],
    "openai responses": [FunctionTool(type="function", name="Book", parameters=SCHEMA)],
    "anthropic": [anthropic.types.ToolParam(name="Book", input_schema=SCHEMA, type="custom")],
    "gemini declaration": [DECLARATION],
    "gemini tool": [gemini.Tool(function_declarations=[DECLARATION])],
    "gemini config": gemini.GenerateContentConfig(tools=[{"function_declarations": [DECLARATION]}]),
    "gemini json schema": [gemini.FunctionDeclaration(name="Book", parameters_json_schema=SCHEMA)],
    "gemini interactions": [interactions.Function(name="Book", parameters=SCHEMA)],
}
DUMPS = {
    "object": lambda model: model,
    "model_dump": lambda model: model.model_dump(),
    "by alias": lambda model: model.model_dump(by_alias=True),
    "as sent": lambda model: model.model_dump(mode="json", by_alias=True, exclude_none=True),
}
GOOD = {"seats": 2, "guests": [{"name": "Ada"}], "note": None, "when": "now"}


@pytest.mark.parametrize("dump", DUMPS)
@pytest.mark.parametrize("catalog", CATALOGS)
def test_a_catalog_of_sdk_objects_gives_the_right_verdicts(catalog, dump):
    def dumped(value):
        if isinstance(value, list):
            return [dumped(each) for each in value]
        return DUMPS[dump](value) if isinstance(value, BaseModel) else value

    registry = Registry(dumped(CATALOGS[catalog]), strict=True)
    for change in [{}, {"seats": 4.0, "note": "window", "when": 19}]:
        assert registry.check("Book", GOOD | change).name == "Book"
    for change, path in [
        ({"seats": 3}, "/seats"),
        ({"seats": "2"}, "/seats"),
        ({"guests": []}, "/guests"),
        ({"guests": [{"name": "Grace"}]}, "/guests/0/name"),
        ({"note": 1}, "/note"),
        ({"when": "later"}, "/when"),
        ({"when": None}, "/when"),
    ]:
        assert [issue.path for issue in registry.diagnose("Book", GOOD | change).issues] == [path]


@pytest.mark.parametrize("dump", DUMPS)
@pytest.mark.filterwarnings("ignore::toolvet.DisabledToolWarning")
def test_a_built_in_tool_does_not_spoil_the_list(dump):
    tools = [gemini.Tool(google_search={}), gemini.Tool(function_declarations=[DECLARATION])]
    assert [tool.name for tool in Registry([DUMPS[dump](tool) for tool in tools])] == ["Book"]


@pytest.mark.parametrize("dump", DUMPS)
def test_a_declaration_made_from_a_function_loads(dump):
    def search(query: str, limit: int = 5, tags: list[str] | None = None) -> str:
        """Searches."""

    declaration = gemini.FunctionDeclaration.from_callable_with_api_option(callable=search)
    registry = Registry([DUMPS[dump](declaration)], strict=True)
    assert registry.check("search", {"query": "a", "tags": None}).name == "search"
    assert registry.diagnose("search", {"query": "a", "tags": [1]}).issues[0].path == "/tags/0"
