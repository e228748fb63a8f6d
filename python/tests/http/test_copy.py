"""`toolvet ledger copy`, into each store and out of it."""

import contextlib
import hashlib
import json
import os
import pty
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import toolvet

pytestmark = pytest.mark.parametrize("store", ["sqlite", "postgres"])
FIXTURES = Path(__file__).parents[3] / "gateway" / "tests" / "fixtures"
HEAD = (FIXTURES / "v1.head").read_text().strip()


@pytest.fixture
def source(tmp_path):
    return shutil.copy(FIXTURES / "v1.db", tmp_path / "source.db")


def test_a_copy_and_its_copy_keep_the_head(command, source, location, tmp_path, probe):
    back = tmp_path / "back.db"
    for route in [(source, location), (location, back)]:
        result = command("copy", *route)
        assert (result.stdout, result.stderr) == (f"copied 8 records, head {HEAD}\n", "")
    assert command("list", back, "--json").stdout == command("list", source, "--json").stdout
    assert source.read_bytes() == (FIXTURES / "v1.db").read_bytes()
    assert list(tmp_path.glob("*.db-*")) == []
    with toolvet.Ledger(location) as ledger:
        probe(ledger, 1)
        assert ledger.verify(HEAD).records == 9


def test_a_target_that_is_not_empty_is_refused(command, source, ledger, location, probe):
    probe(ledger, 1)
    before = ledger.verify()
    for origin in [source, location]:
        result = command("copy", origin, location)
        assert result.returncode == 2 and "not empty" in result.stderr
    assert ledger.verify() == before


def test_a_broken_or_missing_source_is_not_copied(command, source, location, tmp_path):
    assert command("copy", tmp_path / "absent.db", location).returncode == 2
    assert command("verify", location).returncode == 2
    with contextlib.closing(sqlite3.connect(source)) as database:
        database.executescript("DROP TRIGGER no_delete; DELETE FROM records WHERE seq = 7")
    result = command("copy", source, location)
    assert result.stdout == "broken: record 7 is missing\nnothing was copied\n"
    assert (result.returncode, toolvet.Ledger(location).verify().records) == (1, 0)


def test_a_copy_made_during_writes_is_a_prefix(command, ledger, location, tmp_path, probe):
    is_done = threading.Event()

    def keep_writing():
        while not is_done.is_set():
            probe(ledger, 1)

    probe(ledger, 10)
    with ThreadPoolExecutor(4) as threads:
        writers = [threads.submit(keep_writing) for _ in range(4)]
        result = command("copy", location, tmp_path / "backup.db")
        is_done.set()
    assert (result.returncode, [writer.result() for writer in writers]) == (0, [None] * 4)
    backup = toolvet.Ledger(tmp_path / "backup.db").verify()
    assert 10 <= backup.records <= ledger.verify(backup.head).records


def on_terminal(*arguments):
    """What `toolvet ledger` writes to standard error when that is a terminal."""
    screen, terminal = pty.openpty()
    line = [sys.executable, "-m", "toolvet", "ledger", *map(str, arguments)]
    subprocess.run(line, stderr=terminal, env={**os.environ, "TERM": "xterm"}, check=True)
    os.write(terminal, b"\n")
    with open(screen, "rb", buffering=0) as screen, open(terminal):
        return screen.read(1 << 16).decode()


def test_a_terminal_shows_progress(source, location):
    assert "8/8 records" in on_terminal("copy", source, location)
    assert "8/8 records" in on_terminal("verify", location)


def write_chain(path, tools):
    """Writes a denied action for each tool's name, with its `seq` as its id. Returns the head."""
    toolvet.Ledger(path).close()
    head = bytes(32)
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        for seq, tool in enumerate(tools, 1):
            fields = ["2027-01-02T00:00:00.000Z", str(seq), "denied", "alice", tool, *"abcd"]
            texts = b"".join(len(field).to_bytes(8, "big") + field.encode() for field in fields)
            head = hashlib.sha256(head + seq.to_bytes(8, "big") + texts).digest()
            database.execute(f"INSERT INTO records VALUES (?{', ?' * 10})", [seq, *fields, head])
    return head.hex()


def test_a_ledger_of_many_pages(command, location, tmp_path):
    source, count = tmp_path / "source.db", 60_010
    rare = {3, 10_000, 10_001, 50_001, 50_002, count}
    tools = ["rare" if seq in rare else "usual" for seq in range(1, count + 1)]
    head = write_chain(source, tools)
    assert command("copy", source, location).stdout == f"copied {count} records, head {head}\n"
    assert json.loads(command("verify", location, "--json").stdout)["head"] == head
    with toolvet.Ledger(location, read_only=True) as ledger:

        def found(**filters):
            return [int(action.id) for action in ledger.actions(**filters)]

        assert found(tool="rare") == sorted(rare)
        assert found(tool="rare", newest_first=True) == sorted(rare, reverse=True)
        assert found(starting_after="2", limit=20_001) == list(range(3, 20_004))
        assert found(starting_after="10002", newest_first=True) == list(range(10_001, 0, -1))
