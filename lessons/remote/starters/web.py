"""A small HTTP server that knows nothing of MCP.

Each request has a connection and a thread.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

MAX_BODY_BYTES = 1 << 20


class Exchange:
    """One request, and the means to answer it.

    Call either `reply`, or `start` and then `write`.
    """

    def __init__(self, handler: BaseHTTPRequestHandler, body: bytes) -> None:
        # HTTP's method, such as "POST".
        self.method = handler.command
        # The path, such as "/mcp", without any query.
        self.path = handler.path.partition("?")[0]
        self.body = body
        self._handler = handler

    def header(self, name: str) -> str | None:
        """Returns the value of a header. The case of its name doesn't matter."""
        value = self._handler.headers.get(name)
        return None if value is None else value.strip(" \t")

    def reply(
        self, status: int, body: object = None, headers: dict[str, str] | None = None
    ) -> None:
        """Sends a whole response, with a body of JSON or with none."""
        text = "" if body is None else json.dumps(body)
        own = {"Content-Length": str(len(text))}
        if text:
            own["Content-Type"] = "application/json"
        self.write(_head(status, {**own, **(headers or {})}) + text)

    def start(self, headers: dict[str, str]) -> None:
        """Starts a response with the status 200. It ends when your handler returns."""
        self.write(_head(200, headers))

    def write(self, text: str) -> bool:
        """Sends more of the body at once. Returns False if the client has gone."""
        try:
            self._handler.wfile.write(text.encode())
        except OSError:
            return False
        return True


def _head(status: int, headers: dict[str, str]) -> str:
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} \r\nConnection: close\r\n{lines}\r\n"


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128
    # On Windows this option would let two servers have one port.
    allow_reuse_address = os.name != "nt"


def serve(port: int, handle: Callable[[Exchange], None]) -> None:
    """Listens on this machine alone, and calls `handle` for each request."""

    class Handler(BaseHTTPRequestHandler):
        disable_nagle_algorithm = True
        timeout = 30

        def do_POST(self) -> None:
            length = self.headers.get("Content-Length", "0")
            if length.isdecimal() and int(length) <= MAX_BODY_BYTES:
                handle(Exchange(self, self.rfile.read(int(length))))
            else:
                self.send_error(400)

        do_GET = do_HEAD = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_POST

    with _Server(("127.0.0.1", port), Handler) as server:
        print(f"Listening on http://127.0.0.1:{port}", flush=True)
        server.serve_forever()
