import contextlib
import runpy
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx
import pytest
import toolvet
import uvicorn
from toolvet._native import Gateway
from toolvet.http import create_app

SERVER = Path(__file__).with_name("server.py")
POSTGRES = Path(__file__).parents[3] / "scripts" / "postgres"


class Postgres:
    """A PostgreSQL server on loopback, with its files in `folder`."""

    def __init__(self, folder):
        self.folder = folder
        self.url = self.run("start", folder)
        self.port = urlsplit(self.url).port

    def run(self, *arguments):
        result = subprocess.run([POSTGRES, *arguments], capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def sql(self, url, sql):
        return self.run("psql", "--quiet", "--tuples-only", "--no-align", "--command", sql, url)

    @contextlib.contextmanager
    def stopped(self, mode):
        self.run("stop", self.folder, mode)
        try:
            yield
        finally:
            self.run("start", self.folder)


@pytest.fixture(scope="session")
def postgres():
    # Not pytest's own folder, which the user that runs the server may not enter.
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(folder))
        yield server
        server.run("stop", folder, "immediate")


@pytest.fixture(scope="session")
def sample():
    """The registries, `run` and `authorize` of server.py."""
    return SimpleNamespace(**runpy.run_path(str(SERVER)))


@pytest.fixture
def store():
    """A test runs on other stores if it has `store` as a parameter."""
    return "sqlite"


@pytest.fixture
def location(store, request, tmp_path):
    """The path or the URL for a ledger that does not exist yet."""
    if store == "sqlite":
        return tmp_path / "ledger.db"
    postgres, database = request.getfixturevalue("postgres"), f"test_{secrets.token_hex(8)}"
    postgres.sql(postgres.url, f"CREATE DATABASE {database}")
    # Otherwise a later restart would have to flush the files of every test's database.
    drop = f"DROP DATABASE {database} WITH (FORCE)"
    request.addfinalizer(lambda: postgres.sql(postgres.url, drop))
    return postgres.url.removesuffix("postgres") + database


@pytest.fixture
def wait_until():
    def wait_until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.005)

    return wait_until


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
