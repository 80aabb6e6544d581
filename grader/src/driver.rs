//! Builds and runs a lesson's driver.
//!
//! A driver is a program, written by the lesson's author, that checks what a table of cases cannot.
//! `mcp_lab::driver` is the library that it uses. It is trusted, so it runs outside any sandbox.
//! It never touches the learner's code itself. It sends requests to the grader, which calls the
//! learner's function or starts their program through the launcher.

mod processes;

pub(crate) use processes::Suspicion;

use crate::allowance::{Allowance, Meter, Overrun};
use crate::compile::{Crates, Program, Toolchain, Wanted, fingerprint, toolchain};
use crate::course::Lesson;
use crate::kit::{Kit, write_atomically};
use crate::os;
use crate::standalone;
use crate::text::checksum;
use crate::usage::Deadline;
use anyhow::{Context, Result, ensure};
use mcp_lab::ipc::driver::{Failure, Order, Request};
use mcp_lab::ipc::{self, Message};
use processes::Processes;
use serde_json::Value;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;
use tempfile::TempDir;

/// The crates that every driver may use. A lesson names any others in its `libraries`.
pub const LIBRARIES: [&str; 4] = ["fastrand", "mcp_lab", "mcp_lab_protocol", "serde_json"];

/// A shorter text than this could be found in any executable by chance.
const MIN_TEXT_BYTES: usize = 12;

pub struct Driver {
    pub(crate) source: PathBuf,
    executable: PathBuf,
    /// Whether its lesson says `network = true`.
    may_give_ports: bool,
    /// A checksum that changes whenever the driver's code does.
    pub stamp: String,
}

impl Driver {
    /// Takes the driver that came with `mcp-lab`, if there is one for this source, or else compiles it.
    pub fn build(
        kit: &Kit,
        toolchain: &Toolchain,
        lesson: &Lesson,
        source: &Path,
    ) -> Result<Driver> {
        match standalone::installation().map(|own| own.driver(kit, source)) {
            Some(Ok(executable)) => Ok(Driver {
                source: source.into(),
                may_give_ports: lesson.network,
                stamp: fingerprint(vec![executable.clone()]),
                executable,
            }),
            Some(Err(cause)) if toolchain.missing.is_some() => Err(cause),
            _ => Driver::compile(kit, toolchain, lesson, source),
        }
    }

    /// Compiles `source`, unless neither it nor a file that it includes has changed.
    fn compile(kit: &Kit, toolchain: &Toolchain, lesson: &Lesson, source: &Path) -> Result<Driver> {
        let names = libraries_of(lesson);
        let crates = (!lesson.libraries.is_empty())
            .then(|| prepare_libraries(kit, toolchain, lesson))
            .transpose()?;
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
                "{} {} {}",
                toolchain.stamp,
                crates.as_ref().map_or("", |crates| &crates.stamp),
                fingerprint(files.collect())
            ));
            Driver {
                source: source.into(),
                may_give_ports: lesson.network,
                executable: os::executable(folder.join(&stamp).join("driver")),
                stamp,
            }
        };
        // Exercises are gathered in parallel, and several of them may share this driver.
        let lock = fs::File::create(listing.with_extension("lock"))?;
        lock.lock()?;
        let known = current();
        if known.executable.exists() {
            return Ok(known);
        }
        kit.sweep_old("drivers")?;
        // It is built inside `folder`, because a file can be renamed only within one disk.
        let scratch = TempDir::new_in(&folder)?;
        let mut rustc = Command::new(&toolchain.rustc);
        match &crates {
            Some(crates) => crates.link(rustc.args(["--edition", "2024"]), &names),
            None => toolchain.link(&mut rustc, &LIBRARIES),
        }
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
            .context("cannot start rustc. Run `check doctor`")?;
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "cannot compile {}:\n{errors}",
            source.display()
        );
        write_atomically(&listing, &fs::read(scratch.path().join("driver.d"))?)?;
        let built = current();
        fs::create_dir_all(folder.join(&built.stamp))?;
        let linked = os::executable(scratch.path().join("driver"));
        os::rename(&linked, &built.executable)?;
        Ok(built)
    }

    /// Whether `text` is written out in the driver's code.
    pub(crate) fn contains_text(&self, text: &str) -> bool {
        let code = fs::read(&self.executable).unwrap_or_default();
        text.len() >= MIN_TEXT_BYTES && String::from_utf8_lossy(&code).contains(text)
    }

    /// Runs a driver that only watches a program, and returns its remarks. The result is `None` if
    /// the program went over a limit.
    pub fn observe(&self, program: &Program, argument: &str) -> Result<Option<Vec<String>>> {
        let order = Order::Remark { is_complete: false };
        let mut meter = Allowance::default().meter();
        let mut running = self.start(program, argument)?;
        let done = running.order(order, &mut meter, &mut |_, _| Ok(None))?;
        Ok(done.ok().map(|done| done.texts))
    }

    pub(crate) fn start<'a>(
        &'a self,
        program: &'a Program,
        exercise: &'a str,
    ) -> Result<RunningDriver<'a>> {
        let mut child = Command::new(&self.executable)
            .arg(exercise)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start {}", self.source.display()))?;
        let requests = BufReader::new(child.stdout.take().context("it has no stdout")?);
        Ok(RunningDriver {
            driver: self,
            program,
            exercise,
            child,
            requests,
        })
    }
}

/// Every crate that this lesson's drivers may use, as their code names it.
pub fn libraries_of(lesson: &Lesson) -> Vec<String> {
    let own = lesson.libraries.iter().map(|name| name.replace('-', "_"));
    own.chain(LIBRARIES.map(String::from)).collect()
}

/// The usual libraries come from the same build as the lesson's own, so that the two share types.
fn prepare_libraries(kit: &Kit, toolchain: &Toolchain, lesson: &Lesson) -> Result<Crates> {
    let binaries = lesson.libraries.iter().map(String::as_str);
    let wanted = Wanted {
        binaries: binaries.chain([toolchain::BINARY]).collect(),
        names: libraries_of(lesson),
        manifest: None,
        notice: format!(
            "Building what the checks of {} need. This takes about a minute, once.",
            lesson.title
        ),
    };
    Crates::prepare(kit, toolchain, wanted)
        .with_context(|| format!("cannot build the `libraries` of {}", lesson.file))
}

pub(crate) struct RunningDriver<'a> {
    pub driver: &'a Driver,
    program: &'a Program,
    exercise: &'a str,
    child: Child,
    requests: BufReader<ChildStdout>,
}

/// An order that the driver has carried out.
pub(crate) struct Done {
    /// The names of its checks, or its remarks.
    pub texts: Vec<String>,
    pub failure: Option<Failure>,
    /// The stderr of the learner's process that was closed last.
    pub stderr: String,
    pub suspicion: Option<Suspicion>,
}

/// Calls the exercise's function. It gives `None` if the function crashed or timed out.
type Caller<'a> = &'a mut dyn FnMut(&[Value], &mut Meter) -> Result<Option<Value>>;

impl RunningDriver<'_> {
    /// Sends an order, and answers the driver's requests until it is done or a limit is reached.
    pub fn order(
        &mut self,
        order: Order,
        meter: &mut Meter,
        call: Caller,
    ) -> Result<Result<Done, Overrun>> {
        let mut processes = Processes::new(self.program, self.child.id());
        self.send(&order)?;
        loop {
            let request = self.receive()?;
            processes.sample_if_due(meter);
            if let Some(overrun) = meter.overrun() {
                processes.close_all(meter);
                // The driver is in the middle of this order, so the next one needs a new process.
                *self = self.driver.start(self.program, self.exercise)?;
                return Ok(Err(overrun));
            }
            match request {
                Request::Done { texts, failure } => {
                    processes.close_all(meter);
                    return Ok(Ok(Done {
                        texts,
                        failure,
                        suspicion: processes.suspicion(meter),
                        stderr: processes.stderr,
                    }));
                }
                Request::Call(arguments) => self.send(&call(&arguments, meter)?),
                Request::Start {
                    arguments,
                    environment,
                    ports,
                } => {
                    ensure!(
                        ports.is_empty() || self.driver.may_give_ports,
                        "{} gives the program ports. Put `network = true` in its lesson.toml",
                        self.driver.source.display()
                    );
                    self.send(&processes.start(arguments, environment, &ports, meter)?)
                }
                Request::Write {
                    program,
                    bytes,
                    millis,
                } => self.send(&processes.write(program, &bytes, Duration::from_millis(millis))?),
                Request::Read { program, millis } => {
                    self.send(&processes.read(program, Duration::from_millis(millis), meter)?)
                }
                Request::Wait {
                    program,
                    millis,
                    waited,
                    excused,
                } => {
                    let [time, waited, excused] =
                        [millis, waited, excused].map(Duration::from_millis);
                    let deadline = Deadline::resume(time, waited, excused);
                    self.send(&processes.wait(program, deadline)?)
                }
                Request::Stderr(program) => self.send(&processes.stderr_of(program)),
                Request::CloseInput(program) => self.send(&processes.close_input(program)),
                Request::ExitStatus(program) => self.send(&processes.exit_status(program)),
                Request::Folder => self.send(&self.program.folder().to_string_lossy().into_owned()),
                Request::Kill(program) => self.send(&processes.kill(program, meter)),
                Request::Close(program) => self.send(&processes.close(program, meter)),
            }?;
        }
    }

    fn receive(&mut self) -> Result<Request> {
        let mut line = Vec::new();
        self.requests.read_until(b'\n', &mut line)?;
        ipc::decode(&line).with_context(|| self.fault())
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

impl Drop for RunningDriver<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
