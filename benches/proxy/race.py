"""Races `toolvet proxy` against FastMCP's proxy, and prints a result row for each contest.

    race.py BINARY

Each time is a median, less the median of the same client and server with no proxy between them.
FastMCP's proxy runs without any middleware, so it checks nothing. Memory is read from /proc.
"""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

SERVER = [sys.executable, str(Path(__file__).with_name("server.py"))]
FASTMCP = """
import sys
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy
create_proxy(StdioTransport(sys.argv[1], sys.argv[2:]), mode="legacy").run(show_banner=False)
"""
PEER = "FastMCP's proxy"
OURS = {"binary": [sys.argv[1]], "Python package": [sys.executable, "-m", "toolvet"]}
PREFIXES = {
    "direct": [],
    PEER: [sys.executable, "-c", FASTMCP],
    **{name: [*command, "proxy", "--"] for name, command in OURS.items()},
}


class Client(subprocess.Popen):
    """A connection that has shaken hands and made its first call."""

    def __init__(self, prefix):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        # FastMCP would otherwise look for a newer release of itself.
        environment = os.environ | {"FASTMCP_CHECK_FOR_UPDATES": "off"}
        super().__init__([*prefix, *SERVER], env=environment, bufsize=1 << 16, **pipes)
        self.requests = 0
        info = {"name": "race", "version": "1"}
        self.request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=info)
        self.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        self.call()

    def request(self, method, **params):
        self.requests += 1
        request = {"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}
        self.stdin.write(json.dumps(request).encode() + b"\n")
        self.stdin.flush()
        return json.loads(self.stdout.readline())

    def call(self, times=1):
        arguments = {"text": "0123456789", "times": times}
        result = self.request("tools/call", name="repeat_7", arguments=arguments)["result"]
        assert len(result["content"][0]["text"]) == 10 * times

    def memory(self):
        """The resident bytes of the proxy and of each child of it but the server."""
        tasks = Path(f"/proc/{self.pid}/task").glob("*/children")
        children = [pid for task in tasks for pid in task.read_text().split()]
        helpers = [pid for pid in children if SERVER[1] not in read(pid, "cmdline")]
        sizes = [re.search(r"VmRSS:\s*(\d+)", read(pid, "status")) for pid in [self.pid, *helpers]]
        return sum(int(size[1]) for size in sizes) * 1024


def read(pid, name):
    return Path(f"/proc/{pid}/{name}").read_text()


def timed(work):
    start = time.perf_counter_ns()
    work()
    return time.perf_counter_ns() - start


def added_times(works, rounds, repeats=1):
    """Times the contestants in turns, so that noise falls on all alike."""
    times = {name: [] for name in works}
    for _ in range(rounds):
        for name, work in works.items():
            times[name] += [timed(work) for _ in range(repeats)]
    return {name: median(times[name]) - median(times["direct"]) for name in works}


def print_row(job, source, ours, peer, theirs, unit):
    row = {"job": job, "input": source, "peer": peer, "ours": ours, "theirs": theirs, "unit": unit}
    print(json.dumps(row), flush=True)


def print_rows(job, figures, unit="ns"):
    for name in OURS:
        print_row(job, name, figures[name], PEER, figures[PEER], unit)


def race():
    with ExitStack() as stack:
        clients = {}

        def start(name):
            clients[name] = stack.enter_context(Client(PREFIXES[name]))

        starts = added_times({name: partial(start, name) for name in PREFIXES}, 5)
        calls = added_times({name: client.call for name, client in clients.items()}, 20, 100)
        memory = {name: client.memory() for name, client in clients.items()}
        large = {name: partial(client.call, 10**6) for name, client in clients.items()}
        print_rows("Proxy, added to a call", calls)
        print_rows("Proxy, added to a 10 MB result", added_times(large, 5))
        print_rows("Proxy, added to the time until the first result", starts)
        print_rows("Proxy, memory", memory, "B")


def soak():
    """Sound, repaired and refused calls and unknown names, in turns, all of them logged."""
    kinds = [("repeat_1", 1), ("repeat_1", "2"), ("repeat_1", 0), ("repaet_1", 1)]
    with Client([*OURS["binary"], "proxy", "--log", os.devnull, "--"]) as client:
        for number in range(100_000):
            if number == 1000:
                early = client.memory()
            name, times = kinds[number % len(kinds)]
            client.request("tools/call", name=name, arguments={"text": "a", "times": times})
        job, beside = "Proxy, memory after 100,000 calls", "Itself, after 1,000"
        print_row(job, "binary", client.memory(), beside, early, "B")


race()
soak()
