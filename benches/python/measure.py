"""Timing that holds up on a noisy machine, and the workloads to time."""

import gc
import json
import time
from pathlib import Path

import jsonschema_rs

WORKLOADS = Path(__file__).resolve().parents[2] / "target" / "workloads"


def workloads():
    """The name, the tools and the calls of each workload."""
    for folder in sorted(WORKLOADS.iterdir()):
        calls = map(json.loads, (folder / "calls.jsonl").read_bytes().splitlines())
        yield folder.name, json.loads((folder / "catalog.json").read_bytes()), list(calls)


def compile_peer(tools, make=jsonschema_rs.validator_for):
    return {tool["name"]: make(tool["inputSchema"], validate_formats=False) for tool in tools}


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
    rounds, deadline = [], time.monotonic() + 0.3
    gc.collect()
    while len(rounds) < 5 or time.monotonic() < deadline:
        rounds.append((warm_time(ours), warm_time(theirs)))
    ours, theirs = (min(times) / operations for times in zip(*rounds, strict=True))
    print_row(job, source, ours, peer, theirs)
