"""The `platform` and `actions` HTTP APIs: an ASGI app that serves them, and clients of each.

The app needs only a server to run under. The clients need httpx, which the extra `http` installs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .app import App, create_app

if TYPE_CHECKING:
    from .actions import ActionsClient as ActionsClient
    from .actions import AsyncActionsClient as AsyncActionsClient
    from .actions import Outcome as Outcome
    from .platform import AsyncPlatformClient as AsyncPlatformClient
    from .platform import PlatformClient as PlatformClient
else:

    def __getattr__(name):
        if name in ("ActionsClient", "AsyncActionsClient", "Outcome"):
            return getattr(import_module(".actions", __name__), name)
        if name in ("PlatformClient", "AsyncPlatformClient"):
            return getattr(import_module(".platform", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = ["App", "create_app"]
