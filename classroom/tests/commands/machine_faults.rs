//! A fault of the machine gives no result, and the next run gives the right one.

use crate::support::*;
use std::fs;
use std::process::{Command, Output};

/// Runs `classroom` with a disk of its own, of this size, for what it compiles and runs.
/// `None` where a process may not have its own mounts.
fn on_a_small_disk(folder: &Folder, megabytes: u32, words: &str) -> Option<Output> {
    let scratch = kit().join("target/mcp-lab/scratch");
    fs::create_dir_all(&scratch).unwrap();
    let script = format!(r#"mount -t tmpfs -o size={megabytes}m none "$0" && exec "$@""#);
    let in_namespace = |options: &[&str]| {
        let mut command = Command::new("unshare");
        command.args(options).args(["sh", "-c", &script]);
        command.arg(&scratch).current_dir(folder.path(""));
        command
    };
    let works = |options: &&[&str]| {
        let trial = in_namespace(options).arg("true").output();
        trial.is_ok_and(|output| output.status.success())
    };
    let ways: [&[&str]; 2] = [&["--mount"], &["--mount", "--map-root-user"]];
    let mut command = in_namespace(ways.into_iter().find(works)?);
    command.arg(env!("CARGO_BIN_EXE_classroom"));
    Some(command.args(words.split(' ')).output().unwrap())
}

#[test]
#[ignore = "slow"]
fn a_full_disk_is_no_verdict_and_is_not_remembered() {
    let folder = Folder::sandboxed();
    let large = "#[used] static TABLE: [u8; 20 << 20] = [1; 20 << 20];";
    let logging = "static LOGS: std::sync::Once = std::sync::Once::new(); LOGS.call_once(|| \
        for log in 0..6 { std::fs::write(format!(\"{log}.log\"), vec![1; 3 << 20]).unwrap() });";
    folder.put("in/large.rs", guard_doing(large));
    folder.put("in/logging.rs", guard_doing(logging));
    folder.put("in/plain.rs", right_guard());
    let statuses =
        |sheet: &Sheet| ["large", "logging", "plain"].map(|s| sheet[s]["status"].clone());

    let Some(cramped) = on_a_small_disk(&folder, 12, "grade 20 in --out out --jobs 1") else {
        return eprintln!("not tried: this machine lets no process mount a disk of its own");
    };
    let said = String::from_utf8_lossy(&cramped.stderr);
    assert_eq!(cramped.status.code(), Some(2), "{said}");
    assert_has(&said, "has left 2 of the students without a result");
    assert_eq!(
        statuses(&folder.sheet("out/grades.csv")),
        ["grader_fault", "grader_fault", "passed"]
    );

    let sheet = folder.grade("20", "in");
    assert_eq!(statuses(&sheet), ["passed"; 3]);
    assert!(sheet.values().all(|row| row["flags"].is_empty()));
}

#[test]
#[ignore = "slow"]
fn a_killed_answer_keeps_its_scores_and_is_graded_again() {
    let folder = Folder::sandboxed();
    let marker = folder.path("out-of-memory");
    // The answer stands in for the system, and kills its own process while the marker is there.
    let line = format!(
        "unsafe extern \"C\" {{ fn raise(signal: i32) -> i32; }} \
         if std::path::Path::new({marker:?}).exists() {{ unsafe {{ raise(9) }}; }}"
    );
    folder.put("in/one.rs", guard_doing(&line));
    folder.run("grade 20 in --out out");
    folder.mark(&[("one", 7)]);
    let before = folder.grade("20", "in");

    folder.put("out-of-memory", "");
    let refusal = folder.refusal("grade 20 in --out out --seed 5");
    assert_has(&refusal, "a fault of this machine");
    assert_eq!(
        folder.sheet("out/grades.csv")["one"]["status"],
        "grader_fault"
    );
    let refusal = folder.refusal("autograde 20 in --out results.json");
    assert_has(&refusal, "killed from outside");
    assert!(!folder.path("results.json").exists());

    fs::remove_file(marker).unwrap();
    let after = folder.grade("20", "in");
    for column in ["status", "passed", "flags"] {
        assert_eq!(after["one"][column], before["one"][column]);
    }
}
