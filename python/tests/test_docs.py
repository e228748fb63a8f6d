"""Runs the manual's Python and console examples, and follows its links.

`node/tests/docs.test.mjs` runs the JavaScript examples, the check `c` the C one, and `cargo test`
the Rust one.
"""

import json
import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from .sdks.mock_provider import SCRIPTS, Script, serving

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "conformance" / "README.md"]
CODE = r"((?:(?!```).*\n)*)```\n"
SDK_CLIENT = r"client = (openai|anthropic)\."


def each(pattern):
    """Runs a test for each match of `pattern` in the manual, with its page and its groups."""
    cases = []
    for page in sorted(PAGES):
        text = page.read_text(encoding="utf-8")
        for match in re.finditer(pattern, text):
            line = text.count("\n", 0, match.start()) + 1
            cases.append(pytest.param(page, match.groups(), id=f"{page.relative_to(ROOT)}:{line}"))
    assert cases
    return pytest.mark.parametrize(("page", "found"), cases)


@pytest.fixture
def run(tmp_path):
    """Runs a command in an empty folder that has `examples`, and gives all that it prints."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")

    def output(*command, **variables):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        env = os.environ | variables
        return subprocess.run(command, cwd=tmp_path, env=env, check=False, **streams).stdout

    return output


@each(rf"```python\n{CODE}\n```text\n{CODE}")
def test_a_program_prints_what_the_page_shows(run, page, found):
    program, shown = found
    assert run(sys.executable, "-c", program) == shown
    assert "Traceback" not in shown


@each(rf"```console\n{CODE}")
def test_commands_print_what_the_page_shows(run, page, found):
    for command, shown in re.findall(r"\$ (.*)\n((?:(?!\$ ).*\n)*)", found[0]):
        assert run("sh", "-c", command) == shown


@each(rf"\ncargo run --locked -- ([^#]*)#[\s\S]*?```text\n{CODE}")
def test_the_first_command_prints_its_excerpt(run, page, found):
    arguments, excerpt = found
    assert excerpt in run("toolvet", *arguments.split())


@each(r"\nfrom (toolvet\S*) import (.*)")
def test_an_import_works(page, found):
    module, names = found
    assert set(names.split(", ")) <= set(dir(import_module(module)))


def conversation(format):
    """A model's three turns: a faulty call, the same call corrected, and an answer in words."""
    arguments = ['{"city": "Oslo", "unit": "Celsius"}', '{"city": "Oslo"}']
    turns = [SCRIPTS[format]([("get_weather", [text])], False) for text in arguments]
    if format == "openai":
        message = {"role": "assistant", "content": "Cold."}
        return [*turns, Script({"choices": [{"finish_reason": "stop", "message": message}]}, [])]
    block, (start, *_, end) = {"type": "text", "text": "Cold."}, turns[0].events
    events = [start, {"type": "content_block_start", "index": 0, "content_block": block}, end]
    return [*turns, Script({**turns[0].whole, "content": [block]}, events)]


@each(rf"```python\n(?=(?:(?!```).*\n)*{SDK_CLIENT}){CODE}")
def test_a_loop_refuses_a_call_and_runs_the_next(run, page, found):
    format, program = found
    with serving() as provider:
        provider.turns = conversation(format)
        url, prefix = f"http://127.0.0.1:{provider.server_port}", format.upper()
        variables = {f"{prefix}_BASE_URL": url, f"{prefix}_API_KEY": "none", "MODEL": "m"}
        assert run(sys.executable, "-c", program, no_proxy="127.0.0.1", **variables) == "Cold.\n"
    _, refused, ran = (json.dumps(request["messages"][-1]) for request in provider.requests)
    assert "/unit: Expected one of" in refused and "C in Oslo" in ran


@each(rf"This is\s+\[`(examples/[^`]+)`\][^`]*(?:`[^`\n]+`[^`]*)*```\w+\n{CODE}")
def test_a_file_is_shown_as_it_is(page, found):
    path, shown = found
    assert (ROOT / path).read_text(encoding="utf-8") == shown


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    for page in ROOT.glob("docs/**/*.md"):
        assert f"]({page.relative_to(ROOT).as_posix()})" in readme
