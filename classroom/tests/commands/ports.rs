//! Programs that are given ports. Every address here is one that the test itself has set up.

use crate::support::*;
use classroom::interpreters::{run_script, use_in};
use classroom::sandbox::{breaches_with_ports, confine};
use grader::compile::launcher::Ports;
use grader::language::Language;
use grader::{Grader, Kit};
use serde_json::json;
use std::net::TcpListener;
use std::process::Command;

const PYTHON_PACKAGES: [&str; 3] = ["httpx==0.28.1", "uvicorn==0.58.0", "pyjwt[crypto]==2.15.1"];

/// A sandboxed folder whose teacher has prepared Node 22, and Python with packages for HTTP.
pub fn with_interpreters() -> Folder {
    let folder = crate::languages::with_node();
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

fn has_ipv6() -> bool {
    TcpListener::bind("[::1]:0").is_ok()
}
