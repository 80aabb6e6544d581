"""Stands between Jupyter and the Rust kernel, for what the kernel has no setting for.

It takes the colours out of errors, says what to do once variables are lost, lets a note hold any
text, and keeps macros in scope. Every other message passes unchanged.
"""

import hmac
import importlib.util
import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Content = dict[str, Any]

# Input is relayed too, because the kernel asks for it from whoever sent the cell.
PORTS = ["shell_port", "stdin_port", "iopub_port"]
DELIMITER = b"<IDS|MSG>"
COLOUR = re.compile(r"\x1b\[[0-9;]*m")
VARIABLE = re.compile(r"^let (?:mut )?(\w+)", re.MULTILINE)
NOT_FOUND = re.compile(r"cannot find (\w+) `(\w+)`")
# An interrupt kills the process that runs cells. On a Mac the kernel words it without the colon.
KILLED = re.compile(r"signal:? 9\b")
NOTE = re.compile(
    r'((?:\s*//[^\n]*\n)*\s*lab\.note\(\s*"[^"]*",\s*r)(#+)"(.*)"\2(\s*,?\s*\)[;\s]*)',
    re.DOTALL,
)
MACRO = re.compile(r"^(?=macro_rules!)", re.MULTILINE)
START_AGAIN = (
    "Run the notebook's first cell again, then the cells that you need below it."
)


def mended(cell: str) -> str:
    if note := NOTE.fullmatch(cell):
        return requoted(note)
    # The kernel shuffles its items, and only an exported macro can be used above its definition.
    return MACRO.sub("#[macro_export] ", cell)


def requoted(note: re.Match[str]) -> str:
    """Gives a note's quotes more `#` than its text has, so that `"#` can't end it early."""
    if f'"{note[2]}' not in note[3]:
        return note[0]
    if re.search(rf'"{note[2]}\s*\)\s*;.*lab\.note\(', note[3], re.DOTALL):
        return note[0]  # Two notes in one cell.
    hashes = "#" * max(map(len, re.findall('"#+', note[3])))
    return f'{note[1]}{hashes}"{note[3]}"{hashes}{note[4]}'


class Editor:
    def __init__(self) -> None:
        self.variables: set[str] = set()
        self.lost: set[str] = set()

    def edit(self, kind: str, content: Content) -> Content:
        if kind == "execute_request":
            return {**content, "code": mended(content["code"])}
        if kind == "execute_input":
            self.variables.update(VARIABLE.findall(content["code"]))
            self.lost.difference_update(VARIABLE.findall(content["code"]))
            return content
        lines = [COLOUR.sub("", line) for line in content["traceback"]]
        return {**content, "traceback": self.explain(content["evalue"], lines)}

    def explain(self, error: str, lines: list[str]) -> list[str]:
        if "Subprocess terminated" in error:
            self.lost |= self.variables
            loss = "so `lab` and the other variables are gone. Your cells are kept."
            if KILLED.search(error):
                return [f"The kernel was interrupted, {loss}", START_AGAIN]
            return [*lines, f"The code crashed, {loss}", START_AGAIN]
        if missing := NOT_FOUND.match(error):
            kind, name = missing.groups()
            is_open = name != "lab" and "lab" in self.variables - self.lost
            if kind == "value" and name in self.lost:
                if is_open:
                    return [f"`{name}` was lost. Run the cell that makes it again."]
                return [f"`{name}` was lost when the kernel stopped.", START_AGAIN]
            if not is_open:
                return [*lines, "The lab is not open in this kernel.", START_AGAIN]
        return lines


def start(connection_file: str, folder: Path) -> str:
    """Starts the relay on Jupyter's ports, and returns the kernel's own connection file."""
    connection = json.loads(Path(connection_file).read_text(encoding="utf-8"))
    if importlib.util.find_spec("zmq") is None:
        return connection_file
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
    kernel = str(os.getpid())
    subprocess.Popen([sys.executable, __file__, connection_file, private, kernel])
    return str(private)


def edited(
    frames: list[bytes], key: bytes, edit: Callable[[str, Content], Content]
) -> list[bytes]:
    """After the delimiter come a signature, a header, its parent, metadata and the content."""
    at = frames.index(DELIMITER) + 1
    kind = json.loads(frames[at + 1])["msg_type"]
    if kind not in ("execute_request", "execute_input", "error"):
        return frames

    def signature() -> bytes:
        signed = b"".join(frames[at + 1 : at + 5])
        return hmac.new(key, signed, "sha256").hexdigest().encode()

    # Signing what Jupyter did not sign would let anyone on this machine run code.
    if hmac.compare_digest(frames[at], signature()):
        frames[at + 4] = json.dumps(edit(kind, json.loads(frames[at + 4]))).encode()
        frames[at] = signature()
    return frames


def relay(outer: Content, inner: Content, kernel: int) -> None:
    import zmq

    context, poller, other_side = zmq.Context(), zmq.Poller(), {}
    context.setsockopt(zmq.SNDHWM, 0)
    context.setsockopt(zmq.LINGER, 0)
    for port in PORTS:
        is_output = port == "iopub_port"
        front = context.socket(zmq.PUB if is_output else zmq.ROUTER)
        back = context.socket(zmq.SUB if is_output else zmq.DEALER)
        back.setsockopt(*(zmq.SUBSCRIBE, b"") if is_output else (zmq.IDENTITY, b"lab"))
        back.connect(f"tcp://{inner['ip']}:{inner[port]}")
        # After a restart, the last relay may not have left yet.
        while os.getppid() == kernel and not front.getsockopt(zmq.LAST_ENDPOINT):
            try:
                front.bind(f"tcp://{outer['ip']}:{outer[port]}")
            except zmq.ZMQError:
                time.sleep(0.05)
        other_side.update({front: back, back: front})
        for end in [back] if is_output else [front, back]:
            poller.register(end, zmq.POLLIN)
    editor = Editor()
    while os.getppid() == kernel:
        for end, _ in poller.poll(100):
            frames = end.recv_multipart()
            try:
                frames = edited(frames, outer["key"].encode(), editor.edit)
            except (ValueError, LookupError, TypeError) as error:
                print(f"A message was passed on unread: {error!r}", file=sys.stderr)
            other_side[end].send_multipart(frames)


if __name__ == "__main__":
    outer, inner = (json.loads(Path(file).read_bytes()) for file in sys.argv[1:3])
    relay(outer, inner, int(sys.argv[3]))
