"""Times the conversion of MCP tools to OpenAI's strict mode, beside openai-agents' converter."""

import contextlib
import copy
import logging
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import toolvet
from agents.exceptions import UserError
from agents.mcp import MCPServerStdio, MCPUtil
from agents.strict_schema import ensure_strict_json_schema
from mcp.types import Tool
from measure import print_row

CATALOGS = Path(__file__).resolve().parents[3] / "shared" / "corpus" / "catalogs"
PASSES = 9


def with_agents(tools: list[Tool]) -> int:
    """Its converter for MCP tools, which also makes optional keys nullable and has a way back."""
    server = MCPServerStdio({"command": "never-started"})
    return sum(MCPUtil.to_function_tool(tool, server, True).strict_json_schema for tool in tools)


def with_its_helper(tools: list[Tool]) -> None:
    """Only the step that closes objects. It edits a schema in place, so each is copied first."""
    for tool in tools:
        with contextlib.suppress(UserError, TypeError, ValueError):
            ensure_strict_json_schema(copy.deepcopy(tool.input_schema))


def with_toolvet(registries: list[toolvet.Registry]) -> int:
    views = (registry.view(provider="openai_strict") for registry in registries)
    return sum(tool["strict"] for view in views for tool in view.list_tools("openai_responses"))


def seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def main() -> None:
    if not CATALOGS.is_dir():
        print("There is no corpus at ../shared/corpus, so no conversion is timed.", file=sys.stderr)
        return
    warnings.simplefilter("ignore", toolvet.DisabledToolWarning)
    logging.disable()
    paths = sorted(CATALOGS.glob("*.json"))
    texts = [
        path.read_text() for path in paths if not path.name.startswith(("bfcl", "tau", "workbench"))
    ]
    tools = [
        Tool.model_validate(tool) for text in texts for tool in toolvet.Registry(text).list_tools()
    ]
    passes = []
    for _ in range(PASSES):
        # New registries, so that nothing is left from an earlier conversion.
        registries = [toolvet.Registry(text) for text in texts]
        jobs = [
            partial(with_toolvet, registries),
            partial(with_agents, tools),
            partial(with_its_helper, tools),
        ]
        passes.append([seconds(job) * 1e9 / len(tools) for job in jobs])
    ours, converter, helper = map(min, zip(*passes, strict=True))
    job, source = "Convert to strict mode, Python", f"{len(tools)} MCP tools"
    print_row(job, source, ours, "openai-agents, to_function_tool", converter)
    print_row(job, source, ours, "its ensure_strict_json_schema alone", helper)
    counts = with_toolvet(registries), "openai-agents", with_agents(tools)
    print_row("Tools that become strict", source, *counts, unit="tools")


if __name__ == "__main__":
    main()
