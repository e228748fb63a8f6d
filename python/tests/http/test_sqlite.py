"""A SQLite ledger while its files are read, copied, locked, deleted, replaced or unwritable."""

import contextlib
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import toolvet


def call(client, tool="fake.echo", text=""):
    return client.post("/v1/actions", json={"tool": tool, "args": {"text": text}})


def answered(client, count):
    return [call(client).json()["action"]["id"] for _ in range(count)]


def listed(command, path):
    """The ids that another process finds in a ledger, which must be sound."""
    assert command("verify", path).returncode == 0
    return [line.split()[1] for line in command("list", path).stdout.splitlines()]


def run_sql(path, sql):
    with contextlib.closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


def select(path):
    run_sql(path, "SELECT count(*) FROM records")


def checkpoint(path):
    run_sql(path, "PRAGMA wal_checkpoint(TRUNCATE)")


def vacuum(path):
    run_sql(path, "VACUUM")
    checkpoint(path)


def read_every_file(path):
    for file in path.parent.glob("ledger.db*"):
        file.read_bytes()


def copy_then_read_elsewhere(path):
    shutil.copy(path, path.with_name("backup.db"))
    program = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('SELECT * FROM records')"
    subprocess.run([sys.executable, "-c", program, path], check=True)


LOOKS = [select, checkpoint, vacuum, read_every_file, copy_then_read_elsewhere]


@pytest.mark.parametrize("look", LOOKS)
def test_a_look_from_the_serving_process_loses_nothing(actions, location, command, look):
    ids = answered(actions, 5)
    look(location)
    assert listed(command, location) == ids
    ids += answered(actions, 50)
    assert listed(command, location) == ids


def test_looks_during_writes_from_two_servers_keep_one_chain(
    actions, location, spawn, connect, command
):
    clients, is_done = [actions, connect(spawn(location).url)], threading.Event()

    def keep_looking():
        while not is_done.wait(0.002):
            for look in [select, read_every_file, checkpoint]:
                look(location)

    with ThreadPoolExecutor(9) as threads:
        looker = threads.submit(keep_looking)
        try:
            batches = list(threads.map(lambda client: answered(client, 40), clients * 4))
        finally:
            is_done.set()
        looker.result()
    assert sorted(listed(command, location)) == sorted(id for ids in batches for id in ids)


def test_a_vacuum_that_shrinks_the_file_is_no_loss(ledger, location, probe):
    run_sql(location, "CREATE TABLE scratch AS SELECT zeroblob(100000)")
    probe(ledger, 1)
    run_sql(location, "DROP TABLE scratch")
    vacuum(location)
    probe(ledger, 1)
    assert ledger.verify().records == 2


def replace_with_copy(path):
    os.replace(shutil.copy(path, path.with_name("copy")), path)


def empty(path):
    path.write_bytes(b"")


@pytest.mark.parametrize(
    ("suffixes", "change", "is_recoverable"),
    [
        ([""], Path.unlink, False),
        ([""], replace_with_copy, True),
        ([""], empty, False),
        (["-wal"], Path.unlink, True),
        (["-wal"], replace_with_copy, True),
        (["-wal"], empty, False),
        (["-shm"], Path.unlink, True),
        (["-wal", "-shm"], Path.unlink, True),
    ],
)
def test_a_deleted_or_replaced_file_is_a_503(
    actions, location, command, caplog, suffixes, change, is_recoverable
):
    ids = answered(actions, 3)
    for suffix in suffixes:
        change(Path(f"{location}{suffix}"))
    assert [call(actions).status_code for _ in range(3)] == [503] * 3
    assert len(actions.ran) == 3 and f'ledger "{location}": the ' in caplog.text
    if is_recoverable:
        assert listed(command, location) == ids


def test_a_moved_file_takes_all_its_records_along(actions, location, command, caplog):
    ids = answered(actions, 3)
    moved = location.rename(location.with_name("moved.db"))
    assert call(actions).status_code == 503 and "moved or deleted" in caplog.text
    assert listed(command, moved) == ids


def test_a_file_replaced_before_the_first_write_is_a_503(actions, location):
    location.unlink()
    toolvet.Ledger(location).close()
    assert (call(actions).status_code, actions.ran) == (503, [])


def test_a_file_overwritten_with_an_older_backup_is_refused(ledger, location, probe):
    probe(ledger, 1)
    checkpoint(location)
    backup = location.read_bytes()
    probe(ledger, 300)
    checkpoint(location)
    probe(ledger, 1)
    location.write_bytes(backup)
    with pytest.raises(AssertionError, match="replaced"):
        probe(ledger, 1)


def test_closing_saves_the_records_of_a_deleted_log(actions, ledger, location, command):
    ids = answered(actions, 3)
    os.unlink(f"{location}-wal")
    ledger.close()
    assert listed(command, location) == ids


def test_a_closed_ledger_is_one_whole_file(actions, ledger, location, command):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda _: (call(actions), ledger.actions()), range(40)))
    ledger.close()
    assert os.listdir(location.parent) == ["ledger.db"] and len(listed(command, location)) == 40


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


def test_a_log_left_by_a_crash_is_read_copied_and_continued(spawn, connect, location, command):
    server = spawn(location)
    ids = answered(connect(server.url), 3)
    server.kill()
    server.wait()
    assert os.path.getsize(f"{location}-wal") > 0
    assert command("copy", location, backup := location.with_name("backup.db")).returncode == 0
    assert listed(command, location) == listed(command, backup) == ids
    ids += answered(connect(spawn(location).url), 1)
    assert listed(command, location) == ids
