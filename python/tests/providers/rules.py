"""Each provider's documented rules for a list of tools, written apart from the converter."""

import re

import jsonschema_rs

COMBINATORS = {"anyOf", "oneOf", "allOf", "not", "enum", "const"}
ANNOTATIONS = {"title", "description"}
STRUCTURE = {"type", "properties", "required", "items", "enum", "anyOf", "pattern", "format"}
FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
LOOKAROUND = re.compile(r"\(\?<?[=!]")


def children(schema):
    for keyword in ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas"]:
        yield from schema.get(keyword, {}).values()
    for keyword in ["anyOf", "oneOf", "allOf", "prefixItems"]:
        yield from schema.get(keyword, [])
    for keyword in ["items", "additionalProperties", "not", "if", "then", "else", "contains"]:
        if isinstance(schema.get(keyword), dict):
            yield schema[keyword]


def subschemas(schema):
    if isinstance(schema, dict):
        yield schema
        for child in children(schema):
            yield from subschemas(child)


def target(root, reference):
    for step in reference.split("/")[1:]:
        root = root[int(step) if isinstance(root, list) else step]
    return root


def types(schema):
    listed = schema.get("type", [])
    return set(listed) if isinstance(listed, list) else {listed}


def inner(schema, only_required=False):
    """The subschemas that describe this value or one inside it."""
    unused = {"$defs": {}, "definitions": {}}
    if only_required:
        keys = schema.get("properties", {}).items()
        unused["properties"] = {
            key: each for key, each in keys if key in schema.get("required", [])
        }
        unused["additionalProperties"] = None
    return [each for each in children(schema | unused) if isinstance(each, dict)]


def has_loop(root, schema, only_required, path=()):
    if id(schema) in path:
        return True
    following = inner(schema, only_required)
    following += [target(root, schema["$ref"])] if "$ref" in schema else []
    following = [each for each in following if isinstance(each, dict)]
    return any(has_loop(root, each, only_required, (*path, id(schema))) for each in following)


def levels(root, schema):
    following = inner(schema) + ([target(root, schema["$ref"])] if "$ref" in schema else [])
    below = max((levels(root, each) for each in following), default=0)
    return below + bool(types(schema) & {"object", "array"})


def plain_root(root):
    assert root["type"] == "object"
    assert not COMBINATORS & root.keys()


def openai(root):
    plain_root(root)
    assert "properties" in root
    for schema in subschemas(root):
        assert "array" not in types(schema) or isinstance(schema["items"], dict)
        for pattern in [schema.get("pattern", ""), *schema.get("patternProperties", {})]:
            re.compile(pattern)


def closed(root, keywords, formats):
    for schema in subschemas(root):
        assert schema.keys() <= ANNOTATIONS | STRUCTURE | {"additionalProperties"} | keywords
        assert schema.keys() & {"type", "anyOf", "$ref"}
        assert "format" not in schema or schema["format"] in formats
        assert not LOOKAROUND.search(schema.get("pattern", ""))
        assert all(isinstance(each, dict) for each in schema.get("properties", {}).values())
        assert not any(isinstance(each, dict | list) for each in schema.get("enum", []))
        if "object" in types(schema):
            assert schema["additionalProperties"] is False


def openai_strict(root):
    openai(root)
    bounds = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
    closed(root, bounds | {"$ref", "$defs", "minItems", "maxItems"}, FORMATS)
    everything = list(subschemas(root))
    for schema in everything:
        if "object" in types(schema):
            assert sorted(schema["required"]) == sorted(schema["properties"])
        if "$ref" in schema:
            assert schema.keys() == {"$ref"}
            assert schema["$ref"].removeprefix("#/$defs/") in root["$defs"]
    keys = [key for schema in everything for key in schema.get("properties", {})]
    values = [value for schema in everything for value in schema.get("enum", [])]
    assert len(keys) <= 5000
    assert len(values) <= 1000
    assert sum(len(str(word)) for word in [*keys, *values, *root.get("$defs", {})]) <= 120_000
    assert has_loop(root, root, only_required=False) or levels(root, root) <= 10


def bedrock(root):
    plain_root(root)
    jsonschema_rs.meta.validate(root | {"$schema": "https://json-schema.org/draft/2020-12/schema"})


def anthropic(root):
    bedrock(root)
    for schema in subschemas(root):
        assert all(
            re.fullmatch(r"[\w.-]{1,64}", key, re.ASCII) for key in schema.get("properties", {})
        )


def anthropic_strict(root):
    anthropic(root)
    closed(root, {"default", "minItems"}, FORMATS | {"uri"})
    for schema in subschemas(root):
        assert schema.get("minItems", 0) <= 1
        assert "anyOf" not in schema or not schema.keys() & {"type", "properties"}
        assert not re.search(r"\\[b1-9]|\d{3}\}", schema.get("pattern", ""))


def anthropic_request(roots):
    """The limits on all the strict tools of one request."""
    everything = [schema for root in roots for schema in subschemas(root)]
    optional = [each.get("properties", {}).keys() - each.get("required", []) for each in everything]
    assert len(roots) <= 20
    assert sum(map(len, optional)) <= 24
    assert sum("anyOf" in schema or len(types(schema)) > 1 for schema in everything) <= 16


def gemini(root):
    assert root["type"] == "object"
    assert not has_loop(root, root, only_required=True)
    assert sum(schema.get("maxItems", 0) for schema in subschemas(root)) < 960
    for schema in subschemas(root):
        assert "$ref" not in schema or schema.keys() <= {"$ref", "description", "default"}


def gemini_openapi(root):
    gemini(root)
    counts = {end + unit for end in ["min", "max"] for unit in ["Items", "Length", "Properties"]}
    allowed = ANNOTATIONS | STRUCTURE | counts | {"nullable", "default", "minimum", "maximum"}
    for schema in subschemas(root):
        assert schema.keys() <= allowed
        assert isinstance(schema.get("type"), str) or "anyOf" in schema
        assert all(isinstance(value, str) for value in schema.get("enum", []))
        assert schema.get("type") != "array" or "items" in schema
        for key in schema.get("properties", {}):
            assert re.fullmatch(r"[A-Za-z_]\w{0,63}", key, re.ASCII)


def portable(root):
    for rules in [openai, anthropic, gemini]:
        rules(root)


# Each provider's rules, and a format to list its tools in.
PROVIDERS = {
    "openai": (openai, "openai"),
    "openai_strict": (openai_strict, "openai_responses"),
    "anthropic": (anthropic, "anthropic"),
    "anthropic_strict": (anthropic_strict, "anthropic"),
    "gemini": (gemini, "gemini"),
    "gemini_openapi": (gemini_openapi, "gemini"),
    "bedrock": (bedrock, "bedrock"),
    "portable": (portable, "openai"),
}


def schema_of(tool):
    tool = tool.get("function") or tool.get("toolSpec") or tool
    for key in ["parameters", "parametersJsonSchema", "input_schema"]:
        if key in tool:
            return tool[key]
    return tool["inputSchema"]["json"]
