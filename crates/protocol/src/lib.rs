//! Judges any MCP server by the specification. `rules.md` has the rules.
//!
//! `opening` finds the server's revisions, and opens a `session` in each, over `stdio` or `http`.
//! The `probes` then send what puts a rule to the test, while the `monitor` judges every message
//! that comes back. All that they find goes on the `record`.

mod address;
mod blame;
mod discovery;
mod http;
mod json;
mod link;
mod monitor;
mod opening;
mod probes;
mod record;
mod reply;
mod response;
mod rules;
mod run;
pub mod schema;
mod session;
mod shape;
mod stdio;
mod uri;
mod versions;

pub use http::Endpoint;
pub use record::{Breach, Finding, Line};
pub use rules::{RULES, Rule};

use serde_json::Value;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

/// Why a rule about calls is skipped when the user has named none.
pub const NEEDS_CALL: &str = "no tool is called without --call";

pub enum Server {
    Command(Vec<OsString>),
    Url(Endpoint),
}

/// A call that the user asked for.
#[derive(Clone)]
pub struct Call {
    pub tool: String,
    pub arguments: Value,
    /// Whether it is made only in the newest revision that lists the tool, and not in each.
    pub is_once: bool,
}

pub struct Options<'a> {
    pub server: Server,
    /// No other listed tool is called.
    pub calls: Vec<Call>,
    /// Prompts to get with these arguments, in place of made-up ones.
    pub prompts: Vec<(String, Value)>,
    /// For the server's first reply. The other limits are in proportion.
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
    /// What could not be judged, and why. The server has passed only if this is empty.
    pub unjudged: Vec<String>,
}

/// An error means that the server could not be started or reached, and is no verdict on it.
pub fn judge(options: &Options) -> Result<Judgement, String> {
    let mut run = run::Run::new(options);
    opening::judge_every_revision(&mut run);
    run.settle_stop();
    let was_cut_short = run.is_over();
    if let Some(obstacle) = run.obstacle.take() {
        if run.revisions.is_empty() {
            return Err(obstacle);
        }
        run.unjudged.insert(0, obstacle);
    } else if run.is_out_of_time() && run.has_started() {
        run.leave_unjudged(
            "the run was cut short. If the server is only slow, give a longer --timeout".into(),
        );
    }
    if !was_cut_short && !run.revisions.is_empty() {
        probes::calls::report_calls_not_made(&mut run);
    }
    let transport = if run.is_http() { "HTTP" } else { "stdio" };
    let untried = run.record.findings.iter_mut();
    for Finding {
        rule,
        skipped,
        hindrance,
        ..
    } in untried.filter(|finding| finding.held.is_empty() && finding.breach.is_none())
    {
        match rule.transport() {
            _ if hindrance.is_some() => *skipped = hindrance.take().unwrap_or_default(),
            Some(own) if own != transport => *skipped = format!("only for {own}"),
            _ if run.revisions.is_empty() => *skipped = "the server never opened".into(),
            _ if !run.revisions.iter().any(|revision| rule.is_in(revision)) => {
                *skipped = "not in the revisions that it speaks".into()
            }
            _ if !skipped.is_empty() => {}
            _ if was_cut_short => *skipped = "the run was cut short".into(),
            _ => *skipped = "the occasion never came".into(),
        }
    }
    run.revisions.sort_by(|a, b| b.cmp(a));
    Ok(Judgement {
        server_name: run.server_name,
        revisions: run.revisions,
        findings: run.record.findings,
        notes: run.notes,
        unjudged: run.unjudged,
    })
}
