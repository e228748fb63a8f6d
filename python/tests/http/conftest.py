import runpy
import socket
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
import toolvet
import uvicorn
from toolvet._native import Gateway
from toolvet.http import create_app

SERVER = Path(__file__).with_name("server.py")


@pytest.fixture(scope="session")
def sample():
    """The registries, `run` and `authorize` of server.py."""
    return SimpleNamespace(**runpy.run_path(str(SERVER)))


@pytest.fixture
def location(tmp_path):
    return tmp_path / "ledger.db"


@pytest.fixture
def ledger(location):
    with toolvet.Ledger(location) as ledger:
        yield ledger


@pytest.fixture
def probe(sample):
    """Records some calls of an unknown tool in a ledger, with no server."""

    def probe(ledger, count):
        gateway = Gateway(sample.ACTIONS, ledger)
        for _ in range(count):
            response = gateway.handle("alice", "POST", b"/v1/actions", b"", b'{"tool": "a.b"}')
            assert response.status == 404, response.fault

    return probe


@pytest.fixture
def serve():
    """Serves an ASGI app on loopback, and returns its URL."""
    servers = []

    def serve(app, **config):
        listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, **config))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        servers.append((server, thread))
        return url

    yield serve
    for server, thread in servers:
        server.should_exit = True
        thread.join(10)


@pytest.fixture
def connect():
    """An httpx client of a URL, as one caller."""
    clients = []

    def connect(url, caller="alice"):
        headers = {"Authorization": f"Bearer {caller}"}
        clients.append(httpx.Client(base_url=url, headers=headers, timeout=30))
        return clients[-1]

    yield connect
    for client in clients:
        client.close()


@pytest.fixture
def api(serve, connect, sample, ledger):
    """Serves a registry. It returns a client with the `app`, its `url` and the tools that `ran`."""

    def api(registry, **overrides):
        def run(tool, arguments):
            client.ran.append(tool.name)
            return sample.run(tool, arguments)

        options = {"run": run, "authorize": sample.authorize, "ledger": ledger, **overrides}
        app = create_app(registry, **options)
        url = serve(app)
        client = connect(url)
        client.app, client.url, client.ran = app, url, []
        return client

    return api


@pytest.fixture
def platform(api, sample):
    return api(sample.PLATFORM, ledger=None)


@pytest.fixture
def actions(api, sample):
    return api(sample.ACTIONS)


@pytest.fixture
def spawn():
    """Starts server.py in a process of its own, which has the attribute `url`."""
    processes = []

    def spawn(*arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = subprocess.Popen([sys.executable, SERVER, *arguments], **pipes)
        processes.append(process)
        process.url = f"http://127.0.0.1:{int(process.stdout.readline())}"
        return process

    yield spawn
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def command():
    """Runs `toolvet ledger ...`."""

    def command(*arguments):
        line = [sys.executable, "-m", "toolvet", "ledger", *map(str, arguments)]
        return subprocess.run(line, capture_output=True, text=True, check=False)

    return command
