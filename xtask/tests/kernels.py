"""Drives the real kernel as Jupyter does: cells that are run again, restarts, and two at once.

Usage: kernels.py KERNEL_FOLDER SCRATCH. The library is a stand-in that counts its builds.
"""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jupyter_client.manager import KernelManager

installed, scratch = map(Path, sys.argv[1:])
home = scratch / "kernel"
shutil.copytree(installed, home, ignore=shutil.ignore_patterns("builds"))
# A learner may keep the cache inside the kit, or inside another cargo workspace.
(home / "Cargo.toml").write_text("[workspace]")
spec_file = home / "kernels/rust/kernel.json"
spec = json.loads(spec_file.read_text())
spec["argv"][1] = str(home / "launcher.py")
spec_file.write_text(json.dumps(spec))
os.environ["JUPYTER_PATH"] = str(home)

builds = scratch / "builds.txt"
(scratch / "notebooks").mkdir()
library = scratch / "mcp_lab"
(library / "src").mkdir(parents=True)
(library / "Cargo.toml").write_text('[package]\nname = "mcp_lab"\nedition = "2024"\n')
(library / "src/lib.rs").write_text("pub const ANSWER: u8 = 42;")
(library / "build.rs").write_text(
    f"""fn main() {{
        let file = std::fs::File::options().create(true).append(true).open(r"{builds}");
        std::io::Write::write_all(&mut file.unwrap(), b"built\\n").unwrap();
    }}"""
)
FIRST_CELL = ':opt 0\n:dep mcp_lab = { path = "../mcp_lab" }\nmcp_lab::ANSWER'


class Notebook:
    def __init__(self):
        self.manager = KernelManager(kernel_name="rust")
        self.manager.start_kernel(cwd=str(scratch / "notebooks"))
        self.client = self.manager.client()
        self.client.start_channels()

    def run(self, code, cell_id=None):
        """The cell's status, and everything that it showed."""
        content = {"code": code, "silent": False}
        metadata = {"cellId": cell_id} if cell_id else {}
        request = self.client.session.msg("execute_request", content, metadata=metadata)
        self.client.shell_channel.send(request)
        shown = []
        while True:
            message = self.client.get_iopub_msg(timeout=900)
            if message["parent_header"].get("msg_id") != request["msg_id"]:
                continue
            content = message["content"]
            if content.get("execution_state") == "idle":
                break
            shown += content.get("traceback", [])
            shown += content.get("data", {}).values()
        while True:
            reply = self.client.get_shell_msg(timeout=900)
            if reply["parent_header"]["msg_id"] == request["msg_id"]:
                return reply["content"]["status"], "\n".join(shown)

    def gives(self, code, value, cell_id=None):
        status, shown = self.run(code, cell_id)
        assert status == "ok" and shown.endswith(value), (code, shown)
        return shown

    def refuses(self, code, words, cell_id=None):
        status, shown = self.run(code, cell_id)
        assert status == "error" and words in shown, (code, shown)
        return shown


def open_lab(notebook):
    notebook.client.wait_for_ready(timeout=600)
    return notebook.gives(FIRST_CELL, "42")


def two_kernels_compile_the_library_once(notebooks):
    with ThreadPoolExecutor() as threads:
        shown = list(threads.map(open_lab, notebooks))
    assert builds.read_text() == "built\n"
    assert sorted("Compiling the lab's" in text for text in shown) == [False, True]
    assert sorted("Opening the lab" in text for text in shown) == [False, True]


def a_cell_with_an_impl_can_be_run_again(notebook):
    notebook.gives("enum Bad { Id }\nstruct List;", "")
    cell = """/* a /* nested */ impl Bad {{ */ /// Not "impl" either.
    #[allow(unused)] impl<'a> From<&'a Bad> for u8 {{
        fn from(bad: &'a Bad) -> u8 {{ let _ = ('}}', r#"}}"#); match bad {{ Bad::Id => {} }} }}
    }}
    fn {}() {{}}
    impl List {{ fn one() -> u8 {{ {} }} fn {}() {{}} }}
    u8::from(&Bad::Id) + List::one()"""
    notebook.gives(cell.format(1, "helper", 10, "old"), "11")
    notebook.gives(cell.format(2, "renamed", 20, "new"), "22")
    notebook.gives(
        "impl List { fn two() -> u8 { 2 } }\nList::one() + List::two()", "22"
    )

    line = 'impl List { fn two() -> u8 { "no" } }'
    shown = notebook.refuses(line, f"│ {line}\n").splitlines()
    at = next(number for number, text in enumerate(shown) if line in text)
    assert shown[at + 1].rindex("─") == shown[at].rindex('"'), shown
    assert "restart" not in "".join(shown)
    notebook.refuses("enum Bad { Renamed }", "restart the kernel")
    notebook.gives('unsafe extern "C" { fn abs(n: i32) -> i32; }', "")
    notebook.refuses(
        'unsafe extern "C" { fn abs(n: i32) -> i32; }', "restart the kernel"
    )


def what_is_deleted_from_a_cell_is_gone(notebook):
    notebook.gives("fn a() {}\nfn b() {}\nfn c() { a() }", "", cell_id="x")
    notebook.gives("fn d() { b() }", "", cell_id="y")
    notebook.refuses("fn c() { a() }", "cannot find function `a`", cell_id="x")
    # Another cell still uses `b`, and can only stop once this one has run.
    notebook.gives("fn c() {}\nd()", "()", cell_id="x")


def restarts_under_load(notebook):
    """As Jupyter does after a restart, this asks for the kernel's details and doesn't wait."""
    spin = [sys.executable, "-c", "while True: pass"]
    load = [subprocess.Popen(spin) for _ in range(2)]
    try:
        for _ in range(3):
            notebook.manager.restart_kernel()
            notebook.client.wait_for_ready(timeout=600)
            for _ in range(20):
                control = notebook.manager.connect_control()
                for _ in range(3):
                    notebook.manager.session.send(control, "kernel_info_request")
                assert control.poll(120_000), "the kernel died"
                control.close(linger=0)
    finally:
        for process in load:
            process.kill()
            process.wait()
    notebook.gives(":opt 0", "Optimization: 0\n")


notebooks = [Notebook(), Notebook()]
try:
    two_kernels_compile_the_library_once(notebooks)
    a_cell_with_an_impl_can_be_run_again(notebooks[0])
    what_is_deleted_from_a_cell_is_gone(notebooks[1])
    restarts_under_load(notebooks[0])
finally:
    for notebook in notebooks:
        notebook.client.stop_channels()
        notebook.manager.shutdown_kernel(now=True)
