//! Plays a notebook's side of `check companion`. The desk's `lib.rs` stands in for the kernel's code.

use crate::common::Desk;
use serde_json::Value;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

pub struct Kernel(Child, BufReader<ChildStdout>);

impl Kernel {
    pub fn start(desk: &Desk, lesson: &str, code: &str) -> Kernel {
        desk.write("lib.rs", code);
        let mut command = desk.command(&format!("companion {lesson} lib.rs"));
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut kernel = Kernel(child, replies);
        kernel.ask(serde_json::json!({"ask": "open"}));
        kernel
    }

    /// The answer, or the error's text.
    pub fn ask(&mut self, request: Value) -> Value {
        writeln!(self.0.stdin.as_mut().unwrap(), "{request}").unwrap();
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        let reply: Value = serde_json::from_str(&line).unwrap();
        reply.get("ok").unwrap_or(&reply["error"]).clone()
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        self.0.wait().unwrap();
    }
}
