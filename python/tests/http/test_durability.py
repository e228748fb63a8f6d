"""What both stores promise when servers share a ledger, and when they are killed."""

import contextlib
import itertools
import secrets
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import toolvet

pytestmark = pytest.mark.parametrize("store", ["sqlite", "postgres"])


def call(client, tool, text=""):
    return client.post("/v1/actions", json={"tool": tool, "args": {"text": text}})


def action_of(response):
    return response.json().get("error", response.json())["action"]


def test_kill_9_loses_no_answered_action(spawn, connect, location, tmp_path, command, wait_until):
    runs, answered = tmp_path / "runs", []

    def write(client):
        with contextlib.suppress(httpx.TransportError):
            for tool in itertools.cycle(["fake.echo", "fake.ecko", "fake.echo"]):
                answered.append(action_of(call(client, tool)))

    for turn in range(6):
        servers = [spawn(location, runs), spawn(location, runs)]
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
        assert command("verify", location).returncode == 0

    recorded = {action.id: action for action in toolvet.Ledger(location).actions()}
    assert [recorded[action["id"]] for action in answered] == [
        {**action, "digest": None} for action in answered
    ]
    allowed = [action for action in recorded.values() if action.status != "denied"]
    assert len(runs.read_text().splitlines()) <= len(allowed)


def test_an_action_cut_off_by_a_crash_is_unfinished(spawn, connect, location, tmp_path, wait_until):
    runs = tmp_path / "runs"
    server = spawn(location, runs)
    with ThreadPoolExecutor() as threads:
        threads.submit(call, connect(server.url), "fake.hang")
        wait_until(runs.exists)
        server.kill()
    (action,) = connect(spawn(location).url).get("/v1/actions").json()["data"]
    assert (action["tool"], action["status"]) == ("fake.hang", "unfinished")
    assert (action["state"], action["sealed_at"]) == ("allowed", None)


def test_a_tool_that_has_run_is_not_reported_as_unrun(api, sample, ledger, location, caplog):
    response = call(api(sample.ACTIONS, run=lambda *_: ledger.close() or "paid"), "fake.echo")
    assert (response.status_code, response.json()["result"]) == (200, "paid")
    assert action_of(response)["status"] == "unfinished"
    assert toolvet.Ledger(location).actions()[0].status == "unfinished"
    assert "it is closed" in caplog.text


def test_an_action_written_by_one_server_is_read_from_another(spawn, connect, location):
    first, second = (connect(spawn(location).url) for _ in range(2))
    actions = [action_of(call(client, "fake.echo")) for client in (first, second)]
    assert second.get(f"/v1/actions/{actions[0]['id']}").json() == actions[0]
    assert first.get("/v1/actions").json()["data"] == actions[::-1]


def test_any_text_is_recorded_as_it_is(api, sample, ledger):
    long = secrets.token_hex(5000)
    texts = [
        "a\0b",
        "a\x010b",
        "a\x01",
        "\x01\0\x011",
        "'); --",
        '{"\\",NULL}',
        "NULL",
        "\U0001f600",
    ]
    callers = [*texts, long, long + "a"]
    actions = api(sample.ACTIONS, authorize=lambda headers: callers[int(headers["caller"])])
    for number, caller in enumerate(callers):
        actions.headers["caller"] = str(number)
        action = action_of(call(actions, caller[:100]))
        page = actions.get("/v1/actions", params={"tool": action["tool"]}).json()
        assert (action["caller"], page["data"]) == (caller, [action])
    assert actions.get("/v1/actions/a%00").status_code == 404
    assert [action.caller for action in ledger.actions()] == callers
    assert ledger.verify().records == len(callers)
