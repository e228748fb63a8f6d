"""A Pydantic model class stands for its schema."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass

import pytest
from pydantic import BaseModel, Field, computed_field
from toolvet import CatalogError, DisabledToolWarning, InvalidResultError, OptionError, Registry


class Guest(BaseModel):
    name: str = Field(max_length=3)
    guests: list["Guest"] = []


class Book(BaseModel):
    seats: int = Field(1, ge=1, validation_alias="seatCount", serialization_alias="seatsBooked")
    host: Guest

    @computed_field
    @property
    def price(self) -> int:
        return 10 * self.seats


class Unwritable(BaseModel):
    callback: Callable[[], None]


DEFINITIONS = {
    "mcp": {"name": "book", "inputSchema": Book},
    "openai": {"type": "function", "function": {"name": "book", "parameters": Book}},
    "openai_responses": {"type": "function", "name": "book", "parameters": Book},
    "namespace": {"type": "namespace", "name": "n", "tools": [{"name": "a", "parameters": Book}]},
    "anthropic": {"name": "book", "input_schema": Book},
    "gemini": {"function_declarations": [{"name": "book", "parameters_json_schema": Book}]},
    "gemini parameters": {"functionDeclarations": [{"name": "book", "parameters": Book}]},
    "bedrock": {"toolSpec": {"name": "book", "inputSchema": {"json": Book}}},
}
LOADERS = {
    "list": lambda tools: Registry(tools),
    "generator": lambda tools: Registry({"tools": (tool for tool in tools)}),
    "servers": lambda tools: Registry.from_servers({"s": tools}),
    "updated": lambda tools: Registry([]).updated(tools),
    "one server": lambda tools: Registry.from_servers({}).updated(tools, server="s"),
    "pickled": lambda tools: pickle.loads(pickle.dumps(Registry(tools))),
}


def paths(error):
    return [issue.path for issue in error.issues]


@pytest.mark.parametrize("loader", LOADERS)
@pytest.mark.parametrize("form", DEFINITIONS)
def test_arguments_are_checked_as_the_model_validates_them(form, loader):
    registry = LOADERS[loader]([DEFINITIONS[form]])
    (tool,) = registry
    call = registry.parse(tool.name, '{"seatCount": 2, "host": {"name": "Ada"}}')
    assert Book.model_validate(call.arguments).seats == 2
    bad = {"seatCount": 0, "host": {"name": "Ada", "guests": [{"name": "Grace"}]}}
    assert paths(registry.diagnose(tool.name, bad)) == ["/host/guests/0/name", "/seatCount"]


@pytest.mark.parametrize("key", ["outputSchema", "output_schema", "response_json_schema"])
def test_a_result_is_checked_as_the_model_serializes_it(key):
    registry = Registry([{"name": "book", key: Book}])
    result = Book(host=Guest(name="Ada")).model_dump(mode="json", by_alias=True)
    assert registry.check_result("book", result).name == "book"
    with pytest.raises(InvalidResultError) as caught:
        registry.check_result("book", {"seatsBooked": 0, "host": result["host"]})
    assert paths(caught.value) == ["/price", "/seatsBooked"]


def test_a_resource_may_be_a_model():
    tools = [{"name": "greet", "inputSchema": {"$ref": "urn:guest"}}]
    registry = Registry(tools, resources={"urn:guest": Guest})
    assert paths(registry.diagnose("greet", {"name": "Grace"})) == ["/name"]
    with pytest.raises(OptionError, match="Unwritable"):
        Registry(tools, resources={"urn:guest": Unwritable})


def test_a_model_that_has_no_schema_is_named():
    tools = [{"name": "a", "inputSchema": Unwritable}]
    with pytest.raises(CatalogError, match="'Unwritable' cannot be written.*Callable") as caught:
        Registry(tools)
    assert type(caught.value.__cause__).__name__ == "PydanticInvalidForJsonSchema"
    with pytest.warns(DisabledToolWarning, match="Unwritable"):
        assert len(Registry.from_servers({"bad": tools, "good": [{"name": "b"}]})) == 1


def test_a_class_that_is_no_whole_schema_is_refused():
    @dataclass
    class Plain:
        seats: int

    for definition, advice in [
        (Book, "whole schema"),
        ({"name": "a", "inputSchema": {"properties": {"host": Guest}}}, "whole schema"),
        ({"name": "a", "inputSchema": {"properties": {"response": Guest}}}, "whole schema"),
        ({"name": "a", "parameters": {"$defs": {"b": {}, "parameters": Guest}}}, "whole schema"),
        ({"name": "a", "inputSchema": {"patternProperties": {"^a.": Guest}}}, "whole schema"),
        ({"name": "a", "inputSchema": Plain}, "TypeAdapter"),
    ]:
        with pytest.raises(CatalogError, match=advice):
            Registry([definition])


def test_pydantic_is_not_imported():
    code = "import sys, toolvet._plain; assert 'pydantic' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
