"""FastMCP: `server.add_middleware(ToolvetMiddleware())`."""

from ._middleware import ToolvetMiddleware

__all__ = ["ToolvetMiddleware"]
