"""An ASGI app around the gateway. It moves bytes and calls the host; the gateway decides."""

import asyncio
import contextvars
import inspect
import json
import logging
import os
import time
from collections.abc import Awaitable, Callable, Mapping, MutableMapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar
from urllib.parse import quote

from .._native import Gateway, Ledger, Permit, Registry, Response, Tool
from .._plain import plain

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Run = Callable[[Tool, dict[str, Any]], object]
Authorize = Callable[[dict[str, str]], object]
T = TypeVar("T")

log = logging.getLogger("toolvet.http")

THREADS = 64
# An upload is dropped unless its next STALL_BYTES, or its end, arrive within STALL_SECONDS.
STALL_SECONDS = 20
STALL_BYTES = 16 * 1024


def create_app(
    registry: Registry, *, run: Run, authorize: Authorize, ledger: Ledger | None = None
) -> "App":
    """The API of the registry's profile, as an ASGI app.

    `authorize(headers)` returns a caller's id, or an id and a dict of `Registry.view`'s filters;
    anything else is a 401. `run(tool, arguments)` returns a call's result. Either may be async, and
    runs in a thread if it is not. Profile `actions` needs a ledger.
    """
    return App(registry, run, authorize, ledger)


class App:
    """What `create_app` returns."""

    def __init__(
        self, registry: Registry, run: Run, authorize: Authorize, ledger: Ledger | None
    ) -> None:
        if not (callable(run) and callable(authorize)):
            raise TypeError("`run` and `authorize` must be functions")
        self._gateway = Gateway(registry, ledger)
        self._run, self._authorize, self._ledger = run, authorize, ledger
        # Tools have their own threads, so that slow ones cannot delay refusals and records.
        self._tool_threads = _Threads("toolvet-run")
        self._own_threads = _Threads("toolvet")

    @property
    def registry(self) -> Registry:
        """Assign to it to serve other tools. A request under way keeps the one it began with."""
        return self._gateway.registry

    @registry.setter
    def registry(self, registry: Registry) -> None:
        self._gateway = Gateway(registry, self._ledger)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            for _ in ("startup", "shutdown"):
                await send({"type": (await receive())["type"] + ".complete"})
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        elif response := await self._respond(scope, receive):
            if response.fault:
                log.error("%s", response.fault)
            start = {"status": response.status, "headers": response.headers}
            await send({"type": "http.response.start", **start})
            body = b"" if scope["method"] == "HEAD" else response.body
            await send({"type": "http.response.body", "body": body})

    async def _respond(self, scope: Message, receive: Receive) -> Response | None:
        """The response, or `None` if the client left before it had sent the whole request."""
        gateway, headers = self._gateway, _headers(scope)
        if not (identified := await self._identify(gateway, headers)):
            return gateway.unauthorized()
        caller, gateway = identified
        length = headers.get("content-length", "")
        # `float` is used because `int` raises on thousands of digits.
        if length.isdecimal() and float(length) > gateway.max_body_bytes:
            return gateway.too_large()

        body = await _read_body(gateway, receive)
        if not isinstance(body, bytes):
            return body
        request = scope["method"], _path(scope), scope.get("query_string", b""), body
        step = await self._own_threads.run(gateway.handle, caller, *request)
        return await self._execute(step) if isinstance(step, Permit) else step

    async def _identify(
        self, gateway: Gateway, headers: dict[str, str]
    ) -> tuple[str, Gateway] | None:
        """The caller, and the gateway of its view."""
        try:
            match await _call(self._own_threads, self._authorize, headers):
                # Encoding fails on half of a surrogate pair, which no ledger could hold.
                case str(caller) if caller.encode():
                    return caller, gateway
                case (str(caller), Mapping() as filters) if caller.encode():
                    return caller, Gateway(gateway.registry.view(**filters), self._ledger)
        except Exception:
            log.exception("`authorize` failed, or returned filters that cannot be used")
        return None

    async def _execute(self, permit: Permit) -> Response:
        call = _call(self._tool_threads, self._run, permit.tool, permit.arguments)
        try:
            return await self._own_threads.run(_seal, permit, await _in_task(call))
        except Exception:
            log.exception("the tool %r failed in %s", permit.tool.name, permit.request_id)
            return await self._own_threads.run(permit.failed)


async def _read_body(gateway: Gateway, receive: Receive) -> bytes | Response | None:
    """The whole body, or the response that refuses it, or `None` if the client has left."""
    body, has_more = bytearray(), True
    deadline, awaited_length = 0.0, 0
    while has_more:
        if len(body) >= awaited_length:
            deadline, awaited_length = time.monotonic() + STALL_SECONDS, len(body) + STALL_BYTES
        try:
            message = await asyncio.wait_for(receive(), deadline - time.monotonic())
        except asyncio.TimeoutError:
            return gateway.timed_out()
        if message["type"] == "http.disconnect":
            return None
        body += message.get("body", b"")
        if len(body) > gateway.max_body_bytes:
            return gateway.too_large()
        has_more = message.get("more_body", False)
    return bytes(body)


def _seal(permit: Permit, result: object) -> Response:
    return permit.executed(json.dumps(result, allow_nan=False, default=_as_data))


def _as_data(value: object) -> object:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True)
    if (data := plain(value)) is None:
        raise TypeError(f"the result holds a {type(value).__name__}, which is not JSON")
    return data


class _Threads:
    """A thread pool that also works in a forked child, which inherits none of the threads."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._process, self._pool = os.getpid(), ThreadPoolExecutor(THREADS, name)

    async def run(self, function: Callable[..., T], *arguments: Any) -> T:
        def work() -> T:
            try:
                return context.run(function, *arguments)
            except StopIteration as error:  # A future cannot carry it, and would never finish.
                raise RuntimeError("the function raised StopIteration") from error

        if self._process != os.getpid():
            self._pool, self._process = ThreadPoolExecutor(THREADS, self._name), os.getpid()
        context = contextvars.copy_context()
        return await asyncio.get_running_loop().run_in_executor(self._pool, work)


async def _call(threads: _Threads, function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls one of the host's functions, sync or async, without blocking the loop."""
    try:
        if inspect.iscoroutinefunction(function):
            return await function(*arguments)
        result = await threads.run(function, *arguments)
        return await result if inspect.isawaitable(result) else result
    except SystemExit as error:  # If it escaped from a task, it would stop the loop.
        raise RuntimeError("the function raised SystemExit") from error


async def _in_task(work: Awaitable[T]) -> T:
    """Runs `work` in a task, so that its `CancelledError` is not taken for the request's."""
    task = asyncio.ensure_future(work)
    try:
        await asyncio.wait([task])
    except asyncio.CancelledError:
        task.cancel()
        await asyncio.wait([task])
        raise
    try:
        return task.result()
    except asyncio.CancelledError as error:
        raise RuntimeError("the function raised CancelledError") from error


def _headers(scope: Message) -> dict[str, str]:
    """Repeated headers are joined, so that `authorize` never sees just one of two API keys."""
    headers: dict[str, str] = {}
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1")
        joint = "; " if name == "cookie" else ", "
        headers[name] = headers[name] + joint + value if name in headers else value
    return headers


def _path(scope: Message) -> bytes:
    """The path as it was sent, without the prefix that the app is mounted under."""
    path: bytes = (scope.get("raw_path") or quote(scope["path"]).encode()).partition(b"?")[0]
    root = scope.get("root_path", "").rstrip("/")
    if not (root and scope["path"].startswith(root + "/")):
        return path
    return b"/" + path.split(b"/", root.count("/") + 1)[-1]
