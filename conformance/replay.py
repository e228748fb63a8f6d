#!/usr/bin/env python3
"""Replays the cases through the interfaces, and compares their answers byte for byte."""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import steps as files
from steps import Step

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT.parent / "shared" / "corpus"
CORPUS_CALLS = 18_661
VENV = ROOT / ".venv" / "bin" / "python"
BUILT = Path(os.environ.get("CARGO_TARGET_DIR", "target"), "debug")


@dataclass
class Runner:
    command: list[str | Path]
    has: Callable[[str], bool] = lambda operation: True


RUNNERS = {
    "rust": Runner(["cargo", "run", "--quiet", "--package", "toolvet-conformance"]),
    "python": Runner([VENV if VENV.exists() else sys.executable, "conformance/runners/python.py"]),
    "node": Runner(["node", "conformance/runners/node.mjs"]),
    "wasm": Runner(["node", "conformance/runners/node.mjs", "toolvet/wasm"]),
    "c": Runner(
        [*os.environ.get("C_WRAPPER", "").split(), BUILT / "conformance-c"],
        lambda operation: operation not in ("check_value", "check_result"),
    ),
    "cli": Runner(
        [sys.executable, "conformance/runners/cli.py", BUILT / "toolvet"],
        lambda operation: operation in ("check", "repair", "lint", "diff"),
    ),
}


def answers(interface: str, steps: list[Step]) -> list[tuple[Step, str]]:
    """Each step that the interface can express, with the answer that it gives."""
    # What JavaScript cannot express is the same on both of its engines.
    language = "node" if interface == "wasm" else interface
    runner, steps = RUNNERS[interface], [step for step in steps if language not in step.exempt]
    script = "".join(step.line() + "\n" for step in steps).encode()
    run = subprocess.run(runner.command, input=script, stdout=subprocess.PIPE, check=False)
    lines = run.stdout.decode().split("\n")[:-1]
    if run.returncode != 0 or len(lines) != len(steps):
        place = steps[min(len(lines), len(steps) - 1)].place
        sys.exit(f"{place}: {interface} ended with status {run.returncode}")
    return [pair for pair in zip(steps, lines, strict=True) if runner.has(pair[0].operation)]


def replay(interface: str, steps: list[Step]) -> bool:
    given = answers(interface, steps)
    wrong = [(step, answer) for step, answer in given if answer != step.answer]
    for step, answer in wrong[:20]:
        print(f"{step.place}: {interface} differs\n  expected {step.answer}\n  got      {answer}")
    left_out = len(steps) - len(given)
    print(f"{interface}: {len(given) - len(wrong)} of {len(given)} agree; {left_out} inexpressible")
    return bool(given) and not wrong


def meet_expectations(steps: list[Step]) -> bool:
    labelled: dict[str, str] = {}
    breaches = [(step, step.breach(labelled)) for step in steps]
    for step, breach in breaches:
        if breach:
            print(f"{step.place}: {breach}\n  got {step.answer}")
    return not any(breach for _, breach in breaches)


def record(cases: dict[Path, list[Step]], steps: list[Step]) -> bool:
    before = [step.answer for step in steps]
    install = "source scripts/env.sh && maturin develop --quiet"
    subprocess.run(["bash", "-c", install], check=True)
    # In a fresh checkout, the environment has only now been made.
    RUNNERS["python"].command[0] = VENV
    for interface in ("python", "rust"):
        for step, answer in answers(interface, steps):
            step.answer = answer
    if not meet_expectations(steps):
        return False
    for path, own in cases.items():
        files.write(path, own)
    changed = sum(step.answer != old for step, old in zip(steps, before, strict=True))
    print(f"{changed} of {len(steps)} answers changed")
    return True


def corpus_steps() -> list[Step]:
    calls = defaultdict(list)
    for path in sorted(CORPUS.glob("calls/*.jsonl")):
        for number, call in enumerate(map(json.loads, path.read_bytes().splitlines()), 1):
            text = json.dumps(call["arguments"], ensure_ascii=False)
            step = Step(f"{path}:{number}", "check", [call["name"].encode(), text.encode()])
            calls[CORPUS / "catalogs" / f"{call['catalog']}.json"].append(step)
    return [
        step
        for catalog, checks in calls.items()
        for step in (Step(str(catalog), "load", [catalog.read_bytes()]), *checks)
    ]


def compare_on_corpus(interfaces: list[str]) -> bool:
    if not CORPUS.is_dir():
        print(f"skipped: there is no corpus at {CORPUS}")
        return True
    steps = corpus_steps()
    for step, answer in answers("rust", steps):
        step.answer = answer
    verdicts = Counter(next(iter(json.loads(step.answer))) for step in steps)
    print(
        f"{verdicts['tools']} catalogs; rust accepts {verdicts['tool']} calls"
        f" and refuses {verdicts['error']}"
    )
    agreed = [replay(interface, steps) for interface in interfaces if interface != "rust"]
    return all(agreed) and verdicts["tool"] + verdicts["error"] == CORPUS_CALLS


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("interfaces", nargs="*", help=f"{', '.join(RUNNERS)}; all by default")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--record", action="store_true", help="rewrite the recorded answers")
    mode.add_argument("--corpus", action="store_true", help="compare with Rust on the corpus")
    options = parser.parse_args()
    if unknown := set(options.interfaces) - set(RUNNERS):
        parser.error(f"no such interface: {', '.join(unknown)}")
    os.chdir(ROOT)
    if options.corpus:
        return compare_on_corpus(options.interfaces or ["python", "node", "wasm", "c"])
    cases = {path: files.read(path) for path in sorted(Path("conformance/cases").glob("*.txt"))}
    steps = [step for own in cases.values() for step in own]
    if options.record:
        return record(cases, steps)
    agreed = [replay(interface, steps) for interface in options.interfaces or RUNNERS]
    return meet_expectations(steps) and all(agreed)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
