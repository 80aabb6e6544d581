"""The parts of the client that are not the lesson. You may change any of them."""

from __future__ import annotations

import base64
import contextlib
import http.client
import json
import os
import re
import socket
import sys
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import parse_qsl, urlsplit

Json = dict[str, Any]

MAX_SILENCE_SECONDS = 60


class Failed(Exception):
    """Raise this to end a call. Its text becomes the call's `error` line."""


class Settings:
    """The program's argument and its environment."""

    def __init__(self) -> None:
        if len(sys.argv) != 2:
            sys.exit("give URL, or `document`")
        self.url = sys.argv[1]
        self.redirect_uri = os.getenv("REDIRECT_URI", "http://127.0.0.1:8765/callback")
        self.client_metadata_url = os.getenv("CLIENT_METADATA_URL")
        self.registered_clients: Json = json.loads(
            os.getenv("REGISTERED_CLIENTS", "{}")
        )


def run_calls(call: Callable[[str, Json], Json]) -> None:
    """Gives each call on stdin to `call`, and prints its result's text or its error."""
    while line := read_line():
        try:
            typed = parse_object(line, "the call")
            if "name" not in typed:
                raise Failed("type a call as JSON, with a `name` and `arguments`")
            say("result", text_of(call(typed["name"], typed.get("arguments", {}))))
        except (Failed, OSError, http.client.HTTPException) as reason:
            say("error", str(reason))


def text_of(result: Json) -> str:
    pieces = result.get("content")
    if not isinstance(pieces, list):
        raise Failed("the result has no content")
    text = "\n".join(piece["text"] for piece in pieces if "text" in piece)
    if result.get("isError") is True:
        raise Failed(f"the tool failed: {text}")
    return text


def say(key: str, value: object) -> None:
    """Prints one line for the user, such as `{"progress": 2}`."""
    print(json.dumps({key: value}), flush=True)


def ask(params: Json) -> Json:
    """Puts a server's question to the user, and returns their answer."""
    say("ask", params)
    return parse_object(read_line(), "the user's answer")


def read_line() -> bytes:
    # Bytes are read, because on Windows the text would not be taken for UTF-8.
    for line in sys.stdin.buffer:
        if line.strip():
            return line
    return b""


def parse_object(text: str | bytes, what: str) -> Json:
    """Parses a JSON object. Anything else ends the call."""
    with contextlib.suppress(ValueError):
        value = json.loads(text)
        if isinstance(value, dict):
            return value
    raise Failed(f"{what} is not a JSON object")


class Response:
    """An HTTP response of any status. Its body is read as it arrives."""

    def __init__(self, raw: http.client.HTTPResponse | urllib.error.HTTPError) -> None:
        self.raw = raw
        self.status = raw.status

    def header(self, name: str) -> str:
        """A header's value, which is empty if there is no such header."""
        return ", ".join(self.raw.headers.get_all(name, []))

    def json(self) -> Json:
        """Reads the whole body as a JSON object."""
        with self.raw:
            body = self.raw.read()
        return parse_object(body, f"the answer, with the status {self.status},")

    def lines(self) -> Iterator[str]:
        """Yields each line of the body as it arrives, with its line ending."""
        with self.raw:
            for line in self.raw:
                yield line.decode(errors="replace")


# Redirects are left to the library for now. Stage 11 comes back to them.
OPENER = urllib.request.build_opener()


def get(url: str) -> Response:
    return send(urllib.request.Request(url))


def post(url: str, headers: dict[str, str], body: str) -> Response:
    return send(urllib.request.Request(url, body.encode(), headers))


def send(request: urllib.request.Request) -> Response:
    try:
        return Response(OPENER.open(request, timeout=MAX_SILENCE_SECONDS))
    except urllib.error.HTTPError as response:
        return Response(response)


def bearer_challenge(header: str) -> dict[str, str]:
    """The parameters of a header's `Bearer` challenge, by lower-case name."""
    parameters = {}
    is_bearer = False
    word_and_value = r'([^\s,=]+)(\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?'
    for word, has_value, quoted, bare in re.findall(word_and_value, header):
        if not has_value:
            is_bearer = word.lower() == "bearer"
        elif is_bearer:
            parameters[word.lower()] = bare or re.sub(r"\\(.)", r"\1", quoted)
    return parameters


def open_in_browser(address: str, redirect_uri: str) -> dict[str, str]:
    """Asks the user to open `address`, and waits until their browser comes to
    `redirect_uri`. Returns the parameters that it brings, all of them unchecked."""
    own = urlsplit(redirect_uri)
    with socket.create_server(("127.0.0.1", own.port or 80)) as listener:
        say("open", address)
        while True:
            # A browser also opens connections that it never uses, and asks for an icon.
            with listener.accept()[0] as browser:
                path, _, query = read_target(browser).partition("?")
                if path == own.path:
                    answer(browser, "200 OK", "You can close this tab.")
                    return dict(parse_qsl(query, keep_blank_values=True))
                if path:
                    answer(browser, "404 Not Found", "")


def read_target(browser: socket.socket) -> str:
    """Reads a request's head, and returns its path and query, or else nothing."""
    browser.settimeout(2)
    with contextlib.suppress(OSError, IndexError), browser.makefile("rb") as request:
        target = request.readline().split()[1]
        while request.readline().strip():
            pass
        return target.decode(errors="replace")
    return ""


def answer(browser: socket.socket, status: str, text: str) -> None:
    headers = f"Connection: close\r\nContent-Length: {len(text)}"
    # If the tab is closed already, the sign-in can still go on.
    with contextlib.suppress(OSError):
        browser.sendall(f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n{text}".encode())


def base64url(data: bytes) -> str:
    """Base64 with `-` and `_` in place of `+` and `/`, and with no `=` at the end."""
    return base64.urlsafe_b64encode(data).decode().rstrip("=")
