//! What is sent to put each rule to the test. None of it changes anything, except `--call`.

mod calls;
mod documents;
mod expect;
mod framing;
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
const MECHANICS: [Probe; 19] = [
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
    http::door,
    framing::garbage,
];

/// After a probe that the server did not survive, the rest get a new connection.
pub fn run_all(session: Session, with_mechanics: bool, reopen: Reopen) {
    let mechanics = MECHANICS.iter().filter(|_| with_mechanics);
    let mut probes = CONTENT
        .iter()
        .chain(mechanics)
        .chain([&(http::end_of_session as Probe)]);
    let mut session = session;
    loop {
        let is_sound = probes
            .by_ref()
            .all(|probe| !session.run.is_over() && probe(&mut session).is_ok());
        let run = session.close(is_sound);
        if is_sound || run.is_over() {
            return;
        }
        match reopen(run) {
            Ok(next) => session = next,
            Err(_) => return,
        }
    }
}
