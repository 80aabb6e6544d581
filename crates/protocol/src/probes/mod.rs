//! What is sent to put each rule to the test. None of it changes anything, except `--call`.

pub mod calls;
mod documents;
mod expect;
mod fetch;
pub mod framing;
mod headers;
pub mod http;
mod lists;
mod messages;
pub mod modern;
mod notifications;
mod tools;

pub use lists::LISTS;

use crate::link::Step;
use crate::run::Run;
use crate::session::Session;
use std::collections::VecDeque;

type Probe = fn(&mut Session) -> Step;
pub type Reopen<'r> = &'r dyn for<'a, 'o> Fn(&'a mut Run<'o>) -> Step<Session<'a, 'o>>;

/// For every revision, since what a server offers can differ between them.
const CONTENT: [Probe; 5] = [
    messages::ping,
    calls::tools,
    documents::resources,
    documents::prompts,
    http::older_headers,
];

/// For the newest revision of each era. Garbage comes last: a server may say anything after it.
const MECHANICS: [Probe; 21] = [
    lists::undeclared,
    messages::logging_level,
    messages::unknown_method,
    messages::text_ids,
    messages::zero_ids,
    messages::far_ids,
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
    modern::subscription,
    http::origin,
    http::mirrored_headers,
    http::get_stream,
    framing::garbage,
];

/// After a probe that the server did not survive, the rest get a new connection.
pub fn run_all(mut session: Session, with_mechanics: bool, reopen: Reopen) {
    // Each has a flag for whether it may be tried again. A user's call must not be.
    let mut probes: VecDeque<(Probe, bool)> = CONTENT.map(|probe| (probe, false)).into();
    if with_mechanics {
        probes.extend(MECHANICS.map(|probe| (probe, true)));
    }
    probes.push_back((http::end_of_session, false));
    while let Some((probe, may_retry)) = probes.pop_front() {
        let is_sound = !session.run.is_over() && probe(&mut session).is_ok();
        if may_retry && session.run.stop.is_some() {
            probes.push_front((probe, false));
        } else {
            session.run.settle_stop();
        }
        if !is_sound {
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
