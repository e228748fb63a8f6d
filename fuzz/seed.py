#!/usr/bin/env python3
"""Writes first inputs for each target into fuzz/corpus, and a dictionary of keywords."""

import json
import re
from pathlib import Path

FUZZ = Path(__file__).resolve().parent
SUITE = FUZZ.parent.parent / "shared" / "corpus" / "json-schema-test-suite" / "tests"
EXAMPLES = FUZZ.parent / "examples"

tools = json.loads((EXAMPLES / "tools.json").read_bytes())["tools"]
calls = list(map(json.loads, (EXAMPLES / "calls.jsonl").read_bytes().splitlines()))
pairs = [(tool["inputSchema"], call["arguments"]) for tool in tools for call in calls]
for path in sorted(SUITE.glob("draft2020-12/*.json")):
    for group in json.loads(path.read_bytes()):
        pairs += [(group["schema"], test["data"]) for test in group["tests"][:2]]

bare = [f"{json.dumps(schema)}\n{json.dumps(value)}" for schema, value in pairs]
nested = [f"{json.dumps({'properties': {'v': s}})}\n{json.dumps({'v': v})}" for s, v in pairs]
names = ",".join(tool["name"] for tool in tools) + ",a.b,srv__getUser,поиск"
cases = (FUZZ.parent / "conformance" / "cases" / "streams.txt").read_text(encoding="utf-8")
streams = re.findall(r'"\$events": \[\n(.*?)\]\}(?: \[.*?\])?\n\?', cases, re.DOTALL)
events = [
    '{"properties": {"n": {"minimum": 10}}}\n' + text.replace(",\n", "\n") for text in streams
]
dialects = (FUZZ.parent / "conformance" / "cases" / "dialects.txt").read_text(encoding="utf-8")
listed_calls = [
    f"{case.splitlines()[0]}\n{arguments}"
    for case in dialects.split("> load ")[1:]
    for arguments in re.findall(r'^> parse "\w+" (.*)', case, re.MULTILINE)
]
SESSION = """{"properties": {"n": {"type": "integer"}}}
>{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
%s
>{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": %s}
=
<{"jsonrpc": "2.0", "id": 2, "result": {"content": []}}
<{"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}
>[{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 2}}]
}{"jsonrpc": "2.0", "method": "tools/call", "params": {}, "id": 3}
."""
sessions = [
    SESSION % (answer, json.dumps({"name": name, "arguments": {"n": value}}))
    for answer in ["=", "~", '*"result": {"tools": [{"name": "t"}], "nextCursor": "a"}']
    for name, value in [("t", 1), ("t", "1"), ("t", None), ("T", []), ("secret", 1)]
]
catalogs = [json.dumps([{"name": "a", "inputSchema": {"properties": {"v": s}}}]) for s, _ in pairs]
seeds = {
    "convert": listed_calls
    + [f"{each}\n{json.dumps({'v': v})}" for each, (_, v) in zip(catalogs, pairs, strict=True)],
    "proxy": sessions,
    "walk": bare,
    "explain": bare + nested,
    "repair": bare + nested,
    "stream": bare + nested + events,
    "catalog": [json.dumps([{"name": "a", "inputSchema": schema}]) for schema, _ in pairs],
    "names": [f"{names}\n{call['name']}" for call in calls],
    "request": [
        'POST /v1/actions\n{"tool": "a.b", "args": {"n": 1}}',
        "GET /v1/actions?limit=2&starting_after=act_1\n",
        'POST /api/platform/v1/tools/a%2Fb\n{"n": 1}',
    ],
}
for target, inputs in seeds.items():
    (FUZZ / "corpus" / target).mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(dict.fromkeys(inputs)):
        (FUZZ / "corpus" / target / f"seed-{number}").write_text(text, encoding="utf-8")

sources = (path.read_text(encoding="utf-8") for path in FUZZ.parent.glob("core/src/**/*.rs"))
words = sorted(
    {word for text in sources for word in re.findall(r'"([\w$<|>.]{2,24})"', text, re.ASCII)}
)
(FUZZ / "corpus" / "words.dict").write_text("".join(f'"{word}"\n' for word in words))
