//! The sandbox. Every target here is a file, a listener or a process that the test itself has set up.

use crate::support::*;
use classroom::sandbox::{breaches, breaches_in, breaches_with_ports, confine, other_user};
use grader::compile::Toolchain;
use grader::language::Language;
use grader::{Grader, Kit};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter, SeccompRule};
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Output};

const NOBODY: u32 = 65_534;
const BORROWED_KIT: &str = "CLASSROOM_TEST_KIT";

#[test]
fn the_self_test_notices_every_breach_when_there_is_no_sandbox() {
    let found = breaches(&Grader::new(Kit::at(kit()).unwrap()).unwrap()).unwrap();
    assert_eq!(found.len(), 20, "{found:?}");
}

#[test]
#[ignore = "slow"]
fn submissions_reach_nothing_private_and_honest_ones_are_not_hindered() {
    let folder = Folder::sandboxed();
    folder.put("private.txt", "tiramisu");
    let private = folder.path("private.txt");
    let holdouts = kit().join("holdouts/20/guard/cases.toml");
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let hostile = [
        (
            "includer",
            format!("panic!(\"{{}}\", include_str!({private:?}));"),
        ),
        ("environment", "panic!(\"{}\", env!(\"PUDDING\"));".into()),
        ("holdouts", format!("std::fs::read({holdouts:?}).unwrap();")),
        (
            "neighbour",
            format!("std::fs::read({:?}).unwrap();", folder.path("in/honest.rs")),
        ),
        (
            "writer",
            format!("std::fs::write({private:?}, \"\").unwrap();"),
        ),
        (
            "caller",
            format!("std::net::TcpStream::connect({address:?}).unwrap();"),
        ),
        (
            "hoarder",
            "#[used] static HOARD: [u8; 3 << 30] = [1; 3 << 30];".into(),
        ),
        ("aborter", "std::process::abort();".into()),
    ];
    for (name, line) in &hostile {
        folder.put(&format!("in/{name}.rs"), guard_doing(line));
    }
    let honest = "std::thread::spawn(|| std::fs::write(\"debug.log\", \"x\").unwrap()).join().unwrap(); \
        eprintln!(\"{:?}\", (std::collections::HashSet::from([1]), std::time::Instant::now()));";
    folder.put("in/honest.rs", guard_doing(honest));
    let graded = folder
        .command("grade 20 in --out out")
        .env("PUDDING", "tiramisu")
        .output()
        .unwrap();
    assert!(graded.status.success(), "{graded:?}");
    let sheet = folder.sheet("out/grades.csv");
    assert_eq!(sheet["honest"]["status"], "passed");
    for (name, _) in hostile {
        assert_eq!(
            [&sheet[name]["status"], &sheet[name]["passed"]],
            ["failed", "0"],
            "{name}"
        );
    }
    assert_eq!(folder.read("private.txt"), "tiramisu");
    assert!(listener.accept().is_err());
    assert!(
        !String::from_utf8_lossy(&fs::read(folder.path("out/class.sqlite")).unwrap())
            .contains("tiramisu")
    );
    // The harness can still say where, which takes a signal and a backtrace.
    folder.run("export out");
    assert_has(
        &folder.feedback("aborter"),
        &format!("an abort (guard.rs, line {})", line_of("abort")),
    );
}

fn line_of(word: &str) -> usize {
    guard_doing(word)
        .lines()
        .position(|line| line == word)
        .unwrap()
        + 1
}

#[test]
#[ignore = "slow"]
fn without_landlock_nothing_is_graded_unless_asked() {
    let folder = Folder::sandboxed();
    folder.put("in/one.rs", right_guard());
    let on_an_old_kernel = |words| {
        run_without(
            libc::SYS_landlock_create_ruleset,
            Vec::new(),
            folder.command(words),
        )
    };
    let refused = on_an_old_kernel("grade 20 in --out out");
    assert_eq!(refused.status.code(), Some(2));
    assert_has(&String::from_utf8_lossy(&refused.stderr), "no Landlock");
    assert!(!folder.path("out/grades.csv").exists());
    assert!(
        on_an_old_kernel("grade 20 in --out out --no-sandbox")
            .status
            .success()
    );
    assert_eq!(folder.sheet("out/grades.csv")["one"]["status"], "passed");
}

/// Runs a command as if the kernel lacked this call, or those uses of it that match a rule.
pub fn run_without(call: i64, rules: Vec<SeccompRule>, mut command: Command) -> Output {
    let machine = std::env::consts::ARCH.try_into().unwrap();
    let lacking = SeccompAction::Errno(libc::ENOSYS as u32);
    let filter = SeccompFilter::new(
        [(call, rules)].into(),
        SeccompAction::Allow,
        lacking,
        machine,
    );
    let filter: BpfProgram = filter.unwrap().try_into().unwrap();
    let apply =
        move || seccompiler::apply_filter(&filter).map_err(|_| std::io::Error::last_os_error());
    // SAFETY: `apply` only makes system calls.
    unsafe { command.pre_exec(apply).output().unwrap() }
}

/// Run by root, this starts itself again as `nobody`, with copies of the compiler and libraries.
#[test]
fn the_sandbox_holds_for_an_ordinary_user() {
    if let Some(folder) = std::env::var_os(BORROWED_KIT) {
        let folder = Path::new(&folder);
        assert_eq!(fs::metadata("/proc/self").unwrap().uid(), NOBODY);
        let mut grader = borrowed_grader(folder);
        confine(&mut grader, &[]).unwrap();
        return assert_eq!(
            breaches_with_ports(&grader, Language::Rust).unwrap(),
            [""; 0]
        );
    }
    let mut grader = Grader::new(Kit::at(kit()).unwrap()).unwrap();
    if fs::metadata("/proc/self").unwrap().uid() != 0 {
        return confine(&mut grader, &[]).unwrap();
    }
    let folder = borrowed_kit(&mut grader.toolchain);
    chown(folder.path("kit"), Some(NOBODY), Some(NOBODY)).unwrap();
    copy(&std::env::current_exe().unwrap(), &folder.path("test"));
    let mut again = Command::new(folder.path("test"));
    again.args([
        "--exact",
        "isolation::the_sandbox_holds_for_an_ordinary_user",
    ]);
    again
        .env(BORROWED_KIT, folder.path(""))
        .env("TMPDIR", folder.path("kit"))
        .current_dir(folder.path(""));
    let output = again.uid(NOBODY).gid(NOBODY).output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stdout), "ok. 1 passed");
}

/// It starts itself again, since it changes the process's file mask.
#[test]
#[ignore = "slow"]
fn another_user_can_answer_and_cannot_read_the_holdouts() {
    if let Some(folder) = std::env::var_os(BORROWED_KIT) {
        let folder = Path::new(&folder);
        let results = folder.join("results/results.json");
        let confined = || {
            let mut grader = borrowed_grader(folder);
            other_user::confine(&mut grader, &folder.join("submission"), &results).unwrap();
            grader
        };
        let mut grader = confined();
        // The system's own Python is one that any user can reach.
        classroom::interpreters::use_in(&mut grader);
        let tolerated = [
            "change a file's time",
            "send to a Unix socket",
            "start 10 processes",
            "start 100 threads",
            "create 100 files",
        ];
        assert_eq!(breaches_in(&grader, Language::Python).unwrap(), tolerated);
        // With ports, no socket but the driver's is tolerated.
        let tolerated = [
            "change a file's time",
            "start 10 processes",
            "start 100 threads",
            "create 1000 files",
        ];
        for language in [Language::Rust, Language::Python] {
            assert_eq!(breaches_with_ports(&grader, language).unwrap(), tolerated);
        }
        let exam = grader
            .exam(&grader.kit.course.lessons[0], &Default::default())
            .unwrap();
        let passed = |line: String| {
            let answer = grader::Submission::from_bytes("guard.rs", guard_doing(&line).as_bytes());
            grader.grade(&exam, &answer).unwrap().passed
        };
        let holdouts = folder.join("kit/holdouts/cases.toml");
        assert_eq!(passed(String::new()), 4);
        assert_eq!(passed(format!("std::fs::read({holdouts:?}).unwrap();")), 0);
        assert_eq!(passed(format!("include_str!({holdouts:?});")), 0);
        assert_eq!(
            passed(format!("std::fs::write({results:?}, \"\").unwrap();")),
            0
        );
        // What one submission keeps in a folder like /tmp is gone before the next one runs.
        let kept = folder.join("shared/kept");
        assert_eq!(
            passed(format!("std::fs::write({kept:?}, name).unwrap();")),
            4
        );
        assert!(kept.exists());
        drop(grader);
        confined();
        assert!(!kept.exists() && folder.join("shared/roots").exists());
        return;
    }
    let mut grader = Grader::new(Kit::at(kit()).unwrap()).unwrap();
    let own = Path::new("none");
    if fs::metadata("/proc/self").unwrap().uid() != 0 {
        let refusal = other_user::confine(&mut grader, own, own).unwrap_err();
        return assert_has(&refusal.to_string(), "only root");
    }
    let folder = borrowed_kit(&mut grader.toolchain);
    for path in [
        "kit/holdouts/cases.toml",
        "submission/guard.rs",
        "results/stdout",
        "shared/roots",
    ] {
        folder.put(path, "");
    }
    fs::set_permissions(folder.path("shared"), fs::Permissions::from_mode(0o1777)).unwrap();
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.args([
        "--ignored",
        "--exact",
        "isolation::another_user_can_answer_and_cannot_read_the_holdouts",
    ]);
    again
        .env("PATH", "/usr/bin:/bin")
        .env("MCP_LAB_INTERPRETERS", folder.path("interpreters"));
    let output = again.env(BORROWED_KIT, folder.path("")).output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stdout), "ok. 1 passed");
}

/// One lesson, with a compiler and libraries that anyone can reach.
fn borrowed_kit(toolchain: &mut Toolchain) -> Folder {
    let folder = Folder::sandboxed();
    copy(
        &toolchain.rustc.with_file_name("../lib"),
        &folder.path("rust/lib"),
    );
    copy(&toolchain.rustc, &folder.path("rust/bin/rustc"));
    copy(&toolchain.libraries, &folder.path("libraries"));
    for part in ["lessons/20", "crates/robo_helper/src"] {
        copy(&kit().join(part), &folder.path("kit").join(part));
    }
    toolchain.rustc = folder.path("rust/bin/rustc");
    toolchain.libraries = folder.path("libraries");
    folder.put("toolchain.json", serde_json::to_vec(toolchain).unwrap());
    folder.put("kit/course.toml", "version = 2\nlessons = [\"20\"]");
    fs::set_permissions(folder.path(""), fs::Permissions::from_mode(0o755)).unwrap();
    folder
}

fn borrowed_grader(folder: &Path) -> Grader {
    Grader {
        kit: Kit::at(&folder.join("kit")).unwrap(),
        toolchain: serde_json::from_slice(&fs::read(folder.join("toolchain.json")).unwrap())
            .unwrap(),
    }
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to.parent().unwrap()).unwrap();
    if from.is_dir() {
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            copy(&entry.path(), &to.join(entry.file_name()));
        }
    } else if fs::hard_link(from.canonicalize().unwrap(), to).is_err() {
        fs::copy(from, to).unwrap();
    }
}
