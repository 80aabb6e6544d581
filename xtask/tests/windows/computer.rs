//! Runs commands on the Windows computer, in a copy of the kit that is as awkward as a real one.
//! Its path has spaces, an apostrophe and an accent, and every text file in it has CRLF.

use grader::package::Package;
use grader::solution::SolutionSource;
use grader::{Kit, LessonReport};
use serde_json::Value;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};
use tempfile::{NamedTempFile, TempDir};

pub use system::{command, windows_path};

#[cfg(windows)]
mod system {
    pub fn command(program: &str) -> std::process::Command {
        let mut command = std::process::Command::new(program);
        command.env_remove("CARGO_TARGET_DIR");
        command
    }

    pub fn windows_path(path: &std::path::Path) -> String {
        path.display().to_string()
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::sync::LazyLock;
    use testkit::wine::Wine;
    pub use testkit::wine::windows_path;

    /// Node's `fetch` turns on TCP's keep-alive probes, and under Wine 8 it then cannot connect.
    const NO_KEEP_ALIVE_PROBES: &str = "--import=data:text/javascript,\
        import{Socket}from'node:net';Socket.prototype.setKeepAlive=function(){return(this)}";

    pub fn command(program: &str) -> std::process::Command {
        static WINE: LazyLock<Wine> = LazyLock::new(|| Wine::install().unwrap());
        let mut command = WINE.command(program);
        command.env("NODE_OPTIONS", NO_KEEP_ALIVE_PROBES);
        command
    }
}

pub const GUARD: &str = "practical-work/lesson20/guard.rs";

/// A command may have to compile much of the kit, or wait while another test does.
const PATIENCE: Duration = Duration::from_secs(45 * 60);

pub static KIT: LazyLock<Kit> = LazyLock::new(|| Kit::at(xtask::root()).unwrap());

/// The copy is kept between runs, and only the files that differ are written, so cargo has little to do.
pub static COPY: LazyLock<PathBuf> = LazyLock::new(|| {
    let copy = KIT.build_folder("windows").unwrap().join("Zoé's course");
    let files = Package::read(&KIT.root).unwrap().0;
    for old in xtask::source_files(&copy).unwrap_or_default() {
        let path = old.to_string_lossy().replace('\\', "/");
        if !files.contains_key(&path) && !path.ends_with("Cargo.lock") {
            fs::remove_file(copy.join(old)).unwrap();
        }
    }
    for (path, contents) in files {
        save(&copy.join(path), contents);
    }
    copy
});

/// Writes a file as an editor on Windows would, unless it has those contents already.
pub fn save(file: &Path, contents: impl Into<Vec<u8>>) {
    let contents = match String::from_utf8(contents.into()) {
        Ok(text) => text.replace("\r\n", "\n").replace('\n', "\r\n").into(),
        Err(binary) => binary.into_bytes(),
    };
    if !fs::read(file).is_ok_and(|old| old == contents) {
        grader::kit::write_atomically(file, &contents).unwrap();
    }
}

/// The worked answer in a file below `solutions/`.
pub fn solution(path: &str) -> String {
    let source = fs::read_to_string(KIT.root.join("solutions").join(path)).unwrap();
    let comment = if path.ends_with(".py") { "#" } else { "//" };
    SolutionSource::parse_with(&source, comment).unwrap().worked
}

/// A right guard, with `first` as the first line of its body, which is line 4.
pub fn guard_starting_with(first: &str) -> String {
    let right = solution("20/guard.rs");
    let function = &right[right.find("pub fn").unwrap()..];
    let (signature, body) = function.split_once('\n').unwrap();
    format!("use mcp_lab::prelude::*;\n\n{signature}\n    {first}\n{body}")
}

pub fn cargo(arguments: &str) -> Command {
    let mut cargo = command("cargo");
    cargo.args(arguments.split(' ')).current_dir(&*COPY);
    cargo
}

/// Builds one of the kit's programs, and returns its path.
pub fn built(name: &str) -> String {
    static BUILT: Mutex<Vec<String>> = Mutex::new(Vec::new());
    if !BUILT.lock().unwrap().iter().any(|built| built == name) {
        run(&mut cargo(&format!("build --quiet --bin {name}"))).expect(0, "");
        BUILT.lock().unwrap().push(name.into());
    }
    windows_path(&COPY.join(format!("target/debug/{name}.exe")))
}

/// A learner's folder for one test, with the starters in it.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Desk {
        let parent = KIT.build_folder("windows").unwrap();
        let desk = Desk(TempDir::with_prefix_in("Zoé's desk ", parent).unwrap());
        for lesson in &KIT.course.lessons {
            for path in lesson.own_files() {
                desk.save(&path, KIT.untouched(&path).unwrap());
            }
        }
        desk
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn save(&self, path: &str, contents: impl Into<Vec<u8>>) -> &Desk {
        save(&self.path(path), contents);
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path))
            .unwrap()
            .replace("\r\n", "\n")
    }

    /// A command for one of the kit's programs. It starts in the kit, and uses this desk.
    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = command(&built(program));
        command
            .args(arguments.split_whitespace())
            .current_dir(&*COPY);
        command.env("MCP_LAB_DESK", windows_path(self.0.path()));
        command
    }

    pub fn check(&self, arguments: &str) -> Outcome {
        run(&mut self.command("check", arguments))
    }

    pub fn report(&self, arguments: &str) -> LessonReport {
        let outcome = self.check(&format!("{arguments} --json"));
        let mut json: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
        serde_json::from_value(json["lessons"][0].take()).unwrap()
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Requires this exit status, and these words in the output.
    #[track_caller]
    pub fn expect(self, code: i32, words: &str) -> Outcome {
        let is_said = self.stdout.contains(words) || self.stderr.contains(words);
        assert!(
            self.code == Some(code) && is_said,
            "expected {code} and `{words}`, but got {:?}:\n{}{}",
            self.code,
            self.stdout,
            self.stderr
        );
        self
    }
}

pub fn run(command: &mut Command) -> Outcome {
    Running::start(command).finish()
}

/// A program that has been started. Dropping this kills it.
///
/// Its output goes to files, because a process that it left behind would hold a pipe open.
pub struct Running {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    pub fn start(command: &mut Command) -> Running {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        command.stdin(Stdio::piped());
        command.stdout(stdout.reopen().unwrap());
        command.stderr(stderr.reopen().unwrap());
        Running {
            child: command.spawn().unwrap(),
            stdout,
            stderr,
        }
    }

    pub fn send(&mut self, text: &str) {
        let stdin = self.child.stdin.as_mut().unwrap();
        stdin.write_all(text.as_bytes()).unwrap();
    }

    /// Waits for a whole line that has these words, and returns it from the words on.
    pub fn line_with(&mut self, words: &str) -> String {
        self.wait_until(|so_far| {
            let both = format!("{}{}", so_far.stdout, so_far.stderr);
            let line = both[both.find(words)?..].split_once('\n')?.0;
            Some(line.trim_end().to_string())
        })
    }

    /// Closes the program's input, and waits for it to end.
    pub fn finish(mut self) -> Outcome {
        self.child.stdin = None;
        self.wait_until(|so_far| so_far.code.map(|_| ()));
        self.so_far()
    }

    /// Waits until `found` gives a value. It is an error for the program to end before that.
    pub fn wait_until<T>(&mut self, found: impl Fn(&Outcome) -> Option<T>) -> T {
        let started = Instant::now();
        loop {
            let so_far = self.so_far();
            if let Some(found) = found(&so_far) {
                return found;
            }
            assert!(
                so_far.code.is_none() && started.elapsed() < PATIENCE,
                "{so_far:#?}"
            );
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    fn so_far(&mut self) -> Outcome {
        let text = |file| String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned();
        let status = self.child.try_wait().unwrap();
        Outcome {
            code: status.map(|status| status.code().unwrap_or(-1)),
            stdout: text(&self.stdout),
            stderr: text(&self.stderr),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
