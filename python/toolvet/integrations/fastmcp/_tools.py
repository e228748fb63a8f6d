"""Finds the tool that a FastMCP server would run, and the validator behind it."""

from collections.abc import Callable
from functools import lru_cache, partial, wraps
from typing import Any

from fastmcp import FastMCP
from fastmcp.server.dependencies import without_injected_parameters
from fastmcp.server.middleware import AuthMiddleware, Middleware
from fastmcp.server.middleware.authorization import _requested_version
from fastmcp.server.middleware.tool_injection import ToolInjectionMiddleware
from fastmcp.server.providers.addressing import parse_hashed_backend_name
from fastmcp.server.providers.fastmcp_provider import FastMCPProviderTool
from fastmcp.server.transforms import Visibility
from fastmcp.tools import FunctionTool, Tool
from fastmcp.tools.function_tool import _wrap_body_errors
from fastmcp.tools.tool_transform import TransformedTool
from fastmcp.utilities.versions import VersionSpec
from mcp.types import CallToolRequestParams
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from .._validator import Extra, Validator

# The hooks through which a middleware can take a tool out of the list.
_LIST_HOOKS = ("on_list_tools", "on_request", "on_message", "__call__")


async def find(server: FastMCP[Any], call: CallToolRequestParams) -> Tool | None:
    """The tool that the server would run for this caller."""
    version = _requested_version(call.meta)
    tool = await server.get_tool(call.name, version)
    if tool is None and (hashed := parse_hashed_backend_name(call.name)):
        return await server.get_tool_by_hash(*hashed, version=version)
    return tool


async def find_local(server: FastMCP[Any], call: CallToolRequestParams) -> Tool | None:
    """A cheaper `find`, where only one tool could run. That tool may yet be disabled."""
    if (
        type(server) is not FastMCP
        or server.providers != [server.local_provider]
        or any(type(each) is not Visibility for each in server.transforms)
        or any(map(_chooses_tools, map(type, server.middleware)))
    ):
        return None
    tool = await server.local_provider.get_tool(call.name)
    return tool if tool and tool.version is None else None


def edits_list(server: FastMCP[Any]) -> bool:
    """Whether a middleware of the user's could unlist a tool, which FastMCP would still run."""
    return any(map(_has_list_hook, map(type, server.middleware)))


def may_hide(server: FastMCP[Any]) -> bool:
    """Whether `find` could give a tool that the caller must learn nothing about."""
    return edits_list(server) or any(isinstance(each, AuthMiddleware) for each in server.middleware)


async def is_hidden(server: FastMCP[Any], unlisted: str) -> bool:
    """Whether a middleware took the tool out. A search transform unlists tools that may run."""
    return any(tool.name == unlisted for tool in await server.list_tools(run_middleware=False))


async def is_hidden_by_its_mount(tool: Tool | None) -> bool:
    """Whether a middleware of the mounted server that `tool` comes from leaves it unlisted."""
    while isinstance(tool, TransformedTool):
        tool = tool.parent_tool
    if not isinstance(tool, FastMCPProviderTool):
        return False
    server, name = tool._server, tool._original_name or tool.name
    if may_hide(server):
        is_listed = any(each.name == name for each in await server.list_tools())
        if not is_listed and await is_hidden(server, name):
            return True
    return len(server.providers) > 1 and await is_hidden_by_its_mount(await _mounted(tool))


async def validator_of(tool: Tool | None, server: FastMCP[Any]) -> Validator | None:
    """The validator of the function behind `tool`, if the arguments reach it as they are."""
    if isinstance(tool, FastMCPProviderTool):
        return await validator_of(await _mounted(tool), tool._server)
    if isinstance(tool, TransformedTool):
        is_same = tool.fn is tool.forwarding_fn and not tool.transform_args
        return await validator_of(tool.parent_tool, server) if is_same else None
    if isinstance(tool, FunctionTool) and type(tool).run is FunctionTool.run:
        return partial(_validate, tool.fn, server.strict_input_validation)
    return None


async def _mounted(tool: FastMCPProviderTool) -> Tool | None:
    version = VersionSpec(eq=tool.version) if tool.version else None
    inner: Tool | None = await tool._server.get_tool(tool._original_name, version)
    return inner


def _validate(
    function: Callable[..., Any], is_strict: bool, arguments: dict[str, Any], extra: Extra
) -> object:
    """Validates as FastMCP does: as Python values unless it is strict, and then as JSON."""
    adapter = _stand_in(function)
    if not is_strict:
        try:
            return adapter.validate_python(arguments, extra=extra)
        except ValidationError:
            pass
    return adapter.validate_json(to_json(arguments), strict=is_strict or None, extra=extra)


@lru_cache(maxsize=4096)
def _stand_in(function: Callable[..., Any]) -> TypeAdapter[Any]:
    """FastMCP validates a function by calling it. This stand-in returns its arguments."""

    @wraps(_wrap_body_errors(without_injected_parameters(_wrap_body_errors(function))))
    def echo(*args: Any, **kwargs: Any) -> object:
        return args, kwargs

    return TypeAdapter(echo)  # type: ignore[arg-type]


@lru_cache(maxsize=256)
def _chooses_tools(kind: type) -> bool:
    return issubclass(kind, AuthMiddleware | ToolInjectionMiddleware)


@lru_cache(maxsize=256)
def _has_list_hook(kind: type) -> bool:
    # FastMCP's own middleware refuses to call whatever it hides, and ours does too.
    modules = (getattr(getattr(kind, name, Middleware), "__module__", "") for name in _LIST_HOOKS)
    return any(not module.startswith(("fastmcp.", "toolvet.")) for module in modules)
