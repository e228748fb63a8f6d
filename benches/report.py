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
    "Check text, Python": 2,
    "Check a dict, Python": 1.5,
    "Refusal as JSON, Python": 2,
    "Check text, Node": 2,
    "Check text, WebAssembly": 8,
    "Parse, Python": 1.3,
    "Parse, Node": 1.3,
    "Check an object, Node": 0.5,
    "Load a catalog, Rust": 1,
    "Load a catalog, Python": 1,
    "Load a catalog, Node": 15,
    "Resolve": 1,
    "Resolve, against std": 2.5,
    "Suggest names, Python": 10,
    "Memory for each tool": 1,
    "Scanner": 1.3,
}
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


def headline(jobs):
    def line(job, rows):
        ours, theirs = (geometric_mean(row[s] for row in usual(rows)) for s in ("ours", "theirs"))
        mean, made, unit = ratio(usual(rows)), of_group(rows, "made"), rows[0]["unit"]
        return [
            *(job, rows[0]["peer"], amount(ours, unit), amount(theirs, unit), f"**{times(mean)}**"),
            times(min(ratio([row]) for row in usual(rows))),
            times(ratio(made)) if made else "",
            f"{TARGETS[job]}x" + ("" if mean >= TARGETS[job] else ", **missed**"),
        ]

    header = ["Job", "Peer", "toolvet", "Peer's", "Ratio", "Worst", "Generated", "Target"]
    return table(header, [line(job, jobs[job]) for job in TARGETS if job in jobs])


def large(jobs):
    jobs = {job: of_group(jobs[job], "large") for job in TARGETS if job in jobs}
    inputs = sorted({row["input"] for rows in jobs.values() for row in rows})
    lines = [
        [job, *(times(ratio([row])) for row in sorted(rows, key=lambda row: row["input"]))]
        for job, rows in jobs.items()
        if rows
    ]
    return table(["Job", *(name.removeprefix("large-") for name in inputs)], lines)


def others(jobs):
    lines = []
    for job, rows in jobs.items():
        if job not in TARGETS and not of_group(rows, "large"):
            lines += [
                [
                    *(job, row["input"], amount(row["ours"], row["unit"]), row["peer"] or ""),
                    amount(row["theirs"], row["unit"]),
                    f"{row['ours'] / row['theirs']:.1%}" if row["theirs"] else "",
                ]
                for row in rows
            ]
    return table(
        ["Job", "Input", "toolvet", "Beside", "Which takes", "toolvet, as a share of that"], lines
    )


def chart(jobs):
    """A bar for each job, cut off at 5x, with a line where it would be level with its peer."""
    bars = [(job, ratio(usual(jobs[job]))) for job in TARGETS if job in jobs and job != "Scanner"]
    left, scale, height = 190, 90, 24 * len(bars) + 36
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
        for name, content in tables.items():
            text = re.sub(rf"(<!-- {name} -->\n)(\|.*\n)*", rf"\g<1>{content}\n", text)
        page.write_text(text, encoding="utf-8")
        page.with_suffix(".svg").write_text(chart(jobs), encoding="utf-8")


if __name__ == "__main__":
    main()
