"""Clients of the `platform` API."""

from __future__ import annotations

import asyncio
import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from .._native import Registry
from ..errors import ToolvetError, UnknownToolError
from ._client import AsyncClient, Request, SyncClient

if TYPE_CHECKING:
    from typing_extensions import Self

log = logging.getLogger("toolvet.http")

LIST = Request("/api/platform/v1/tools", "tools")


class _Cache:
    """The list of tools, and the names that must be on it at start-up."""

    def __init__(self, required: Iterable[str]) -> None:
        if isinstance(required, str | bytes):
            raise TypeError("`tools` must be a list of names, even for one")
        self._required = list(required)
        self.tools: list[dict[str, Any]] = []
        self.is_started = False
        # A call that was sent before the last refresh ended needs no other.
        self.refreshes = 0

    def start(self, listing: dict[str, Any]) -> None:
        names = {tool["name"] for tool in listing["tools"]}
        if missing := [name for name in self._required if name not in names]:
            listed = Registry([{"name": name} for name in names], profile="platform")
            errors = [error for name in missing if (error := listed.diagnose(name))]
            for error in errors:
                _log_miss(error)
            raise errors[0]
        self.tools, self.is_started = listing["tools"], True

    @contextmanager
    def refreshing(self) -> Iterator[None]:
        """A refresh that fails must not hide the miss that caused it."""
        try:
            yield
        except Exception:
            log.exception("the list of tools could not be refreshed")
        self.refreshes += 1


def _log_miss(error: ToolvetError) -> None:
    log.warning("unknown tool %a: %s", error.tool, error)


class PlatformClient(SyncClient):
    """A client of the `platform` API. It never retries.

    Making one fetches the list of tools, and raises `UnknownToolError` if one of `tools` is absent.
    """

    def __init__(
        self,
        base_url: str,
        *,
        api_key: str | None = None,
        tools: Iterable[str] = (),
        **options: Any,
    ) -> None:
        self._cache, self._lock = _Cache(tools), threading.Lock()
        super().__init__(base_url, api_key=api_key, **options)
        try:
            self._cache.start(self._send(LIST))
        except BaseException:
            self.close()
            raise

    @property
    def tools(self) -> list[dict[str, Any]]:
        """The cached list: each tool's `name`, `description` and `input_schema`."""
        return self._cache.tools

    def refresh(self) -> None:
        """Fetches the list again."""
        self._cache.tools = self._send(LIST)["tools"]

    def call(self, name: str, arguments: object = None) -> Any:
        """The tool's result. `str` and `bytes` arguments are JSON text."""
        request, refreshes = Request.call(name, arguments, is_action=False), self._cache.refreshes
        try:
            return self._send(request)["result"]
        except UnknownToolError as error:
            _log_miss(error)
            with self._lock:
                if refreshes == self._cache.refreshes:
                    with self._cache.refreshing():
                        self.refresh()
            raise


class AsyncPlatformClient(AsyncClient):
    """`PlatformClient` for asyncio. It starts up on `async with`, `start()` or the first call."""

    def __init__(
        self,
        base_url: str,
        *,
        api_key: str | None = None,
        tools: Iterable[str] = (),
        **options: Any,
    ) -> None:
        self._cache, self._lock = _Cache(tools), asyncio.Lock()
        super().__init__(base_url, api_key=api_key, **options)

    async def start(self) -> None:
        """Fetches the list, once, and raises `UnknownToolError` if one of `tools` is absent."""
        async with self._lock:
            if not self._cache.is_started:
                self._cache.start(await self._send(LIST))

    async def __aenter__(self) -> Self:
        try:
            await self.start()
        except BaseException:
            await self.aclose()
            raise
        return self

    @property
    def tools(self) -> list[dict[str, Any]]:
        """The cached list, which is empty before start-up."""
        return self._cache.tools

    async def refresh(self) -> None:
        """Fetches the list again."""
        self._cache.tools = (await self._send(LIST))["tools"]

    async def call(self, name: str, arguments: object = None) -> Any:
        """The tool's result. `str` and `bytes` arguments are JSON text."""
        if not self._cache.is_started:
            await self.start()
        request, refreshes = Request.call(name, arguments, is_action=False), self._cache.refreshes
        try:
            return (await self._send(request))["result"]
        except UnknownToolError as error:
            _log_miss(error)
            async with self._lock:
                if refreshes == self._cache.refreshes:
                    with self._cache.refreshing():
                        await self.refresh()
            raise
