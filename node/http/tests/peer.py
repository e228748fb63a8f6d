"""Prints what the Python clients make of each call on standard input: `peer.py URL`."""

import json
import sys

import toolvet
from toolvet.http import ActionsClient, PlatformClient

clients, outcomes = {}, []
for api, key, name, arguments in json.load(sys.stdin):
    try:
        if (api, key) not in clients:
            kind = PlatformClient if api == "platform" else ActionsClient
            clients[api, key] = kind(sys.argv[1], api_key=key)
        result = clients[api, key].call(name, arguments)
        outcomes.append(result if api == "platform" else result._asdict())
    except toolvet.ToolvetError as error:
        reply = error.render("mcp", 1)
        outcomes.append([type(error).__name__, str(error), error.to_dict(), reply])
print(json.dumps(outcomes))
