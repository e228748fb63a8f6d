"""The platform API on loopback: `API_KEY=... python platform_server.py`."""

import hmac
import os
from typing import Any

import toolvet
import uvicorn
from toolvet.http import create_app

KEY = f"Bearer {os.environ['API_KEY']}".encode()
QUERY = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
BILLS = ["Clean Water Act", "Water Rates Act", "Postal Reform Act"]

registry = toolvet.Registry(
    [
        {"name": "senatus_search", "description": "Finds bills.", "inputSchema": QUERY},
        {"name": "senatus_reindex", "description": "For staff only."},
        {"name": "world_inbox", "description": "Reads one member's messages."},
    ],
    profile="platform",
).view(deny=["senatus_reindex"], member_only=["world_*"])


def authorize(headers: dict[str, str]) -> str | None:
    return "demo" if hmac.compare_digest(headers.get("authorization", "").encode(), KEY) else None


def run(tool: toolvet.Tool, arguments: dict[str, Any]) -> list[str]:
    return [bill for bill in BILLS if arguments["query"].lower() in bill.lower()]


app = create_app(registry, run=run, authorize=authorize)

if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(os.environ.get("PORT", "8000")))
