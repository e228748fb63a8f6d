"""The conformance runner for the command, whose path is the first argument."""

import json
import re
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory


def string(text: bytes) -> bytes:
    """A JSON string that keeps every byte, UTF-8 or not."""
    return b'"%s"' % re.sub(rb'[\0-\x1f"\\]', lambda found: b"\\u%04x" % ord(found[0]), text)


@dataclass(frozen=True)
class Catalog:
    """What the command needs to load the current registry again."""

    folder: Path
    text: bytes = b"[]"
    flags: tuple[bytes, ...] = ()

    def run(
        self, command: str, *more: str | Path, calls: bytes = b""
    ) -> subprocess.CompletedProcess[bytes]:
        (self.folder / "catalog").write_bytes(self.text)
        arguments = [sys.argv[1], command, "--json", self.folder / "catalog", *more]
        return subprocess.run(
            [*arguments, *self.flags], input=calls, capture_output=True, check=False
        )

    def then(self, operation: str, a: bytes, b: bytes) -> "Catalog":
        options = (b"--options", b or b"{}")
        wanted = {
            "load": replace(self, text=a, flags=options),
            "from_servers": replace(self, text=a, flags=(*options, b"--servers")),
            "view": replace(self, flags=(*self.flags, b"--view", a)),
            "updated": replace(self, text=self.with_server(b, a) if b else a),
        }.get(operation)
        return wanted if wanted and wanted.run("check").returncode == 0 else self

    def with_server(self, server: bytes, catalog: bytes) -> bytes:
        """The command has no updates, so the whole object of servers is loaded again."""
        if b"--servers" not in self.flags:
            return self.text
        return json.dumps(json.loads(self.text) | {server.decode(): catalog.decode()}).encode()

    def in_own_form(self) -> "Catalog":
        """A log has calls as a provider lists them, but the library's `check` ignores dialects."""
        flags = (re.sub(rb'"provider"(?=\s*:)', b'"names"', flag) for flag in self.flags)
        return replace(self, flags=tuple(flags))

    def answer(self, operation: str, a: bytes, b: bytes, c: bytes) -> bytes:
        match operation:
            case "check" | "repair":
                repair = "--repair=" + ",".join(json.loads(c)) if c else "--repair"
                call = b'{"name":%s,"arguments":%s}' % (string(a), string(b))
                catalog = self if operation == "repair" else self.in_own_form()
                run = catalog.run("check", *[repair] * (operation == "repair"), calls=call)
                assert run.returncode == run.stdout.startswith(b'{"error"'), run.stderr
                return run.stdout.strip()
            case "lint":
                run = self.run("lint", *(f"--provider={name}" for name in json.loads(a or b"[]")))
                assert run.returncode == bool(run.stdout), run.stderr
                file = b',"file":%s' % string(bytes(self.folder / "catalog"))
                return b"[%s]" % b",".join(run.stdout.replace(file, b"").splitlines())
            case "diff":
                (self.folder / "new").write_bytes(a)
                run = self.run("diff", self.folder / "new")
                diff = json.loads(run.stdout)
                assert run.returncode == bool(diff["details"]), run.stderr
                gate = self.run("diff", self.folder / "new", "--breaking")
                assert (gate.returncode, gate.stdout) == (diff["breaking"], run.stdout), gate.stderr
                return run.stdout.strip()
        return b""


def main() -> None:
    with TemporaryDirectory() as folder:
        catalog = Catalog(Path(folder))
        for line in sys.stdin:
            operation, *rest = line.removesuffix("\n").split("\t")
            a, b, c = (bytes.fromhex(text.strip("-")) for text in rest)
            sys.stdout.buffer.write(catalog.answer(operation, a, b, c) + b"\n")
            catalog = catalog.then(operation, a, b)


if __name__ == "__main__":
    main()
