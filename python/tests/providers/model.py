"""What a model does with a listed schema: it writes a call that it means, or any call that fits."""

import itertools
import json
import re

import jsonschema_rs

from .rules import subschemas, target, types

SCALARS = {"string": ["", "a", "ab", "null", "5"], "integer": [0, 1, 7], "boolean": [True, False]}
SCALARS |= {"number": [0, 1, 2.5], "null": [None]}


class Listed:
    """A schema as a provider has it. In a closed dialect, an object has only its listed keys."""

    def __init__(self, root, is_closed):
        self.root, self.is_closed = json.loads(json.dumps(root)), is_closed
        for schema in reversed(list(subschemas(self.root))):
            if is_closed and "properties" in schema:
                schema["additionalProperties"] = False
            if schema.pop("nullable", False):
                schema["anyOf"] = [dict(schema), {"type": "null"}]
                for keyword in schema.keys() - {"anyOf", "description"}:
                    del schema[keyword]
        self.branches = {}
        self.fits = jsonschema_rs.validator_for(self.root, validate_formats=False).is_valid

    def fits_branch(self, branch):
        if id(branch) not in self.branches:
            text = json.dumps(
                {"allOf": [branch], "$defs": {"whole": self.root, **self.root.get("$defs", {})}}
            )
            whole = json.loads(text.replace('"$ref": "#"', '"$ref": "#/$defs/whole"'))
            self.branches[id(branch)] = jsonschema_rs.validator_for(whole, validate_formats=False)
        return self.branches[id(branch)].is_valid

    def forms_of(self, arguments):
        """Some ways to write a call that the schema and its descriptions suggest."""
        return itertools.islice(self.spellings(arguments, self.root), 2000)

    def spellings(self, value, schema):
        description = schema.get("description", "") if isinstance(schema, dict) else ""
        if not isinstance(schema, dict):
            yield value
        elif "JSON in a string, of" in description:
            yield json.dumps(value)
        elif value is None:
            marker = re.search(r"To send a real null, write (\{.*?\})", description)
            yield json.loads(marker[1]) if marker else None
        elif "$ref" in schema:
            yield from self.spellings(value, target(self.root, schema["$ref"]))
        elif "anyOf" in schema and "properties" not in schema:
            for branch in schema["anyOf"]:
                yield from filter(self.fits_branch(branch), self.spellings(value, branch))
        elif isinstance(value, list) and "array" in types(schema):
            items = [self.spellings(item, schema.get("items")) for item in value]
            yield from map(list, itertools.product(*map(first_few, items)))
        elif isinstance(value, dict) and "object" in types(schema):
            yield from self.objects(value, schema)
        elif not (self.is_closed and isinstance(value, dict | list)) and value in schema.get(
            "enum", [value]
        ):
            yield value

    def objects(self, value, schema):
        properties, choices, others = schema.get("properties", {}), {}, {}
        renamed = {letters(key): key for key in properties}
        for key, member in value.items():
            listed = key if key in properties else renamed.get(letters(key), key)
            inner = properties.get(listed, schema.get("additionalProperties"))
            found = first_few(self.spellings(member, inner)) if inner is not False else []
            has_one_place = listed == key and "other_keys" not in properties
            if has_one_place or (inner is not None and any(map(self.fits_branch(inner), found))):
                choices[listed] = found
            elif "other_keys" not in properties:
                choices[key] = [member]
            else:
                others[key] = member
        if others:
            choices["other_keys"] = [json.dumps(others)]
        absent = dict.fromkeys(schema.get("required", []) if self.is_closed else [])
        for members in itertools.product(*choices.values()):
            yield absent | dict(zip(choices, members, strict=True))


def first_few(spellings):
    return list(itertools.islice(spellings, 12))


def letters(key):
    return re.sub(r"[^A-Za-z0-9]", "", re.sub(r"_[0-9a-f]{10}$", "", key))


def invent(schema, root, rng, depth=4):
    """A value that is likely to fit."""
    if not isinstance(schema, dict) or depth < -4:
        return rng.choice([None, "a", 1, [1], {"k": None}])
    if "JSON in a string, of" in schema.get(
        "description", ""
    ) or "as a JSON object in" in schema.get("description", ""):
        return rng.choice(["{}", '{"k": "a"}', '"a"', "1", "null", "[", '{"a": 1}', None])
    if "$ref" in schema:
        return invent(target(root, schema["$ref"]), root, rng, depth - 1)
    if "const" in schema or "enum" in schema:
        return rng.choice(schema.get("enum") or [schema.get("const")])
    parts = [
        *schema.get("allOf", []),
        *[schema[key] for key in ["then", "else"] if key in schema and rng.random() < 0.5],
    ]
    parts += [rng.choice(schema[key]) for key in ["anyOf", "oneOf"] if key in schema]
    values = [invent(part, root, rng, depth) for part in parts]
    if parts and "properties" not in schema and not all(isinstance(each, dict) for each in values):
        return values[0]
    kind = rng.choice(
        sorted(types(schema))
        or ["object" if parts or "properties" in schema else rng.choice([*SCALARS, "object"])]
    )
    if kind == "array":
        prefix = schema.get("prefixItems", [])
        items = prefix or [schema.get("items")] * rng.randrange(3 if depth > 0 else 1)
        return [invent(item, root, rng, depth - 1) for item in items]
    if kind != "object":
        return rng.choice(SCALARS[kind])
    value = {}
    for key, inner in schema.get("properties", {}).items():
        if key in schema.get("required", []) or (depth > 0 and rng.random() < 0.6):
            value[key] = invent(inner, root, rng, depth - 1)
    is_map = not parts and not schema.get("properties")
    if schema.get("additionalProperties", is_map) is not False and rng.random() < 0.6:
        value["extra"] = invent(schema.get("additionalProperties"), root, rng, depth - 1)
    for each in values:
        value |= each if isinstance(each, dict) else {}
    return value
