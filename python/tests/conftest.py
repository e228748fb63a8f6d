import json
import re
import sys
import warnings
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


@pytest.fixture(scope="session")
def corpus():
    """Each catalog of the public corpus, as its registry and its calls."""
    folder = ROOT.parent / "shared" / "corpus"
    if not folder.is_dir():
        pytest.skip("there is no corpus at ../shared/corpus")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", toolvet.DisabledToolWarning)
        paths = folder.glob("catalogs/*.json")
        catalogs = {
            path.stem: (toolvet.Registry.from_file(path, undeclared="allow"), []) for path in paths
        }
    for path in folder.glob("calls/*.jsonl"):
        for call in map(json.loads, path.read_bytes().splitlines()):
            catalogs[call["catalog"]][1].append(call)
    assert sum(len(calls) for _, calls in catalogs.values()) == 18_661
    return list(catalogs.values())


@pytest.fixture
def peak_memory():
    """Reads a running process's peak. `ru_maxrss` will not do: a child's starts at its parent's."""
    if sys.platform != "linux":
        pytest.skip("the peak is read from /proc")

    def read(process):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1])

    return read
