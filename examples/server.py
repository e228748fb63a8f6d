"""A small MCP server with no checks, to try `toolvet proxy` on. It offers tools.json."""

import json
import sys
from pathlib import Path

CATALOG = json.loads(Path(__file__).with_name("tools.json").read_bytes())


def answer(method, params):
    if method == "initialize":
        about = {"name": "example", "version": "1"}
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        return CATALOG
    if method == "tools/call":
        text = f"Ran {params['name']}."
        return {
            "content": [{"type": "text", "text": text}],
            "structuredContent": {"temperature": 4},
        }
    return {}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = answer(request["method"], request.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
