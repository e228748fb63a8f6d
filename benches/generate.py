"""Seeded tools, and arguments that fit a schema."""

VERBS = ["get", "list", "create", "update", "delete", "search", "send", "move", "close", "export"]
NOUNS = [
    *("account", "address", "board", "branch", "card", "channel", "comment", "contact", "event"),
    *("file", "folder", "invoice", "issue", "label", "message", "note", "order", "page", "payment"),
    *("project", "release", "report", "review", "row", "task", "team", "ticket", "user", "zone"),
]
ENDINGS = ["", "_id", "_name", "_type", "_count", "_date", "_url"]
# Words that need an escape or are not ASCII, which are the slowest to scan.
ODD_WORDS = ['"draft"', "done\n", "C:\\temp", "Zürich", "café", "東京", "данные", "👍"]


class Generator:
    def __init__(self, rng, more_words=()):
        self.rng = rng
        self.vocabulary = [*VERBS, *NOUNS, *more_words]

    def words(self, count):
        return " ".join(self.rng.choices(self.vocabulary, k=count))

    def names(self, count):
        names = {}
        while len(names) < count:
            server, noun = self.rng.choices(NOUNS, k=2)
            number = self.rng.randrange(count // 2000 + 1) or ""
            names[f"{server}{number}__{self.rng.choice(VERBS)}_{noun}"] = None
        return list(names)

    def tools(self, count):
        return [
            {"name": name, "description": self.words(20), "inputSchema": self.object_schema(2)}
            for name in self.names(count)
        ]

    def object_schema(self, depth):
        count = self.rng.randint(2, 6)
        keys = [noun + self.rng.choice(ENDINGS) for noun in self.rng.sample(NOUNS, count)]
        properties = {key: {**self.schema(depth), "description": self.words(8)} for key in keys}
        return {"type": "object", "properties": properties, "required": keys[: count // 2]}

    def schema(self, depth):
        """What pydantic and Zod write, in roughly the shares in which they write it."""
        makers = {
            lambda: {"type": "string"}: 10,
            lambda: {"type": "string", "enum": self.rng.sample(NOUNS, 4)}: 3,
            lambda: {"type": "string", "minLength": 1, "pattern": "^[a-z ]+$"}: 1,
            lambda: {"type": "integer", "minimum": 1, "maximum": 1000}: 2,
            lambda: {"type": "number"}: 2,
            lambda: {"type": "boolean"}: 2,
            lambda: {"anyOf": [{"type": "string"}, {"type": "null"}]}: 2,
            lambda: {"type": "array", "items": self.schema(depth - 1)}: depth,
            lambda: self.object_schema(depth - 1): depth,
        }
        return self.rng.choices(list(makers), list(makers.values()))[0]()

    def value(self, schema, root=None, depth=0):
        rng, root = self.rng, root or schema
        schema = schema if isinstance(schema, dict) else {}
        if "$ref" in schema:
            target = root
            for step in schema["$ref"].split("/")[1:]:
                target = target[int(step) if isinstance(target, list) else step]
            return self.value(target, root, depth)
        if "const" in schema or "enum" in schema:
            return rng.choice(schema.get("enum") or [schema["const"]])
        if "properties" not in schema and (branches := schema.get("anyOf") or schema.get("oneOf")):
            return self.value(rng.choice(branches), root, depth)
        kind = schema.get("type", "object" if "properties" in schema else "string")
        match rng.choice(kind) if isinstance(kind, list) else kind:
            case "object":
                return {
                    key: self.value(member, root, depth + 1)
                    for key, member in schema.get("properties", {}).items()
                    if key in schema.get("required", ()) or (depth < 4 and rng.random() < 0.5)
                }
            case "array":
                least = schema.get("minItems", 1 if depth < 5 else 0)
                count = rng.randint(
                    least, schema.get("maxItems", least + 3) if depth < 5 else least
                )
                return [
                    self.value(schema.get("items"), root, depth + 1) for _ in range(min(count, 8))
                ]
            case "integer" | "number" as numeric:
                low = schema.get("minimum", schema.get("exclusiveMinimum", 0) + 1)
                number = rng.uniform(max(low, 0), min(schema.get("maximum", 1000), 1000))
                return (
                    round(number, 2) if numeric == "number" and rng.random() < 0.4 else int(number)
                )
            case "boolean":
                return rng.random() < 0.5
            case "null":
                return None
            case _:
                return self.words(rng.choice([1, 1, 1, 2, 3, 8]))[: schema.get("maxLength")]
