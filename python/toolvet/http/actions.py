"""Clients of the `actions` API."""

from collections.abc import AsyncIterator, Iterator
from typing import Any, NamedTuple
from urllib.parse import quote

from .._records import Action
from ._client import AsyncClient, Request, SyncClient

ACTIONS = "/v1/actions"


class Outcome(NamedTuple):
    """What was recorded of a call, and what the tool returned."""

    action: Action
    result: Any


def _outcome(body: dict[str, Any]) -> Outcome:
    return Outcome(Action(body.get("action") or {}), body["result"])


def _get(id: str) -> Request:
    if not id.strip("."):
        raise ValueError(f"{id!r} is not the id of an action")
    return Request(f"{ACTIONS}/{quote(id, safe='')}", "id")


def _first_page(tool: str | None, status: str | None) -> Request:
    query: dict[str, str | int | None] = {"limit": 100, "tool": tool, "status": status}
    return Request(ACTIONS, "data", {k: v for k, v in query.items() if v is not None})


def _next_page(request: Request, page: dict[str, Any]) -> Request | None:
    if not (page.get("has_more") and page["data"]):
        return None
    after = page["data"][-1]["id"]
    return request._replace(query={**(request.query or {}), "starting_after": after})


class ActionsClient(SyncClient):
    """A client of the `actions` API. It never retries."""

    def call(self, tool: str, args: object = None) -> Outcome:
        """Runs a tool. `str` and `bytes` arguments are JSON text."""
        return _outcome(self._send(Request.call(tool, args, is_action=True)))

    def action(self, id: str) -> Action:
        """One of the caller's own actions."""
        return Action(self._send(_get(id)))

    def actions(self, *, tool: str | None = None, status: str | None = None) -> Iterator[Action]:
        """The caller's own actions, the newest first, fetched a page at a time."""
        request: Request | None = _first_page(tool, status)
        while request:
            page = self._send(request)
            yield from map(Action, page["data"])
            request = _next_page(request, page)


class AsyncActionsClient(AsyncClient):
    """`ActionsClient` for asyncio."""

    async def call(self, tool: str, args: object = None) -> Outcome:
        """Runs a tool. `str` and `bytes` arguments are JSON text."""
        return _outcome(await self._send(Request.call(tool, args, is_action=True)))

    async def action(self, id: str) -> Action:
        """One of the caller's own actions."""
        return Action(await self._send(_get(id)))

    async def actions(
        self, *, tool: str | None = None, status: str | None = None
    ) -> AsyncIterator[Action]:
        """The caller's own actions, the newest first, fetched a page at a time."""
        request: Request | None = _first_page(tool, status)
        while request:
            page = await self._send(request)
            for action in page["data"]:
                yield Action(action)
            request = _next_page(request, page)
