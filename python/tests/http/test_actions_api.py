import json
import re

import pytest
import toolvet

pytestmark = pytest.mark.parametrize("store", ["sqlite", "postgres"])
ACTIONS = "/v1/actions"
ULID = "[0-7][0-9a-hjkmnp-tv-z]{25}"
LOOK_ALIKE = "fake.ech\u043e"


def call(client, tool, args=None):
    return client.post(ACTIONS, json={"tool": tool, "args": {} if args is None else args})


def error_of(response, status, code, param=None, type="invalid_request_error"):
    assert response.headers["content-type"] == "application/json"
    error = response.json()["error"]
    assert list(error)[:6] == ["type", "code", "message", "param", "request_id", "doc_url"]
    assert (response.status_code, error["type"], error["code"]) == (status, type, code)
    assert error["param"] == param
    assert re.fullmatch(f"req_{ULID}", error["request_id"])
    assert error["request_id"] == response.headers["x-request-id"]
    assert error["doc_url"] == f"https://docs.example/errors/{code}"
    assert error["hint"] and {"suggestions", "issues"} <= error.keys()
    return error


def test_an_accepted_call_is_sealed_as_executed(actions, ledger):
    body = call(actions, "fake.echo", {"text": "hi", "n": -(2**70)}).json()
    assert list(body) == ["action", "result"]
    assert body["result"] == {"text": "hi", "n": -(2**70)}
    assert body["action"]["states"] == ["evaluated", "allowed", "executed", "sealed"]
    assert (body["action"]["state"], body["action"]["status"]) == ("sealed", "executed")
    assert ledger.actions() == [{**body["action"], "digest": None}]


def test_a_call_is_recorded_before_it_runs(api, sample, ledger):
    actions = api(sample.ACTIONS, run=lambda *_: [a.status for a in ledger.actions()])
    assert call(actions, "fake.echo").json()["result"] == ["unfinished"]


def test_a_name_is_split_at_its_first_dot(api):
    servers = {"bank": [{"name": "v2.quote"}]}
    registry = toolvet.Registry.from_servers(servers, profile="actions")
    actions = api(registry, run=lambda tool, _: [tool.server, tool.local_name])
    assert call(actions, "bank.v2.quote").json()["result"] == ["bank", "v2.quote"]


def test_args_may_be_left_out(actions):
    assert actions.post(ACTIONS, json={"tool": "fake.echo"}).json()["result"] == {}


@pytest.mark.parametrize("name", ["fake.ecko", "nobody.echo", "echo", "a b", "a" * 200, LOOK_ALIKE])
def test_an_unknown_name_is_refused_and_recorded(actions, ledger, name):
    error = error_of(call(actions, name), 404, "tool_unknown")
    name = name.replace(" b", " ...")  # What follows a blank may be a value.
    shown = name.replace("\u043e", r"\u{43e}")
    assert error["message"] == (
        f'No tool named "{shown}". Tools look like "connector.tool", for example "fake.echo".'
    )
    action = error["action"]
    assert re.fullmatch(f"act_{ULID}", action["id"])
    assert (action["object"], action["tool"]) == ("action", name)
    assert (action["state"], action["status"]) == ("sealed", "denied")
    assert action["states"] == ["evaluated", "denied", "sealed"]
    assert (action["decision"]["source"], action["decision"]["code"]) == ("builtin", "tool_unknown")
    assert action["request_id"] == error["request_id"]
    assert ledger.actions() == [{**action, "digest": None}]
    assert actions.ran == []


def test_a_refusal_stays_after_the_name_is_corrected(actions):
    denied = call(actions, "fake.ecko").json()["error"]["action"]
    executed = call(actions, "fake.echo").json()["action"]
    assert actions.get(ACTIONS).json()["data"] == [executed, denied]
    assert actions.get(f"{ACTIONS}/{denied['id']}").json() == denied


@pytest.mark.parametrize(
    ("body", "param"),
    [
        (b'{"tool": "", "args": {}}', "tool"),
        (b'{"tool": "%s", "args": {}}' % (b"a" * 201), "tool"),
        (('{"tool": "%s"}' % ("é" * 101)).encode(), "tool"),
        (b'{"tool": "fake.\xff", "args": {}}', "tool"),
        (rb'{"tool": "fake.\ud800", "args": {}}', "tool"),
        (b'{"tool": "fake.echo", "tool": "bank.pay"}', "tool"),
        (b'{"args": {}}', "tool"),
        (b'{"tool": "fake.echo", "arguments": {}}', "arguments"),
        (b'{"tool": "fake.echo", "args": "{}"}', "args"),
        (b'{"tool": "fake.echo", "args": null}', "args"),
        (b'{"tool": "fake.echo", "args": {"text": "a", "text": "b"}}', "args.text"),
        (b'{"tool": "bank.pay", "args": {"items": [{"amount": "1"}]}}', "args.items.0.amount"),
        (b'{"tool": "fake.echo"', None),
        (b"", None),
    ],
)
def test_a_bad_request_is_not_recorded(actions, ledger, body, param):
    error = error_of(actions.post(ACTIONS, content=body), 400, "validation_failed", param)
    assert "action" not in error
    assert (ledger.actions(), actions.ran) == ([], [])


def test_no_401_is_recorded(actions, connect, ledger):
    response = call(connect(actions.url, "wrong"), "fake.ecko")
    error_of(response, 401, "unauthorized", type="authentication_error")
    assert ledger.actions() == []


def test_disabled_tools(api, ledger):
    tools = [{"name": "fake.bad", "inputSchema": {"type": 7}}, {"name": "nodot"}]
    with pytest.warns(toolvet.DisabledToolWarning):
        actions = api(toolvet.Registry(tools, profile="actions", example_tool="crm.find"))
    assert call(actions, "fake.bad").json()["error"]["code"] == "tool_unavailable"
    error = call(actions, "nodot").json()["error"]
    assert (error["code"], error["doc_url"]) == ("tool_unknown", None)
    assert error["message"].endswith('for example "crm.find".')
    assert [action.tool for action in ledger.actions()] == ["nodot"]


def test_a_failure_is_sealed_and_shows_no_internals(actions, ledger, caplog):
    response = call(actions, "fake.crash")
    error = error_of(response, 500, "tool_failed", type="api_error")
    assert "hunter2" not in response.text and "RuntimeError" not in response.text
    assert error["action"]["status"] == ledger.actions()[0].status == "failed"
    assert "hunter2" in caplog.text and error["request_id"] in caplog.text


def test_a_withheld_tool_is_a_tool_that_never_was(api, actions, sample, connect):
    names = ["fake.echo", "fake.crash", "fake.hang"]
    without = api(sample.ACTIONS.updated(sample.catalog(names)))

    def answer(url, name):
        text = call(connect(url, "guest"), name).text
        return re.sub(rf'_{ULID}|"\d{{4}}-[^"]*Z"', "", text)

    for name in ["bank.pay", "bank.pai", "Bank.Pay"]:
        assert answer(actions.url, name) == answer(without.url, name)
        assert "tool_unknown" in answer(actions.url, name)
    assert actions.ran == []


def test_a_caller_reads_only_its_own_actions(actions, connect):
    bob = connect(actions.url, "bob")
    hers = call(actions, "fake.echo").json()["action"]["id"]
    his = call(bob, "fake.echo").json()["action"]["id"]
    assert [action["id"] for action in bob.get(ACTIONS).json()["data"]] == [his]
    for id in [hers, "act_0", "' OR ''='"]:
        assert error_of(bob.get(f"{ACTIONS}/{id}"), 404, "not_found")
        page = bob.get(ACTIONS, params={"starting_after": id})
        assert error_of(page, 400, "validation_failed", "starting_after")
    error_of(bob.get(ACTIONS, params={"caller": "alice"}), 400, "validation_failed", "caller")


def test_pages(actions):
    ids = [call(actions, "fake.echo").json()["action"]["id"] for _ in range(24)][::-1]
    call(actions, "fake.ecko")

    def page(**params):
        body = actions.get(ACTIONS, params=params).json()
        return [action["id"] for action in body["data"]], body["has_more"]

    assert page(status="executed") == (ids[:20], True)
    assert page(limit=4, starting_after=ids[19]) == (ids[20:], False)
    assert page(limit=3, starting_after=ids[19], tool="fake.echo") == (ids[20:23], True)


def test_arguments_never_reach_the_ledger(api, sample, location, tmp_path, command):
    with toolvet.Ledger(location, digest_key=b"k" * 16) as ledger:
        actions = api(sample.ACTIONS, ledger=ledger, run=lambda *_: None)
        arguments = {"text": "swordfish", "n": 1}
        answers = [call(actions, name, arguments).text for name in ["fake.echo", "fake.ecko"]]
        digest = ledger.digest(json.dumps(arguments, sort_keys=True, indent=2))
        assert [action.digest for action in ledger.actions()] == [digest, digest]
        assert digest not in "".join([*answers, actions.get(ACTIONS).text])
    assert command("copy", location, tmp_path / "copy.db").returncode == 0
    assert b"swordfish" not in b"".join(path.read_bytes() for path in tmp_path.iterdir())
