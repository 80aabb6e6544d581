"""What differs between Unix and Windows when a kernel starts."""

import ctypes
import os
import sys
from pathlib import Path

if sys.platform == "win32":
    import msvcrt
    from ctypes import wintypes

    # The variable that says where shared libraries are, and the name of a compiled cell.
    LIBRARY_PATH = "PATH"
    CELL_FILES = "code_*"

    def try_lock(file: int) -> bool:
        """Locks an open file, unless another process has. It does not wait."""
        unlock(file)
        try:
            msvcrt.locking(file, msvcrt.LK_NBLCK, 1)
        except OSError:
            return False
        return True

    def unlock(file: int) -> None:
        try:
            msvcrt.locking(file, msvcrt.LK_UNLCK, 1)
        except OSError:
            # This process did not have the lock.
            return

    def without_spaces(folder: Path) -> Path:
        """A private folder with no space in its path. Here it is the folder's short name."""
        folder.mkdir(exist_ok=True)
        short = ctypes.create_unicode_buffer(1024)
        ctypes.windll.kernel32.GetShortPathNameW(str(folder), short, len(short))
        if not short.value or " " in short.value:
            sys.exit("Set MCP_LAB_CACHE to a path without spaces.")
        return Path(short.value)

    def end_children_with_this_process() -> None:
        """Joins a job object whose processes are killed when this one ends, however it ends."""
        kernel32 = ctypes.windll.kernel32
        kernel32.CreateJobObjectW.restype = wintypes.HANDLE
        job = wintypes.HANDLE(kernel32.CreateJobObjectW(None, None))
        # This is a JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose fifth word holds the flags.
        limits = (wintypes.DWORD * (36 if sys.maxsize > 2**32 else 28))()
        kill_on_close = 0x2000
        limits[4] = kill_on_close
        extended_limits = 9
        kernel32.SetInformationJobObject(
            job, extended_limits, limits, ctypes.sizeof(limits)
        )
        this_process = wintypes.HANDLE(-1)
        kernel32.AssignProcessToJobObject(job, this_process)

else:
    import fcntl

    IS_MAC = sys.platform == "darwin"
    LIBRARY_PATH = "DYLD_FALLBACK_LIBRARY_PATH" if IS_MAC else "LD_LIBRARY_PATH"
    CELL_FILES = "libcode_*"

    def try_lock(file: int) -> bool:
        """Locks an open file, unless another process has. It does not wait."""
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def unlock(file: int) -> None:
        fcntl.flock(file, fcntl.LOCK_UN)

    def without_spaces(folder: Path) -> Path:
        """A private folder with no space in its path, to use in place of `folder`."""
        private = Path(f"/tmp/mcp-lab-builds-{os.getuid()}")
        private.mkdir(mode=0o700, exist_ok=True)
        if private.is_symlink() or private.stat().st_uid != os.getuid():
            sys.exit(
                f"{private} is not yours. Set MCP_LAB_CACHE to a path without spaces."
            )
        return private
