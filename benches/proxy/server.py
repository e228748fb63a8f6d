"""An MCP server that does as little as one can, so that a proxy's share of a call stands out."""

import json
import sys

PROPERTIES = {"text": {"type": "string"}, "times": {"type": "integer", "minimum": 1}}
SCHEMA = {"type": "object", "properties": PROPERTIES, "required": ["text"]}
TOOLS = [{"name": f"repeat_{number}", "inputSchema": SCHEMA} for number in range(20)]


def answer(method, params):
    if method == "initialize":
        info = {"name": "repeat", "version": "1"}
        version = params["protocolVersion"]
        return {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": info}
    if method == "tools/call":
        arguments = params["arguments"]
        return {"content": [{"type": "text", "text": arguments["text"] * arguments["times"]}]}
    return {"tools": TOOLS} if method == "tools/list" else {}


for request in map(json.loads, sys.stdin.buffer):
    if "id" in request:
        result = answer(request["method"], request.get("params"))
        response = {"jsonrpc": "2.0", "id": request["id"], "result": result}
        sys.stdout.buffer.write(json.dumps(response).encode() + b"\n")
        sys.stdout.buffer.flush()
