"""Races the Python package against its peers, and prints a result row for each contest."""

import gc
import json
import subprocess
import sys
import time
from pathlib import Path

import jsonschema_rs
import orjson
import toolvet
from rapidfuzz import fuzz, process

WORKLOADS = Path(__file__).resolve().parents[2] / "target" / "workloads"


def warm_time(work):
    work()
    start = time.perf_counter_ns()
    work()
    return time.perf_counter_ns() - start


def print_row(job, source, ours, peer, theirs, unit="ns"):
    row = {"job": job, "input": source, "peer": peer, "ours": ours, "theirs": theirs, "unit": unit}
    print(json.dumps(row), flush=True)


def race(job, source, operations, ours, peer, theirs):
    """Times the two sides in turns, so that noise falls on both alike."""
    rounds, deadline = [], time.monotonic() + 0.4
    gc.collect()
    while len(rounds) < 5 or time.monotonic() < deadline:
        rounds.append((warm_time(ours), warm_time(theirs)))
    ours, theirs = (min(times) / operations for times in zip(*rounds, strict=True))
    print_row(job, source, ours, peer, theirs)


def compile_peer(tools, make=jsonschema_rs.validator_for):
    return {tool["name"]: make(tool["inputSchema"], validate_formats=False) for tool in tools}


def checks(source, tools, calls):
    registry, on_values = toolvet.Registry(tools), compile_peer(tools)
    on_text = compile_peer(tools, jsonschema_rs.JsonTextValidator)
    texts = [(call["name"], call["arguments"].encode()) for call in calls if call["valid"]]
    values = [(name, json.loads(text)) for name, text in texts]
    wrong = [(call["name"], json.loads(call["arguments"])) for call in calls if not call["valid"]]

    def check(inputs):
        for name, arguments in inputs:
            registry.check(name, arguments)

    def is_valid(validators, inputs):
        for name, arguments in inputs:
            validators[name].is_valid(arguments)

    def parse():
        for name, text in texts:
            _ = registry.parse(name, text).arguments

    def load_and_validate():
        for name, text in texts:
            on_values[name].is_valid(orjson.loads(text))

    def refuse():
        for name, arguments in wrong:
            registry.diagnose(name, arguments).to_json()

    def list_errors():
        for name, arguments in wrong:
            errors = on_values[name].iter_errors(arguments)
            orjson.dumps([{"path": e.instance_path, "message": e.message} for e in errors])

    count = len(texts)
    peer = ("jsonschema-rs JsonTextValidator", lambda: is_valid(on_text, texts))
    race("Check text, Python", source, count, lambda: check(texts), *peer)
    peer = ("jsonschema-rs", lambda: is_valid(on_values, values))
    race("Check a dict, Python", source, count, lambda: check(values), *peer)
    race("Parse, Python", source, count, parse, "orjson + jsonschema-rs", load_and_validate)
    if wrong:
        peer = ("jsonschema-rs iter_errors + orjson", list_errors)
        race("Refusal as JSON, Python", source, len(wrong), refuse, *peer)


def load(source, tools):
    peer = ("jsonschema-rs", lambda: compile_peer(tools))
    race("Load a catalog, Python", source, len(tools), lambda: toolvet.Registry(tools), *peer)


def others(source, tools, calls):
    """The jobs that no peer does."""
    registry = toolvet.Registry(tools)
    sent = [(f"functions.{c['name']}", c["arguments"].replace(":true", ':"true"')) for c in calls]
    for job, operations, work in [
        ("Repair a call", len(sent), lambda: [registry.repair(*call) for call in sent]),
        ("List a tool", len(tools), lambda: registry.list_tools("openai")),
        ("Make a view", 1, lambda: registry.view(deny=["*__delete_*"])),
    ]:
        best = min(warm_time(work) for _ in range(20))
        print_row(f"{job}, Python", source, best / operations, None, None)


def suggestions(names):
    names = sorted(set(names))
    names = (names + [f"{name}_v{n}" for n in range(2, 10) for name in names])[:4000]
    registry = toolvet.Registry([{"name": name} for name in names])
    typos = [name[: len(name) // 2] + "q" + name[len(name) // 2 + 1 :] for name in names[::40]]
    typos = [typo for typo in typos if typo not in registry]

    def suggest():
        for typo in typos:
            _ = registry.diagnose(typo).suggestions

    def extract():
        for typo in typos:
            process.extract(typo, names, scorer=fuzz.ratio, limit=3)

    source = f"{len(names)} names"
    race("Suggest names, Python", source, len(typos), suggest, "rapidfuzz process.extract", extract)


def import_time(module):
    code = f"import time; t = time.perf_counter_ns(); import {module}"
    command = [sys.executable, "-c", code + "; print(time.perf_counter_ns() - t)"]
    return min(int(subprocess.check_output(command)) for _ in range(7))


def main():
    names = []
    for folder in sorted(WORKLOADS.iterdir()):
        tools = json.loads((folder / "catalog.json").read_bytes())
        calls = list(map(json.loads, (folder / "calls.jsonl").read_bytes().splitlines()))
        checks(folder.name, tools, calls)
        if not folder.name.startswith("large"):
            load(folder.name, tools)
            names += [tool["name"] for tool in tools]
        if folder.name == "made-tools":
            others(folder.name, tools, calls)
    suggestions(names)
    ours, theirs = import_time("toolvet"), import_time("jsonschema_rs")
    print_row("Import, Python", "a new process", ours, "jsonschema-rs", theirs)


if __name__ == "__main__":
    main()
