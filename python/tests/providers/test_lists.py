"""Each provider's list keeps that provider's rules, and passes its SDK's own types."""

import json
import random
import warnings

import botocore.session
import botocore.validate
import mcp.types
import pytest
from anthropic.types import ToolParam
from google.genai.types import FunctionDeclaration
from openai.types.chat import ChatCompletionFunctionToolParam
from openai.types.responses import FunctionToolParam
from pydantic import TypeAdapter
from toolvet import DisabledToolWarning, Registry

from . import rules, schemas

SDK_TYPES = {
    "openai": TypeAdapter(ChatCompletionFunctionToolParam),
    "openai_responses": TypeAdapter(FunctionToolParam),
    "anthropic": TypeAdapter(ToolParam),
    "gemini": TypeAdapter(FunctionDeclaration),
}
TOOL_CONFIG = (
    botocore.session.get_session()
    .get_service_model("bedrock-runtime")
    .shape_for("ToolConfiguration")
)


def quietly(tools):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DisabledToolWarning)
        return Registry(tools)


@pytest.fixture(scope="module", params=["corpus", "rejected", "seeded"])
def registries(request, root):
    shared = root.parent / "shared"
    if request.param == "seeded":
        made = [schemas.document(random.Random(seed)) for seed in range(300)]
        return [Registry([{"name": "t", "inputSchema": schema}]) for schema in made]
    if not shared.is_dir():
        pytest.skip("there is no corpus at ../shared")
    if request.param == "rejected":
        return [Registry.from_file(shared / "cases" / "rejected-schemas.json")]
    return mcp_registries(shared)


def mcp_registries(shared):
    texts = [
        path.read_text()
        for path in sorted(shared.glob("corpus/catalogs/*.json"))
        if not path.name.startswith(("bfcl", "tau", "workbench"))
    ]
    assert len(texts) > 100
    return list(map(quietly, texts))


def sdk_accepts(format, tools):
    if format == "bedrock":
        botocore.validate.validate_parameters({"tools": tools}, TOOL_CONFIG)
    else:
        for tool in tools:
            SDK_TYPES[format].validate_python(tool)


@pytest.mark.parametrize("provider", rules.PROVIDERS)
def test_a_view_keeps_its_providers_rules(registries, provider):
    keeps_rules, format = rules.PROVIDERS[provider]
    for registry in filter(len, registries):
        tools = registry.view(provider=provider).list_tools(format)
        assert len(tools) == len(registry)
        sdk_accepts(format, tools)
        for tool in tools:
            keeps_rules(rules.schema_of(tool))
            assert provider != "gemini_openapi" or "parameters" in tool
        if provider == "anthropic_strict":
            rules.anthropic_request([tool["input_schema"] for tool in tools if tool["strict"]])


@pytest.mark.parametrize("format", ["openai", "openai_responses", "anthropic", "gemini", "bedrock"])
@pytest.mark.parametrize("provider", [None, "openai_strict"])
def test_any_list_keeps_the_rules_that_need_no_way_back(registries, format, provider):
    keeps_rules = {"anthropic": rules.bedrock, "openai_responses": rules.openai}.get(format)
    for registry in filter(len, registries):
        tools = (registry.view(provider=provider) if provider else registry).list_tools(format)
        sdk_accepts(format, tools)
        for tool in tools:
            (keeps_rules or getattr(rules, format))(rules.schema_of(tool))
            assert provider or not tool.get("function", tool.get("toolSpec", tool)).get("strict")


def test_an_mcp_list_has_only_objects_as_output_schemas(registries):
    for tool in (tool for registry in registries for tool in registry.list_tools()):
        mcp.types.Tool.model_validate(tool)
        assert tool.get("outputSchema", {"type": "object"})["type"] == "object"


def test_nearly_all_real_tools_are_strict_for_openai(root, corpus):
    views = [each.view(provider="openai_strict") for each in mcp_registries(root.parent / "shared")]
    strict = [tool["strict"] for view in views for tool in view.list_tools("openai_responses")]
    print(f"{sum(strict)} of {len(strict)} are strict")
    assert sum(strict) >= 0.97 * len(strict)


def test_a_requests_limits_leave_later_tools_not_strict():
    schema = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]}
    tools = [{"name": f"t{index:02}", "inputSchema": schema} for index in range(22)]
    view = Registry(tools).view(provider="anthropic_strict")
    assert [tool["strict"] for tool in view.list_tools("anthropic")] == [True] * 20 + [False] * 2
    assert [(each.tool, each.code) for each in view.diagnostics] == [
        ("t20", "not_strict"),
        ("t21", "not_strict"),
    ]
    assert all(tool["strict"] for tool in view.view(deny=["t0*"]).list_tools("anthropic"))


def test_a_schema_past_openais_limits_is_converted_or_not_strict():
    deep = {"type": "string"}
    for _ in range(15):
        deep = {"type": "object", "properties": {"next": deep}}
    cities = {"properties": {"city": {"enum": [f"c{index}" for index in range(1500)]}}}
    wide = {"properties": {f"k{index}": {"type": "string"} for index in range(5001)}}
    tools = [
        {"name": name, "inputSchema": schema}
        for name, schema in [("cities", cities), ("deep", deep), ("wide", wide)]
    ]
    view = Registry(tools).view(provider="openai_strict")
    listed = view.list_tools("openai_responses")
    assert [tool["strict"] for tool in listed] == [True, True, False]
    for tool in listed[:2]:
        rules.openai_strict(tool["parameters"])
    assert "5000 properties" in view.diagnostics[0].message


def test_references_that_double_at_each_level_stay_small():
    doubled = {
        f"d{level}": {
            "type": "object",
            "properties": {key: {"$ref": f"#/$defs/d{level + 1}"} for key in "ab"},
        }
        for level in range(40)
    }
    schema = {"$ref": "#/$defs/d0", "$defs": doubled | {"d40": {"type": "string"}}}
    registry = Registry([{"name": "t", "inputSchema": schema}])
    for provider, (_, format) in rules.PROVIDERS.items():
        assert len(json.dumps(registry.view(provider=provider).list_tools(format))) < 8_000_000
