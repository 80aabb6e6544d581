//! The two log files that all the servers share: one of tool calls, and one of every message. An
//! entry is written before the server acts on it.

use serde_json::{Value, json};
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;
use teaching_http::wire::{Request, Response};

const VERSION: u32 = 1;

#[derive(Clone)]
pub struct Entry {
    /// The server that wrote the entry.
    pub party: &'static str,
    /// Who sent the request that led to it, by its `User-Agent`.
    pub peer: String,
    pub event: Event,
}

#[derive(Clone)]
pub enum Event {
    Request(Request),
    Response(Response),
    /// A `tools/call` that got past every check.
    Call {
        name: Value,
        arguments: Value,
    },
    /// What a learner's function returned. It is drawn, and is in no file.
    Decision(String),
}

pub struct Journal {
    calls: File,
    wire: File,
    /// The entries are kept in memory only for a scene, which is short and has to show them.
    entries: Option<Mutex<Vec<Entry>>>,
}

impl Journal {
    pub fn open(log: &Path, keeps_entries: bool) -> Result<Journal, String> {
        let open = |path: &Path| {
            let file = File::options().append(true).create(true).open(path);
            file.map_err(|error| {
                let path = path.display();
                format!("can't write to {path}: {error}. Give --log a file in a folder that exists")
            })
        };
        Ok(Journal {
            calls: open(log)?,
            wire: open(&log.with_added_extension("wire"))?,
            entries: keeps_entries.then(Mutex::default),
        })
    }

    pub fn add(&self, party: &'static str, peer: &str, event: Event) {
        let message = |direction, raw: String| {
            let (head, body) = raw.split_once("\r\n\r\n").unwrap_or_default();
            let line =
                json!({"direction": direction, "head": head, "text": body, "bytes": body.len()});
            Some((&self.wire, line))
        };
        let written = match &event {
            Event::Request(request) => message("in", request.raw()),
            Event::Response(response) => message("out", response.raw()),
            Event::Call { name, arguments } => {
                Some((&self.calls, json!({"name": name, "arguments": arguments})))
            }
            Event::Decision(_) => None,
        };
        if let Some((mut file, mut line)) = written {
            line["version"] = json!(VERSION);
            line["party"] = json!(party);
            line["peer"] = json!(peer);
            // One write to a file that is open for appending keeps the line whole.
            if let Err(error) = file.write_all(format!("{line}\n").as_bytes()) {
                // The log is the evidence of what the server did, so the server must not carry on
                // without it.
                eprintln!("teaching_http: can't write to the log: {error}");
                std::process::exit(1);
            }
        }
        if let Some(entries) = &self.entries {
            let peer = peer.into();
            entries.lock().unwrap().push(Entry { party, peer, event });
        }
    }

    pub fn entries(&self) -> Vec<Entry> {
        let entries = self.entries.as_ref();
        entries.map_or(Vec::new(), |entries| entries.lock().unwrap().clone())
    }
}
