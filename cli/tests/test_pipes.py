"""The proxy as a process: its pipes, its signals, its files and its end."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE

import pytest

# A launcher that stays between the proxy and the server, as `npx` does, and forwards no signal.
LAUNCHER = ["sh", "-c", '"$@"; exit $?', "sh"]


def call(id, name, **arguments):
    params = {"name": name, "arguments": arguments}
    request = {"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}
    return json.dumps(request).encode() + b"\n"


def text(response):
    return response["result"]["content"][0]["text"]


def run(*command, stdin=b""):
    return subprocess.run(command, input=stdin, capture_output=True, timeout=60, check=False)


def responses(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


class Proxy(subprocess.Popen):
    def send(self, lines):
        self.stdin.write(lines)
        self.stdin.flush()

    def receive(self):
        return json.loads(self.stdout.readline())

    def server_pid(self):
        self.send(call(0, "pid"))
        return int(text(self.receive()))


@pytest.fixture
def start():
    """Starts a proxy. It is killed after a minute, so that a deadlock fails the test."""
    started = []

    def start(*command):
        proxy = Proxy(command, stdin=PIPE, stdout=PIPE, stderr=PIPE)
        started.append((proxy, threading.Timer(60, proxy.kill)))
        started[-1][1].start()
        return proxy

    yield start
    for proxy, timer in started:
        timer.cancel()
        proxy.kill()
        proxy.wait()


def is_soon_gone(pid):
    for _ in range(200):
        try:
            os.kill(pid, 0)
            # In a container, nothing may reap an orphan.
            if sys.platform == "linux" and ") Z " in Path(f"/proc/{pid}/stat").read_text():
                return True
        except (ProcessLookupError, FileNotFoundError):
            return True
        time.sleep(0.05)
    return False


def test_the_output_is_the_servers_own_junk_and_line_ends_included(toolvet, servers):
    server = [*servers["plain"], "noisy"]
    lines = call(1, "echo", text="é").replace(b"\n", b"\r\n") + call("2", "echo").rstrip()
    direct, proxied = run(*server, stdin=lines), run(*toolvet, "proxy", "--", *server, stdin=lines)
    assert direct.stdout.count(b"\n") == 3
    assert (proxied.returncode, proxied.stdout, proxied.stderr) == (0, direct.stdout, direct.stderr)


def test_a_server_that_dies_gives_its_status_and_a_message(toolvet, servers, start):
    proxy = start(*toolvet, "proxy", "--", *servers["plain"])
    proxy.send(call(1, "exit", n=3))
    assert "exited with status 3" in proxy.receive()["error"]["message"]
    assert proxy.wait() == 3
    assert b"exited with status 3" in proxy.stderr.read()


def test_a_server_that_dies_after_the_last_request_gives_a_message_too(binary):
    ping = b'{"jsonrpc":"2.0","id":1,"method":"ping"}\n'
    done = run(*binary, "proxy", "--", sys.executable, "-c", "open(0).read(); exit(3)", stdin=ping)
    assert done.returncode == 3
    assert "exited with status 3" in json.loads(done.stdout)["error"]["message"]


def test_a_mistake_in_the_flags_or_the_command_is_named(binary, tmp_path):
    for arguments, cause in [
        (["--", "no-such-server", "secret"], 'cannot start "no-such-server"'),
        (["--", "npx server"], "an argument of its own"),
        (["--repair", "typo", "--", "true"], "not a kind of repair"),
        (["--pin", tmp_path / "absent.json", "--", "true"], "absent.json"),
        (["--log", tmp_path, "--", "true"], "directory"),
        (["--deny", "[a]", "--", "true"], "glob"),
        (["--servers", "--", "true"], "one server"),
        (["--timeout", "nan", "--", "true"], "above 0"),
        ([], "COMMAND"),
    ]:
        done = run(*binary, "proxy", *arguments)
        assert (done.returncode, done.stdout) == (2, b"")
        assert cause.encode() in done.stderr and b"secret" not in done.stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_ends_the_proxy_and_the_server_behind_a_launcher(toolvet, servers, start, number):
    habits = ["stubborn"] if number == signal.SIGKILL else []
    proxy = start(*toolvet, "proxy", "--", *LAUNCHER, *servers["plain"], *habits)
    pid = proxy.server_pid()
    proxy.send(call(1, "sleep", n=100))
    proxy.send_signal(number)
    assert proxy.wait() == -number
    assert is_soon_gone(pid)


def test_a_server_gets_the_signals_that_it_handles_and_is_killed_in_the_end(binary, servers, start):
    proxy = start(*binary, "proxy", "--", *servers["plain"], "stubborn")
    pid = proxy.server_pid()
    for number in (signal.SIGUSR1, signal.SIGHUP, signal.SIGTERM):
        proxy.send_signal(number)
        assert proxy.receive()["params"] == {"number": number}
        assert proxy.server_pid() == pid
    assert proxy.wait() == -signal.SIGKILL
    assert is_soon_gone(pid)


def test_after_the_input_ends_a_call_may_finish_but_a_server_may_not_stay(binary, servers, start):
    proxy = start(*binary, "proxy", "--", *LAUNCHER, *servers["plain"], "stubborn")
    pid = proxy.server_pid()
    proxy.send(call(1, "sleep", text="done", n=3))
    proxy.stdin.close()
    assert text(proxy.receive()) == "done"
    assert proxy.wait() == -signal.SIGTERM
    assert is_soon_gone(pid)


def test_a_client_that_stops_reading_ends_the_server(binary, servers, start):
    proxy = start(*binary, "proxy", "--", *servers["plain"])
    proxy.stdout.close()
    proxy.send(call(1, "echo"))
    assert proxy.wait() == 0


def test_full_pipes_in_both_directions_do_not_deadlock(binary, servers, start):
    # Each announcement makes the proxy write to a server that is itself stuck in a write.
    proxy = start(*binary, "proxy", "--", *servers["plain"], "restless")
    long = "x" * 200_000
    calls = [call(id, "echo", **{"txet" if id % 3 == 0 else "text": long}) for id in range(150)]
    with ThreadPoolExecutor() as threads:
        threads.submit(proxy.send, b"".join(calls))
        received = [proxy.receive() for _ in range(150 + 100)]
    answers = {each["id"]: text(each) for each in received if "id" in each}
    assert [answers[id] == long for id in range(150)] == [id % 3 != 0 for id in range(150)]


def test_a_client_may_write_many_refused_calls_before_it_reads(binary, servers, start):
    proxy = start(*binary, "proxy", "--", *servers["plain"])
    proxy.send(b"".join(call(id, "echo", text=1.5) for id in range(3000)))
    assert [proxy.receive()["id"] for _ in range(3000)] == list(range(3000))


def test_a_large_result_passes_and_an_overlong_call_is_answered(binary, servers):
    lines = call(1, "echo", text="x" * (2 << 20)) + call(2, "repeat", text="0123456789", n=1 << 20)
    options = ["--options", '{"max_bytes": 100}']
    refused, large = responses(
        run(*binary, "proxy", *options, "--", *servers["plain"], stdin=lines)
    )
    assert (refused["id"], refused["error"]["data"]["reason"]) == (1, "too_large")
    assert text(large) == "0123456789" * (1 << 20)


def test_calls_are_refused_if_the_list_never_comes(binary, servers):
    server = [*servers["plain"], "mute"]
    done = run(*binary, "proxy", "--timeout", "0.2", "--", *server, stdin=call(1, "echo"))
    assert "could not be read" in text(*responses(done))
    assert b"no answer in 200ms" in done.stderr


def test_the_log_and_the_observations_have_no_values(binary, servers, tmp_path):
    log, server = tmp_path / "events.jsonl", servers["plain"]
    lines = call(1, "echo", text="secret") + call(2, "echo", n="7") + call(3, "echo", text=["x", 7])
    for flags in ([], ["--repair", "none"]):
        run(*binary, "proxy", "--log", log, *flags, "--", *server, stdin=lines)
    outcomes = [json.loads(line)["outcome"] for line in log.read_text().splitlines()]
    assert outcomes == ["accepted", "repaired", "refused", "accepted", "refused", "refused"]
    assert "secret" not in log.read_text()

    done = run(*binary, "proxy", "--observe", "--", *server, stdin=call(1, "absent"))
    assert done.stderr == b'toolvet: refused a call to "absent": unknown_tool (not_found)\n'

    done = run(*binary, "proxy", "--observe", "--", *server, stdin=lines)
    assert [text(each) for each in responses(done)] == ["secret", "", ["x", 7]]
    assert done.stderr.decode().splitlines() == [
        'toolvet: would repair a call to "echo": type',
        'toolvet: would refuse a call to "echo": invalid_arguments (schema)',
    ]


def test_an_observation_says_whether_the_call_was_stopped(binary, servers):
    members = ["--profile", "platform", "--view", '{"member_only": ["echo"]}']
    for flags, habit, verb, code in [
        (["--timeout", "0.2"], "mute", "would refuse", "tool_unavailable"),
        (["--timeout", "0.2", "--deny", "pid"], "mute", "refused", "tool_unavailable"),
        (members, "", "refused", "world_tools_unavailable"),
    ]:
        server = [*servers["plain"], habit]
        done = run(*binary, "proxy", "--observe", *flags, "--", *server, stdin=call(1, "echo"))
        assert f'toolvet: {verb} a call to "echo": {code}' in done.stderr.decode()
        assert (code in done.stdout.decode()) == (verb == "refused")


@pytest.mark.parametrize("habit", ["noisy", "old", "stateless", "endless", "stubborn"])
def test_tools_prints_the_whole_catalog(binary, servers, habit):
    done = run(*binary, "tools", "--", *servers["plain"], habit)
    tools = json.loads(done.stdout)["tools"]
    assert [tool["name"] for tool in tools] == ["echo", "repeat", "sleep", "exit", "pid"]
    assert done.returncode == 0 and done.stdout.isascii() and tools[0]["description"] == "Blåbær"


def test_tools_says_why_it_has_no_catalog(binary, servers):
    for arguments, cause in [
        (["--timeout", "0.2", "--", *servers["plain"], "mute"], "see --timeout"),
        (["--", "sh", "-c", "exit 7"], "exited with status 7 before it answered initialize"),
        (["--", "no-such-server"], "cannot start"),
    ]:
        done = run(*binary, "tools", *arguments)
        assert (done.returncode, done.stdout) == (2, b"") and cause.encode() in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_saved_catalog_is_a_pin(toolvet, servers, tmp_path, encoding):
    pin, saved = tmp_path / "pin.json", run(*toolvet, "tools", "--", *servers["plain"]).stdout
    edited = saved.decode().replace("Bl\\u00e5b", "Tytteb", 1)
    pin.write_text(edited, encoding=encoding, newline="\r\n")
    lines = call(1, "echo") + call(2, "repeat", text="a", n=2)
    done = run(*toolvet, "proxy", "--pin", pin, "--", *servers["plain"], stdin=lines)
    withheld, pinned = responses(done)
    assert (withheld["error"]["data"]["code"], text(pinned)) == ("unknown_tool", "aa")
    assert done.stderr == b'toolvet: withholding "echo": it differs from the pinned catalog\n'
