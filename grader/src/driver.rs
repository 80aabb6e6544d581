//! The grader's side of a lesson's driver, which `mcp_lab::driver` describes.
//!
//! A driver is the course's own code, so it is compiled once and runs unconfined. The learner's
//! code is started from here, through the launcher.

use crate::compile::{Program, Toolchain, fingerprint};
use crate::kit::{Kit, write_atomically};
use crate::os::{self, MAX_TIME_EXCUSED};
use crate::text::checksum;
use anyhow::{Context, Result, ensure};
use mcp_lab::ipc::driver::{Broken, Failure, Order, Request};
use mcp_lab::ipc::{self, Message};
use mcp_lab::process::{ChildProcess, PipeError};
use serde_json::Value;
use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

pub struct Driver {
    source: PathBuf,
    executable: PathBuf,
    /// Changes when its code does.
    pub stamp: String,
}

impl Driver {
    /// Compiles `source`, unless neither it nor a file that it includes has changed.
    pub fn build(kit: &Kit, toolchain: &Toolchain, source: &Path) -> Result<Driver> {
        let folder = kit.build_folder("drivers")?;
        let listing = folder.join(checksum(source.as_os_str().as_encoded_bytes()) + ".d");
        let current = || {
            // The compiler's list has a line `PATH:` for each file that it read.
            let listed = fs::read_to_string(&listing).unwrap_or_default();
            let files = listed.lines().filter_map(|line| line.strip_suffix(':'));
            let files = files
                .map(|file| file.replace("\\ ", " ").into())
                .chain([source.into()]);
            let stamp = checksum(format!(
                "{} {}",
                toolchain.stamp,
                fingerprint(files.collect())
            ));
            Driver {
                source: source.into(),
                executable: folder.join(&stamp).join("driver"),
                stamp,
            }
        };
        // Exercises that share a driver are gathered side by side.
        let turn = fs::File::create(listing.with_extension("lock"))?;
        turn.lock()?;
        let known = current();
        if known.executable.exists() {
            return Ok(known);
        }
        kit.sweep_old("drivers")?;
        let scratch = kit.scratch()?;
        let mut rustc = Command::new(&toolchain.rustc);
        toolchain.link(&mut rustc, &["fastrand", "mcp_lab", "serde_json"]);
        rustc.args([
            "--crate-name=driver",
            "--emit=link,dep-info",
            "-Awarnings",
            "-Cstrip=debuginfo",
        ]);
        let output = rustc
            .arg(source)
            .current_dir(&scratch)
            .output()
            .context("cannot start rustc")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "cannot compile {}:\n{complaint}",
            source.display()
        );
        write_atomically(&listing, &fs::read(scratch.path().join("driver.d"))?)?;
        let built = current();
        fs::create_dir_all(folder.join(&built.stamp))?;
        fs::rename(scratch.path().join("driver"), &built.executable)?;
        Ok(built)
    }

    pub fn start<'a>(&'a self, program: &'a Program, exercise: &str) -> Result<Running<'a>> {
        let mut command = Command::new(&self.executable);
        let mut child = command
            .arg(exercise)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let requests = BufReader::new(child.stdout.take().context("it has no stdout")?);
        Ok(Running {
            driver: self,
            program,
            child,
            requests,
            stderr: String::new(),
        })
    }
}

pub struct Running<'a> {
    driver: &'a Driver,
    program: &'a Program,
    child: Child,
    requests: BufReader<ChildStdout>,
    /// Of the learner's program that was closed last.
    pub stderr: String,
}

/// Calls the exercise's function. `None` if that stopped.
pub type Caller<'a> = &'a mut dyn FnMut(&[Value]) -> Result<Option<Value>>;

impl Running<'_> {
    /// Answers the driver's requests until it has carried out the order.
    pub fn order(&mut self, order: Order, call: Caller) -> Result<(Vec<String>, Option<Failure>)> {
        let mut started = HashMap::<u32, ChildProcess>::new();
        self.send(&order)?;
        loop {
            let mut line = Vec::new();
            self.requests.read_until(b'\n', &mut line)?;
            let request = ipc::decode(&line).with_context(|| self.fault())?;
            let until = |millis| Instant::now() + Duration::from_millis(millis);
            match request {
                Request::Done { texts, failure } => return Ok((texts, failure)),
                Request::Call(arguments) => self.send(&call(&arguments)?),
                Request::Start {
                    arguments,
                    environment,
                } => {
                    let mut command = self.program.command()?;
                    command.args(arguments).envs(environment);
                    let child = ChildProcess::spawn(command).map_err(|error| error.to_string());
                    self.send(&child.map(|child| started.entry(child.id()).or_insert(child).id()))
                }
                Request::Write {
                    program,
                    bytes,
                    millis,
                } => {
                    let child = started.get_mut(&program).ok_or(PipeError::Closed);
                    self.send(
                        &child
                            .and_then(|child| child.write_all(&bytes, until(millis)))
                            .map_err(broken),
                    )
                }
                Request::Read { program, millis } => {
                    let child = started.get_mut(&program).ok_or(PipeError::Closed);
                    self.send(
                        &child
                            .and_then(|child| read(child, until(millis)))
                            .map_err(broken),
                    )
                }
                Request::Stderr(program) => self.send(
                    &started
                        .get(&program)
                        .map(ChildProcess::stderr)
                        .unwrap_or_default(),
                ),
                Request::CloseInput(program) => self.send(
                    &started
                        .get_mut(&program)
                        .map(ChildProcess::close_input)
                        .is_some(),
                ),
                Request::ExitStatus(program) => {
                    let status = started
                        .get_mut(&program)
                        .and_then(|child| child.exit_status(until(0)));
                    self.send(&status.map(|status| status.code().unwrap_or(-1)))
                }
                Request::Folder => self.send(&self.program.folder().to_string_lossy().into_owned()),
                Request::Close(program) => {
                    let mut steps = Vec::new();
                    if let Some(mut child) = started.remove(&program) {
                        (steps, self.stderr) = (child.close().steps, child.stderr());
                    }
                    self.send(&steps)
                }
            }?;
        }
    }

    fn send(&mut self, message: &impl Message) -> Result<()> {
        let mut orders = self.child.stdin.as_ref().context("it has no stdin")?;
        orders
            .write_all(ipc::encode(message).as_bytes())
            .with_context(|| self.fault())
    }

    fn fault(&self) -> String {
        let source = self.driver.source.display();
        format!(
            "the course's own {source} stopped, or printed to stdout. That is no fault of the answer"
        )
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Time that the program spends waiting for a processor is the machine's fault, and puts the deadline off.
fn read(child: &mut ChildProcess, mut deadline: Instant) -> Result<Vec<u8>, PipeError> {
    let (latest, mut queued) = (deadline + MAX_TIME_EXCUSED, os::time_queued(child.id()));
    loop {
        let outcome = child.read(deadline);
        let before = std::mem::replace(&mut queued, os::time_queued(child.id()));
        let excused = queued.saturating_sub(before);
        deadline += excused;
        if !matches!(outcome, Err(PipeError::Deadline))
            || excused < Duration::from_millis(50)
            || deadline > latest
        {
            return outcome;
        }
    }
}

fn broken(error: PipeError) -> Broken {
    match error {
        PipeError::Deadline => Broken::Deadline,
        PipeError::Closed | PipeError::Io(_) => Broken::Closed,
    }
}
