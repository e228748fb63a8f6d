"""The `toolvet` command, as the package installs it."""

import json
import subprocess

import pytest

GOOD = '{"name": "get_weather", "arguments": {"city": "Tromsø"}}'
BAD = '{"name": "get_weather", "arguments": "{\\"city\\": 1}"}'


@pytest.fixture
def catalog(root):
    return root / "examples" / "tools.json"


def run(*arguments, stdin=b""):
    done = subprocess.run(["toolvet", *arguments], input=stdin, capture_output=True, check=False)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def test_the_exit_status_tells_clean_from_findings_from_failure(catalog, tmp_path):
    (tmp_path / "broken.json").write_text('{"tools": [\n{"name": "a"},]}')
    assert run("check", catalog, stdin=GOOD.encode()) == (0, "1 call: 1 accepted, 0 refused\n", "")
    assert run("check", catalog, stdin=BAD.encode())[0] == 1
    assert run("check", catalog, "--deny", "gone", "--missing-ok")[0] == 0
    (tmp_path / "array.json").write_text(json.dumps([json.loads(GOOD)], indent=2))
    for arguments, cause in [
        (["check", catalog, tmp_path / "array.json"], "JSON Lines"),
        (["check", tmp_path / "absent.json"], "absent.json"),
        (["check", catalog, tmp_path], "directory"),
        (["check", tmp_path / "broken.json"], "line 2, column 15"),
        (["check", catalog, "--deny", "get_wether"], "get_weather"),
        (["check", catalog, "--repair=typo"], "drop_empty"),
        (["lint", catalog, tmp_path / "broken.json"], "line 2, column 15"),
    ]:
        status, _, error = run(*arguments)
        assert status == 2 and cause in error


def test_a_bad_line_is_reported_with_its_number_and_the_rest_goes_on(catalog):
    long = json.dumps({"name": "get_weather", "arguments": "x" * (2 << 20)})
    twice = '{"name": "get_weather", "name": "send_message"}'
    prompt = '{"method": "prompts/get", "params": {"name": "get_weather"}}'
    lines = [GOOD, "", GOOD[:-9], "[]", prompt, twice, long, BAD, GOOD]
    options = ["--json", "--options", '{"max_bytes": 100}']
    status, out, _ = run("check", catalog, *options, stdin="\n".join(lines).encode())
    answers = [json.loads(line) for line in out.splitlines()]
    assert status == 1 and answers[0] == answers[-1] == {"tool": "get_weather"}
    assert [answer["error"].get("line") for answer in answers[1:-1]] == [3, 4, 5, 6, 7, None]


@pytest.mark.parametrize(
    "call",
    [
        {"id": "1", "type": "function", "function": json.loads(BAD)},
        {"type": "tool_use", "name": "get_weather", "input": {"city": 1}},
        {"name": "get_weather", "parameters": {"city": 1}},
        {"functionCall": {"name": "get_weather", "args": {"city": 1}}},
        {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": json.loads(BAD)},
    ],
)
def test_calls_are_read_as_each_provider_logs_them(catalog, call):
    assert run("check", catalog, stdin=json.dumps(call).encode()) == run(
        "check", catalog, stdin=BAD.encode()
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them_give_the_same_result(catalog, tmp_path, encoding):
    saved_catalog, saved_calls = tmp_path / "outils é.json", tmp_path / "appels é.jsonl"
    saved_catalog.write_text(catalog.read_text(encoding="utf-8"), encoding, newline="\r\n")
    swapped = json.dumps(dict(reversed(json.loads(BAD).items())))
    saved_calls.write_text(f"{GOOD} \n\n  \n{swapped}", encoding, newline="\r\n")
    clean = run("check", "--json", catalog, stdin=f"{GOOD}\n{BAD}\n".encode())
    assert run("check", "--json", saved_catalog, saved_calls) == clean


def test_a_long_log_is_answered_in_order(catalog, tmp_path):
    lines = [f"junk {n}" if n % 7 == 0 else GOOD for n in range(1, 30_001)]
    (tmp_path / "calls.jsonl").write_text("\n".join(lines), encoding="utf-8")
    answers = run("check", "--json", catalog, tmp_path / "calls.jsonl")[1].splitlines()
    numbers = [json.loads(answer).get("error", {}).get("line", 0) for answer in answers]
    assert numbers == [n if n % 7 == 0 else 0 for n in range(1, 30_001)]
    summary = run("check", catalog, tmp_path / "calls.jsonl")[1].splitlines()[-1]
    assert summary == "25715 calls: 25715 accepted, 0 refused; 4285 bad lines"


def test_names_and_keys_cannot_drive_the_terminal(catalog, tmp_path):
    evil = "\x1b]0;x\x07\x9b\u202e"
    calls = [{"name": evil}, {"name": "get_weather", "arguments": {evil: 1}}]
    path = tmp_path / f"{evil}.json"
    path.write_text(json.dumps([{"name": evil}, {"name": "a", "inputSchema": {evil: 1}}]))
    outputs = [
        run("check", catalog, stdin="\n".join(map(json.dumps, calls)).encode()),
        run("check", path),
        run("lint", path),
        run("diff", catalog, path),
    ]
    for _, out, error in outputs:
        assert "\\u{1b}" in out + error and (out + error).replace("\n", "").isprintable()


def test_lint_finds_what_invites_trouble(catalog, tmp_path):
    path = tmp_path / "more.json"
    names = ["get_weather", "tool_1", "tool_l", "a-b", "a_b", "c.d"]
    path.write_text(json.dumps([{"name": name} for name in names]))
    status, out, _ = run("lint", "--json", catalog, path)
    found = {(line["tool"], line["code"]) for line in map(json.loads, out.splitlines())}
    assert status == 1 and run("lint", catalog)[0] == 0
    assert found == {
        ("get_weather", "collision"),
        ("a_b", "collision"),
        ("tool_l", "lookalike"),
        ("c.d", "provider_name"),
    }


def test_each_answer_comes_before_the_next_call_and_memory_stays_flat(catalog, peak_memory):
    def peak_after(rounds):
        for _ in range(rounds):
            process.stdin.write(f"{GOOD}\n".encode() * 500)
            process.stdin.flush()
            expected = b'{"tool":"get_weather"}\n' * 500
            assert process.stdout.read(len(expected)) == expected
        return peak_memory(process)

    command = ["toolvet", "check", "--json", catalog]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        before, after = peak_after(10), peak_after(2000)
    assert after < before * 1.1
