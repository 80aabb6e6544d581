//! Programs that are given ports. Every address here is one that the test itself has set up.

use crate::isolation::run_without;
use crate::languages::{source, with_node};
use crate::support::*;
use classroom::interpreters::{run_script, use_in};
use classroom::sandbox::{breaches_with_ports, confine};
use grader::compile::launcher::Ports;
use grader::language::Language;
use grader::{Grader, Kit};
use seccompiler::{SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompRule};
use serde_json::json;
use std::net::TcpListener;
use std::process::Command;

const PYTHON_PACKAGES: [&str; 3] = ["httpx==0.28.1", "uvicorn==0.58.0", "pyjwt[crypto]==2.15.1"];

/// A sandboxed folder whose teacher has prepared Node 22, and Python with packages for HTTP.
fn with_interpreters() -> Folder {
    let folder = with_node();
    let python = testkit::python_environment(&PYTHON_PACKAGES).unwrap();
    std::os::unix::fs::symlink(python, folder.path("interpreters/python")).unwrap();
    folder
}

/// The interpreters are chosen once for a whole process, so the test of this name starts itself
/// again. Only that second process gets a grader.
fn grader_in_own_process(test: &str) -> Option<Grader> {
    if std::env::var_os("MCP_LAB_INTERPRETERS").is_some() {
        return Some(Grader::new(Kit::at(kit()).unwrap()).unwrap());
    }
    let folder = with_interpreters();
    let mut again = Command::new(std::env::current_exe().unwrap());
    again
        .args(["--ignored", test])
        .env("MCP_LAB_INTERPRETERS", folder.path("interpreters"));
    assert_has(
        &String::from_utf8_lossy(&again.output().unwrap().stdout),
        "ok. 1 passed",
    );
    None
}

#[test]
#[ignore = "slow"]
fn the_self_test_notices_each_open_address_when_there_is_no_sandbox() {
    let Some(mut grader) = grader_in_own_process("ports::the_self_test_notices") else {
        return;
    };
    use_in(&mut grader);
    let mut in_each = vec![
        "connect by TCP",
        "connect to another address",
        "send by UDP",
        "connect to a Unix socket",
        "listen on another port",
        "listen on another address",
        "change a file's permissions",
        "create 1000 files",
    ];
    if has_ipv6() {
        in_each.extend(["connect by IPv6", "listen by IPv6"]);
    }
    // The kernel's settings decide whether the other actions work with no sandbox.
    let in_rust = [
        "listen without an address",
        "bind every address",
        "choose a network device",
    ];
    for (language, more) in [
        (Language::Rust, &in_rust[..]),
        (Language::Python, &[]),
        (Language::TypeScript, &[]),
    ] {
        let found = breaches_with_ports(&grader, language).unwrap();
        for action in in_each.iter().chain(more) {
            assert!(found.contains(action), "{language} could not {action}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn ordinary_libraries_work_on_the_given_ports() {
    let Some(mut grader) = grader_in_own_process("ports::ordinary_libraries") else {
        return;
    };
    confine(&mut grader, &[]).unwrap();
    use_in(&mut grader);
    let neighbour = grader.kit.scratch().unwrap();
    let private = neighbour.path().join("private");
    std::fs::write(&private, "tiramisu").unwrap();
    let decoy = TcpListener::bind("127.0.0.1:0").unwrap();
    decoy.set_nonblocking(true).unwrap();
    let port_of = |listener: &TcpListener| listener.local_addr().unwrap().port();
    let own = port_of(&TcpListener::bind("127.0.0.1:0").unwrap());
    let ports = Ports {
        listens: vec![own],
        connects: vec![own],
    };
    let settings =
        json!({"own": own, "decoy": port_of(&decoy), "private": private, "has_ipv6": has_ipv6()});
    for (language, script, parts) in [
        (
            Language::Python,
            ("main.py", include_str!("../with_ports.py")),
            6,
        ),
        (
            Language::JavaScript,
            ("main.mjs", include_str!("../with_ports.mjs")),
            2,
        ),
    ] {
        let files = [script, ("ports.json", &settings.to_string())];
        let (passed, complaint) = run_script(&grader, language, &files, &ports).unwrap();
        let passed: Vec<_> = passed
            .iter()
            .filter(|line| !line.starts_with("INFO"))
            .collect();
        assert_eq!(passed.len(), parts, "{passed:?}\n{complaint}");
    }
    assert!(decoy.accept().is_err());
    assert_eq!(std::fs::read_to_string(private).unwrap(), "tiramisu");
    for language in [Language::Rust, Language::Python, Language::TypeScript] {
        assert_eq!(breaches_with_ports(&grader, language).unwrap(), [""; 0]);
    }
}

#[test]
#[ignore = "slow"]
fn a_machine_that_cannot_open_only_the_ports_refuses_only_those_lessons() {
    let folder = Folder::sandboxed();
    folder.put("in/ada.py", "import os");
    folder.put("other/ada.rs", right_guard());
    let grade = |words| {
        let request = libc::SECCOMP_IOCTL_NOTIF_ADDFD;
        let is_it = SeccompCondition::new(1, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, request);
        let rule = SeccompRule::new(vec![is_it.unwrap()]).unwrap();
        run_without(libc::SYS_ioctl, vec![rule], folder.command(words))
    };
    for words in [
        "grade sign-in in --out out",
        "autograde remote in --out results.json",
    ] {
        let refused = grade(words);
        assert_eq!(refused.status.code(), Some(2));
        assert_has(
            &String::from_utf8_lossy(&refused.stderr),
            "cannot open only its ports here: test code could not connect to its driver. Nothing was graded. Use another",
        );
    }
    assert!(!folder.path("out/grades.csv").exists() && !folder.path("results.json").exists());
    assert!(grade("grade 20 other --out other-out").status.success());
}

#[test]
#[ignore = "slow"]
fn clients_sign_in_from_the_sandbox_and_can_be_asked_about_it() {
    let folder = Folder::sandboxed();
    let right = source("sign-in/sign_in.py").worked;
    folder.put("in/ada/client.py", &right);
    folder.put("in/ada/support.py", source("sign-in/support.py").worked);
    // The starter's support.py follows a redirect, and the sandbox must not hide where that leads.
    folder.put("in/bo/sign_in.py", right);
    let sheet = folder.grade("sign-in", "in");
    assert_eq!(
        column(&sheet, "status"),
        [("ada", "passed"), ("bo", "failed")],
        "{sheet:#?}"
    );
    folder.run("export out");
    assert_eq!(
        column(&sheet, "flags"),
        [("ada", ""), ("bo", "file_not_sent")]
    );
    assert_has(&folder.feedback("bo"), "a redirect must not carry a token");
    assert_has(&folder.feedback("bo"), "You did not send support.py");
    folder.run("viva out");
    assert_has(
        &folder.read("out/viva/key.html"),
        "It passes the visible checks of",
    );
}

#[test]
#[ignore = "slow"]
fn a_server_on_every_address_gets_full_marks() {
    let folder = with_interpreters();
    folder.put("in/server.py", source("remote/abacus.py").worked);
    let web = kit_file("solutions/remote/web.py");
    assert_has(&web, "\"127.0.0.1\"");
    folder.put("in/web.py", web.replace("\"127.0.0.1\"", "\"0.0.0.0\""));
    folder.run("autograde remote in --out results.json");
    let results: serde_json::Value = folder.read("results.json").parse().unwrap();
    assert_eq!(
        results["score"], results["extra_data"]["total"],
        "{results:#}"
    );
}

#[test]
#[ignore = "slow"]
fn the_autograder_has_the_crates_and_the_packages_that_the_lesson_needs() {
    let folder = Folder::new();
    folder.run("export --gradescope remote --out autograder.zip");
    let file = std::fs::File::open(folder.path("autograder.zip")).unwrap();
    let mut zip = zip::ZipArchive::new(file).unwrap();
    let mut text = |name| std::io::read_to_string(zip.by_name(name).unwrap()).unwrap();
    assert_has(&text("python-packages.txt").to_lowercase(), "pyjwt[crypto]");
    assert_has(&text("kit/Cargo.toml"), "\"teaching_server/http\"");
}

fn has_ipv6() -> bool {
    TcpListener::bind("[::1]:0").is_ok()
}
