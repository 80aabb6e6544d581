"""Uses a short Unit A in JupyterLab, in Chromium, as a learner would.

Usage: jupyterlab.py CHROMIUM JUPYTERS_PYTHON KIT, with MCP_LAB_DESK naming an empty folder.
"""

import json
import os
import secrets
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import axe
from playwright.sync_api import expect, sync_playwright

chromium, python, kit = sys.argv[1:]
desk = Path(os.environ["MCP_LAB_DESK"])
expect.set_options(timeout=300_000)

starter = json.loads(Path(kit, "notebooks/unit-a.ipynb").read_text())
sources = ["".join(c["source"]) for c in starter["cells"] if c["cell_type"] == "code"]
# A request with no reply, and a reply to nothing, give a diagram both of its colours.
wire_log = desk / "broken.wire"
crossed = [("in", '{"id":1,"method":"ping"}'), ("out", '{"id":9,"result":{}}')]
entries = [
    {"direction": way, "text": text, "bytes": len(text)} for way, text in crossed
]
wire_log.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
CELLS = {
    "first": sources[0],
    "note": 'lab.note("limit", r#"\n\n"#)',
    "bad": "struct Bad;",
    "answer": next(source for source in sources if "fn answer_for" in source),
    "impl": "impl From<Bad> for ReplyError { fn from(_: Bad) -> Self { todo!() } }",
    "grade": 'lab.grade("answer_for")',
    "tables": 'let session: Session = lab.demonstrate("notify", &["word_count"], None);\n'
    "session.exchange()",
    "diagram": "session.diagram()",
    "broken": f'lab.diagram_of("{wire_log}")',
    "error": 'fn f(spare: u8) {}\nfn g() { let spare = 1; }\nfn h() -> u8 { "no" }',
    "endless": 'println!("begun"); loop { std::thread::yield_now() }',
    "hand in": "lab.hand_in()",
}
empty = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
starter["cells"] = [
    {**empty, "id": f"c{n}", "source": source}
    for n, source in enumerate(CELLS.values())
]
saved = desk / "notebooks/unit-a.ipynb"
saved.parent.mkdir()
saved.write_text(json.dumps(starter))
# With this link, the kernel reuses the library that the other tests have compiled.
(desk / "mcp_lab").symlink_to(Path(kit, "mcp_lab"))


def command(name, **arguments):
    page.evaluate(
        "([name, args]) => { jupyterapp.commands.execute(name, args) }",
        [name, arguments],
    )


def cell(name):
    return page.locator(".jp-CodeCell").nth(list(CELLS).index(name))


def run(name, words, waits=True):
    """Runs a cell with the keyboard, and returns its output once that has `words` in it."""
    prompt = cell(name).locator(".jp-InputPrompt")
    before = prompt.inner_text()
    prompt.click()
    page.keyboard.press("Control+Enter")
    expect(prompt).not_to_have_text(before)
    if waits:
        expect(prompt).not_to_contain_text("*")
    output = cell(name).locator(".jp-OutputArea")
    expect(output).to_contain_text(words, timeout=30_000 if waits else None)
    return output


def save(words):
    page.keyboard.press("Control+s")
    eventually(lambda: words in saved.read_text())


def eventually(condition):
    for _ in range(3000):
        if found := condition():
            return found
        time.sleep(0.1)
    raise AssertionError("it never happened")


def download_note():
    with page.expect_download() as download:
        cell("hand in").get_by_role("link", name="Download hand-in-a.zip").click()
    assert download.value.suggested_filename == "hand-in-a.zip"
    with zipfile.ZipFile(download.value.path()) as archive:
        manifest = json.loads(archive.read("hand-in.json"))
        return json.loads(archive.read(manifest["submission"]))["notes"][-1]["text"]


def type_note(text):
    cell("note").locator(".cm-line").nth(1).click()
    page.keyboard.press("End")
    page.keyboard.insert_text(text)


def number_beside(name):
    prompt = cell(name).locator(".jp-InputPrompt")
    return prompt.evaluate("prompt => getComputedStyle(prompt, '::before').content")


def check_accessibility():
    """Checks what the cells show. JupyterLab's own page is not ours to mend."""
    for theme in ["JupyterLab Dark", "JupyterLab Light"]:
        command("apputils:change-theme", theme=theme)
        expect(page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        found = axe.violations(page, ".jp-OutputArea-output")
        assert not found, "\n".join([theme, *found])


def use_it():
    run("first", "Unit A is ready")
    run("answer", "")
    run("bad", "")
    for _ in range(2):
        expect(run("impl", "")).to_be_empty()
    run("grade", "passed")
    assert number_beside("grade") == '"cell 6"'
    run("tables", "arrived")
    run("diagram", "From client to server: #1 initialize")
    run("broken", "(marked as wrong)")

    error = run("error", "mismatched types")
    assert "unused" not in error.inner_text(), error.inner_text()
    assert error.locator("[style*=color], [class*=ansi-]").count() == 0

    type_note('id "#3" won')
    run("note", "is saved")
    expect(run("hand in", "Hand in")).to_contain_text("differs from what last ran")
    save("#3")
    run("hand in", "Only this ZIP counts")
    assert download_note() == 'id "#3" won'

    page.set_viewport_size({"width": 480, "height": 800})
    command("application:toggle-left-area")
    spills = """() => [...document.querySelectorAll('.jp-RenderedHTML, .jp-RenderedHTML div')]
        .filter(e => !e.innerText.startsWith('client  '))
        .filter(e => e.scrollWidth > e.clientWidth + 2).map(e => e.innerText)"""
    page.wait_for_function(f"() => ({spills})().length === 0")
    # A diagram keeps its size, and scrolls.
    arrow = cell("diagram").get_by_text("initialize").first
    assert arrow.evaluate("row => parseFloat(getComputedStyle(row).fontSize)") >= 11
    drawing = arrow.locator("../..")
    assert (
        drawing.evaluate("box => { box.scrollLeft = 50; return box.scrollLeft }") == 50
    )
    page.set_viewport_size({"width": 1280, "height": 800})
    check_accessibility()

    endless = run("endless", "begun", waits=False)
    command("notebook:interrupt-kernel")
    expect(endless).to_contain_text("Run the notebook's first cell again")
    assert "was interrupted" in endless.inner_text()
    assert "SIGKILL" not in endless.inner_text()
    run("hand in", "Run the notebook's first cell again")
    run("first", "attempt-002")
    run("diagram", "`session` was lost")

    type_note(", and this never ran")
    save("never ran")
    run("hand in", "attempt-001/hand-in-a.zip")
    assert download_note() == 'id "#3" won, and this never ran'
    assert len(list(desk.glob("practical-work/*/attempt-*/*.zip"))) == 1


token, state = secrets.token_hex(), desk / "jupyter"
settings = state / "settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
settings.parent.mkdir(parents=True)
# Or cells out of sight would not be in the page.
settings.write_text('{"windowingMode": "none"}')
server = subprocess.Popen(
    [python, "-m", "jupyterlab", "--ip=127.0.0.1", "--port=0", "--no-browser"]
    + ["--allow-root", "--expose-app-in-browser", "--log-level=WARN"],
    cwd=desk,
    env={
        **os.environ,
        "JUPYTER_TOKEN": token,
        "JUPYTER_RUNTIME_DIR": str(state),
        "JUPYTER_DATA_DIR": str(state),
        "JUPYTERLAB_SETTINGS_DIR": str(state / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(state / "workspaces"),
    },
)
try:
    about = eventually(lambda: "".join(map(Path.read_text, state.glob("jp*.json"))))
    address = json.loads(about)["url"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(120_000)
        page.goto(f"{address}lab/tree/notebooks/unit-a.ipynb?token={token}")
        expect(page.locator("#jp-main-statusbar")).to_contain_text("Rust | Idle")
        use_it()
finally:
    server.terminate()
    server.wait()
