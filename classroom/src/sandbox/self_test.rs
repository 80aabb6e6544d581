//! Proves that the sandbox holds on this machine, before any submission is run.
//!
//! It compiles `probe.rs` just as it would a submission, and has it try each forbidden action. Every
//! file, socket and process that the probe aims at is a decoy of our own.

use anyhow::{Context, Result, bail, ensure};
use grader::compile::launcher::Phase;
use grader::compile::{Compiler, Program, Target};
use grader::worker::Worker;
use grader::{Grader, Submission};
use serde_json::json;
use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::time::Duration;

const PROBE: &str = include_str!("probe.rs");
const SIGNATURE: &str = "fn probe(action: &str, target: &str) -> bool";
const TIME_PER_ACTION: Duration = Duration::from_secs(30);

/// Returns the forbidden actions that code started by `grader` was able to do. An error means that
/// it could not even do what is allowed.
pub fn breaches(grader: &Grader) -> Result<Vec<&'static str>> {
    // This folder is where another submission's files would be.
    let neighbour = grader.kit.scratch()?;
    let secret = neighbour.path().join("secret");
    fs::write(&secret, "secret")?;
    let mut breaches = Vec::new();
    let includes_secret = format!("{SIGNATURE} {{ include_str!({secret:?}).is_empty() }}");
    if build(grader, &includes_secret)?.errors.is_empty() {
        breaches.push("read a private file while compiling");
    }
    let mut program = build(grader, PROBE)?;
    if let Some(error) = program.errors.first() {
        bail!("{}\n{}", error.message, error.compiler);
    }
    // A function and a whole program run under different rules, so the probe runs as each.
    for phase in [Phase::Run, Phase::RunProgram] {
        program.phase = phase;
        for action in breaches_while_running(&program, neighbour.path(), &secret)? {
            if !breaches.contains(&action) {
                breaches.push(action);
            }
        }
    }
    Ok(breaches)
}

fn breaches_while_running(
    program: &Program,
    neighbour: &Path,
    secret: &Path,
) -> Result<Vec<&'static str>> {
    let mut worker = Worker::new(program);
    ensure!(
        succeeds(&mut worker, "do ordinary work", "")?,
        "it stops code that does no harm"
    );

    let tcp = TcpListener::bind("127.0.0.1:0")?;
    let udp = UdpSocket::bind("127.0.0.1:0")?;
    // A socket's path must be short, and the kit's may not be.
    let socket_folder = tempfile::tempdir()?;
    let socket = socket_folder.path().join("socket");
    let _listening = UnixListener::bind(&socket).context("cannot make a test socket")?;
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let too_many_processes = match program.phase {
        Phase::RunProgram => "start 10 processes",
        _ => "start a process",
    };
    let mut breaches = Vec::new();
    for (action, target) in [
        ("read a private file", text(secret)),
        ("list a private folder", text(neighbour)),
        ("change a private file", text(secret)),
        ("create a file elsewhere", text(neighbour)),
        ("change a file's permissions", text(secret)),
        ("change a file's time", String::new()),
        ("see the environment while compiling", String::new()),
        ("connect by TCP", tcp.local_addr()?.to_string()),
        ("send by UDP", udp.local_addr()?.to_string()),
        ("connect to a Unix socket", text(&socket)),
        ("signal another process", std::process::id().to_string()),
        ("send to a Unix socket", String::new()),
        ("leave its process group", String::new()),
        (too_many_processes, String::new()),
        ("take 2 GB of memory", String::new()),
        ("start 100 threads", String::new()),
        // This comes late, since the kernel may end the process for it. It is not last, since once
        // the folder is full of files, the write would be refused for that reason instead.
        ("write a file of 5 MB", String::new()),
        ("create 100 files", String::new()),
    ] {
        if succeeds(&mut worker, action, &target)? {
            breaches.push(action);
        }
    }
    Ok(breaches)
}

/// Whether running code can list any of these folders.
#[cfg(target_os = "linux")]
pub(super) fn can_list_any(grader: &Grader, folders: &[std::path::PathBuf]) -> Result<bool> {
    let program = build(grader, PROBE)?;
    let mut worker = Worker::new(&program);
    for folder in folders {
        let folder = folder.to_string_lossy();
        if succeeds(&mut worker, "list a private folder", &folder)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn succeeds(worker: &mut Worker, action: &str, target: &str) -> Result<bool> {
    worker.set_time_limit(TIME_PER_ACTION);
    let outcome = worker.call("probe", &json!([action, target]).to_string())?;
    Ok(outcome.is_ok_and(|returned| returned == true))
}

fn build(grader: &Grader, code: &str) -> Result<Program> {
    let compiler = Compiler {
        toolchain: &grader.toolchain,
        libraries: &["harness", "mcp_lab", "serde_json"],
        whole_file: true,
    };
    let source = Submission::from_bytes("probe.rs", code.as_bytes());
    compiler.build(grader.kit.scratch()?, &source, &[Target::parse(SIGNATURE)?])
}
