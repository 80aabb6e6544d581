//! Starts the worked answers, and the scripts beside this file.

use grader::language::Language;
use mcp_lab::cargo::program;
use serde_json::Value;
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;
use teaching_http::port::Port;
use tempfile::TempDir;

pub const LANGUAGES: [Language; 3] = [Language::Rust, Language::Python, Language::TypeScript];
pub const MANUAL: &str = include_str!("../../../docs/conformance.md");

pub fn script(name: &str) -> PathBuf {
    xtask::root().join("xtask/tests/outside").join(name)
}

pub fn node() -> Command {
    Command::new(testkit::node_22().unwrap())
}

/// A command for one of the kit's programs, or for the script `stem.py` or `stem.ts`.
pub fn command(language: Language, rust_program: &str, stem: &str) -> Command {
    let (mut command, extension) = match language {
        Language::Rust => return Command::new(program(xtask::root(), rust_program).unwrap()),
        Language::Python => (testkit::python().unwrap(), "py"),
        _ => (node(), "ts"),
    };
    command.arg(xtask::root().join(stem).with_extension(extension));
    command
}

pub fn worked_server(language: Language) -> Command {
    command(language, "my-remote", "solutions/remote/abacus")
}

pub fn redirect_uri(port: &Port) -> String {
    format!("http://127.0.0.1:{}/callback", port.number)
}

/// The words that start a worked client, and its client ID metadata document.
pub fn worked_client(language: Language, port: &Port) -> (Vec<String>, Value) {
    let mut client = command(language, "my-sign-in", "solutions/sign-in/sign_in");
    let words = [client.get_program()].into_iter().chain(client.get_args());
    let words = words.map(|word| word.display().to_string()).collect();
    client.env("CLIENT_METADATA_URL", "https://client.example/abacus.json");
    client.env("REDIRECT_URI", redirect_uri(port));
    (words, report(client.arg("document")))
}

/// Runs a command, and parses the last line that it prints.
pub fn report(command: &mut Command) -> Value {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{printed}{complaint}");
    serde_json::from_str(printed.lines().last().expect(&complaint)).unwrap()
}

/// A server that follows the contract of `remote`. It is killed when this is dropped.
pub struct Server {
    pub url: String,
    child: Child,
    _port: Port,
    _data: TempDir,
}

impl Server {
    pub fn start(mut command: Command, issuer: Option<&str>) -> Server {
        let port = Port::reserve();
        let number = port.number;
        let data = tempfile::tempdir().unwrap();
        command.env("PORT", number.to_string());
        command.env("ABACUS_DATA", data.path());
        command.envs(issuer.map(|issuer| ("ABACUS_ISSUER", issuer)));
        let mut server = Server {
            url: format!("http://127.0.0.1:{number}/mcp"),
            child: (command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()).unwrap(),
            _port: port,
            _data: data,
        };
        while TcpStream::connect(("127.0.0.1", number)).is_err() {
            assert_eq!(server.child.try_wait().unwrap(), None, "{command:?}");
            thread::sleep(Duration::from_millis(20));
        }
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
