"""`%%rust` cells for Colab.

Colab reaches its kernels over IPC and the Rust kernel speaks only TCP, so the notebook stays on
Colab's Python kernel, and this module passes each cell on.
"""

import atexit
import json
import os
import queue
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.core.getipython import get_ipython
from IPython.display import display
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

# The kernel replies "ok" after these failures, and reports them only on stderr.
FAILURE = re.compile(r"^thread .*panicked at |^The lab did not open", re.MULTILINE)
HAND_IN = re.compile(r"Hand in `(.+\.zip)`")
# The hand-in's link works only on a Jupyter server. Colab has its own way to download.
LINK = re.compile(r"<a download=.*?</a>")
# Stderr travels apart from the kernel's replies, and can arrive just after them.
SECONDS_FOR_LATE_OUTPUT = 0.1


class RustError(Exception):
    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a Python traceback."""
        return list(self.args)


class RustKernel:
    def __init__(self, kit: Path, notebook: Path, jupyter_path: str) -> None:
        self.kit, self.notebook = kit, notebook
        specs = KernelSpecManager(kernel_dirs=[f"{jupyter_path}/kernels"])
        self.manager = KernelManager(
            kernel_name="rust", kernel_spec_manager=specs, transport="tcp"
        )
        self.manager.start_kernel(
            cwd=str(kit / "notebooks"),
            env={**os.environ, "JPY_SESSION_NAME": str(notebook)},
        )
        # The manager's own shutdown needs an event loop, which is gone by then.
        atexit.register(self.manager.provisioner.process.kill)
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(timeout=300)

    def run(self, _line: str, cell: str) -> None:
        if re.search(r"open_lab!|lab\.(grade|finish|hand_in)\(", cell):
            self.save_notebook()
        # The blank line stands for `%%rust`, so that the compiler's line numbers are the cell's.
        request = self.client.execute("\n" + cell, allow_stdin=False)
        try:
            self.relay(request)
        except KeyboardInterrupt:
            self.manager.interrupt_kernel()
            raise RustError(
                "Interrupted. Variables are lost, so run the %%rust cells again from the first."
            ) from None

    def relay(self, request: str) -> None:
        errors: list[str] = []
        stderr, finished = "", False
        while message := self.next_message(finished):
            kind, content = message["msg_type"], message["content"]
            is_ours = message["parent_header"].get("msg_id") == request
            if kind == "stream":
                stream = sys.stderr if content["name"] == "stderr" else sys.stdout
                print(content["text"], end="", file=stream, flush=True)
                stderr += content["text"] if stream is sys.stderr else ""
            elif is_ours and kind in ("execute_result", "display_data"):
                if html := content["data"].get("text/html"):
                    content["data"]["text/html"] = LINK.sub("", html)
                display(content["data"], raw=True)
                self.offer_download(content["data"].get("text/plain", ""))
            elif is_ours and kind == "error":
                errors += content["traceback"] or [content["evalue"]]
            elif is_ours and content.get("execution_state") == "idle":
                finished = True
        if errors or FAILURE.search(stderr):
            raise RustError(
                *errors or ["The Rust code stopped: see the message above."]
            )

    def next_message(self, finished: bool) -> dict[str, Any] | None:
        while True:
            try:
                return dict(self.client.get_iopub_msg(timeout=SECONDS_FOR_LATE_OUTPUT))
            except queue.Empty:
                if finished:
                    return None
                if not self.manager.is_alive():
                    raise RustError(
                        "The Rust kernel has stopped. Run the set-up cell again."
                    ) from None

    def save_notebook(self) -> None:
        """Colab keeps no file of the notebook, and the hand-in needs one."""
        from google.colab import _message

        reply = _message.blocking_request("get_ipynb", timeout_sec=60)
        if not reply:
            print(
                "Colab did not hand over the notebook, so this may use an older copy. "
                "Run this cell again.",
                file=sys.stderr,
            )
            return
        self.notebook.parent.mkdir(parents=True, exist_ok=True)
        self.notebook.write_text(json.dumps(reply["ipynb"]), encoding="utf-8")

    def offer_download(self, shown: str) -> None:
        if packed := HAND_IN.search(shown):
            from google.colab import files

            files.download(str(self.kit / packed[1]))


running: RustKernel | None = None


def set_up(kit: Path, notebook_name: str) -> None:
    """Installs what is missing, and leaves a kernel that is already running as it is."""
    global running
    install_rust(kit)
    if take_newer_bundle(kit) and running is not None:
        running.manager.shutdown_kernel(now=True)
        running = None
        print("The kit has changed, so run the %%rust cells again from the first.")
    if running is None or not running.manager.is_alive():
        print("Building the grader and the kernel. Allow 15 minutes on a new machine.")
        arguments = "cargo run --bin check notebook --kernel-only"
        jupyter_path = run(arguments.split(), kit).removeprefix("JUPYTER_PATH=")
        notebook = kit / "practical-work" / "colab" / notebook_name
        running = RustKernel(kit, notebook, jupyter_path)
    shell = get_ipython()
    if shell is None:
        raise UsageError("This needs a notebook.")
    shell.register_magic_function(running.run, "cell", "rust")
    print("Ready. A cell that starts with %%rust now runs Rust.")


def take_newer_bundle(kit: Path) -> bool:
    """Applies a bundle that was uploaded after the kit was unpacked, whatever Colab named it."""
    listing = kit / ".kit-files"
    bundles = sorted(kit.parent.glob("mcp-lab-*.gz"), key=os.path.getmtime)
    # `st_ctime` tells when the kit was unpacked, because `tar` cannot set it back.
    if not (
        bundles
        and listing.exists()
        and bundles[-1].stat().st_mtime > listing.stat().st_ctime
    ):
        return False
    try:
        run(["cargo", "run", "--bin", "check", "update", str(bundles[-1])], kit)
    except RustError:
        # The bundle is renamed, or every later run would stop here too.
        bundles[-1].rename(f"{bundles[-1]}.unusable")
        raise RustError(
            "That bundle was not applied, for the reason above. Run this cell again to go on"
            " with the kit that you have, or upload another bundle first."
        ) from None
    return True


def install_rust(kit: Path) -> None:
    """Installs the version that the kit is tested with, whichever one this machine came with."""
    manifest = (kit / "Cargo.toml").read_text(encoding="utf-8")
    version = re.findall(r'^recommended-rust = "(.+)"', manifest, re.MULTILINE)[0]
    programs = Path(os.getenv("CARGO_HOME", Path.home() / ".cargo")) / "bin"
    os.environ["PATH"] = str(programs) + os.pathsep + os.environ["PATH"]
    if subprocess.getoutput("rustc --version").startswith(f"rustc {version}."):
        return
    print(f"Installing Rust {version}: about half a minute.")
    if shutil.which("rustup") is None:
        rustup = "curl -sSf https://sh.rustup.rs | sh -s -- -y --default-toolchain none"
        run(["bash", "-o", "pipefail", "-c", rustup], kit)
    run(["rustup", "toolchain", "install", version, "--profile", "minimal"], kit)
    os.environ["RUSTUP_TOOLCHAIN"] = version


def run(command: list[str], folder: Path) -> str:
    """Shows a command's output as it comes, and returns its last line."""
    line = ""
    with subprocess.Popen(
        command, cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        for line in process.stdout or []:
            print(line, end="", flush=True)
    if process.returncode:
        raise RustError("Set-up failed. Mend the cause above, and run this cell again.")
    return line.strip()
