import json
from pathlib import Path

import pytest
import toolvet

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def example_tools():
    return json.loads((ROOT / "examples" / "tools.json").read_bytes())["tools"]


@pytest.fixture
def example(example_tools):
    return toolvet.Registry(example_tools)
