"""Gives the same damaged calls to toolvet and to json_repair, and counts what each makes of them.

The calls are those that the seeded test in core/tests/corpus/repairs.rs writes. json_repair's
answer counts only if it then passes the tool's schema, as it would have to before it ran. The
counts go to standard error as a table, and the times to standard output as result rows.
"""

import json
import random
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import json_repair
import toolvet
from measure import print_row

CATALOGS = Path(__file__).resolve().parents[3] / "shared" / "corpus" / "catalogs"
DEFAULT_KINDS = ["name", "syntax", "type", "key", "enum", "shape"]
SAMPLE = 1000


class Call(NamedTuple):
    registry: toolvet.Registry
    name: str
    text: str
    kinds: list[Any]
    original: Any


@cache
def load(catalog: str) -> toolvet.Registry:
    return toolvet.Registry.from_file(CATALOGS / f"{catalog}.json")


@cache
def schema_of(registry: toolvet.Registry, name: str) -> Any:
    return registry.resolve(name).input_schema


def read_calls(path: str) -> dict[str, list[Call]]:
    """A sample of the calls for each kind of repair that covers their damage."""
    by_kind = defaultdict(list)
    with open(path, encoding="utf-8") as lines:
        for line in map(json.loads, lines):
            by_kind[line["kind"] or "cut off"].append(line)
    return {
        kind: [call_of(line) for line in random.Random(1).sample(group, min(SAMPLE, len(group)))]
        for kind, group in by_kind.items()
    }


def call_of(line: dict[str, Any]) -> Call:
    kinds = DEFAULT_KINDS + ([line["kind"]] if line["kind"] else [])
    return Call(load(line["catalog"]), line["name"], line["text"], kinds, line["original"])


def ours(call: Call) -> Any:
    return call.registry.repair(call.name, call.text, call.kinds).arguments


def peer(call: Call, schema: Any = None) -> Any:
    repaired = json_repair.loads(call.text, schema=schema)
    return call.registry.parse(call.name, json.dumps(repaired)).arguments


def peer_with_schema(call: Call) -> Any:
    return peer(call, schema_of(call.registry, call.name))


def outcome(repair: Callable[[Call], Any], call: Call) -> str:
    try:
        return "mended" if repair(call) == call.original else "wrong"
    except (toolvet.ToolvetError, ValueError):
        return "refused"


def print_counts(calls: dict[str, list[Call]]) -> None:
    repairers = {"toolvet": ours, "json_repair": peer, "with the schema": peer_with_schema}
    header = ["Damage", "Calls", *(cell for name in repairers for cell in (name, "Wrong"))]
    lines = [header, ["---"] * len(header)]
    for kind, group in calls.items():
        lines.append([kind, f"{len(group):,}"])
        for repair in repairers.values():
            counts = Counter(outcome(repair, call) for call in group)
            lines[-1] += [f"{counts['mended'] / len(group):.1%}", f"{counts['wrong']:,}"]
    print("\n".join(f"| {' | '.join(cells)} |" for cells in lines), file=sys.stderr)


def refuse(call: Call) -> None:
    # A refusal is explained only when it is read.
    str(call.registry.diagnose(call.name, call.text))


def repair(call: Call) -> None:
    with suppress(toolvet.ToolvetError):
        call.registry.repair(call.name, call.text, call.kinds)


def time_each(work: Callable[[Call], None], calls: Sequence[Call]) -> float:
    start = time.process_time_ns()
    for call in calls:
        work(call)
    return (time.process_time_ns() - start) / len(calls)


def print_times(calls: dict[str, list[Call]]) -> None:
    for kind, sample in calls.items():
        rounds = [(time_each(repair, sample), time_each(refuse, sample)) for _ in range(10)]
        repairing, refusing = map(min, zip(*rounds, strict=True))
        print_row("Repair a damaged call, Python", kind, repairing, "its refusal", refusing)


if __name__ == "__main__":
    damaged = read_calls(sys.argv[1])
    print_counts(damaged)
    print_times(damaged)
