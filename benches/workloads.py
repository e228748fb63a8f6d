"""Writes the inputs that every language's benchmark reads.

Each workload is a folder of `target/workloads` with `catalog.json` (a list of MCP tools) and
`calls.jsonl` (shuffled lines of `name`, `arguments` as text, and `valid`). The prefix of its name
is its group: `real-` (the corpus's calls), `made-` (generated calls), `large-` (one big call), or
`aside-` (generated calls to catalogs that are set aside: report on them, and never tune to them).
"""

import argparse
import json
import random
import shutil
from pathlib import Path

import jsonschema_rs
from generate import ODD_WORDS, Generator

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT.parent / "shared" / "corpus"
OUT = ROOT / "target" / "workloads"


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def read_catalog(path):
    return json.loads(path.read_bytes())["tools"]


def write(name, tools, calls, rng):
    validators = {
        tool["name"]: jsonschema_rs.validator_for(tool["inputSchema"], validate_formats=False)
        for tool in tools
    }
    lines = [
        compact(
            {"name": tool, "arguments": compact(args), "valid": validators[tool].is_valid(args)}
        )
        for tool, args in calls
    ]
    rng.shuffle(lines)
    (OUT / name).mkdir(parents=True)
    (OUT / name / "catalog.json").write_text(compact(tools), encoding="utf-8")
    (OUT / name / "calls.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")


def has_undeclared_key(schema, value):
    """For the corpus's schemas, which declare their keys in `properties` alone."""
    if isinstance(value, list):
        return "items" in schema and any(has_undeclared_key(schema["items"], v) for v in value)
    if not isinstance(value, dict) or "properties" not in schema:
        return False
    declared = schema["properties"]
    return any(k not in declared or has_undeclared_key(declared[k], v) for k, v in value.items())


def real(path):
    """One call file, with the tools that it calls. A name that catalogs share gets a number.

    Calls with an undeclared key are left out, because toolvet refuses them and its peers do not.
    """
    catalogs, names, tools, calls = {}, {}, {}, []
    for call in map(json.loads, path.read_bytes().splitlines()):
        catalog, name = key = call["catalog"], call["name"]
        if catalog not in catalogs:
            listed = read_catalog(CORPUS / "catalogs" / f"{catalog}.json")
            catalogs[catalog] = {tool["name"]: tool for tool in listed}
        if key not in names:
            names[key] = f"{name}{len(tools)}" if name in tools else name
            tools[names[key]] = {**catalogs[catalog][name], "name": names[key]}
        if not has_undeclared_key(tools[names[key]]["inputSchema"], call["arguments"]):
            calls.append((names[key], call["arguments"]))
    return list(tools.values()), calls


def made(tools, generator, count=4000):
    chosen = generator.rng.choices(tools, k=count)
    return tools, [(tool["name"], generator.value(tool["inputSchema"])) for tool in chosen]


def joined(pattern):
    """The usable tools of the catalogs that match, each named after its catalog."""
    tools = [
        {**tool, "name": f"{path.stem.split('-', 1)[1]}__{tool['name']}"}
        for path in sorted(CORPUS.glob(f"catalogs/{pattern}.json"))
        for tool in read_catalog(path)
    ]
    return [tool for tool in tools if is_usable(tool)]


def is_usable(tool):
    schema = tool.get("inputSchema") or {}
    return "properties" in schema and jsonschema_rs.meta.is_valid(schema)


def large(generator):
    """Pairs of a name and a workload, each of which is one large argument."""

    def single(schema, value):
        root = {"type": "object", "properties": {"data": schema}, "required": ["data"]}
        return [{"name": "store", "inputSchema": root}], [("store", {"data": value})]

    row = generator.object_schema(depth=0)
    code = "".join(f'    {generator.words(5)}("{generator.words(2)}");\n' for _ in range(22_000))
    text, rng = {"type": "string"}, generator.rng
    yield "string", single(text, generator.words(170_000))
    yield "code", single(text, code)
    yield "non-ascii", single(text, "".join(rng.choices("日本語 данные é😀", k=420_000)))
    rows = [generator.value(row) for _ in range(10_000)]
    yield "rows", single({"type": "array", "items": row}, rows)
    numbers = [round(rng.uniform(-1, 1), 7) for _ in range(10_000)]
    yield "numbers", single({"type": "array", "items": {"type": "number"}}, numbers)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    rng = random.Random(parser.parse_args().seed)
    generator = Generator(rng)
    shutil.rmtree(OUT, ignore_errors=True)
    if CORPUS.is_dir():
        for path in sorted(CORPUS.glob("calls/*.jsonl")):
            write(f"real-{path.stem}", *real(path), rng)
        write("made-servers", *made(joined("server-*"), generator), rng)
        for source in ["livemcp", "oslook"]:
            write(f"aside-{source}", *made(joined(f"{source}-*"), Generator(rng, ODD_WORDS)), rng)
    else:
        print(f"{CORPUS} is absent, so only generated workloads are written")
    write("made-tools", *made(generator.tools(500), generator), rng)
    for name, workload in large(generator):
        write(f"large-{name}", *workload, rng)


if __name__ == "__main__":
    main()
