"""`toolvet.Ledger` and `toolvet ledger`, on the version 1 fixture in each store."""

import contextlib
import datetime
import hashlib
import hmac
import json
import shutil
import sqlite3
from pathlib import Path

import pytest
import toolvet

FIXTURES = Path(__file__).parents[3] / "gateway" / "tests" / "fixtures"
ACTIONS = [json.loads(line) for line in (FIXTURES / "v1.jsonl").read_text().splitlines()]
HEAD = (FIXTURES / "v1.head").read_text().strip()


@pytest.fixture
def path(tmp_path):
    return shutil.copy(FIXTURES / "v1.db", tmp_path / "copy.db")


@pytest.fixture(params=["sqlite", "postgres"])
def store(request):
    return request.param


@pytest.fixture
def filled(store, path, location, command):
    """The fixture itself, or a copy of it in PostgreSQL."""
    if store == "sqlite":
        return path
    assert command("copy", path, location).returncode == 0
    return location


@pytest.fixture
def edit(store, filled, request):
    """Runs SQL on the table `records`, with its protection removed."""

    def edit(sql):
        if store == "postgres":
            sql = f"DROP TRIGGER no_change ON records; {sql}".replace("records", "toolvet_records")
            request.getfixturevalue("postgres").sql(filled, sql)
        else:
            with contextlib.closing(sqlite3.connect(filled)) as database:
                database.executescript(f"DROP TRIGGER no_update; DROP TRIGGER no_delete; {sql}")

    return edit


def test_the_chain_is_as_documented(path):
    head = bytes(32)
    with contextlib.closing(sqlite3.connect(path)) as database:
        for seq, *fields, stored in database.execute("SELECT * FROM records ORDER BY seq"):
            data = head + seq.to_bytes(8, "big")
            for field in fields:
                text = (field or "").encode()
                data += (-1 if field is None else len(text)).to_bytes(8, "big", signed=True) + text
            head = hashlib.sha256(data).digest()
            assert head == stored
    assert head.hex() == HEAD


def test_python_reads_it(filled):
    with toolvet.Ledger(filled, read_only=True) as ledger:
        assert ledger.actions() == ACTIONS
        assert ledger.verify(HEAD) == {"records": 8, "head": HEAD}
        assert (ledger.action(ACTIONS[1]["id"]), ledger.action("act_0")) == (ACTIONS[1], None)
        assert ledger.actions(newest_first=True, limit=2) == ACTIONS[:-3:-1]
        assert ledger.actions(starting_after=ACTIONS[3]["id"]) == ACTIONS[4:]
        assert ledger.actions(since=datetime.date(2000, 1, 1), until="2999-01-01") == ACTIONS
        assert (
            ledger.actions(until=datetime.datetime(2000, 1, 1, tzinfo=datetime.timezone.utc)) == []
        )
        with pytest.raises(toolvet.OptionError, match="offset"):
            ledger.actions(since=datetime.datetime(2000, 1, 1, 12))
        with pytest.raises(toolvet.OptionError, match="not a status"):
            ledger.actions(status="done")
        with pytest.raises(toolvet.LedgerError, match="no action act_0"):
            ledger.actions(starting_after="act_0")
    with pytest.raises(toolvet.LedgerError, match="closed"):
        ledger.actions()


def test_a_digest_needs_a_key(path):
    key = b"0123456789abcdef"
    digest = hmac.new(key, b'{"a":1,"b":2}', "sha256").hexdigest()
    assert toolvet.Ledger(path, digest_key=key).digest({"b": 2.0, "a": 1}) == digest
    assert toolvet.Ledger(path).digest({}) is None
    with pytest.raises(toolvet.LedgerError, match="at least 16 bytes"):
        toolvet.Ledger(path, digest_key=b"short")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], [0, 1, 2, 3, 4, 5]),
        (["--caller", "bob"], [2, 3]),
        (["--tool", "fake.echo", "--caller", "alice"], [0]),
        (["--status", "denied"], [1, 4]),
        (["--status", "unfinished"], [3, 5]),
        (["--id", ACTIONS[2]["id"]], [2]),
        (["--since", ACTIONS[2]["created_at"], "--until", ACTIONS[4]["created_at"]], [2, 3]),
        (["--newest-first", "--limit", 2], [5, 4]),
    ],
)
def test_list_filters(command, filled, options, expected):
    result = command("list", filled, "--json", *options)
    assert [json.loads(line) for line in result.stdout.splitlines()] == [
        ACTIONS[n] for n in expected
    ]
    assert result.returncode == 0


def test_list_is_safe_for_a_terminal(command, filled):
    lines = command("list", filled).stdout.splitlines()
    first = ACTIONS[0]
    assert lines[0] == f"{first['created_at']}  {first['id']}  executed    alice  fake.echo"
    assert lines[1].endswith(r"denied      alice  fake.ech\u{43e}  tool_unknown")
    assert lines[4].endswith(r'"Carol Smith"  \u{1b}[2J\u{9b}\u{202e}\n\u{0}  tool_unknown')
    assert len(lines) == 6 and "".join(lines).isprintable()
    as_json = command("list", filled, "--json").stdout.replace("\n", "")
    assert as_json.isascii() and as_json.isprintable()


def test_verify_prints_the_head_and_changes_nothing(command, path):
    result = command("verify", path)
    assert (result.returncode, result.stdout) == (0, f"8 sound records, head {HEAD}\n")
    verdict = json.loads(command("verify", path, "--json", "--head", HEAD).stdout)
    assert verdict == {"records": 8, "head": HEAD, "broken": None}
    assert path.read_bytes() == (FIXTURES / "v1.db").read_bytes()
    assert list(path.parent.iterdir()) == [path]


def test_an_edited_row_is_named_and_nothing_is_lost(command, filled, edit):
    edit("UPDATE records SET tool = 'fake.echo' WHERE seq = 3")
    message = f"record 3 ({ACTIONS[1]['id']}) does not match its hash"
    result = command("verify", filled)
    assert (result.returncode, result.stdout.splitlines()[0]) == (1, f"broken: {message}")
    with toolvet.Ledger(filled) as ledger:
        with pytest.raises(toolvet.LedgerError) as caught:
            ledger.verify()
        assert str(caught.value).endswith(message)
        assert len(ledger.actions()) == len(ACTIONS)


@pytest.mark.parametrize(
    ("sql", "fault"),
    [
        ("DELETE FROM records WHERE seq = 1", "record 1 is missing"),
        ("UPDATE records SET seq = 9000000000000000000 WHERE seq = 8", "record 8 is missing"),
        ("UPDATE records SET seq = -1 WHERE seq = 1", "record 1 ("),
        ("UPDATE records SET code = '' WHERE seq = 8", "record 8 ("),
        ("UPDATE records SET code = '\x01x' WHERE seq = 8", "record 8 ("),
    ],
)
def test_any_edit_is_found_and_the_rest_is_still_listed(command, filled, edit, sql, fault):
    edit(sql)
    assert command("verify", filled).stdout.startswith(f"broken: {fault}")
    assert ACTIONS[5]["id"] in command("list", filled).stdout


def test_a_cut_tail_is_found_against_a_kept_head(command, filled, edit):
    edit("DELETE FROM records WHERE seq = 8")
    assert command("verify", filled).returncode == 0
    result = command("verify", filled, "--head", HEAD)
    assert result.returncode == 1 and "the tail was cut" in result.stdout


@pytest.mark.parametrize("verb", ["list", "verify"])
def test_what_is_no_ledger_cannot_be_read(command, tmp_path, verb):
    (tmp_path / "notes").write_text("hello")
    (tmp_path / "empty").touch()
    for name, cause in [("absent", "No such file"), ("notes", "not a"), ("empty", "not a")]:
        result = command(verb, tmp_path / name)
        assert result.returncode == 2 and name in result.stderr and cause in result.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "notes": "hello",
        "empty": "",
    }
