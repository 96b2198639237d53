import os
import re
import threading
from contextlib import ExitStack, suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from oddsbase.cli.main import run
from oddsbase.dataset.remote import hosts

CREDITS = """
title = 'Odds <i>& "ends"'
creator = "Test Lab: <b>"
licence = "cc by 4.0"
doi = "https://doi.org/10.5555/test"
"""


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        host = self.server
        host.requests.append((self.path, self.headers["Range"]))
        if self.path.startswith("/moved/"):
            return self.answer(302, b"", {"Location": self.path.removeprefix("/moved")})
        fault = next((f.pop(0) for part, f in host.faults.items() if f and part in self.path), None)
        path = Path(self.translate_path(self.path))
        path = path / "index.html" if path.is_dir() else path
        if isinstance(fault, int) or not path.is_file():
            return self.answer(fault or 404, b"")
        body = path.read_bytes()
        changed = {"flip": body[:9] + b"?" + body[10:], "longer": body + b"more"}
        body, status = changed.get(fault, body), 200
        headers = {"Content-Type": self.guess_type(path)}
        if host.ranges and (
            asked := re.fullmatch(r"bytes=(\d*)-(\d*)", self.headers["Range"] or "")
        ):
            size = len(body)
            first = int(asked[1]) if asked[1] else max(0, size - int(asked[2]))
            body = body[first : int(asked[2]) + 1 if asked[1] and asked[2] else None]
            status = 206 if body else 416
            headers["Content-Range"] = f"bytes {first}-{first + len(body) - 1}/{size}"
        return self.answer(status, body, headers, fault)

    def answer(self, status, body, headers=None, fault=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if fault in ("cut", "stall"):
            body, self.close_connection = body[: len(body) // 2], True
        self.server.sent += len(body)
        with suppress(ConnectionError):
            self.wfile.write(body)
        if fault == "stall":
            self.server.stopping.wait()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """A static host. `faults` maps part of a path to what its next requests meet, one each."""

    def __init__(self, folder, ranges):
        super().__init__(("127.0.0.1", 0), lambda *a: Handler(*a, directory=folder))
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.ranges, self.faults, self.requests, self.sent = ranges, {}, [], 0
        self.stopping = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, *_):
        pass  # a client hung up

    def parquet_requests(self):
        return [request for request in self.requests if request[0].endswith(".parquet")]

    def __exit__(self, *_):
        self.stopping.set()
        self.shutdown()
        self.server_close()


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setattr(hosts, "PAUSES", (0,) * len(hosts.PAUSES))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ExitStack() as stack:
        yield lambda folder, ranges=True: stack.enter_context(
            Server(os.path.abspath(folder), ranges)
        )


@pytest.fixture(scope="session")
def site(dataset, tmp_path_factory):
    """The dataset with every table, published. Read-only."""
    folder = tmp_path_factory.mktemp("published")
    (folder / "credits.toml").write_text(CREDITS)
    options = "--data", str(dataset), "--config", str(folder / "credits.toml")
    assert run(["publish", str(folder / "site"), *options]) == 0
    return folder / "site"


@pytest.fixture(scope="session")
def wide_site(tmp_path_factory):
    """A release whose tower3 has several files. v1 has totals to 230, and v2 to 300. Read-only."""
    folder = tmp_path_factory.mktemp("wide")
    for bound in "230", "300":
        build = "build", "--no-prefect", "--only", "tower3", "--only", "dice", "--max-total", bound
        assert run([*build, "--data", str(folder / "data"), "--publish", str(folder / "site")]) == 0
    return folder / "site"


@pytest.fixture
def grow(cli):
    """Adds small tables to the dataset in `data`."""

    def build(*tables, options=()):
        only = (word for table in tables for word in ("--only", table))
        result = cli("build", "--no-prefect", *only, *options)
        assert result.code == 0, result.err
        return result

    return build
