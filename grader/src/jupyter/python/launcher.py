"""Starts the Rust kernel in a build folder that outlives it.

Left to itself, the kernel compiles the lab's library again after every restart. Two kernels
cannot share a folder, so each takes the first one that no other has locked, and `library.py`
copies the compiled library from one to the next.
"""

import itertools
import json
import os
import signal
import subprocess
import sys
import zlib
from pathlib import Path

import relay
import system


def builds_folder(home: Path) -> Path:
    """Where the kernels build. A kernel cannot load a cell from a path with a space in it."""
    builds = home / "builds"
    if " " in str(home.resolve()):
        builds = system.without_spaces(builds)
    # Cargo refuses to build below a workspace, such as the kit. It looks for none above this path.
    return builds / "target" / "package"


def claim_folder(parent: Path) -> Path:
    """Locks the first numbered folder that no other kernel has, until this kernel exits."""
    for number in itertools.count(1):
        folder = parent / str(number)
        folder.mkdir(parents=True, exist_ok=True)
        lock = os.open(folder / "lock", os.O_CREAT | os.O_WRONLY)
        if system.try_lock(lock):
            os.set_inheritable(lock, True)
            break
        os.close(lock)
    return folder


def use_vendored_crates(folder: Path) -> None:
    """Points the kernel's cargo, which runs outside the kit, at an offline kit's crates."""
    config = folder / ".cargo" / "config.toml"
    config.parent.mkdir(exist_ok=True)
    config.write_text("")
    vendor = Path.cwd().parent / "offline" / "vendor"
    if vendor.is_dir():
        config.write_text(
            '[source.crates-io]\nreplace-with = "kit"\n'
            f"[source.kit]\ndirectory = {json.dumps(str(vendor), ensure_ascii=False)}\n",
            encoding="utf-8",
        )


def stamp_the_library(folder: Path) -> str:
    """Gives cargo a value that changes with the library's sources, and returns it.

    Cargo by itself notices only newer files, and a kit that was unpacked over the last one may
    have older files.
    """
    library = (Path.cwd().parent / "mcp_lab").resolve()
    sources = sorted(library.rglob("*.rs"))
    times = repr([(str(file), file.stat().st_mtime_ns) for file in sources])
    stamp = str(zlib.crc32(times.encode()))
    with open(folder / ".cargo" / "config.toml", "a", encoding="utf-8") as config:
        config.write(f'[env]\nMCP_LAB_STAMP = "{stamp}"\n')
    return stamp


def point_at_standard_library() -> None:
    """Lets a compiled cell find Rust's standard library.

    The kernel moves what it builds, which breaks the relative path to that library.
    """
    name = system.LIBRARY_PATH
    question = ["rustc", "--print", "target-libdir"]
    folder = subprocess.check_output(question, encoding="utf-8")
    os.environ[name] = os.pathsep.join(filter(None, [folder.strip(), os.getenv(name)]))


def main() -> None:
    home = Path(__file__).parent
    folder = claim_folder(builds_folder(home))
    use_vendored_crates(folder)
    crate = folder / "crate"
    crate.mkdir(exist_ok=True)
    for earlier_cell in [*crate.rglob(system.CELL_FILES), *crate.glob("Cargo.lock")]:
        earlier_cell.unlink()
    stamp = stamp_the_library(folder)
    stamp += subprocess.check_output(["rustc", "--version"], text=True)
    point_at_standard_library()
    os.environ["EVCXR_TMPDIR"] = str(crate)
    os.environ["EVCXR_CONFIG_DIR"] = str(home)
    # The kernel rewrites any registration that it finds here, ours or the user's own.
    os.environ["JUPYTER_PATH"] = str(folder)
    *kernel, connection_file = sys.argv[1:]
    private = relay.private_connection(connection_file, folder)
    if sys.platform == "win32":
        # Windows cannot replace this process with the kernel, so it becomes the relay.
        system.end_children_with_this_process()
        # Ctrl+C in the console is meant for Jupyter, which then shuts the kernel down.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        child = subprocess.Popen([*kernel, private])
        relay.run(connection_file, private, stamp, lambda: child.poll() is None)
    else:
        words = [relay.__file__, connection_file, private, str(os.getpid()), stamp]
        subprocess.Popen([sys.executable, *words])
        os.execv(kernel[0], [*kernel, private])


if __name__ == "__main__":
    main()
