"""Seeded input schemas, made of the constructs that real tools use and that dialects lack."""

KEYS = ["a", "b", "kind", "where[x]", "$top", "dry-run", "set_to"]
SCALARS = [
    {"type": "string"},
    {"type": "string", "minLength": 1, "pattern": r"^\p{L}+$"},
    {"type": "string", "format": "uri", "default": "a"},
    {"type": "integer", "minimum": 1},
    {"type": "number", "exclusiveMaximum": 2},
    {"type": "boolean"},
    {"type": ["string", "null"]},
    {"type": ["integer", "string", "boolean"]},
    {"enum": ["a", "b", None]},
    {"enum": [1, "a", [1]]},
    {"type": "integer", "enum": [0, 7]},
    {"const": "a"},
    {"type": "object"},
    {"type": "array"},
    {},
    True,
    False,
]
REFERENCES = ["#", "#/$defs/first", "#/$defs/second"]


def document(rng):
    root = rng.choice([record, record, record, conditional, combined])(rng, 2)
    return root | {
        "$defs": {"first": record(rng, 1), "second": rng.choice([record, tagged])(rng, 1)}
    }


def schema(rng, depth):
    if depth <= 0 or rng.random() < 0.35:
        return rng.choice([*SCALARS, *SCALARS[:6], *({"$ref": each} for each in REFERENCES)])
    return rng.choice([record, record, array, union, tagged, conditional, combined, mapping])(
        rng, depth - 1
    )


def record(rng, depth):
    keys = rng.sample(KEYS, rng.randint(1, 3))
    made = {"type": "object", "properties": {key: schema(rng, depth) for key in keys}}
    made["required"] = [key for key in keys if rng.random() < 0.35]
    if rng.random() < 0.3:
        made["additionalProperties"] = rng.choice([False, False, True, {"type": "integer"}])
    return made


def array(rng, depth):
    if rng.random() < 0.3:
        return {
            "type": "array",
            "prefixItems": [schema(rng, depth), schema(rng, 0)],
            "items": False,
        }
    return {"type": "array", "items": schema(rng, depth), "maxItems": rng.choice([2, 600])}


def mapping(rng, depth):
    return {"type": "object", "additionalProperties": schema(rng, depth)}


def union(rng, depth):
    branches = [schema(rng, depth + 1) for _ in range(rng.randint(1, 2))]
    last = rng.choice(
        [{"type": "null"}, record(rng, depth), {"$ref": "#/$defs/first", "title": "F"}]
    )
    return {rng.choice(["anyOf", "oneOf"]): [*branches, last], "description": "A union."}


def tagged(rng, depth):
    branches = [record(rng, depth) for _ in range(3)]
    for tag, branch in zip("abc", branches, strict=True):
        branch["properties"]["kind"] = {"const": tag}
        branch["required"] = sorted({*branch["required"], "kind"})
    return {"oneOf": branches}


def conditional(rng, depth):
    made = record(rng, depth)
    first, *_ = made["properties"]
    return made | rng.choice(
        [
            {"oneOf": [{"required": [key]} for key in made["properties"]]},
            {"if": {"required": [first]}, "then": {"properties": {"more": schema(rng, depth)}}},
            {"not": {"required": [first]}},
            {"minProperties": 1},
        ]
    )


def combined(rng, depth):
    parts = [rng.choice([record(rng, depth), {"$ref": "#/$defs/first"}]), record(rng, depth)]
    return rng.choice([{"allOf": parts}, {"anyOf": parts}, tagged(rng, depth)])
