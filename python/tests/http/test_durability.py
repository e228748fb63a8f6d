import contextlib
import itertools
import os
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
import toolvet


def call(client, tool, text=""):
    return client.post("/v1/actions", json={"tool": tool, "args": {"text": text}})


def action_of(response):
    return response.json().get("error", response.json())["action"]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_kill_9_loses_no_answered_action(spawn, connect, tmp_path, command):
    path, runs, answered = tmp_path / "ledger.db", tmp_path / "runs", []

    def write(client):
        with contextlib.suppress(httpx.TransportError):
            for tool in itertools.cycle(["fake.echo", "fake.ecko", "fake.echo"]):
                answered.append(action_of(call(client, tool)))

    for turn in range(6):
        servers = [spawn(path, runs), spawn(path, runs)]
        clients = [connect(server.url) for server in servers]
        with ThreadPoolExecutor(16) as threads:
            writers = [threads.submit(write, clients[number % 2]) for number in range(16)]
            try:
                for server in servers:
                    enough = len(answered) + 60 + 7 * turn
                    wait_until(lambda enough=enough: len(answered) > enough)
                    server.kill()
            finally:
                for server in servers:
                    server.kill()
                    server.wait()
        assert [writer.result() for writer in writers] == [None] * 16
        assert command("verify", path).returncode == 0

    recorded = {action.id: action for action in toolvet.Ledger(path).actions()}
    assert [recorded[action["id"]] for action in answered] == [
        {**action, "digest": None} for action in answered
    ]
    allowed = [action for action in recorded.values() if action.status != "denied"]
    assert len(runs.read_text().splitlines()) <= len(allowed)


def test_an_action_cut_off_by_a_crash_is_unfinished(spawn, connect, tmp_path):
    path, runs = tmp_path / "ledger.db", tmp_path / "runs"
    server = spawn(path, runs)
    with ThreadPoolExecutor() as threads:
        threads.submit(call, connect(server.url), "fake.hang")
        wait_until(runs.exists)
        server.kill()
    (action,) = connect(spawn(path).url).get("/v1/actions").json()["data"]
    assert (action["tool"], action["status"]) == ("fake.hang", "unfinished")
    assert (action["state"], action["sealed_at"]) == ("allowed", None)


@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's files")
def test_a_full_disk_runs_nothing_and_loses_nothing(spawn, connect, tmp_path):
    path, runs = tmp_path / "ledger.db", tmp_path / "runs"
    server = spawn(path, runs)
    client = connect(server.url)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (200_000, resource.RLIM_INFINITY))
    responses = [call(client, "fake.echo", str(number)) for number in range(30)]
    assert (responses[0].status_code, responses[-1].status_code) == (200, 503)
    assert responses[-1].json()["error"]["code"] == "ledger_unavailable"
    assert str(tmp_path) not in responses[-1].text
    assert call(client, "fake.ecko").status_code == 503

    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    responses.append(call(client, "fake.echo", "after"))
    server.kill()
    assert f'ledger "{path}": the disk' in server.communicate()[1]

    passed = [response.json() for response in responses if response.status_code != 503]
    assert runs.read_text().split() == [body["result"]["text"] for body in passed]
    assert passed[-1]["result"] == {"text": "after"}
    with toolvet.Ledger(path) as ledger:
        assert ledger.actions() == [{**body["action"], "digest": None} for body in passed]
        assert ledger.verify().records > len(passed)


def test_a_tool_that_has_run_is_not_reported_as_unrun(api, sample, ledger, caplog):
    response = call(api(sample.ACTIONS, run=lambda *_: ledger.close() or "paid"), "fake.echo")
    assert (response.status_code, response.json()["result"]) == (200, "paid")
    assert action_of(response)["status"] == "unfinished"
    assert toolvet.Ledger(ledger.path).actions()[0].status == "unfinished"
    assert "it is closed" in caplog.text


READ_ONLY = """
import os, sys, toolvet
if os.geteuid() == 0:  # Root may write to any file.
    os.setuid(65534)
print(toolvet.Ledger(sys.argv[1], read_only=True).verify().records)
try:
    toolvet.Ledger(sys.argv[1])
except toolvet.LedgerError as error:
    print(error)
"""


@pytest.mark.parametrize("folder_mode", [0o777, 0o555])
def test_a_read_only_file_is_read_but_not_written(api, sample, folder_mode):
    with tempfile.TemporaryDirectory(suffix=" ?#%41") as folder:
        path = Path(folder, "ledger.db")
        with toolvet.Ledger(path) as ledger:
            call(api(sample.ACTIONS, ledger=ledger), "fake.echo")
        before = path.read_bytes()
        path.chmod(0o444)
        path.parent.chmod(folder_mode)
        program = [sys.executable, "-c", READ_ONLY, path]
        lines = subprocess.check_output(program, text=True).splitlines()
        assert lines == ["2", f'ledger "{path}": the file, or its folder, is read-only']
        assert (path.read_bytes(), os.listdir(folder)) == (before, ["ledger.db"])


def test_waiting_for_the_file_does_not_block_the_loop(spawn, connect, tmp_path):
    path = tmp_path / "ledger.db"
    client = connect(spawn(path).url)
    other = sqlite3.connect(path, isolation_level=None)
    with contextlib.closing(other), ThreadPoolExecutor(8) as threads:
        other.execute("BEGIN IMMEDIATE")
        calls = [threads.submit(call, client, "fake.echo") for _ in range(8)]
        assert all(client.get("/v1/actions").json()["data"] == [] for _ in range(10))
        assert not any(waiting.done() for waiting in calls)
        other.execute("ROLLBACK")
        assert [waiting.result().status_code for waiting in calls] == [200] * 8
