"""The forms of a `postgresql://` URL, TLS, and keeping the password out of messages."""

import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest
import toolvet

PASSWORD = "s3cret/@:?&=#%+ '\\é"


@pytest.fixture(scope="module")
def role(postgres):
    """A role with an awkward password, and its database. Both are named `app`."""
    literal = PASSWORD.replace("'", "''")
    postgres.sql(postgres.url, f"CREATE ROLE app LOGIN PASSWORD '{literal}'")
    postgres.sql(postgres.url, "CREATE DATABASE app OWNER app")
    values = {"password": PASSWORD, "socket": str(postgres.folder), "port": str(postgres.port)}
    return {key: quote(value, safe="") for key, value in values.items()}


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://app:{password}@127.0.0.1:{port}/app",
        "postgres://app:{password}@localhost:{port}?sslmode=disable&application_name=a%27b",
        "postgresql://127.0.0.1:{port}/app?user=app&password={password}&keepalives_count=3",
        "postgresql://app:{password}@{socket}:{port}/app",
        "postgresql://app:{password}@/app?host={socket}&port={port}&sslmode=require",
    ],
)
def test_a_url_opens(role, url):
    with toolvet.Ledger(url.format(**role)) as ledger:
        assert (ledger.verify().records, ledger.path) == (0, None)
        assert repr(ledger).startswith('<toolvet.Ledger "postgresql://app@')
        assert "s3cret" not in repr(ledger)


def test_the_environment_fills_in_what_a_url_leaves_out(role, monkeypatch):
    for name, value in {"PGPASSWORD": PASSWORD, "PGUSER": "app", "PGPORT": role["port"]}.items():
        monkeypatch.setenv(name, value)
    assert toolvet.Ledger("postgresql://127.0.0.1/app").verify().records == 0


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://app:s3cret@127.0.0.1:{port}/app", "password authentication failed"),
        ("postgresql://app@127.0.0.1:{port}/app?password=s3cret", "authentication failed"),
        ("postgresql://app:{password}@127.0.0.1:{port}/absent", '"absent" does not exist'),
        ("postgresql://app:s3cret@{socket}:1/app", "No such file"),
        ("postgresql://app:s3cret@127.0.0.1:{port}/app?sslmode=always", "`sslmode` must be"),
        ("postgresql://app:s3cret@127.0.0.1:{port}/app?connect_timeout=x", "connect_timeout"),
        ("postgresql://app:1/s3cret@127.0.0.1:{port}/app", "percent-encode"),
        ("postgresql+psycopg://app:s3cret@127.0.0.1:{port}/app", "begins with postgresql://"),
        ("postgresql:/app:s3cret@127.0.0.1:{port}/app", "begins with postgresql://"),
        ("host=127.0.0.1 port={port} password=s3cret", "begins with postgresql://"),
    ],
)
def test_an_error_names_its_cause_and_never_the_password(
    role, command, tmp_path, monkeypatch, url, cause
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(toolvet.LedgerError, match=cause) as caught:
        toolvet.Ledger(url := url.format(**role))
    results = [command(*line) for line in [("verify", url), ("verify", "a", url), (url,)]]
    assert [result.returncode for result in results] == [2, 2, 2] and cause in results[0].stderr
    assert "s3cret" not in str(caught.value) + "".join(result.stderr for result in results)
    assert os.listdir() == []


@pytest.fixture(scope="module")
def certificates(postgres):
    """A folder with the authorities `ca` and `other`, and certificates for `localhost`: `signed`
    by `ca`, `version1` of X.509, and `self`-signed. `client` is the role `app`'s."""
    folder = postgres.folder / "certificates"
    folder.mkdir()

    def openssl(line):
        subprocess.run(["openssl", *line.split()], cwd=folder, check=True, capture_output=True)

    new = "req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {0}.key -subj /CN={1}"
    name = "-addext subjectAltName=DNS:localhost"
    signed = f"-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE {name}"
    for file, subject, options in [
        ("ca", "ca", ""),
        ("other", "other", ""),
        ("self", "localhost", name),
        ("signed", "localhost", signed),
        ("client", "app", signed),
    ]:
        openssl(f"{new.format(file, subject)} -x509 -out {file}.crt {options}")
    openssl(f"{new.format('version1', 'localhost')} -out request")
    openssl("x509 -req -in request -CA ca.crt -CAkey ca.key -out version1.crt")
    for file in folder.glob("*.key"):
        shutil.chown(file, postgres.folder.owner())
    return folder


@pytest.fixture
def serve_tls(postgres, certificates, role, monkeypatch):
    """Restarts the server with a certificate. The role `app` may then connect only over TLS."""
    monkeypatch.chdir(certificates)
    files = [Path(postgres.folder, "data", name) for name in ("postgresql.conf", "pg_hba.conf")]
    settings, rules = (file.read_text() for file in files)

    def serve_tls(name, method="scram-sha-256"):
        with postgres.stopped("fast"):
            files[0].write_text(
                f"{settings}ssl = on\nssl_ca_file = '{certificates}/ca.crt'\n"
                f"ssl_cert_file = '{certificates}/{name}.crt'\n"
                f"ssl_key_file = '{certificates}/{name}.key'\n"
            )
            files[1].write_text(f"hostssl all app all {method}\nhost all app all reject\n{rules}")

    yield serve_tls
    with postgres.stopped("fast"):
        files[0].write_text(settings)
        files[1].write_text(rules)


def check(role, host, query, cause):
    """Opens a ledger, which must work if `cause` is `None` and fail with that cause otherwise."""
    url = f"postgresql://app:{role['password']}@{host}:{role['port']}/app?{query}"
    if cause is None:
        assert toolvet.Ledger(url).verify().records == 0
    else:
        with pytest.raises(toolvet.LedgerError, match=cause):
            toolvet.Ledger(url)


def test_sslmode_means_what_it_does_in_libpq(role, serve_tls, monkeypatch):
    check(role, "localhost", "sslmode=require", "does not support TLS")
    serve_tls("signed")
    for host, query, cause in [
        ("localhost", "", None),
        ("localhost", "sslmode=disable", "no encryption"),
        ("localhost", "sslmode=prefer", None),
        ("localhost", "sslmode=require&channel_binding=require", None),
        ("localhost", "sslmode=require&sslrootcert=other.crt", "UnknownIssuer"),
        ("127.0.0.1", "sslmode=verify-ca&sslrootcert=ca.crt", None),
        ("localhost", "sslmode=verify-ca&sslrootcert=other.crt", "UnknownIssuer"),
        ("localhost", "sslmode=verify-ca", "give `sslrootcert` a file"),
        ("localhost", "sslmode=verify-full&sslrootcert=ca.crt", None),
        ("127.0.0.1", "sslmode=verify-full&sslrootcert=ca.crt", "not valid for name"),
        ("localhost", "sslmode=verify-full", "UnknownIssuer"),
        ("localhost", "sslrootcert=system", "UnknownIssuer"),
        ("localhost", "sslmode=verify-full&sslrootcert=absent", "cannot be read"),
        ("localhost", "sslmode=verify-full&sslrootcert=ca.key", "no certificates"),
    ]:
        check(role, host, query, cause)
    monkeypatch.setenv("SSL_CERT_FILE", "ca.crt")
    check(role, "localhost", "sslmode=verify-full", None)


def test_the_certificates_that_openssl_makes_by_default(role, serve_tls):
    serve_tls("self")
    check(role, "localhost", "sslmode=verify-full&sslrootcert=self.crt", None)
    check(role, "127.0.0.1", "sslmode=verify-full&sslrootcert=self.crt", "not valid for name")
    check(role, "localhost", "sslmode=verify-ca&sslrootcert=ca.crt", "invalid peer certificate")
    serve_tls("version1")
    check(role, "localhost", "sslmode=require", None)


def test_a_client_certificate(role, serve_tls):
    serve_tls("signed", method="cert")
    check(role, "localhost", "sslcert=client.crt&sslkey=client.key", None)
    check(role, "localhost", "", "requires a valid client certificate")
    check(role, "localhost", "sslcert=client.crt", "must be given together")
