"""Shares the compiled library between kernels, each of which has a build folder of its own.

One kernel compiles it while the others wait, and they then copy its build. Cargo still checks
each copy against the sources, so a stale one costs time and nothing else.
"""

import os
import re
import shutil
import sys
import time
from pathlib import Path

from system import CELL_FILES, try_lock, unlock

DEPENDENCY = re.compile(r"^ *:dep mcp_lab\b.*", re.MULTILINE)
# The wait for another kernel has a limit, because that kernel's cell may never end.
MAX_SECONDS_TO_WAIT = 300
# `ctx` is the crate that a kernel makes of its cells.
NOT_SHARED = shutil.ignore_patterns("*ctx*", CELL_FILES, "incremental", "stamp")

OPENING = "Opening the lab. The first cell takes longer than the others."
WAITING = "Another notebook is compiling the lab's library. This one will use it too."
COMPILING = (
    "Compiling the lab's library, once for all your notebooks."
    " That takes about half a minute, or a few minutes on a busy machine."
)


class Library:
    def __init__(self, folder: Path, stamp: str) -> None:
        """`folder` is this kernel's. `stamp` changes with the library's sources and with Rust."""
        self.own = folder / "crate" / "target"
        self.shared = folder.parent / "library"
        self.lock = os.open(folder.parent / "library.lock", os.O_CREAT | os.O_WRONLY)
        self.stamp = stamp
        # While this kernel compiles the library, the stamp that its build is to have.
        self.compiling = ""
        self.waiting_since = 0.0

    def prepare(self, cell: str) -> str:
        """Returns what to tell the learner. After `WAITING`, the cell is to be tried again."""
        dependency = DEPENDENCY.search(cell)
        if not dependency:
            return ""
        wanted = f"{self.stamp} {dependency[0]}"
        if stamp_of(self.own) == wanted:
            return OPENING
        if not try_lock(self.lock):
            self.waiting_since = self.waiting_since or time.monotonic()
            waited = time.monotonic() - self.waiting_since
            return WAITING if waited < MAX_SECONDS_TO_WAIT else COMPILING
        if stamp_of(self.shared) != wanted:
            self.compiling = wanted
            return COMPILING
        copy_build(self.shared, self.own, wanted)
        unlock(self.lock)
        return OPENING

    def finish(self, is_accepted: bool) -> None:
        """Is called when a cell has ended, and before the next one starts."""
        if self.compiling and is_accepted:
            copy_build(self.own, self.shared, self.compiling)
        self.compiling = ""
        self.waiting_since = 0.0
        unlock(self.lock)


def stamp_of(build: Path) -> str:
    try:
        return (build / "stamp").read_text(encoding="utf-8")
    except (OSError, ValueError):
        return ""


def copy_build(source: Path, copy: Path, stamp: str) -> None:
    """Copies a build with its files' times, which cargo goes by, and stamps both builds."""
    try:
        (copy / "stamp").unlink(missing_ok=True)
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(source, copy, ignore=NOT_SHARED, dirs_exist_ok=True)
        for build in (source, copy):
            (build / "stamp").write_text(stamp, encoding="utf-8")
    except OSError as error:
        shutil.rmtree(copy, ignore_errors=True)
        print(f"The compiled library was not shared: {error}", file=sys.stderr)
