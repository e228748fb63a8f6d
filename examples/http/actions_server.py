"""The actions API on loopback, recording in ./ledger.db: `API_KEY=... python actions_server.py`."""

import os
from hashlib import sha256
from typing import Any

import toolvet
import uvicorn
from toolvet.http import create_app

TEXT = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
# By the hash of the header: a caller's id, and the filters of its view.
CALLERS = {
    sha256(f"Bearer {os.environ['API_KEY']}".encode()).digest(): ("demo", {"allow": ["fake.*"]}),
}

registry = toolvet.Registry(
    [{"name": "fake.echo", "inputSchema": TEXT}, {"name": "admin.reset"}], profile="actions"
)


def authorize(headers: dict[str, str]) -> object:
    return CALLERS.get(sha256(headers.get("authorization", "").encode()).digest())


async def run(tool: toolvet.Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    return {"echo": arguments["text"]}


app = create_app(registry, run=run, authorize=authorize, ledger=toolvet.Ledger("ledger.db"))

if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(os.environ.get("PORT", "8000")))
