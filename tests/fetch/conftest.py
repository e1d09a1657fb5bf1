import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from kgembed.fetch import catalogue, transfer


class Server(HTTPServer):
    """Serves `files` with listings and ranges. `faults` corrupt a path's next responses."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests = {}, defaultdict(list), []

    def get_content(self, path):
        if not path.endswith("/"):
            return self.files.get(path)
        children = {name[len(path) :].split("/")[0] for name in self.files if name.startswith(path)}
        return "".join(f'<a href="{name}/">{name}/</a>\n' for name in children).encode() or None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        content = self.server.get_content(self.path)
        faults = self.server.faults[self.path]
        fault = faults.pop(0) if faults else None
        byte_range = None if fault == "no ranges" else self.headers["Range"]
        start = int(byte_range.removeprefix("bytes=").rstrip("-")) if byte_range else 0
        if content is None or isinstance(fault, int):
            self.send_body(fault or 404, b"", {"Retry-After": 90} if fault == 429 else {})
        elif byte_range and start >= len(content):
            self.send_body(416, b"", {})
        else:
            body = content[start:][::-1] if fault == "corrupt" else content[start:]
            sent = body[:10] if fault == "truncated" else body
            self.send_body(206 if byte_range else 200, sent, {"Content-Length": len(body)})

    def send_body(self, status, body, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """A local server, to which every URL of the catalogue is redirected."""

    def rewrite_urls(value):
        if isinstance(value, dict):
            return {key: rewrite_urls(inner) for key, inner in value.items()}
        return value.replace("https:/", server.url) if isinstance(value, str) else value

    with Server() as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(catalogue, "CATALOGUE", rewrite_urls(catalogue.CATALOGUE))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def delays(monkeypatch):
    delays = []
    monkeypatch.setattr(transfer, "sleep", delays.append)
    return delays
