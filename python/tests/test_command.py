"""The `toolvet` command, as the package installs it."""

import json
import subprocess

import pytest
import toolvet

GOOD = '{"name": "get_weather", "arguments": {"city": "Tromsø"}}'
BAD = '{"name": "get_weather", "arguments": "{\\"city\\": 1}"}'


@pytest.fixture
def catalog(root):
    return root / "examples" / "tools.json"


def run(*arguments, stdin=b""):
    done = subprocess.run(["toolvet", *arguments], input=stdin, capture_output=True, check=False)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def answers(catalog, log):
    out = run("check", "--json", catalog, stdin=log.encode())[1]
    return [json.loads(line) for line in out.splitlines()]


def test_the_exit_status_tells_clean_from_findings_from_failure(catalog, tmp_path):
    (tmp_path / "broken.json").write_text('{"tools": [\n{"name": "a"},]}')
    assert run("check", catalog, stdin=GOOD.encode()) == (0, "1 call: 1 accepted, 0 refused\n", "")
    assert run("check", catalog, stdin=BAD.encode())[0] == 1
    assert run("check", catalog, "--deny", "gone", "--missing-ok")[0] == 0
    assert run("check", catalog, "--view", '{"deny": ["gone"]}', "--missing-ok")[0] == 0
    for arguments, cause in [
        (["check", tmp_path / "absent.json"], "absent.json"),
        (["check", catalog, tmp_path], "directory"),
        (["check", tmp_path / "broken.json"], "line 2, column 15"),
        (["check", catalog, "--deny", "get_wether"], "get_weather"),
        (["check", catalog, "--view", '{"deny": ["gone"]}'], "pass --missing-ok"),
        (["check", catalog, "--repair=typo"], "drop_empty"),
        (["check", catalog, "--repair", "type,kye"], "drop_empty"),
        (["lint", catalog, tmp_path / "broken.json"], "line 2, column 15"),
    ]:
        status, _, error = run(*arguments)
        assert status == 2 and cause in error


@pytest.mark.parametrize(
    ("flag", "names", "status"),
    [("--deny", "send_*,get_*", 1), ("--deny", "send_*, get_weather", 1), ("--allow", "s*,g*", 0)],
)
def test_names_may_have_commas_between_them(catalog, flag, names, status):
    assert run("check", catalog, flag, names, stdin=GOOD.encode())[0] == status


def test_kinds_of_repair_or_a_file_may_follow_the_flag(catalog, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log").write_text(GOOD.replace("city", "City"))
    for arguments, summary in [
        (["--repair", "type,key", catalog, "log"], "1 repaired"),
        ([catalog, "log", "--repair", "type"], "1 refused"),
        ([catalog, "--repair", "log"], "1 repaired"),
    ]:
        assert summary in run("check", *arguments)[1]


def test_a_bad_line_is_reported_with_its_number_and_the_rest_goes_on(catalog):
    long = json.dumps({"name": "get_weather", "arguments": "x" * (2 << 20)})
    twice = '{"name": "get_weather", "name": "send_message"}'
    prompt = '{"method": "prompts/get", "params": {"name": "get_weather"}}'
    lines = [GOOD, "", GOOD[:-9], "[]", prompt, twice, long, BAD, GOOD]
    options = ["--json", "--options", '{"max_bytes": 100}']
    status, out, _ = run("check", catalog, *options, stdin="\n".join(lines).encode())
    found = [json.loads(line) for line in out.splitlines()]
    assert status == 1 and found[0] == found[-1] == {"tool": "get_weather"}
    assert [answer["error"].get("line") for answer in found[1:-1]] == [3, 4, 5, 6, 7, None]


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
    expected = answers(catalog, BAD)[0] | ({"id": call["id"]} if "id" in call else {})
    assert answers(catalog, json.dumps(call)) == [expected]


# Two calls, as each API writes them. The second is wrong, and its text is full of brackets.
CALLS = {"a": {"city": "Oslo"}, "b": {"city": ['"}]\\', "\n{"]}}
FUNCTIONS = {id: {"name": "get_weather", "arguments": json.dumps(a)} for id, a in CALLS.items()}
USER = {"role": "user", "content": "Weather?"}
CHAT = {
    "role": "assistant",
    "content": None,
    "tool_calls": [{"id": id, "type": "function", "function": f} for id, f in FUNCTIONS.items()],
}
CHAT_TURNS = [USER, CHAT, {"role": "tool", "name": "get_weather", "content": "Rain"}]
COMPLETION = {"choices": [{"message": CHAT, "finish_reason": "tool_calls"}]}
ITEMS = [
    {"type": "reasoning", "summary": []},
    *({"type": "function_call", "id": "fc", "call_id": id, **f} for id, f in FUNCTIONS.items()),
    {"type": "function_call_output", "call_id": "a", "output": "Rain"},
]
USES = [{"type": "tool_use", "id": i, "name": "get_weather", "input": a} for i, a in CALLS.items()]
CLAUDE = {"role": "assistant", "content": [{"type": "text", "text": "Well."}, *USES]}
PARTS = [{"functionCall": {"id": i, "name": "get_weather", "args": a}} for i, a in CALLS.items()]
GEMINI = {"role": "model", "parts": [{"text": "Well."}, *PARTS]}
BLOCKS = [
    {"toolUse": {"toolUseId": i, "name": "get_weather", "input": a}} for i, a in CALLS.items()
]
BEDROCK = {"role": "assistant", "content": BLOCKS}
STEPS = [
    {"type": "function_call", "id": id, "name": "get_weather", "arguments": arguments}
    for id, arguments in CALLS.items()
]
LOGS = {
    "calls": CHAT["tool_calls"],
    "messages": CHAT_TURNS,
    "items": ITEMS,
    "completion": [COMPLETION],
    "response": [{"object": "response", "status": "completed", "output": ITEMS[:3]}],
    "claude": [{"type": "message", "stop_reason": "tool_use", **CLAUDE}],
    "gemini": [{"candidates": [{"content": GEMINI, "finishReason": "STOP"}]}],
    "interaction": [{"status": "requires_action", "steps": STEPS}],
    "bedrock": [{"output": {"message": BEDROCK}, "stopReason": "tool_use"}],
    "transcript": [{"messages": [USER]}, {"name": "case 2", "messages": CHAT_TURNS}],
    "claude transcript": [{"system": "Be brief.", "messages": [USER, CLAUDE]}],
    "bedrock transcript": [{"messages": [USER, BEDROCK]}],
    "contents": [{"contents": [{"role": "user", "parts": [{"text": "Weather?"}]}, GEMINI]}],
    "input": [{"model": "m", "input": [USER, *ITEMS]}],
    "lists": [CHAT_TURNS, [USER]],
    "batch": [{"custom_id": "1", "response": {"status_code": 200, "body": COMPLETION}}],
    "claude batch": [{"custom_id": "1", "result": {"type": "succeeded", "message": CLAUDE}}],
    "envelope": [{"type": "user", "message": USER}, {"type": "assistant", "message": CLAUDE}],
}
LAYOUTS = {
    "lines": lambda records: "\n".join(map(json.dumps, records)),
    "array": json.dumps,
    "indented array": lambda records: json.dumps(records, indent=2),
    "flush array": lambda records: json.dumps(records, indent=0).replace("\n", "\r\n"),
    "indented records": lambda records: "".join(json.dumps(r, indent="\t") for r in records),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("log", LOGS)
def test_every_form_of_log_gives_the_same_answers_with_their_ids(catalog, log, layout):
    first, second = answers(catalog, LAYOUTS[layout](LOGS[log]))
    assert first == {"tool": "get_weather", "id": "a"}
    assert (second["id"], second["error"]["issues"][0]["path"]) == ("b", "/city")


def test_a_response_that_ran_out_is_refused_as_truncated(catalog):
    cut_off = {"stop_reason": "max_tokens", **CLAUDE, "content": USES[:1]}
    assert answers(catalog, json.dumps(cut_off))[0]["error"]["reason"] == "truncated"


def test_a_line_that_is_cut_anywhere_spoils_no_other(catalog):
    whole = json.dumps({"messages": CHAT_TURNS})
    lines = [line for end in range(1, len(whole)) for line in (whole[:end], GOOD)]
    found = [a.get("tool") or a["error"]["line"] for a in answers(catalog, "\n".join(lines))]
    assert found == ["get_weather" if n % 2 else n + 1 for n in range(len(lines))]


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (f"[{GOOD},\n", "never closed"),
        (f"[{GOOD}, 7]", "item 2"),
        (f"[INFO] started\n{GOOD}", "Line 1"),
        (f'{{"messages": [{GOOD}, {{"type": "function_call"}}]}}', "name"),
        (f'{GOOD}\n{{"type": "content_block_start", "index": 0}}', "content_block_start"),
        (GOOD + "\n" + '{"messages": [' * 99 + "]}" * 99, "limit"),
    ],
)
def test_what_cannot_be_read_is_a_finding(catalog, log, cause):
    found = answers(catalog, log)
    found.remove({"tool": "get_weather"})
    assert [cause in answer["error"]["message"] for answer in found] == [True]


def test_an_array_may_be_empty_or_longer_than_a_record(catalog):
    assert run("check", catalog, stdin=b"[\n]\n") == (0, "0 calls: 0 accepted, 0 refused\n", "")
    log = json.dumps([json.loads(GOOD)] * 50_000).encode()
    out = run("check", catalog, "--options", '{"max_bytes": 100}', stdin=log)[1]
    assert out == "50000 calls: 50000 accepted, 0 refused\n"


def test_the_table_finds_the_commonest_faults_among_many_rare_ones(catalog):
    rare = (json.dumps({"name": "get_weather", "arguments": {f"k{n}": 1}}) for n in range(12_000))
    log = "\n".join([*rare, *[BAD] * 7, '{"name": "nothing"}'])
    table = run("check", catalog, stdin=log.encode())[1].split("\n\n")[-2].splitlines()
    assert [row.split() for row in table[:4]] == [
        ["refused", "tool", "key", "fault"],
        ["12007", "get_weather"],
        ["12000", "/city", "required"],
        ["7", "/city", "type"],
    ]
    assert table[-2].split() == ["1", "nothing", "not_found"] and "may be too low" in table[-1]


def test_diff_gates_on_breaking_changes_only_if_asked(catalog, tmp_path):
    wider = tmp_path / "wider.json"
    wider.write_text(catalog.read_text().replace('"maximum": 14', '"maximum": 30'))
    assert run("diff", catalog, catalog)[0] == run("diff", "--breaking", catalog, wider)[0] == 0
    assert run("diff", catalog, wider)[0] == run("diff", "--breaking", wider, catalog)[0] == 1
    diff = toolvet.Registry(wider.read_text()).diff(toolvet.Registry(catalog.read_text()))
    assert vars(diff) == json.loads(run("diff", "--json", wider, catalog)[1])
    assert diff.breaking and diff.details[0].path == "/inputSchema/properties/max_days/maximum"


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
    found = run("check", "--json", catalog, tmp_path / "calls.jsonl")[1].splitlines()
    numbers = [json.loads(answer).get("error", {}).get("line", 0) for answer in found]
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
