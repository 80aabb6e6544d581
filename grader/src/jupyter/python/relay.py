"""Stands between Jupyter and the Rust kernel, for what the kernel has no setting for.

Cells pass through `cells.py` and `library.py`, and errors through `errors.py`. Every other
message passes unchanged.
"""

import hmac
import json
import os
import socket
import sys
import time
import uuid
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

import zmq
from cells import Cells
from errors import Errors
from library import WAITING, Library

Json = dict[str, Any]

# Input is relayed because the kernel asks for it from whoever sent the cell. Control is relayed
# because the kernel exits if a reply there finds its peer gone. After each restart, Jupyter asks
# on a control connection that it closes as soon as any other connection has answered.
PORTS = ["shell_port", "stdin_port", "control_port", "iopub_port"]
DELIMITER = b"<IDS|MSG>"


def private_connection(connection_file: str, folder: Path) -> str:
    """Returns a connection file for the kernel, since the relay takes Jupyter's ports."""
    connection = json.loads(Path(connection_file).read_text(encoding="utf-8"))
    # Nothing listens on Jupyter's ports yet, so the system may offer one of those.
    taken = list(connection.values())
    for name in PORTS:
        while connection[name] in taken:
            with socket.create_server((connection["ip"], 0)) as spare:
                connection[name] = spare.getsockname()[1]
        taken.append(connection[name])
    private = folder / "connection.json"
    # It holds the key that messages are signed with.
    private.touch(mode=0o600)
    private.write_text(json.dumps(connection), encoding="utf-8")
    return str(private)


class Message:
    """A message of Jupyter's protocol.

    After the delimiter come a signature, a header, the parent's header, metadata and the content.
    """

    def __init__(self, frames: list[bytes], key: bytes) -> None:
        at = frames.index(DELIMITER) + 1
        self.key = key
        self.route = frames[:at]
        self.buffers = frames[at + 5 :]
        parts = frames[at + 1 : at + 5]
        # Signing what Jupyter did not sign would let anyone on this machine run code.
        if not hmac.compare_digest(frames[at], signature(parts, key)):
            raise ValueError("its signature is wrong")
        self.header, self.parent, self.metadata, self.content = map(json.loads, parts)
        self.kind = self.header["msg_type"]

    def frames(self) -> list[bytes]:
        parts = [self.header, self.parent, self.metadata, self.content]
        return [*self.route, *signed(parts, self.key), *self.buffers]

    def output(self, kind: str, content: Json) -> list[bytes]:
        """The frames of an output for the cell that this message asks to run."""
        header = {**self.header, "msg_id": str(uuid.uuid4()), "msg_type": kind}
        return [DELIMITER, *signed([header, self.header, {}, content], self.key)]


def signature(parts: list[bytes], key: bytes) -> bytes:
    """Without a key, Jupyter signs nothing."""
    return hmac.new(key, b"".join(parts), "sha256").hexdigest().encode() if key else b""


def signed(parts: list[Json], key: bytes) -> list[bytes]:
    encoded = [json.dumps(part).encode() for part in parts]
    return [signature(encoded, key), *encoded]


class Relay:
    def __init__(
        self, outer: Json, inner: Json, has_kernel: Callable[[], bool], library: Library
    ) -> None:
        self.has_kernel = has_kernel
        self.key = outer["key"].encode()
        self.library = library
        self.cells = Cells()
        self.errors = Errors()
        # Requests wait here while a cell runs, since how it ends decides how the next is rewritten.
        self.requests: deque[Message] = deque()
        self.is_running = False
        # Once the kernel has shut down, a message from Jupyter is meant for the next kernel.
        self.is_shut_down = False
        self.notice = ""
        # For each request's id, the names that its cell redefines and that older items use.
        self.in_use: dict[str, list[str]] = {}
        self.context = zmq.Context()
        self.context.setsockopt(zmq.SNDHWM, 0)
        self.context.setsockopt(zmq.LINGER, 0)
        self.to_kernel = {port: self.connect(inner, port) for port in PORTS}
        self.to_jupyter = {port: self.listen(outer, port) for port in PORTS}

    def connect(self, connection: Json, port: str) -> "zmq.Socket[bytes]":
        if port == "iopub_port":
            end = self.context.socket(zmq.SUB)
            end.setsockopt(zmq.SUBSCRIBE, b"")
        else:
            end = self.context.socket(zmq.DEALER)
            end.setsockopt(zmq.IDENTITY, b"lab")
        end.connect(f"tcp://{connection['ip']}:{connection[port]}")
        return end

    def listen(self, connection: Json, port: str) -> "zmq.Socket[bytes]":
        if port == "iopub_port":
            end = self.context.socket(zmq.PUB)
        else:
            end = self.context.socket(zmq.ROUTER)
            # A page that connects again has its old identity.
            end.setsockopt(zmq.ROUTER_HANDOVER, 1)
        # After a restart, the last relay may not have left yet.
        while self.has_kernel() and not end.getsockopt(zmq.LAST_ENDPOINT):
            try:
                end.bind(f"tcp://{connection['ip']}:{connection[port]}")
            except zmq.ZMQError:
                time.sleep(0.05)
        return end

    def run(self) -> None:
        routes = {self.to_kernel[port]: (self.from_kernel, port) for port in PORTS}
        for port in PORTS:
            if port != "iopub_port":
                routes[self.to_jupyter[port]] = (self.from_jupyter, port)
        poller = zmq.Poller()
        for end in routes:
            poller.register(end, zmq.POLLIN)
        while self.has_kernel() and not self.is_shut_down:
            for end, _ in poller.poll(100):
                receive, port = routes[end]
                try:
                    message = Message(end.recv_multipart(), self.key)
                except (ValueError, LookupError, TypeError) as error:
                    print(f"A message was dropped: {error!r}", file=sys.stderr)
                else:
                    receive(message, port)
            self.send_requests()
        # The kernel may have gone before its reply to a request to shut down was read.
        control = self.to_kernel["control_port"]
        while control.poll(0):
            self.to_jupyter["control_port"].send_multipart(control.recv_multipart())
        self.to_jupyter["control_port"].close(linger=100)
        self.context.destroy()

    def from_jupyter(self, message: Message, port: str) -> None:
        if message.kind == "interrupt_request":
            self.errors.is_interrupted = True
        if port == "shell_port":
            self.requests.append(message)
        else:
            self.to_kernel[port].send_multipart(message.frames())

    def send_requests(self) -> None:
        while self.requests and not self.is_running:
            request = self.requests[0]
            if request.kind == "execute_request":
                cell = request.content.get("code", "")
                self.show(request, self.library.prepare(cell))
                if self.notice == WAITING:
                    return
                cell_id = request.metadata.get("cellId", "")
                request.content["code"] = self.cells.rewrite(cell, cell_id)
                if names := self.cells.changed_under_other_items():
                    self.in_use[request.header["msg_id"]] = names
                self.is_running = True
            self.to_kernel["shell_port"].send_multipart(
                self.requests.popleft().frames()
            )

    def show(self, request: Message, notice: str) -> None:
        """Shows a notice below the cell, until the cell has something else to show."""
        if notice and notice != self.notice:
            content = {"data": {"text/plain": notice}, "metadata": {}}
            output = self.to_jupyter["iopub_port"]
            output.send_multipart(request.output("status", {"execution_state": "busy"}))
            output.send_multipart(request.output("display_data", content))
            output.send_multipart(request.output("clear_output", {"wait": True}))
        self.notice = notice

    def from_kernel(self, message: Message, port: str) -> None:
        content = message.content
        if message.kind == "execute_input":
            self.errors.note_variables(content["code"])
        elif message.kind == "error":
            in_use = self.in_use.get(message.parent["msg_id"], [])
            content["traceback"] = self.errors.explain(
                content["evalue"], content["traceback"], in_use
            )
        elif message.kind == "shutdown_reply":
            self.is_shut_down = True
        elif message.kind == "execute_reply":
            if content["status"] == "ok":
                self.cells.accept()
            self.library.finish(content["status"] == "ok")
            self.is_running = False
            self.notice = ""
        self.to_jupyter[port].send_multipart(message.frames())


def run(
    outer_file: str, inner_file: str, stamp: str, has_kernel: Callable[[], bool]
) -> None:
    outer = json.loads(Path(outer_file).read_bytes())
    inner = json.loads(Path(inner_file).read_bytes())
    library = Library(Path(inner_file).parent, stamp)
    Relay(outer, inner, has_kernel, library).run()


def main() -> None:
    outer_file, inner_file, kernel, stamp = sys.argv[1:]
    run(outer_file, inner_file, stamp, lambda: os.getppid() == int(kernel))


if __name__ == "__main__":
    main()
