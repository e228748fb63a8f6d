"""Runs each server here with its clients, and holds the manual's code to these files."""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    ("api", "expected"),
    [
        ("platform", 'Postal Reform Act\nunknown_tool Did you mean "senatus_search"?'),
        ("actions", 'executed hi\ntool_unknown denied Did you mean "fake.echo"?'),
    ],
)
def test_a_server_and_its_clients(tmp_path, api, expected):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    env = {**os.environ, "API_KEY": "demo-key", "PORT": str(port)}
    options = {"cwd": tmp_path, "env": env, "text": True}
    line = [sys.executable, HERE / f"{api}_server.py"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, **options) as server:
        try:
            assert any(f"running on http://127.0.0.1:{port}" in line for line in server.stderr)
            for program, kind in [(sys.executable, "py"), ("node", "mjs")]:
                client = [program, HERE / f"{api}_client.{kind}"]
                assert subprocess.check_output(client, **options).startswith(expected)
        finally:
            server.terminate()
    if api == "actions":
        verdict = subprocess.check_output(["toolvet", "ledger", "verify", "ledger.db"], **options)
        assert verdict.startswith("6 sound records")


def test_the_manual_quotes_these_files():
    manual = (HERE.parents[1] / "docs" / "http.md").read_text()
    examples = [path.read_text() for path in HERE.glob("*_*.*")]
    blocks = re.findall(r"```(?:python|js)\n(.*?)```", manual, re.DOTALL)
    assert len(blocks) >= 3
    for block in blocks:
        assert any(block in example for example in examples), block
