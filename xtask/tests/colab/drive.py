"""Plays Colab's page: runs the open notebook on a Python kernel over IPC.

Usage: drive.py FOLDER, where FOLDER has open.ipynb, to-upload/, and "a cache" with the kernel.
"""

import json
import os
import shutil
import sys
import time
from pathlib import Path

from jupyter_client.manager import KernelManager

browser = Path(sys.argv[1])
for folder in ["content", "downloads", "modules/google"]:
    (browser / folder).mkdir(parents=True, exist_ok=True)
shutil.copy(
    Path(__file__).with_name("stand_in.py"), browser / "modules/google/colab.py"
)
os.environ.update(
    PYDEVD_DISABLE_FILE_VALIDATION="1",
    PYTHONPATH=str(browser / "modules"),
    STAND_IN_BROWSER=str(browser),
    MCP_LAB_CACHE=str(browser / "a cache"),
)
manager = KernelManager(transport="ipc", ip=str(browser / "ipc"))
manager.start_kernel(cwd=str(browser / "content"))
client = manager.client()
client.start_channels()
client.wait_for_ready(timeout=120)


def run(code, interrupt_at=None):
    """The cell's status, and everything that it showed."""
    shown = []

    def on_output(message):
        shown.append(json.dumps(message["content"], ensure_ascii=False))
        if message["msg_type"] == "execute_input":
            shown.pop()
        elif interrupt_at and interrupt_at in shown[-1]:
            time.sleep(0.2)
            manager.interrupt_kernel()

    # By default, the kernel discards a cell that arrives just after another has failed.
    reply = client.execute_interactive(
        code, output_hook=on_output, stop_on_error=False, timeout=900
    )
    return reply["content"]["status"], "\n".join(shown)


def expect(code, status, *words, interrupt_at=None):
    outcome, shown = run(code, interrupt_at)
    is_said = all(word in shown for word in words)
    assert outcome == status and is_said, (outcome, shown, code)
    return shown


try:
    cells = json.loads((browser / "open.ipynb").read_text())["cells"]
    set_up, *lesson = ["".join(c["source"]) for c in cells if c["cell_type"] == "code"]
    nowhere = set_up.replace('GIT_URL = ""', f'GIT_URL = "file://{browser}/nowhere"')
    expect(nowhere, "error", "That is not the kit")
    (browser / "content/mcp-lab-student.tar.gz").write_text("cut short")
    expect(set_up, "error", "That is not the kit")
    expect(set_up, "ok", "Compiling grader", "Allow 15 minutes", "Ready.")
    everything = "".join(expect(cell, "ok") for cell in lesson)
    assert "text/html" in everything and "Result: 4" in everything

    assert "Compiling" not in expect(set_up, "ok", "Ready.")
    expect("%%rust\nlab.welcome()", "ok", "attempt-001")
    expect('%%rust\nlet n: u8 = "no";', "error", "mismatched types")
    expect('%%rust\npanic!("oh {}", "dear");', "error", "oh dear")
    # The interrupt waits for this output, so it also proves that output is streamed.
    endless = '%%rust\nprintln!("begun"); loop { std::thread::yield_now() }'
    expect(endless, "error", "Interrupted", interrupt_at="begun")
    expect("%%rust\n6 * 7", "ok", "42")

    expect("from google.colab import files; files.upload()", "ok")
    assert (browser / "content/mcp-lab-student.tar (1).gz").exists()
    expect(set_up, "ok", "tar (1).gz", "Updated", "Ready.")
    assert "Updated" not in expect(set_up, "ok", "Ready.")
    (browser / "content/mcp-lab-student.tar (2).gz").write_text("cut short")
    expect(set_up, "error", "That bundle was not applied")
    expect(set_up, "ok", "Ready.")
finally:
    client.stop_channels()
    manager.shutdown_kernel()
