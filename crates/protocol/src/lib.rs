//! Judges any MCP server by the specification. `rules.md` has the rules.
//!
//! `opening` finds the server's revisions, and opens a `session` in each, over `stdio` or `http`.
//! The `probes` then send what puts a rule to the test, while the `monitor` judges every message
//! that comes back. All that they find goes on the `record`.

mod discovery;
mod http;
mod link;
mod monitor;
mod opening;
mod probes;
mod record;
mod reply;
mod response;
mod rules;
mod run;
mod session;
mod shape;
mod stdio;
mod versions;

pub use http::Endpoint;
pub use record::{Breach, Finding, Line};
pub use rules::{RULES, Rule};

use serde_json::Value;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

pub enum Server {
    Command(Vec<OsString>),
    Url(Endpoint),
}

pub struct Options<'a> {
    pub server: Server,
    /// The only listed tools that are called, once each, with these arguments.
    pub calls: Vec<(String, Value)>,
    /// For the server's first reply and for a call. The other limits are in proportion.
    pub timeout: Duration,
    /// Finds the kit's `schema-check`, which is built only if an output schema is met.
    pub schema_check: &'a dyn Fn() -> Result<PathBuf, String>,
}

pub struct Judgement {
    pub server_name: String,
    /// The newest first.
    pub revisions: Vec<&'static str>,
    /// One for each rule, in the table's order.
    pub findings: Vec<Finding>,
    pub notes: Vec<String>,
    /// Why part of what was asked for could not be done.
    pub unfinished: Option<String>,
}

/// An error means that the server could not be started or reached, and is no verdict on it.
pub fn judge(options: &Options) -> Result<Judgement, String> {
    let mut run = run::Run::new(options);
    opening::judge_every_revision(&mut run);
    let stopped = run
        .is_over()
        .then_some("the server took too long over earlier requests");
    if let Some(obstacle) = run.obstacle.take_if(|_| run.revisions.is_empty()) {
        return Err(obstacle);
    } else if stopped.is_some() && run.has_started() && run.obstacle.is_none() {
        run.unfinished.get_or_insert(
            "the run was cut short. If the server is only slow, give a longer --timeout".into(),
        );
    }
    let transport = match options.server {
        Server::Command(_) => "stdio",
        Server::Url(_) => "HTTP",
    };
    let untried = run.record.findings.iter_mut();
    for Finding { rule, skipped, .. } in
        untried.filter(|finding| finding.held.is_empty() && finding.breach.is_none())
    {
        match rule.transport() {
            Some(own) if own != transport => *skipped = format!("only for {own}"),
            _ if run.revisions.is_empty() => *skipped = "the server never opened".into(),
            _ if !run.revisions.iter().any(|revision| rule.is_in(revision)) => {
                *skipped = "not in the revisions that it speaks".into()
            }
            _ if !skipped.is_empty() => {}
            _ if stopped.is_some() => *skipped = "the run was cut short".into(),
            _ => *skipped = "the occasion never came".into(),
        }
    }
    run.revisions.sort_by(|a, b| b.cmp(a));
    Ok(Judgement {
        server_name: run.server_name,
        revisions: run.revisions,
        findings: run.record.findings,
        notes: run.notes,
        unfinished: run.obstacle.or(run.unfinished),
    })
}
