"""Calls platform_server.py: `API_KEY=... python platform_client.py`."""

import os

import toolvet
from toolvet.http import PlatformClient

url = f"http://127.0.0.1:{os.environ.get('PORT', '8000')}"
with PlatformClient(url, api_key=os.environ["API_KEY"], tools=["senatus_search"]) as client:
    print(client.call("senatus_search", {"query": "postal"})[0])
    try:
        client.call("senatus-search", {"query": "postal"})
    except toolvet.InvalidRequestError as error:
        print(error.code, error.hint)
