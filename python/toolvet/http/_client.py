"""What the clients of both APIs share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from .._native import perform

if TYPE_CHECKING:
    from typing_extensions import Self

try:
    import httpx
except ModuleNotFoundError as error:
    raise ImportError("the HTTP clients need httpx: install toolvet's extra `http`") from error

Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)

TIMEOUT_SECONDS = 60.0


class Request(NamedTuple):
    """A request, and the key that its answer must have."""

    path: str
    expected: str
    query: Mapping[str, str | int] | None = None
    body: str | None = None
    tool: str | None = None

    @classmethod
    def call(cls, name: str, arguments: object, *, is_action: bool) -> Request:
        call = perform("write_call", "actions" if is_action else "platform", name, arguments)
        return cls(call["path"], "result", body=call["body"], tool=name)

    def build(self, http: httpx.Client | httpx.AsyncClient) -> httpx.Request:
        if self.body is None:
            return http.build_request("GET", self.path, params=self.query)
        headers = {"content-type": "application/json"}
        return http.build_request("POST", self.path, content=self.body, headers=headers)

    def read(self, response: httpx.Response) -> dict[str, Any]:
        status = str(response.status_code)
        return dict(perform("read_answer", status, response.content, self.expected, self.tool))


class _Client(Generic[Http]):
    def __init__(
        self, kind: type[Http], base_url: str, api_key: str | None, options: dict[str, Any]
    ) -> None:
        headers = httpx.Headers(options.get("headers"))
        if api_key is not None:
            # httpx would quote the key in its own error.
            if not (api_key and api_key.isascii() and api_key.isprintable()) or " " in api_key:
                raise ValueError("`api_key` must be printable ASCII, with no blank or line break")
            headers["authorization"] = f"Bearer {api_key}"
        options = {"timeout": TIMEOUT_SECONDS, **options, "headers": headers}
        self._http: Http = kind(base_url=base_url, **options)


class SyncClient(_Client[httpx.Client]):
    def __init__(self, base_url: str, *, api_key: str | None = None, **options: Any) -> None:
        """`api_key` is sent as a bearer token. `options` are those of `httpx.Client`."""
        super().__init__(httpx.Client, base_url, api_key, options)

    def _send(self, request: Request) -> dict[str, Any]:
        return request.read(self._http.send(request.build(self._http)))

    def close(self) -> None:
        """Closes the connections."""
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncClient(_Client[httpx.AsyncClient]):
    def __init__(self, base_url: str, *, api_key: str | None = None, **options: Any) -> None:
        """`api_key` is sent as a bearer token. `options` are those of `httpx.AsyncClient`."""
        super().__init__(httpx.AsyncClient, base_url, api_key, options)

    async def _send(self, request: Request) -> dict[str, Any]:
        return request.read(await self._http.send(request.build(self._http)))

    async def aclose(self) -> None:
        """Closes the connections."""
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()
