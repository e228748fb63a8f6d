"""A server that writes JSON-RPC by hand, one request at a time. Its arguments name its habits."""

import json
import os
import signal
import sys
import time

HABITS = set(sys.argv[1:])
SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}, "n": {"type": "integer"}}}
TOOLS = [
    {"name": name, "description": "Blåbær", "inputSchema": SCHEMA}
    for name in ("echo", "repeat", "sleep", "exit", "pid")
]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def page(params):
    if "endless" in HABITS:
        return {"tools": TOOLS, "nextCursor": "again"}
    if params.get("cursor") == "":
        return {"tools": TOOLS[2:]}
    return {"tools": TOOLS[:2], "nextCursor": ""}


def call(name, text="", n=0):
    if name == "exit":
        sys.exit(n)
    if name == "sleep":
        time.sleep(n)
    text = {"repeat": lambda: text * n, "pid": lambda: str(os.getpid())}.get(name, lambda: text)()
    return {"content": [{"type": "text", "text": text}]}


def serve(id=None, method=None, params=None, **_):
    params = params or {}
    is_stateless = "io.modelcontextprotocol/protocolVersion" in params.get("_meta", {})
    if id is None or method is None or (method == "tools/list" and "mute" in HABITS):
        return
    if "stateless" in HABITS and not is_stateless:
        send(id=id, error={"code": -32022, "message": "Unsupported protocol version"})
    elif "old" in HABITS and method == "initialize" and params["protocolVersion"] > "2025":
        data = {"supported": ["2024-11-05"]}
        send(id=id, error={"code": -32602, "message": "Unsupported protocol version", "data": data})
    elif "old" in HABITS and is_stateless:
        send(id=id, error={"code": -32600, "message": "Not initialized"})
    elif method == "tools/list":
        send(id=id, result=page(params))
    elif method == "tools/call":
        send(id=id, result=call(params["name"], **params.get("arguments", {})))
        if "restless" in HABITS:
            send(method="notifications/tools/list_changed")
    else:
        send(id=id, result={})


# Python's own handler misses a signal that comes just before a blocking call.
signal.signal(signal.SIGINT, signal.SIG_DFL)
if "noisy" in HABITS:
    sys.stdout.reconfigure(newline="\r\n")
    sys.stdout.buffer.write(b"Starting \xff\n")
    print("a word on standard error", file=sys.stderr, flush=True)
if "stubborn" in HABITS:
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1):
        signal.signal(number, lambda number, _: send(method="signal", params={"number": number}))
for line in sys.stdin:
    serve(**json.loads(line))
while "stubborn" in HABITS:
    time.sleep(60)
