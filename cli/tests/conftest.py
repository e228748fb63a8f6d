"""The tests here run the command: as the binary, and as the Python package ships it."""

import os
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
BINARY = Path(os.environ.get("CARGO_TARGET_DIR", HERE.parents[1] / "target"), "debug", "toolvet")


@pytest.fixture
def binary():
    return [str(BINARY)]


@pytest.fixture(params=["binary", "package"])
def toolvet(request, binary):
    return binary if request.param == "binary" else [sys.executable, "-m", "toolvet"]


@pytest.fixture
def servers(tmp_path):
    """The command of each server, by its name."""
    published = str(HERE / "node_modules/@modelcontextprotocol/server-{}/dist/index.js")
    return {
        "plain": [sys.executable, str(HERE / "servers/plain.py")],
        "sdk": [sys.executable, str(HERE / "servers/sdk.py")],
        "filesystem": ["node", published.format("filesystem"), str(tmp_path)],
        "everything": ["node", published.format("everything")],
    }
