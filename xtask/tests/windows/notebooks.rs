//! `check notebook`, and a lesson in the real kernel.

use crate::computer::{COPY, Desk, KIT, command, run, save, windows_path};
use serde_json::{Value, json};
use std::fs;
use xtask::kernel::{joined, shown};

const NOTEBOOK: &str = "solutions/unit-a.ipynb";

#[test]
#[ignore = "needs Windows or Wine"]
fn the_kernel_is_set_up_and_runs_a_worked_notebook() {
    // The kernel by itself can build neither below a space nor inside another cargo workspace.
    let cache = KIT.build_folder("windows").unwrap().join("Zoé's cache");
    #[cfg(target_os = "linux")]
    {
        let kernel = testkit::wine::kernel().unwrap();
        let offline = COPY.join("offline").join(kernel.file_name().unwrap());
        save(&offline, fs::read(kernel).unwrap());
    }
    let desk = Desk::new();
    let mut set_up = desk.command("check", "notebook --setup-only");
    run(set_up.env("MCP_LAB_CACHE", windows_path(&cache))).expect(0, "Everything is ready");

    save(&COPY.join(NOTEBOOK), KIT.untouched(NOTEBOOK).unwrap());
    let notebook = windows_path(&COPY.join(NOTEBOOK));
    let mut jupyter = command(&windows_path(&cache.join("jupyter/Scripts/python.exe")));
    jupyter
        .args(["-m", "nbconvert", "--to=notebook", "--execute", "--inplace"])
        .args(["--ExecutePreprocessor.startup_timeout=300", &notebook])
        .env("JUPYTER_PATH", windows_path(&cache.join("kernel")))
        .env("JPY_SESSION_NAME", &notebook)
        .env("MCP_LAB_DESK", windows_path(&desk.path("")));
    // Under Wine, Python does not start if its output is a file, so this does not use `run`.
    let output = jupyter.output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{complaint}");
    let ran: Value = serde_json::from_slice(&fs::read(COPY.join(NOTEBOOK)).unwrap()).unwrap();
    let cells = ran["cells"].as_array().unwrap();
    for cell in cells {
        // A cell that panics still replies `ok`, and only its stderr gives it away.
        let mut outputs = cell["outputs"].as_array().into_iter().flatten();
        let has_failed = outputs.any(|output| output["name"] == "stderr");
        assert!(!has_failed, "{}\n{}", joined(&cell["source"]), shown(cell));
    }
    // The first cell names the folder that has the run's evidence.
    let mut texts = cells.iter().map(shown);
    let welcome = texts.find(|text| text.contains("evidence in")).unwrap();
    let attempt = welcome.split('`').nth(1).unwrap();
    let record = desk.read(&format!("{attempt}/submission.json"));
    let record: Value = serde_json::from_str(&record).unwrap();
    assert_eq!(record["unfinished"], json!([]));
    assert!(desk.path(attempt).join("hand-in-a.zip").is_file());
}
