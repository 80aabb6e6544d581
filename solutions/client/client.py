"""An MCP client: `client.py SERVER TOOL ARGUMENTS`. `notebooks/client.md` has the stages."""

# ANSWER
import contextlib
import io
import json
import queue
import subprocess
import sys
import threading
import time
from typing import Any

Json = dict[str, Any]

# How many seconds the server may send nothing.
MAX_SILENCE = 5
# How many seconds the whole run may take, however much the server sends.
MAX_TOTAL_TIME = 10
TIME_TO_EXIT = 0.5
MAX_LINE_BYTES = 16 << 20
MAX_PAGES = 100


class NoAnswer(Exception):
    """The reason why there is no true answer to print."""


class Server:
    def __init__(self, program: str) -> None:
        # The pipes carry bytes, so the system's own encoding and line ending play no part.
        self.child = subprocess.Popen(
            [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self.child.stdin and self.child.stdout
        self.input = self.child.stdin
        self.output = self.child.stdout
        self.requests = 0
        self.deadline = time.monotonic() + MAX_TOTAL_TIME
        # A read from a pipe has no timeout, so a thread reads into a queue, which has one.
        self.lines: queue.Queue[bytes] = queue.Queue(16)
        threading.Thread(target=self.read_lines, daemon=True).start()

    def read_lines(self) -> None:
        while (line := self.output.readline(MAX_LINE_BYTES)).endswith(b"\n"):
            self.lines.put(line)
        self.lines.put(b"")

    def send(self, message: Json) -> None:
        self.input.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.input.flush()

    def receive(self) -> Json:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise NoAnswer("the server took too long")
        try:
            line = self.lines.get(timeout=min(left, MAX_SILENCE))
        except queue.Empty:
            raise NoAnswer("the server went silent") from None
        if not line:
            raise NoAnswer("the server died")
        message = json.loads(line)
        if not isinstance(message, dict):
            raise NoAnswer("the server sent a line that is not a message")
        return message

    def request(self, method: str, params: Json) -> Json:
        """Returns the result. While it waits, it answers the server's own requests."""
        self.requests += 1
        self.send({"id": self.requests, "method": method, "params": params})
        while True:
            message = self.receive()
            result = message.get("result")
            if "method" in message:
                self.answer(message)
            elif message.get("id") != self.requests:
                print("client: ignored a reply to nothing", file=sys.stderr)
            elif isinstance(result, dict):
                return result
            else:
                raise NoAnswer(f"{method} failed: {message.get('error')}")

    def answer(self, message: Json) -> None:
        if "id" not in message:
            return
        if message["method"] == "ping":
            self.send({"id": message["id"], "result": {}})
        else:
            error = {"code": -32601, "message": "no such method"}
            self.send({"id": message["id"], "error": error})

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self.input.close()
        try:
            self.child.wait(TIME_TO_EXIT)
        except subprocess.TimeoutExpired:
            self.child.kill()
            self.child.wait()


def find_tool(server: Server, name: str) -> None:
    """Looks for the tool on each page of the server's list."""
    params: Json = {}
    for _ in range(MAX_PAGES):
        page = server.request("tools/list", params)
        if any(tool.get("name") == name for tool in page.get("tools", [])):
            return
        if not isinstance(page.get("nextCursor"), str):
            raise NoAnswer("the server has no such tool")
        params = {"cursor": page["nextCursor"]}
    raise NoAnswer("the server's list never ends")


def call(server: Server, tool: str, arguments: Json) -> str:
    client = {"name": "my-client", "version": "0.1.0"}
    server.request(
        "initialize",
        {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client},
    )
    server.send({"method": "notifications/initialized"})
    find_tool(server, tool)

    result = server.request("tools/call", {"name": tool, "arguments": arguments})
    pieces = result.get("content")
    if not isinstance(pieces, list):
        raise NoAnswer("the result has no content")
    text = "\n".join(piece["text"] for piece in pieces if piece["type"] == "text")
    if result.get("isError") is True:
        raise NoAnswer(f"the tool failed: {text}")
    return text


def main(program: str, tool: str, arguments: str) -> None:
    try:
        # `closing` ends the server however this block ends.
        with contextlib.closing(Server(program)) as server:
            print(call(server, tool, json.loads(arguments)))
    except (NoAnswer, OSError, ValueError) as reason:
        sys.exit(f"client: {reason}")


# STARTER
# import io
# import sys
#
#
# def main(program: str, tool: str, arguments: str) -> None:
#     raise NotImplementedError
#
#
# END
if __name__ == "__main__":
    # The text is printed unchanged, in UTF-8. On Windows, Python would use cp1252 and "\r\n".
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    if len(sys.argv) != 4:
        sys.exit("give SERVER, TOOL and ARGUMENTS")
    main(*sys.argv[1:])
