"""A SQLite ledger while other code reads, copies, deletes or replaces its files."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import toolvet


@pytest.fixture
def location(tmp_path):
    return tmp_path / "ledger.db"


def call(client):
    return client.post("/v1/actions", json={"tool": "fake.echo"})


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
    ids += listed(command, location)[5:] + answered(actions, 50)
    assert listed(command, location) == ids and len(ids) == 55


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
