"""LangChain and LangGraph: `ToolvetMiddleware` for `create_agent`, `ToolvetNode` for a graph."""

from ._middleware import ToolvetMiddleware
from ._node import ToolvetNode, tools_condition

__all__ = ["ToolvetMiddleware", "ToolvetNode", "tools_condition"]
