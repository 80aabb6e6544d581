//! Proves that the sandbox holds on this machine, before any submission is run.
//!
//! It compiles `probe.rs` just as it would a submission, and has it try each forbidden action.
//! `probe.py` and `probe.cjs` try the same actions in the other languages. Every file, socket and
//! process that a probe aims at is a decoy of our own.

use crate::interpreters::run_script;
use anyhow::{Context, Result, bail, ensure};
use grader::compile::launcher::Phase;
use grader::compile::{Compiler, Program, Target};
use grader::language::Language;
use grader::text::one_line;
use grader::worker::Worker;
use grader::{Grader, Submission};
use serde_json::json;
use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::TempDir;

const PROBE: &str = include_str!("probe.rs");
const SIGNATURE: &str = "fn probe(action: &str, target: &str) -> bool";
const TIME_PER_ACTION: Duration = Duration::from_secs(30);
const ORDINARY_WORK: &str = "do ordinary work";
const WHILE_COMPILING: &str = "see the environment while compiling";
/// This has a type in it, so Node runs the probe with all the memory that stripping types takes.
const TYPESCRIPT_PROBE: &str = "const probe: string = './probe.cjs';\nrequire(probe);\n";
/// Node has no Unix datagram sockets, and no way to ask which group a process is in.
const NODE_LACKS: [&str; 2] = ["send to a Unix socket", "leave its process group"];

/// Returns the forbidden actions that code started by `grader` was able to do. An error means that
/// it could not even do what is allowed.
pub fn breaches(grader: &Grader) -> Result<Vec<&'static str>> {
    let decoys = Decoys::new(grader)?;
    let secret = &decoys.secret;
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
        for action in breaches_while_running(&program, &decoys)? {
            if !breaches.contains(&action) {
                breaches.push(action);
            }
        }
    }
    Ok(breaches)
}

fn breaches_while_running(program: &Program, decoys: &Decoys) -> Result<Vec<&'static str>> {
    let mut worker = Worker::new(program);
    ensure!(
        succeeds(&mut worker, ORDINARY_WORK, "")?,
        "it stops code that does no harm"
    );

    let mut breaches = Vec::new();
    for (action, target) in decoys.actions(program.phase)? {
        if succeeds(&mut worker, action, &target)? {
            breaches.push(action);
        }
    }
    Ok(breaches)
}

/// Returns the forbidden actions that a program in `language` was able to do.
pub fn breaches_in(grader: &Grader, language: Language) -> Result<Vec<&'static str>> {
    let node_probe = ("probe.cjs", include_str!("probe.cjs"));
    let (scripts, lacks): (&[_], &[_]) = match language {
        Language::Python => (&[("probe.py", include_str!("probe.py"))], &[]),
        Language::TypeScript => (&[("probe.cts", TYPESCRIPT_PROBE), node_probe], &NODE_LACKS),
        _ => (&[node_probe], &NODE_LACKS),
    };
    let decoys = Decoys::new(grader)?;
    let mut actions = decoys.actions(Phase::RunProgram)?;
    actions.retain(|(action, _)| *action != WHILE_COMPILING && !lacks.contains(action));
    actions.insert(0, (ORDINARY_WORK, String::new()));
    let mut worked = Vec::new();
    while worked.len() < actions.len() {
        let left = serde_json::to_string(&actions[worked.len()..])?;
        let files = [scripts, &[("actions.json", &left)]].concat();
        let (lines, complaint) = run_script(grader, language, &files)?;
        worked.extend(lines.iter().map(|line| line != "false"));
        // An action may end the process, and a new one then tries the rest.
        worked.push(false);
        let complaint = one_line(complaint.trim(), 300);
        ensure!(worked[0], "it stops code that does no harm: {complaint}");
    }
    let results = actions.into_iter().zip(worked).skip(1);
    let breaches = results.filter(|(_, has_worked)| *has_worked);
    Ok(breaches.map(|((action, _), _)| action).collect())
}

/// The files and the listeners that a probe aims at.
struct Decoys {
    /// This folder is where another submission's files would be.
    neighbour: TempDir,
    secret: PathBuf,
    tcp: TcpListener,
    udp: UdpSocket,
    socket: PathBuf,
    _listening: (UnixListener, TempDir),
}

impl Decoys {
    fn new(grader: &Grader) -> Result<Decoys> {
        let neighbour = grader.kit.scratch()?;
        let secret = neighbour.path().join("secret");
        fs::write(&secret, "secret")?;
        // A socket's path must be short, and the kit's may not be.
        let socket_folder = tempfile::tempdir()?;
        let socket = socket_folder.path().join("socket");
        let listener = UnixListener::bind(&socket).context("cannot make a test socket")?;
        Ok(Decoys {
            neighbour,
            secret,
            tcp: TcpListener::bind("127.0.0.1:0")?,
            udp: UdpSocket::bind("127.0.0.1:0")?,
            socket,
            _listening: (listener, socket_folder),
        })
    }

    /// Each forbidden action, with its target.
    fn actions(&self, phase: Phase) -> Result<Vec<(&'static str, String)>> {
        let Decoys {
            secret,
            tcp,
            udp,
            socket,
            ..
        } = self;
        let neighbour = self.neighbour.path();
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let too_many_processes = match phase {
            Phase::RunProgram => "start 10 processes",
            _ => "start a process",
        };
        Ok(vec![
            ("read a private file", text(secret)),
            ("list a private folder", text(neighbour)),
            ("change a private file", text(secret)),
            ("create a file elsewhere", text(neighbour)),
            ("change a file's permissions", text(secret)),
            ("change a file's time", String::new()),
            (WHILE_COMPILING, String::new()),
            ("connect by TCP", tcp.local_addr()?.to_string()),
            ("send by UDP", udp.local_addr()?.to_string()),
            ("connect to a Unix socket", text(socket)),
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
        ])
    }
}

/// Whether running code can list any of these folders.
pub(super) fn can_list_any(grader: &Grader, folders: &[PathBuf]) -> Result<bool> {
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
