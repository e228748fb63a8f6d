"""Races the Python package against its peers, and prints a result row for each contest."""

import json
import subprocess
import sys
from functools import partial

import corvus_json_schema_rs as corvus
import jsonschema_rs
import orjson
import toolvet
from measure import compile_peer, print_row, race, warm_time, workloads
from rapidfuzz import fuzz, process


def checks(source, tools, calls):
    registry, on_values = toolvet.Registry(tools), compile_peer(tools)
    on_text = compile_peer(tools, jsonschema_rs.JsonTextValidator)
    by_corvus = {t["name"]: corvus.compile(t["inputSchema"], assert_format=False) for t in tools}
    texts = [(call["name"], call["arguments"].encode()) for call in calls if call["valid"]]
    values = [(name, json.loads(text)) for name, text in texts]

    def check(inputs):
        for name, arguments in inputs:
            registry.check(name, arguments)

    def is_valid(validators, inputs):
        for name, arguments in inputs:
            validators[name].is_valid(arguments)

    def is_valid_json():
        for name, text in texts:
            by_corvus[name].is_valid_json(text)

    def parse():
        for name, text in texts:
            _ = registry.parse(name, text).arguments

    def load_and_validate():
        for name, text in texts:
            on_values[name].is_valid(orjson.loads(text))

    count = len(texts)
    race("Check text, Python", source, count, lambda: check(texts), "Corvus", is_valid_json)
    peer = ("jsonschema-rs", lambda: is_valid(on_text, texts))
    race("Check text, Python", source, count, lambda: check(texts), *peer)
    peer = ("jsonschema-rs", lambda: is_valid(on_values, values))
    race("Check a dict, Python", source, count, lambda: check(values), *peer)
    race("Parse, Python", source, count, parse, "orjson + jsonschema-rs", load_and_validate)


def refusals(source, tools, calls):
    registry, validators = toolvet.Registry(tools), compile_peer(tools)
    texts = [(call["name"], call["arguments"].encode()) for call in calls if not call["valid"]]
    values = [(name, json.loads(text)) for name, text in texts]

    def refuse(inputs):
        for name, arguments in inputs:
            registry.diagnose(name, arguments).to_json()

    def list_errors(inputs):
        for name, arguments in inputs:
            value = orjson.loads(arguments) if inputs is texts else arguments
            errors = validators[name].iter_errors(value)
            orjson.dumps([{"path": e.instance_path, "message": e.message} for e in errors])

    for form, inputs in [("text", texts), ("a dict", values)] if texts else []:
        sides = partial(refuse, inputs), "jsonschema-rs + orjson", partial(list_errors, inputs)
        race(f"Refusal as JSON from {form}, Python", source, len(inputs), *sides)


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
    for source, tools, calls in workloads():
        checks(source, tools, calls)
        if not source.startswith("large"):
            refusals(source, tools, calls)
            load(source, tools)
            names += [tool["name"] for tool in tools]
        if source == "made-tools":
            others(source, tools, calls)
    suggestions(names)
    ours, theirs = import_time("toolvet"), import_time("jsonschema_rs")
    print_row("Import, Python", "a new process", ours, "jsonschema-rs", theirs)


if __name__ == "__main__":
    main()
