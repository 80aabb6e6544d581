//! The probes. A probe is a function that sends the requests which put one or more rules to the
//! test, and records what it sees.
//!
//! A probe that does not apply to the session's revision or transport does nothing. No probe
//! changes anything in the server, except through a tool that the user named with `--call`. To add
//! a rule, add its row to `rules.md`, its probe to one of the two lists here, and a server that
//! breaks it to `xtask/tests/protocol/server/`.

pub mod authorization;
pub mod calls;
mod content;
mod expect;
pub mod framing;
mod headers;
pub mod http;
mod lists;
mod messages;
pub mod modern;
mod notifications;
mod resources_and_prompts;
mod round_trip;
mod subscriptions;
mod tools;

pub use lists::LISTS;

use crate::outcome::ProbeResult;
use crate::run::Run;
use crate::session::Session;
use std::collections::VecDeque;

type Probe = fn(&mut Session) -> ProbeResult;
pub type Reopen<'r> = &'r dyn for<'a, 'o> Fn(&'a mut Run<'o>) -> ProbeResult<Session<'a, 'o>>;

/// These run in every revision, because what a server offers can differ between revisions.
const CONTENT_PROBES: [Probe; 5] = [
    messages::ping,
    calls::tools,
    resources_and_prompts::resources,
    resources_and_prompts::prompts,
    http::older_headers,
];

/// These run only in the modern revision and in the newest legacy one. `garbage` comes last,
/// because a server may say anything after it.
const TRANSPORT_PROBES: [Probe; 21] = [
    lists::undeclared,
    messages::logging_level,
    messages::unknown_method,
    messages::text_ids,
    messages::zero_ids,
    messages::extreme_ids,
    messages::no_params,
    messages::extra_meta,
    notifications::unknown_notification,
    notifications::late_cancellation,
    notifications::cancellation_race,
    framing::any_text,
    framing::any_spelling,
    framing::split_write,
    framing::joined_writes,
    modern::metadata,
    modern::removed_methods,
    http::origin,
    http::mirrored_headers,
    http::get_stream,
    framing::garbage,
];

/// Runs the probes in order. If one leaves the connection unusable, the rest get a new connection.
pub fn run_all(mut session: Session, with_transport_probes: bool, reopen: Reopen) {
    // Each probe has a flag that says whether it may be tried again. A user's call must never be.
    let mut probes: VecDeque<(Probe, bool)> = CONTENT_PROBES.map(|probe| (probe, false)).into();
    if with_transport_probes {
        // Subscriptions are kept open during the calls, so they must be known to work first.
        probes.push_front((subscriptions::listen, true));
        probes.extend(TRANSPORT_PROBES.map(|probe| (probe, true)));
    }
    probes.push_back((http::end_of_session, false));
    while let Some((probe, may_retry)) = probes.pop_front() {
        let is_usable = !session.run.is_over() && probe(&mut session).is_ok();
        if may_retry && session.run.unexplained_stop.is_some() {
            probes.push_front((probe, false));
        } else {
            session.run.record_unexplained_stop();
        }
        if !is_usable {
            let run = session.close(false);
            if run.is_over() || probes.is_empty() {
                return;
            }
            match reopen(run) {
                Ok(next) => session = next,
                Err(_) => return,
            }
        }
    }
    session.close(true);
}
