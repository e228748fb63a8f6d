"""A PostgreSQL ledger while its server restarts, hangs or refuses."""

import contextlib
import itertools
import select
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import toolvet

pytestmark = pytest.mark.parametrize("store", ["postgres"])


def call(client, text=""):
    return client.post("/v1/actions", json={"tool": "fake.echo", "args": {"text": text}})


@pytest.fixture
def relay(postgres, location):
    """A TCP relay to the server, at `url`. It passes on no reply while `is_mute`. When a request
    contains `trigger`, it mutes itself or cuts the connection, as `fault` says."""
    listener = socket.create_server(("127.0.0.1", 0))
    url = location.replace(f":{postgres.port}/", f":{listener.getsockname()[1]}/")
    relay = SimpleNamespace(url=f"{url}?sslmode=disable", trigger=None, fault=None, is_mute=False)
    sockets = []

    def forward(client, server):
        with contextlib.suppress(OSError, ValueError):
            while True:
                source = select.select([client, server], [], [])[0][0]
                data = source.recv(1 << 16)
                if not data and relay.is_mute:
                    return  # A host that has vanished does not close its connections.
                if source is client and relay.trigger and relay.trigger in data:
                    relay.trigger, relay.is_mute = None, relay.fault == "mute"
                    if relay.fault == "cut":
                        server.sendall(data)
                        server.recv(1 << 16)
                        break
                if not data:
                    break
                if source is client or not relay.is_mute:
                    (server if source is client else client).sendall(data)
        client.close()
        server.close()

    def accept():
        with contextlib.suppress(OSError):
            while True:
                pair = listener.accept()[0], socket.create_connection(("127.0.0.1", postgres.port))
                sockets.extend(pair)
                threading.Thread(target=forward, args=pair, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    yield relay
    listener.shutdown(socket.SHUT_RDWR)
    for each in [listener, *sockets]:
        each.close()


@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_a_restart_under_load_loses_no_answered_action(
    postgres, location, spawn, connect, wait_until, tmp_path, mode
):
    # With this default, a crash would lose the last commits unless the ledger overrode it.
    postgres.sql(location, f"ALTER DATABASE {location.split('/')[-1]} SET synchronous_commit = off")
    runs, texts, is_done = tmp_path / "runs", itertools.count(), threading.Event()
    servers, answered, refused = [spawn(location, runs), spawn(location, runs)], {}, []

    def write(client):
        while not is_done.is_set():
            response = call(client, text := str(next(texts)))
            if response.status_code == 200:
                answered[text] = response.json()["action"]
            else:
                refused.append((response.status_code, response.json()["error"]["code"]))
                is_done.wait(0.05)

    with ThreadPoolExecutor(16) as threads:
        writers = [threads.submit(write, connect(server.url)) for server in servers * 8]
        try:
            wait_until(lambda: len(answered) > 100)
            with postgres.stopped(mode):
                wait_until(lambda: len(refused) > 16)
                enough = len(answered) + 100
            wait_until(lambda: len(answered) > enough)
        finally:
            is_done.set()
    assert [writer.result() for writer in writers] == [None] * 16
    assert set(refused) == {(503, "ledger_unavailable")}
    assert sorted(runs.read_text().split()) == sorted(answered)
    with toolvet.Ledger(location) as ledger:
        recorded = {action.id: action.status for action in ledger.actions()}
        # An answer says `unfinished` if the commit of the action's end was not confirmed.
        for action in answered.values():
            assert recorded[action["id"]] in (action["status"], "executed")
        assert ledger.verify().records > len(answered)


def test_a_restart_between_requests_goes_unnoticed(postgres, actions):
    assert call(actions).status_code == 200
    with postgres.stopped("fast"):
        pass
    assert call(actions).status_code == 200


@pytest.mark.parametrize(
    ("trigger", "fault", "statuses"),
    [
        (b"COMMIT\0", "cut", ["executed", "unfinished", "executed"]),
        (b"COMMIT\0", "mute", ["executed", "unfinished", "executed"]),
        (b"INSERT", "cut", ["executed", "executed"]),
        (b"BEGIN", "mute", ["executed", "executed"]),
    ],
)
def test_a_write_that_is_not_confirmed_runs_nothing(api, sample, relay, trigger, fault, statuses):
    with toolvet.Ledger(relay.url) as ledger:
        actions = api(sample.ACTIONS, ledger=ledger)
        assert call(actions).status_code == 200
        relay.trigger, relay.fault = trigger, fault
        assert (call(actions).status_code, len(actions.ran)) == (503, 1)
        # After a mute BEGIN, the lost session holds the lock until the server ends that session.
        relay.is_mute = False
        assert call(actions).status_code == 200
        assert [action.status for action in ledger.actions()] == statuses
        assert ledger.verify().records == len(statuses) + 2


def test_a_server_that_hangs_is_passed_over(postgres, location, relay):
    relay.is_mute = True
    with pytest.raises(toolvet.LedgerError, match="no connection was made within 1 seconds"):
        toolvet.Ledger(f"{relay.url}&connect_timeout=1")
    head, _, database = relay.url.rpartition("/")
    both = f"{head},127.0.0.1:{postgres.port}/{database}&connect_timeout=1"
    assert toolvet.Ledger(both).verify().records == 0


def test_hosts_that_create_the_tables_together_keep_one_chain(location, probe):
    barrier = threading.Barrier(8, timeout=30)

    def open_and_write(_):
        barrier.wait()
        with toolvet.Ledger(location) as ledger:
            probe(ledger, 5)

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(open_and_write, range(8)))
    assert toolvet.Ledger(location).verify().records == 40


def test_a_role_needs_only_select_and_insert(postgres, location, probe):
    role = location.split("/")[-1]
    url = f"postgresql://{role}:pw@{location.split('@')[1]}"
    postgres.sql(location, f"CREATE ROLE {role} LOGIN PASSWORD 'pw'")
    postgres.sql(location, "REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    with pytest.raises(toolvet.LedgerError, match="cannot be created.*permission denied"):
        toolvet.Ledger(url)
    toolvet.Ledger(location).close()
    postgres.sql(location, f"GRANT SELECT ON toolvet_ledger, toolvet_records TO {role}")
    assert toolvet.Ledger(url, read_only=True).actions() == []
    with pytest.raises(toolvet.LedgerError, match="no permission to insert"):
        toolvet.Ledger(url)
    postgres.sql(location, f"GRANT INSERT ON toolvet_records TO {role}")
    probe(toolvet.Ledger(url), 2)
    assert toolvet.Ledger(url).verify().records == 2


def test_each_schema_has_its_own_ledger(postgres, location, ledger, probe):
    postgres.sql(location, "CREATE SCHEMA audit")
    probe(toolvet.Ledger(f"{location}?options=-csearch_path%3Daudit"), 1)
    assert postgres.sql(location, "SELECT caller FROM audit.toolvet_records") == "alice"
    assert ledger.actions() == []


def test_a_stricter_default_isolation_does_no_harm(location, probe):
    url = f"{location}?options=-cdefault_transaction_isolation%3Dserializable"
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: probe(toolvet.Ledger(url), 30), range(4)))
    assert toolvet.Ledger(url).verify().records == 120


@pytest.mark.parametrize("sql", ["UPDATE {} SET tool = ''", "DELETE FROM {}", "TRUNCATE {}"])
def test_the_table_itself_refuses_changes(postgres, location, ledger, sql):
    with pytest.raises(AssertionError, match="the ledger is append-only"):
        postgres.sql(location, sql.format("toolvet_records"))


def test_a_dropped_ledger_is_a_503_and_is_not_created_again(postgres, location, actions):
    assert call(actions).status_code == 200
    postgres.sql(location, "DROP TABLE toolvet_records, toolvet_ledger")
    assert [call(actions).status_code for _ in range(2)] == [503, 503]
    with pytest.raises(toolvet.LedgerError, match="has no toolvet ledger"):
        toolvet.Ledger(location, read_only=True)


def test_a_newer_or_foreign_table_is_refused_untouched(postgres, location, ledger):
    postgres.sql(location, "UPDATE toolvet_ledger SET version = 2")
    with pytest.raises(toolvet.LedgerError, match="version 2.*upgrade toolvet"):
        toolvet.Ledger(location)
    postgres.sql(location, "DROP TABLE toolvet_ledger")
    with pytest.raises(toolvet.LedgerError, match="toolvet_records.* already exists"):
        toolvet.Ledger(location)
    assert postgres.sql(location, "SELECT to_regclass('toolvet_ledger')") == ""


def test_a_database_that_cannot_hold_every_name_is_refused(postgres, location):
    postgres.sql(location, "CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0")
    with pytest.raises(toolvet.LedgerError, match="must be UTF8"):
        toolvet.Ledger(location.rpartition("/")[0] + "/latin")
