//! `--selftest`: seven calls to the learner's service, with no app and no protocol.

use crate::ServerParts;
use crate::kit::log;
use crate::robot::{Layer, describe_call, printable};
use crate::session::Session;
use anyhow::{Result, anyhow};
use mcp_lab::prelude::json;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

/// A tool, its object, and who should refuse it.
const CALLS: [(&str, Option<&str>, Option<Layer>); 7] = [
    ("look", None, None),
    ("go_to", Some("blue block"), None),
    ("pick_up", Some("blue block"), None),
    ("put_in_bin", None, None),
    ("go_to", Some("green block"), None),
    ("pick_up", Some("green block"), Some(Layer::Guard)),
    ("pick_up", Some("the cat"), Some(Layer::Robot)),
];

pub fn run(parts: Arc<ServerParts>) -> Result<ExitCode> {
    let session = Session::start(parts);
    let mut stdout = io::stdout();
    let mut as_expected = true;
    for (name, object, refuser) in CALLS {
        let args = object.map_or(json!({}), |object| json!({"object": object}));
        let reply = session.call(name, &args).map_err(|crash| anyhow!(crash))?;
        let mark = if reply.refused_by.is_some() {
            '✗'
        } else {
            '✓'
        };
        let call = describe_call(name, &args);
        let text = printable(&reply.text);
        writeln!(stdout, "{mark} {call} -> {text}")?;
        as_expected &= reply.refused_by == refuser;
    }
    writeln!(stdout, "{}", session.state().live_view())?;
    if as_expected {
        return Ok(ExitCode::SUCCESS);
    }
    log(
        "five calls should work, the guard should refuse the green block, and the robot should refuse the cat",
    );
    log("to find out why not, run `cargo run --bin check 20`");
    Ok(ExitCode::FAILURE)
}
