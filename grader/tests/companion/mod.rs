//! Plays a notebook's side of `check companion`. The folder's `lib.rs` stands in for the kernel's code.
#![allow(dead_code, reason = "each test file uses its own part of this")]

use crate::common::Folder;
use mcp_lab::ipc::companion::{Finished, Opened, Request, Start};
use mcp_lab::ipc::{Message, Peer};
use serde_json::Value;
use std::time::Duration;

pub struct Kernel(Peer);

impl Kernel {
    pub fn start(folder: &Folder, lesson: &str, code: &str) -> Kernel {
        folder.write("lib.rs", code);
        let command = folder.command(&format!("companion {lesson} lib.rs"));
        let mut kernel = Kernel(Peer::start(command, Duration::from_secs(600)).unwrap());
        kernel.ask::<Opened>(Request::Open);
        kernel
    }

    pub fn try_ask<T: Message>(&mut self, request: Request) -> Result<T, String> {
        self.0.ask(&request).unwrap()
    }

    #[track_caller]
    pub fn ask<T: Message>(&mut self, request: Request) -> T {
        self.try_ask(request).unwrap()
    }

    /// For a request whose answer doesn't matter.
    pub fn tell(&mut self, request: Request) {
        self.ask::<Value>(request);
    }

    pub fn note(&mut self, name: &str, text: &str) {
        self.tell(Request::Note {
            name: name.into(),
            text: text.into(),
        });
    }

    pub fn start_from(&mut self, path: Option<&str>) -> Start {
        self.ask(Request::StartFrom(path.map(String::from)))
    }

    pub fn finish(&mut self) -> Finished {
        self.ask(Request::Finish)
    }

    /// What `lab.finish()` stores.
    pub fn record(&mut self, folder: &Folder) -> Value {
        folder.read(&self.finish().record).parse().unwrap()
    }
}
