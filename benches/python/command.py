"""Times `toolvet check` on a log of 1 GB, beside a script that does the same with the peers."""

import json
import subprocess
import sys
import tempfile
import time

from measure import WORKLOADS, print_row

PEER = """
import sys, orjson, jsonschema_rs
tools = orjson.loads(open(sys.argv[1], "rb").read())
validators = {tool["name"]: jsonschema_rs.validator_for(tool["inputSchema"]) for tool in tools}
calls = map(orjson.loads, open(sys.argv[2], "rb"))
print(sum(validators[call["name"]].is_valid(call["arguments"]) for call in calls))
"""


def measure(command):
    start = time.perf_counter_ns()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter_ns() - start


folder = WORKLOADS / "made-tools"
calls = map(json.loads, (folder / "calls.jsonl").read_bytes().splitlines())
lines = [json.dumps({"name": c["name"], "arguments": json.loads(c["arguments"])}) for c in calls]
block = "".join(f"{line}\n" for line in lines).encode()
with tempfile.NamedTemporaryFile() as log:
    log.writelines([block] * (10**9 // len(block) + 1))
    log.flush()
    ours = ["toolvet", "check", folder / "catalog.json", log.name]
    theirs = [sys.executable, "-c", PEER, folder / "catalog.json", log.name]
    ours, theirs = map(min, zip(*[(measure(ours), measure(theirs)) for _ in range(2)], strict=True))
print_row("Check a log, command", "1 GB", ours, "orjson + jsonschema-rs", theirs)
