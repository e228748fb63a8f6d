"""Calls actions_server.py: `API_KEY=... python actions_client.py`."""

import os

import toolvet
from toolvet.http import ActionsClient

url = f"http://127.0.0.1:{os.environ.get('PORT', '8000')}"
with ActionsClient(url, api_key=os.environ["API_KEY"]) as client:
    action, result = client.call("fake.echo", {"text": "hi"})
    print(action.status, result["echo"])
    try:
        client.call("fake.ecko", {"text": "hi"})
    except toolvet.InvalidRequestError as error:
        print(error.code, error.action and error.action.status, error.hint)
