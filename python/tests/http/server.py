"""Both APIs on one loopback port, which it prints: `server.py LEDGER [RUNS]`.

A key is its caller's id. Each run of a tool appends its `text` to the file RUNS.
"""

import socket
import sys
import time

import toolvet
import uvicorn
from toolvet.http import create_app

TEXT = {"type": "object", "properties": {"text": {"type": "string"}, "n": {"type": "integer"}}}
ITEM = {"type": "object", "properties": {"amount": {"type": "integer"}}, "required": ["amount"]}
ITEMS = {"type": "object", "properties": {"items": {"type": "array", "items": ITEM}}}
MAX_BYTES = 100_000


def catalog(names):
    schema = lambda name: ITEMS if name.endswith("pay") else TEXT  # noqa: E731
    return [{"name": n, "description": f"Does {n}.", "inputSchema": schema(n)} for n in names]


PLATFORM = toolvet.Registry(
    catalog(
        ["senatus_search", "senatus_admin", "wuuuh_feed", "wuuuh_pay", "wuuuh_crash", "world_inbox"]
    ),
    profile="platform",
    max_bytes=MAX_BYTES,
).view(deny=["senatus_admin"], member_only=["world_*"])

ACTIONS = toolvet.Registry(
    catalog(["fake.echo", "fake.crash", "fake.hang", "bank.pay", "bank.v2.quote"]),
    profile="actions",
    docs_url="https://docs.example/errors",
    max_bytes=MAX_BYTES,
)


def authorize(headers):
    caller = headers.get("authorization", "").removeprefix("Bearer ")
    if caller == "guest":
        return caller, {"allow": ["fake.*", "senatus_*"]}
    return caller if caller.isalnum() and caller != "wrong" else None


def run(tool, arguments):
    if tool.name.endswith("crash"):
        raise RuntimeError("password=hunter2")
    if tool.name.endswith("hang"):
        time.sleep(600)
    return arguments


def main(ledger, runs=None):
    def logged_run(tool, arguments):
        if runs:
            with open(runs, "a") as file:
                file.write(arguments.get("text", "") + "\n")
        return run(tool, arguments)

    platform = create_app(PLATFORM, run=logged_run, authorize=authorize)
    actions = create_app(
        ACTIONS, run=logged_run, authorize=authorize, ledger=toolvet.Ledger(ledger)
    )

    async def app(scope, receive, send):
        is_platform = scope.get("path", "").startswith("/api/")
        await (platform if is_platform else actions)(scope, receive, send)

    listener = socket.create_server(("127.0.0.1", 0), backlog=256)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


if __name__ == "__main__":
    main(*sys.argv[1:])
