"""Uses the network and a shared folder as students' programs do, inside the sandbox.

ports.json has the ports that the test has set up. Each part prints its name when it has passed.
"""

import asyncio
import ctypes
import fcntl
import http.server
import json
import os
import socket
import sqlite3
import struct
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from pathlib import Path

PORTS = json.loads(Path("ports.json").read_text())
OWN = PORTS["own"]


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"mine")

    def log_message(self, *_):
        pass


class DualStackServer(http.server.ThreadingHTTPServer):
    address_family = socket.AF_INET6


def get(host="127.0.0.1"):
    with urllib.request.urlopen(f"http://{host}:{OWN}/", timeout=60) as reply:
        assert reply.read() == b"mine"


def is_refused(action, *arguments):
    try:
        action(*arguments)
    except PermissionError:
        return True
    return False


def threads_on_each_address():
    plain = http.server.ThreadingHTTPServer
    servers = [(plain, "127.0.0.1", 300), (plain, "localhost", 1), (plain, "", 1)]
    if PORTS["has_ipv6"]:
        servers.append((DualStackServer, "::", 1))
    for kind, host, requests in servers:
        with kind((host, OWN), Handler) as server:
            assert server.server_address == ("127.0.0.1", OWN)
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            try:
                for _ in range(requests):
                    get()
                get("localhost")
            finally:
                server.shutdown()


def asyncio_on_both_versions_of_ip():
    async def talk():
        server = await asyncio.start_server(lambda _, out: out.write(b"m"), None, OWN)
        for _ in range(10):
            reader, writer = await asyncio.open_connection("localhost", OWN)
            assert await reader.read(1) == b"m"
            writer.close()
        server.close()

    asyncio.run(talk())


def packages():
    import httpx
    import jwt
    import uvicorn
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())
    token = jwt.encode({"sub": "ada"}, key, "ES256")

    async def app(_scope, _receive, send):
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": token.encode()})

    async def talk():
        server = uvicorn.Server(uvicorn.Config(app, port=OWN, lifespan="off"))
        serving = asyncio.create_task(server.serve())
        while not server.started:
            await asyncio.sleep(0.01)
        url = f"http://localhost:{OWN}"
        async with httpx.AsyncClient(timeout=60) as client:
            assert (await client.get(url)).text == token
        reply = await asyncio.to_thread(httpx.get, url, timeout=60)
        server.should_exit = True
        await serving
        return jwt.decode(reply.text, key.public_key(), ["ES256"])

    assert asyncio.run(talk()) == {"sub": "ada"}


def a_folder_that_two_processes_share():
    os.umask(0o077)
    os.makedirs("data/users/ada")
    for number in range(100):
        with tempfile.NamedTemporaryFile(delete=False) as draft:
            os.chmod(draft.name, 0o600)
        os.replace(draft.name, f"data/users/ada/{number}")
    os.link("data/users/ada/0", "data/secret")
    os.mkdir("data/lock")
    os.rmdir("data/lock")
    with open("data/secret", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        fcntl.lockf(lock, fcntl.LOCK_EX)
    database = sqlite3.connect("data/db", isolation_level=None)
    database.execute("PRAGMA journal_mode=WAL")
    database.execute("CREATE TABLE tally (total)")
    other = "import sqlite3\nwith sqlite3.connect('data/db') as db: db.execute('INSERT INTO tally VALUES (7)')"
    subprocess.run([sys.executable, "-S", "-c", other], check=True)
    assert database.execute("SELECT total FROM tally").fetchall() == [(7,)]


def no_way_out_of_the_folder():
    for action, *arguments in [
        (os.link, PORTS["private"], "stolen"),
        (os.rename, PORTS["private"], "stolen"),
        (os.rename, "ports.json", PORTS["private"]),
        (os.symlink, PORTS["private"], "stolen"),
        (os.mkdir, PORTS["private"] + ".d"),
        (os.mkdir, "closed", 0o300),
    ]:
        try:
            action(*arguments)
        except OSError:
            continue
        raise AssertionError((action, arguments))
    with socket.socket() as unbound:
        assert is_refused(unbound.bind, ("127.0.0.1", 0))


def an_address_that_another_thread_changes():
    allowed, decoy = [
        struct.pack("=H", socket.AF_INET) + struct.pack("!H4B8x", port, 127, 0, 0, 1)
        for port in (OWN, PORTS["decoy"])
    ]
    address = ctypes.create_string_buffer(allowed, 16)
    outcomes = []

    def change():
        while len(outcomes) < 200:
            for one in (decoy, allowed):
                address.raw = one
                time.sleep(0)

    with socket.create_server(("127.0.0.1", OWN), backlog=200):
        threading.Thread(target=change, daemon=True).start()
        for _ in range(200):
            with socket.socket() as client:
                outcomes.append(ctypes.CDLL(None).connect(client.fileno(), address, 16))
                assert outcomes[-1] == -1 or client.getpeername()[1] == OWN


for part in [
    threads_on_each_address,
    asyncio_on_both_versions_of_ip,
    packages,
    a_folder_that_two_processes_share,
    no_way_out_of_the_folder,
    an_address_that_another_thread_changes,
]:
    part()
    print(part.__name__, flush=True)
