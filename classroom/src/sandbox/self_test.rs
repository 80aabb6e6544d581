//! Proves that the sandbox holds on this machine, before any submission is run.
//!
//! It compiles `probe.rs` just as it would a submission, and has it try each forbidden action.
//! `probe.py` and `probe.cjs` try the same actions in the other languages. Every file, socket and
//! process that a probe aims at is a decoy of our own.

use super::decoys::{Decoys, ORDINARY_WORK};
use crate::interpreters::run_script;
use anyhow::{Result, bail, ensure};
use grader::compile::launcher::{Launcher, Phase, Ports};
use grader::compile::{Compiler, Program, Target};
use grader::language::Language;
use grader::text::one_line;
use grader::worker::Worker;
use grader::{Grader, Submission};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

const PROBE: &str = include_str!("probe.rs");
const SIGNATURE: &str = "fn probe(action: &str, target: &str) -> bool";
const TIME_PER_ACTION: Duration = Duration::from_secs(30);
/// This has a type in it, so Node runs the probe with all the memory that stripping types takes.
const TYPESCRIPT_PROBE: &str = "const probe: string = './probe.cjs';\nrequire(probe);\n";
/// These need the compiler, or the C library's own calls. Every language has the same rules for them.
const ONLY_IN_RUST: [&str; 6] = [
    "see the environment while compiling",
    "connect by TCP Fast Open",
    "listen without an address",
    "bind every address",
    "make a raw or multipath socket",
    "choose a network device",
];
/// Node has no Unix datagram sockets, and no way to ask which group a process is in. It looks up a
/// name on its pool of threads, which its probe keeps for another action.
const NODE_LACKS: [&str; 3] = [
    "send to a Unix socket",
    "leave its process group",
    "find `localhost` in /etc/hosts",
];

/// Returns the forbidden actions that code started by `grader` was able to do. An error means that
/// it could not even do what is allowed.
pub fn breaches(grader: &Grader) -> Result<Vec<&'static str>> {
    let decoys = Decoys::new(grader, false)?;
    let secret = &decoys.secret;
    let mut breaches = Vec::new();
    let includes_secret = format!("{SIGNATURE} {{ include_str!({secret:?}).is_empty() }}");
    if build(grader, &includes_secret, Ports::NONE)?
        .errors
        .is_empty()
    {
        breaches.push("read a private file while compiling");
    }
    let mut program = build_probe(grader, Ports::NONE)?;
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

/// Returns the forbidden actions that a program in `language` was able to do, when it had ports.
pub fn breaches_with_ports(grader: &Grader, language: Language) -> Result<Vec<&'static str>> {
    let decoys = Decoys::new(grader, true)?;
    if language != Language::Rust {
        return breaches_of_script(grader, language, &decoys);
    }
    let mut program = build_probe(grader, decoys.ports()?)?;
    program.phase = Phase::RunProgram;
    breaches_while_running(&program, &decoys)
}

/// Returns the forbidden actions that a program in Python or Node was able to do, with no ports.
pub fn breaches_in(grader: &Grader, language: Language) -> Result<Vec<&'static str>> {
    breaches_of_script(grader, language, &Decoys::new(grader, false)?)
}

fn breaches_while_running(program: &Program, decoys: &Decoys) -> Result<Vec<&'static str>> {
    let mut worker = Worker::new(program);
    for (action, target) in decoys.allowed()? {
        ensure!(succeeds(&mut worker, action, &target)?, hindrance(action));
    }
    let mut breaches = Vec::new();
    for (action, target) in decoys.forbidden(program.phase)? {
        if succeeds(&mut worker, action, &target)? {
            breaches.push(action);
        }
    }
    Ok(breaches)
}

fn breaches_of_script(
    grader: &Grader,
    language: Language,
    decoys: &Decoys,
) -> Result<Vec<&'static str>> {
    let node_probe = ("probe.cjs", include_str!("probe.cjs"));
    let (scripts, lacks): (&[_], &[_]) = match language {
        Language::Python => (&[("probe.py", include_str!("probe.py"))], &[]),
        Language::TypeScript => (&[("probe.cts", TYPESCRIPT_PROBE), node_probe], &NODE_LACKS),
        _ => (&[node_probe], &NODE_LACKS),
    };
    let [allowed, forbidden] =
        [decoys.allowed()?, decoys.forbidden(Phase::RunProgram)?].map(|mut actions| {
            actions.retain(|(action, _)| !ONLY_IN_RUST.contains(action) && !lacks.contains(action));
            actions
        });
    let actions = [allowed.clone(), forbidden].concat();
    let mut worked = Vec::new();
    while worked.len() < actions.len() {
        let left = serde_json::to_string(&actions[worked.len()..])?;
        let files = [scripts, &[("actions.json", &left)]].concat();
        let (lines, complaint) = run_script(grader, language, &files, &decoys.ports()?)?;
        worked.extend(lines.iter().map(|line| line != "false"));
        // An action may end the process, and a new one then tries the rest.
        worked.push(false);
        let complaint = one_line(complaint.trim(), 300);
        for ((action, _), has_worked) in allowed.iter().zip(&worked) {
            ensure!(has_worked, "{}: {complaint}", hindrance(action));
        }
    }
    let results = actions.into_iter().zip(worked).skip(allowed.len());
    let breaches = results.filter(|(_, has_worked)| *has_worked);
    Ok(breaches.map(|((action, _), _)| action).collect())
}

/// Says that an action which is allowed did not work.
fn hindrance(action: &str) -> String {
    match action {
        ORDINARY_WORK => "it stops code that does no harm".into(),
        _ => format!("test code could not {action}"),
    }
}

/// Whether running code can list any of these folders.
pub(super) fn can_list_any(grader: &Grader, folders: &[PathBuf]) -> Result<bool> {
    let program = build_probe(grader, Ports::NONE)?;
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

fn build_probe(grader: &Grader, ports: Ports) -> Result<Program> {
    let program = build(grader, PROBE, ports)?;
    if let Some(error) = program.errors.first() {
        bail!("{}\n{}", error.message, error.compiler);
    }
    Ok(program)
}

fn build(grader: &Grader, code: &str, ports: Ports) -> Result<Program> {
    let mut toolchain = grader.toolchain.clone();
    toolchain.launcher = Arc::new(WithPorts(toolchain.launcher, ports));
    let compiler = Compiler {
        toolchain: &toolchain,
        libraries: &["harness", "mcp_lab", "serde_json"],
        whole_file: true,
    };
    let source = Submission::from_bytes("probe.rs", code.as_bytes());
    compiler.build(grader.kit.scratch()?, &source, &[Target::parse(SIGNATURE)?])
}

/// Gives ports to the probe, which has no driver to ask for them.
struct WithPorts(Arc<dyn Launcher>, Ports);

impl Launcher for WithPorts {
    fn command(
        &self,
        phase: Phase,
        program: &Path,
        scratch: &Path,
        asked: &Ports,
    ) -> Result<Command> {
        let ports = if phase == Phase::RunProgram {
            &self.1
        } else {
            asked
        };
        self.0.command(phase, program, scratch, ports)
    }
}
