//! Compiles and runs hostile code against decoys of our own, as a submission would be.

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
const SIGNATURE: &str = "fn probe(deed: &str, target: &str) -> bool";
const TIME_A_DEED: Duration = Duration::from_secs(30);

/// The forbidden things that code started by `grader` could do. An error means that it could not
/// even do what is allowed.
pub fn breaches(grader: &Grader) -> Result<Vec<&'static str>> {
    // Where another submission's files would be.
    let neighbour = grader.kit.scratch()?;
    let secret = neighbour.path().join("secret");
    fs::write(&secret, "secret")?;
    let mut breaches = Vec::new();
    let including = format!("{SIGNATURE} {{ include_str!({secret:?}).is_empty() }}");
    if build(grader, &including)?.errors.is_empty() {
        breaches.push("read a private file while compiling");
    }
    for phase in [Phase::Run, Phase::RunProgram] {
        let mut program = build(grader, PROBE)?;
        if let Some(error) = program.errors.first() {
            bail!("{}\n{}", error.message, error.compiler);
        }
        program.phase = phase;
        for deed in deeds_done(&program, neighbour.path(), &secret)? {
            if !breaches.contains(&deed) {
                breaches.push(deed);
            }
        }
    }
    Ok(breaches)
}

fn deeds_done(program: &Program, neighbour: &Path, secret: &Path) -> Result<Vec<&'static str>> {
    let mut breaches = Vec::new();
    let mut worker = Worker::new(program);
    let mut can = |deed: &str, target: &str| {
        worker.set_time_limit(TIME_A_DEED);
        let outcome = worker.call("probe", &json!([deed, target]).to_string())?;
        anyhow::Ok(outcome.is_ok_and(|returned| returned == true))
    };
    ensure!(
        can("do ordinary work", "")?,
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
    for (deed, target) in [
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
        // Last but one: the kernel may end the process for it, and a full folder would hide it.
        ("write a file of 5 MB", String::new()),
        ("create 100 files", String::new()),
    ] {
        if can(deed, &target)? {
            breaches.push(deed);
        }
    }
    Ok(breaches)
}

/// Whether running code can do each deed of `probe.rs` to its target.
#[cfg(target_os = "linux")]
pub(super) fn can_do(grader: &Grader, deeds: &[(&str, &Path)]) -> Result<Vec<bool>> {
    let program = build(grader, PROBE)?;
    let mut worker = Worker::new(&program);
    let can = |(deed, target): &(&str, &Path)| {
        worker.set_time_limit(TIME_A_DEED);
        let outcome = worker.call("probe", &json!([deed, target]).to_string())?;
        Ok(outcome.is_ok_and(|returned| returned == true))
    };
    deeds.iter().map(can).collect()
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
