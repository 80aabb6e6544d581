//! Judges an MCP server by the specification. `rules.md` lists the rules, and is read as data.
//!
//! The crate has two layers. [`wire`] holds the rules about messages, and does no input or output.
//! The drivers of the program lessons use it too, so that each rule is written once.
//!
//! The rest of the crate is [`judge`], which is what `check protocol` runs. `opening` finds out
//! which revisions the server speaks, and opens a `session` in each, over `stdio` or `http`. A
//! probe is a function that sends the requests which put a rule to the test, and `probes` holds
//! them all. Each message that comes back also passes through [`wire::Monitor`]. Every result goes
//! into the `record`, with the messages that are its evidence. When a reply never comes,
//! `missing_reply` decides which rule to blame.

mod address;
mod discovery;
mod http;
mod json;
mod missing_reply;
mod opening;
mod outcome;
mod probes;
mod record;
mod response;
mod rules;
mod run;
mod session;
mod stdio;
mod versions;
pub mod wire;

pub use http::Endpoint;
pub use record::{Finding, Line, Violation};
pub use rules::{RULES, Rule};

use serde_json::Value;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

/// Why a rule about calls is skipped when the user has named none.
pub const NEEDS_CALL: &str = "no tool is called without --call";
/// Why a rule is skipped when the run ended before its turn.
pub const CUT_SHORT: &str = "the run was cut short";

pub enum Server {
    Command(Program),
    Url(Endpoint),
}

/// How to start a server on stdio.
#[derive(Default)]
pub struct Program {
    pub words: Vec<OsString>,
    /// Variables to add to its environment.
    pub env: Vec<(String, String)>,
    /// The folder to start it in, if that is not the current one.
    pub folder: Option<PathBuf>,
}

/// A call that the user asked for.
#[derive(Clone, Default)]
pub struct Call {
    pub tool: String,
    pub arguments: Value,
    /// If true, the call is made only in the newest revision that lists the tool.
    pub is_once: bool,
    /// If there are any, the call declares `elicitation`, and is made only in the modern revision.
    pub answers: Vec<Answer>,
    /// If true, the caller judges the call's outcome, so a tool that declines it needs no remark.
    pub is_expected: bool,
}

/// What the user would answer to one question of the server's. Each answer is used at most once.
#[derive(Clone)]
pub struct Answer {
    /// A part of the question's message. The empty text fits any question.
    pub question: String,
    /// The result of `elicitation/create`, such as `{"action": "decline"}`.
    pub response: Value,
}

/// What became of one of the user's calls, in one revision.
pub struct CallRecord {
    /// The call's index in [`Options::calls`].
    pub call: usize,
    pub revision: &'static str,
    /// The whole final reply, if one came.
    pub reply: Option<Value>,
    /// The message of each question that the server asked, in order.
    pub questions: Vec<String>,
    pub answers_used: usize,
    /// The messages of the call's last round.
    pub lines: Vec<Line>,
}

pub struct Options<'a> {
    pub server: Server,
    /// The calls to make. No other tool that the server lists is called.
    pub calls: Vec<Call>,
    /// Prompts to get with these arguments, in place of made-up ones.
    pub prompts: Vec<(String, Value)>,
    /// The one revision to judge. With `None`, each that the server speaks is judged.
    pub revision: Option<&'static str>,
    /// Whether the authorization servers that the server names may be asked for their metadata.
    pub may_contact_authorization_server: bool,
    /// How long the server may take to give its first reply. The other limits are in proportion to
    /// it.
    pub timeout: Duration,
    /// Finds the kit's `schema-check`, which is built only if an output schema is met.
    pub schema_check: &'a dyn Fn() -> Result<PathBuf, String>,
}

pub struct Judgement {
    pub server_name: String,
    /// The revisions that the server speaks, the newest first.
    pub revisions: Vec<&'static str>,
    /// One finding for each rule, in the order of `rules.md`.
    pub findings: Vec<Finding>,
    /// The user's calls, in the order in which they were made.
    pub calls: Vec<CallRecord>,
    pub notes: Vec<String>,
    /// What could not be judged, and why. The server has passed only if this is empty.
    pub unjudged: Vec<String>,
}

/// Judges the server in each revision that it speaks. An error means that the server could not be
/// started or reached, so it is not a verdict.
pub fn judge(options: &Options) -> Result<Judgement, String> {
    let mut run = run::Run::new(options);
    opening::judge_revisions(&mut run);
    run.record_unexplained_stop();
    let was_cut_short = run.is_over();
    probes::authorization::judge(&mut run);
    if let Some(fatal_error) = run.fatal_error.take() {
        // A server that refuses us has still shown its challenge and its metadata.
        if run.revisions.is_empty() && !probes::authorization::was_judged(&run) {
            return Err(fatal_error);
        }
        run.unjudged.insert(0, fatal_error);
    } else if run.is_out_of_time() && run.has_started() {
        run.leave_unjudged(
            "the run was cut short. If the server is only slow, give a longer --timeout".into(),
        );
    }
    if !was_cut_short && !run.revisions.is_empty() {
        probes::calls::report_calls_not_made(&mut run);
    }
    explain_untested_rules(&mut run, was_cut_short);
    run.revisions.sort_by(|a, b| b.cmp(a));
    Ok(Judgement {
        server_name: run.server_name,
        revisions: run.revisions,
        findings: run.record.findings,
        calls: run.calls,
        notes: run.notes,
        unjudged: run.unjudged,
    })
}

/// Gives a reason to each rule that no message put to the test.
fn explain_untested_rules(run: &mut run::Run, was_cut_short: bool) {
    let transport = if run.is_http() { "HTTP" } else { "stdio" };
    for finding in &mut run.record.findings {
        if !finding.held.is_empty() || finding.violation.is_some() {
            continue;
        }
        let rule = finding.rule;
        finding.skipped = if let Some(why) = finding.blocked_by.take() {
            why
        } else if let Some(other) = rule.transport().filter(|own| *own != transport) {
            format!("only for {other}")
        } else if run.revisions.is_empty() && !finding.skipped.is_empty() {
            continue;
        } else if run.revisions.is_empty() {
            "the server never opened".into()
        } else if !run.revisions.iter().any(|revision| rule.is_in(revision)) {
            match run.options.revision {
                Some(revision) => format!("not in {revision}"),
                None => "not in the revisions that it speaks".into(),
            }
        } else if !finding.skipped.is_empty() {
            // A probe has given a more exact reason.
            continue;
        } else if was_cut_short {
            CUT_SHORT.into()
        } else {
            "the occasion never came".into()
        };
    }
}
