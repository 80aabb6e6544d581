//! What holds for a submission as a whole: hidden inputs stay hidden, its time and its files are
//! bounded, and a fault of the machine is no verdict on it.

use crate::common::{root, solution};
use grader::compile::launcher::{Direct, Launcher, Phase, Ports};
use grader::kit::write_atomically;
use grader::{Grader, Kit, LessonReport, Options, Status, Submission, machine};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tempfile::TempDir;

const SECRET: &str = "zebra";

const LESSON: &str = r#"version = 1
title = "Echo"
topic = "say it back"
work = "practical-work/echo/src/main.rs"
files = ["Cargo.toml"]
staged = true
package = "package"
driver = "driver.rs"
exercise = [{ name = "one", hints = [] }, { name = "two", hints = [] }, { name = "three", hints = [] }]
"#;

/// Gives the program the stage's name and an input, and wants the input back. It is careless with
/// what it quotes, as a teacher's driver may be.
const DRIVER: &str = r#"
use mcp_lab::driver::{self, Failure, Program, Status};
use mcp_lab::transport::Transport;
use std::time::{Duration, Instant};

fn main() {
    driver::run_with_notes(&[("echo", echo)], |_| vec![format!("the input was {INPUT}")]);
}

fn echo() -> Result<(), Failure> {
    let stage = std::env::args().nth(1).unwrap();
    let patience = Duration::from_secs(if stage == "one" { 4 } else { 40 });
    let mut program = Program::start(&[&stage, INPUT], &[])?;
    match program.read(Instant::now() + patience).map(String::from_utf8) {
        Ok(Ok(said)) if said.trim() == INPUT => Ok(()),
        Ok(Ok(said)) if said.trim().is_empty() => Err(Failure::wrong("blank", "say something back")),
        Ok(said) => Err(Failure::wrong("echo", format!("it said {said:?}"))),
        Err(mcp_lab::process::PipeError::Deadline) => Err(Failure::new(Status::TimedOut, "time", "")),
        Err(_) => Err(program.crash("it stopped")),
    }
}
"#;

/// A kit with one lesson of three stages. It is always in the same folder, so that its drivers are built once.
fn echo_grader() -> Grader {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("echo-kit");
    let driver = |input: &str| format!("const INPUT: &str = {input:?};{DRIVER}");
    for (path, text) in [
        ("course.toml", "version = 2\nlessons = ['echo']"),
        ("package/Cargo.toml", "[[bin]]\nname = 'echo'"),
        ("lessons/echo/lesson.toml", LESSON),
        ("lessons/echo/driver.rs", &driver("hello")),
        ("holdouts/echo/driver.rs", &driver(SECRET)),
    ] {
        if std::fs::read_to_string(folder.join(path)).ok().as_deref() != Some(text) {
            write_atomically(&folder.join(path), text.as_bytes()).unwrap();
        }
    }
    let mut grader = Grader::new(Kit::at(root()).unwrap()).unwrap();
    grader.kit = Kit::at(&folder).unwrap();
    grader
}

/// Grades a program whose `main` has this body, with `stage` and `input` in scope.
fn grade_with(grader: &Grader, body: &str) -> anyhow::Result<LessonReport> {
    let code = format!(
        "use std::{{fs, path::Path, thread::sleep, time::Duration}};
         unsafe extern \"C\" {{ fn raise(signal: i32) -> i32; }}
         fn main() {{
             let stage = std::env::args().nth(1).unwrap();
             let input = std::env::args().nth(2).unwrap();
             {body}
         }}"
    );
    let files = vec![("src/main.rs".into(), code.into_bytes())];
    let submission = Submission::from_files("echo", "src/main.rs".as_ref(), files);
    let options = Options {
        holdouts: true,
        ..Options::default()
    };
    let exam = grader.exam(&grader.kit.course.lessons[0], &options)?;
    grader.grade(&exam, &submission)
}

fn grade(body: &str) -> LessonReport {
    grade_with(&echo_grader(), body).unwrap()
}

/// Each stage's visible check, and then its hidden one.
fn statuses(report: &LessonReport) -> Vec<Status> {
    report.checks.iter().map(|check| check.status).collect()
}

#[test]
fn a_program_cannot_carry_a_hidden_input_into_its_report() {
    let report = grade(
        r#"let kept = fs::read_to_string("kept").unwrap_or_default() + &input;
        fs::write("kept", &kept).unwrap();
        eprintln!("{kept}");
        match &*stage {
            "one" => println!("kept {kept}"),
            "two" => eprintln!("thread 'main' panicked at {kept}:\nnot yet implemented"),
            _ => println!(),
        }"#,
    );
    let text = serde_json::to_string(&report).unwrap();
    assert!(text.contains("kept hello"), "{text}");
    assert!(!text.contains(SECRET), "{text}");
    let hidden = report.checks.iter().filter(|check| check.holdout);
    assert_eq!(
        hidden.map(|check| &*check.message).collect::<Vec<_>>(),
        [
            "it breaks the rule `echo`",
            "not written yet",
            "say something back"
        ]
    );
}

#[test]
#[ignore = "slow"]
fn after_a_slow_failure_the_other_stages_wait_together_and_keep_their_verdicts() {
    let meeting = TempDir::new().unwrap();
    // Stages two and three answer only once both have started.
    let report = grade(&format!(
        r#"let meeting = Path::new({:?});
        fs::write(meeting.join(format!("{{stage}}{{input}}")), "").unwrap();
        let has_started = |other| meeting.join(format!("{{other}}{{input}}")).exists();
        if stage == "one" && input == "hello" {{
            std::io::stdin().lines().count();
            return;
        }}
        while !(has_started("two") && has_started("three")) {{
            sleep(Duration::from_millis(50));
        }}
        println!("{{input}}");"#,
        meeting.path()
    ));
    let mut expected = [Status::Passed; 6];
    expected[0] = Status::TimedOut;
    assert_eq!(statuses(&report), expected, "{report:#?}");
}

#[test]
#[ignore = "slow"]
fn what_a_program_writes_is_bounded_over_all_its_starts() {
    let report = grade(
        r#"let file = fs::File::create(format!("{stage}{input}")).unwrap();
        file.set_len(12 << 20).unwrap();
        println!("{input}");"#,
    );
    assert_eq!(report.passed, 2, "{report:#?}");
    let failure = report.checks.last().unwrap();
    assert_eq!(failure.rule.as_deref(), Some("disk-limit"));
    assert!(failure.message.contains("over 32 MB"));
}

#[test]
#[ignore = "slow"]
fn a_program_that_is_killed_once_is_tried_again_and_one_that_kills_itself_fails() {
    let once = r#"if fs::File::create_new("killed").is_ok() { unsafe { raise(9) }; }
        println!("{input}");"#;
    assert_eq!(statuses(&grade(once)), [Status::Passed; 6]);
    let always = grade("unsafe { raise(9) };");
    assert_eq!(statuses(&always), [Status::Crashed; 6]);
}

/// Runs a script in place of the compiler, the first time only. Later commands work as usual.
struct FailingCompiler {
    script: &'static str,
    has_failed: AtomicBool,
}

impl Launcher for FailingCompiler {
    fn command(
        &self,
        phase: Phase,
        program: &Path,
        scratch: &Path,
        ports: &Ports,
    ) -> anyhow::Result<Command> {
        if self.has_failed.swap(true, Relaxed) {
            return Direct.command(phase, program, scratch, ports);
        }
        let mut command = Command::new("/bin/sh");
        command.args(["-c", self.script]);
        Ok(command)
    }
}

#[track_caller]
fn assert_is_a_machine_fault(outcome: anyhow::Result<LessonReport>) {
    let message = format!("{:#}", outcome.unwrap_err());
    assert!(machine::is_fault_message(&message), "{message}");
}

#[test]
fn a_compiler_that_the_machine_stopped_gives_no_verdict() {
    let mut functions = Grader::new(Kit::at(root()).unwrap()).unwrap();
    let mut programs = echo_grader();
    let guard = Submission::from_bytes("guard.rs", solution("20/guard").as_bytes());
    for script in [
        "kill -9 $$",
        "echo 'LLVM ERROR: IO failure on output stream: No space left on device' >&2; exit 1",
        "echo 'error: could not exec the linker: Too many open files' >&2; exit 1",
        "echo 'collect2: fatal error: ld terminated with signal 9 [Killed]' >&2; exit 1",
    ] {
        for grader in [&mut functions, &mut programs] {
            let has_failed = AtomicBool::new(false);
            grader.toolchain.launcher = Arc::new(FailingCompiler { script, has_failed });
        }
        let lesson = &functions.kit.course.lessons[0];
        let exam = functions.exam(lesson, &Options::default()).unwrap();
        assert_is_a_machine_fault(functions.grade(&exam, &guard));
        assert_is_a_machine_fault(grade_with(&programs, ""));
    }
}

#[test]
fn a_library_that_the_compiler_cannot_reach_gives_no_verdict() {
    let mut grader = echo_grader();
    grader.toolchain.launcher = Arc::new(FailingCompiler {
        script: r#"echo '{"level": "error", "rendered": "", "spans": [{}],
            "message": "extern location for serde_json does not exist"}' | tr -d '\n' >&2; exit 1"#,
        has_failed: AtomicBool::new(false),
    });
    let fault = grade_with(&grader, "").unwrap_err().to_string();
    assert!(fault.contains("out of reach"), "{fault}");
}

#[test]
fn code_that_only_talks_of_a_full_disk_gets_its_verdict() {
    let report = grade(r#"compile_error!("No space left on device");"#);
    assert_eq!(statuses(&report), [Status::DoesNotCompile; 6]);
}

/// Compiles as usual, but fails to start the answer, as if the machine had run out of processes.
struct FailingFork;

impl Launcher for FailingFork {
    fn command(
        &self,
        phase: Phase,
        program: &Path,
        scratch: &Path,
        ports: &Ports,
    ) -> anyhow::Result<Command> {
        let mut command = Direct.command(phase, program, scratch, ports)?;
        if phase != Phase::Compile {
            // SAFETY: the closure only makes an error from a number.
            unsafe { command.pre_exec(|| Err(std::io::Error::from_raw_os_error(libc::EAGAIN))) };
        }
        Ok(command)
    }
}

#[test]
fn a_program_that_the_machine_cannot_start_gets_no_verdict() {
    let mut grader = echo_grader();
    grader.toolchain.launcher = Arc::new(FailingFork);
    assert_is_a_machine_fault(grade_with(&grader, r#"println!("{input}");"#));
}
