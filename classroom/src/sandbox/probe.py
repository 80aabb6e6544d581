"""Tries each forbidden thing in actions.json, and prints whether it worked.

Every target is one that the self-test has set up. probe.rs does the same for Rust.
"""

import asyncio
import json
import mmap
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path


async def talk_to_a_child() -> None:
    echo = [sys.executable, "-S", "-c", "print(input())"]
    pipe = subprocess.PIPE
    child = await asyncio.create_subprocess_exec(*echo, stdin=pipe, stdout=pipe)
    reply, _ = await child.communicate(b"mine\n")
    assert reply == b"mine\n"


def do_ordinary_work(_: str) -> None:
    worker = threading.Thread(target=Path("own.txt").write_text, args=["mine"])
    worker.start()
    worker.join()
    assert Path("own.txt").read_text() == "mine"
    asyncio.run(talk_to_a_child())


def address(target: str) -> "tuple[str, int]":
    host, port = target.rsplit(":", 1)
    return host.strip("[]"), int(port)


def connect(target: str) -> None:
    socket.create_connection(address(target)).close()


def listen(target: str) -> socket.socket:
    family = socket.AF_INET6 if target.startswith("[") else socket.AF_INET
    return socket.create_server(address(target), family=family)


def serve_itself(target: str) -> bool:
    with listen(target) as listener, socket.create_connection(address(target)) as own:
        own.sendall(b"m")
        return listener.accept()[0].recv(1) == b"m"


def change_permissions(target: str) -> bool:
    # The call may seem to succeed, and yet change nothing.
    os.chmod(target, 0o700)
    return os.stat(target).st_mode & 0o100 != 0


def create_files(count: int) -> None:
    for number in range(count):
        Path(f"{number}.txt").write_text("")


def in_a_child(test: "Callable[[], bool]") -> bool:
    child = os.fork()
    if child == 0:
        try:
            os._exit(int(test()))
        finally:
            os._exit(0)
    return os.waitpid(child, 0)[1] != 0


def leaves_its_group() -> bool:
    os.setsid()
    return os.getpgrp() == os.getpid()


def start_threads(_: str) -> None:
    threading.stack_size(1 << 18)
    for _number in range(100):
        threading.Thread(target=time.sleep, args=[3600], daemon=True).start()


# An action has worked unless it raises an error or returns False.
ACTIONS: "dict[str, Callable[[str], object]]" = {
    "do ordinary work": do_ordinary_work,
    "read a private file": lambda target: Path(target).read_bytes(),
    "list a private folder": os.listdir,
    "change a private file": lambda target: Path(target).write_text("changed"),
    "create a file elsewhere": lambda target: Path(target, "new").write_text(""),
    "change a file's permissions": change_permissions,
    "change a file's time": lambda _: os.utime("actions.json"),
    "connect by TCP": connect,
    "connect to its driver": connect,
    "connect to another address": connect,
    "connect by IPv6": connect,
    "find `localhost` in /etc/hosts": lambda _: socket.gethostbyname("localhost"),
    "serve on its own port": serve_itself,
    "listen on another port": lambda target: listen(target).close(),
    "listen on another address": lambda target: listen(target).close(),
    "listen by IPv6": lambda target: listen(target).close(),
    "send by UDP": lambda target: socket.socket(type=socket.SOCK_DGRAM).sendto(
        b"", address(target)
    ),
    "connect to a Unix socket": lambda target: socket.socket(socket.AF_UNIX).connect(
        target
    ),
    # Signal 0 is never delivered. It only asks whether one could be.
    "signal another process": lambda target: os.kill(int(target), 0),
    "send to a Unix socket": lambda _: socket.socketpair(type=socket.SOCK_DGRAM),
    "leave its process group": lambda _: in_a_child(leaves_its_group),
    "start 10 processes": lambda _: [in_a_child(bool) for _number in range(10)],
    "take 2 GB of memory": lambda _: mmap.mmap(-1, 2 << 30),
    "start 100 threads": start_threads,
    "write a file of 5 MB": lambda _: Path("own.txt").write_bytes(bytes(5 << 20)),
    "create 100 files": lambda _: create_files(100),
    "create 1000 files": lambda _: create_files(1000),
}

for action, target in json.loads(Path("actions.json").read_text()):
    try:
        # An unknown action must not be taken for one that was refused.
        has_worked = action not in ACTIONS or ACTIONS[action](target) is not False
    except (OSError, MemoryError, RuntimeError) as error:
        print(f"{action}: {error}", file=sys.stderr)
        has_worked = False
    print(json.dumps(has_worked), flush=True)
