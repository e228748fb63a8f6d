"""A ledger and an app in the child of a `fork`."""

import asyncio
import contextlib
import multiprocessing
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import toolvet
from toolvet.http import create_app

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
on_both_stores = pytest.mark.parametrize("store", ["sqlite", "postgres"])
FORK = multiprocessing.get_context("fork")


def start(work):
    child = FORK.Process(target=work)
    child.start()
    return child


def succeeds(child):
    """Waits for the child, and kills it if it hangs."""
    child.join(30)
    child.kill()
    return child.exitcode == 0


@on_both_stores
def test_forked_workers_share_a_ledger_that_is_in_use(ledger, location, probe):
    started, closed = FORK.Barrier(4, timeout=60), FORK.Event()

    def work():
        probe(ledger, 20)
        started.wait()
        closed.wait(60)
        probe(ledger, 20)

    probe(ledger, 1)
    workers = [start(work) for _ in range(3)]
    started.wait()
    # If the workers held no locks of their own, this would delete SQLite's log under them.
    ledger.close()
    closed.set()
    assert [succeeds(worker) for worker in workers] == [True] * 3
    with toolvet.Ledger(location) as reopened:
        assert reopened.verify().records == len({a.id for a in reopened.actions()}) == 121


@on_both_stores
@pytest.mark.parametrize("reopens", [False, True])
def test_a_child_forked_during_writes_can_write(ledger, location, probe, reopens):
    is_done = threading.Event()

    def keep_writing():
        count = 0
        while not is_done.wait(0.001):
            probe(ledger, 5)
            ledger.actions(limit=1)
            count += 5
        return count

    def work():
        with toolvet.Ledger(location) if reopens else ledger as own:
            probe(own, 3)

    with ThreadPoolExecutor(4) as threads:
        writers = [threads.submit(keep_writing) for _ in range(4)]
        try:
            assert all(succeeds(start(work)) for _ in range(15))
        finally:
            is_done.set()
    assert ledger.verify().records == 15 * 3 + sum(writer.result() for writer in writers)


def test_a_fork_does_not_wait_for_a_writer_that_waits_for_a_lock(tmp_path, probe):
    ledger = toolvet.Ledger(tmp_path / "ledger.db")
    other = sqlite3.connect(ledger.path, isolation_level=None)
    with ledger, contextlib.closing(other), ThreadPoolExecutor() as threads:
        other.execute("BEGIN IMMEDIATE")
        writer = threads.submit(probe, ledger, 1)
        time.sleep(0.2)
        child = start(lambda: probe(ledger, 1))
        assert not writer.done()
        other.execute("ROLLBACK")
        assert succeeds(child) and writer.result() is None
        assert ledger.verify().records == 2


@on_both_stores
def test_an_app_that_has_served_also_serves_in_a_child(sample, ledger):
    app = create_app(sample.ACTIONS, run=sample.run, authorize=lambda _: "alice", ledger=ledger)

    async def serve_one():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
            response = await client.post("http://127.0.0.1/v1/actions", json={"tool": "fake.echo"})
        assert response.status_code == 200

    asyncio.run(serve_one())
    assert succeeds(start(lambda: asyncio.run(serve_one())))
    asyncio.run(serve_one())
    assert [action.status for action in ledger.actions()] == ["executed"] * 3
