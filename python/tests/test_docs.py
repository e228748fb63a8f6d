"""Runs the manual's examples: each Python block that the output follows, and each console block."""

import re
import subprocess
import sys

import pytest

PAGES = [
    "README.md",
    *(f"docs/{page}.md" for page in ("python", "catalogs", "errors", "loops", "command")),
]


def output(command, root, **options):
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, cwd=root, text=True, check=False, **merged, **options).stdout


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_print_what_the_page_shows(root, page):
    text = (root / page).read_text(encoding="utf-8")
    programs = re.findall(r"```python\n([^`]*)```\n\n```text\n(.*?)```\n", text, re.DOTALL)
    consoles = re.findall(r"```console\n\$ (.*?)\n(.*?)```\n", text, re.DOTALL)
    assert programs or consoles
    for code, shown in programs:
        assert output([sys.executable, "-c", code], root) == shown and "Traceback" not in shown
    for command, shown in consoles:
        assert output(command, root, shell=True) == shown


def test_every_link_leads_somewhere(root):
    for page in [root / "README.md", *root.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([\w./-]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
