"""Turns the rows in target/results into tables and a chart."""

import argparse
import json
import re
from collections import defaultdict
from html import escape
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).resolve().parent.parent
# The least ratio that each job should reach, in the order of the table.
TARGETS = {
    "Check text, Rust": 2.5,
    "Check text, C": 2.5,
    "Resolve": 1.2,
    "Check text, Python": 2.2,
    "Check a dict, Python": 2,
    "Parse, Python": 1.8,
    "Refusal as JSON from text, Python": 2.5,
    "Refusal as JSON from a dict, Python": 2.5,
    "vet, Python": 1.5,
    "vet_all, Python": 1.5,
    "Check text, Node": 3,
    "Check text, WebAssembly": 8,
    "Parse, Node": 1.8,
    "Check an object on a small catalog, Node": 1,
    "Check an object, Node": 0.45,
    "vet, Node": 1.5,
    "vetAll, Node": 1.5,
    "Load a catalog, Rust": 1,
    "Load a catalog, Python": 1,
    "Load a catalog, Node": 15,
    "Suggest names, Python": 10,
    "Memory for each tool": 1,
    "Scanner": 1.3,
}
PEER_TARGETS = {("Check text, Python", "jsonschema-rs"): 2.5}
SET_ASIDE_TARGETS = {"Check text, Rust": 3, "Check text, C": 3}
# The jobs that are shown on large arguments, and the least ratio for each kind of those.
LARGE_TARGETS = {
    **dict.fromkeys(["Check text, Rust", "Check text, C", "Check text, Python"], 1.5),
    "Check text, Node": 1.5,
    "Parse, Python": 1,
    "Parse, Node": 1,
    "Check a dict, Python": 0.1,
    "Check an object, Node": 0.1,
}
# The manual has these other jobs. The rest are only printed.
DOCUMENTED = (
    *("Convert to strict mode", "Stream a call"),
    *("Proxy, added to a call", "Proxy, added to the time", "Proxy, memory"),
    *("Gzipped size", "Stripped size"),
    *("Repair a call", "List a tool", "Import", "Check a log"),
)
UNITS = {"ns": ["ns", "µs", "ms", "s"], "B": ["B", "kB", "MB", "GB"]}


def amount(value, unit):
    if value is None:
        return ""
    *smaller, largest = UNITS.get(unit, [unit])
    for name in smaller:
        if abs(value) < 999.5:
            return f"{value:.3g} {name}"
        value /= 1000
    return f"{value:.3g} {largest}" if value < 999.5 else f"{value:,.0f} {largest}"


def ratio(rows):
    return geometric_mean(row["theirs"] / row["ours"] for row in rows)


def times(value):
    return f"{value:.2f}x" if value < 10 else f"{value:.0f}x"


def table(header, lines):
    rows = [header, ["---"] * len(header), *lines]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def of_group(rows, group):
    return [row for row in rows if row["input"].startswith(f"{group}-")]


def usual(rows):
    """The rows that a job's headline is made of: real calls if there are any."""
    return of_group(rows, "real") or of_group(rows, "made") or rows


def grouped(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return groups


def shown_peers(rows):
    """The rows by peer. Of peers such as "OpenAI: Ajv", only the fastest for each API is kept."""
    peers = grouped(rows, "peer")
    slowest_first = sorted(peers, key=lambda peer: -ratio(usual(peers[peer])))
    fastest = {peer.partition(":")[0]: peer for peer in slowest_first}
    return {peer: own for peer, own in peers.items() if peer in fastest.values()}


def judged(value, target):
    return times(value) + ("" if value >= target else " **missed**")


def headline(jobs):
    def line(job, peer, rows):
        ours, theirs = (geometric_mean(row[s] for row in usual(rows)) for s in ("ours", "theirs"))
        target, unit = PEER_TARGETS.get((job, peer), TARGETS[job]), rows[0]["unit"]
        aside, aside_target = of_group(rows, "aside"), SET_ASIDE_TARGETS.get(job, target)
        return [
            *(job, peer, amount(ours, unit), amount(theirs, unit)),
            judged(ratio(usual(rows)), target),
            times(min(ratio([row]) for row in usual(rows))),
            judged(ratio(aside), aside_target) if aside else "",
            f"{target}x" + (f"; {aside_target}x" if aside_target != target else ""),
        ]

    lines = []
    for job in TARGETS:
        for peer, rows in shown_peers(jobs.get(job, [])).items():
            if job == "Resolve":
                lines += [line(job, f"{peer}, {row['input']}", [row]) for row in rows]
            else:
                lines.append(line(job, peer, rows))
    return table(
        ["Job", "Peer", "toolvet", "Peer's", "Ratio", "Worst", "Set aside", "Target"], lines
    )


def large(jobs):
    """Each ratio is to the peer that is fastest on that input."""
    lines, inputs = [], []
    for job, target in LARGE_TARGETS.items():
        if by_input := grouped(of_group(jobs.get(job, []), "large"), "input"):
            inputs = sorted(by_input)
            ratios = [min(ratio([row]) for row in by_input[name]) for name in inputs]
            lines.append([job, *(judged(value, target) for value in ratios), f"{target}x"])
    return table(["Job", *(name.removeprefix("large-") for name in inputs), "Target"], lines)


def others(jobs, wanted=""):
    """The jobs that have no target, and start with one of `wanted`."""
    lines = [
        [
            *(job, row["input"], amount(row["ours"], row["unit"]), row["peer"] or ""),
            amount(row["theirs"], row["unit"]),
            times(ratio([row])) if row["theirs"] and row["ours"] > 0 else "",
        ]
        for job, rows in jobs.items()
        if job not in TARGETS and job.startswith(wanted)
        for row in rows
    ]
    return table(["Job", "Input", "toolvet", "Beside", "Which takes", "Ratio"], lines)


def chart(jobs):
    """A bar for each job against its fastest peer, cut off at 5x, with a line at 1x."""
    bars = [
        (job, min(ratio(usual(rows)) for rows in grouped(jobs[job], "peer").values()))
        for job in TARGETS
        if job in jobs and job != "Scanner"
    ]
    left, scale, height = 295, 69, 24 * len(bars) + 36
    parts = [f'<rect width="700" height="{height}" fill="#fff"/>']
    for index, (job, value) in enumerate(bars):
        y, width = 28 + 24 * index, scale * min(value, 5)
        colour = "#2a7f62" if value >= 1 else "#c4502e"
        parts += [
            f'<text x="{left - 8}" y="{y + 13}" text-anchor="end">{escape(job)}</text>',
            f'<rect x="{left}" y="{y}" width="{width:.0f}" height="17" fill="{colour}"/>',
            f'<text x="{left + max(width, scale) + 6:.0f}" y="{y + 13}">{times(value)}</text>',
        ]
    level = left + scale
    parts += [
        f'<path d="M{level} 22V{height - 8}" stroke="#222" stroke-dasharray="3"/>',
        f'<text x="{level}" y="16" text-anchor="middle">level with the peer</text>',
    ]
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 {height}"'
    return "\n".join([f'{opening} font-family="sans-serif" font-size="13">', *parts, "</svg>\n"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    jobs = defaultdict(list)
    for path in sorted(ROOT.glob("target/results/*.jsonl")):
        for row in map(json.loads, path.read_bytes().splitlines()):
            jobs[row["job"]].append(row)
    tables = {make.__name__: make(jobs) for make in (headline, large, others)}
    print("\n\n".join(tables.values()))
    if parser.parse_args().write:
        page = ROOT / "docs" / "performance.md"
        text = page.read_text(encoding="utf-8")
        for name, content in {**tables, "others": others(jobs, DOCUMENTED)}.items():
            text = re.sub(rf"(<!-- {name} -->\n)(\|.*\n)*", rf"\g<1>{content}\n", text)
        page.write_text(text, encoding="utf-8")
        page.with_suffix(".svg").write_text(chart(jobs), encoding="utf-8")


if __name__ == "__main__":
    main()
