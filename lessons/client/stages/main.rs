//! The ten stages: scripted servers, played against the learner's client.
//!
//! Every stage has a server that gives a true answer, so that a client can't pass by giving up.

mod peer;
mod relay;
mod script;
mod server;
mod tools;
mod trial;

pub use script::hide;

use mcp_lab::driver::Failure;
use script::{Ending::*, Habit::*, List, Script};
use trial::run;

type Verdict = Result<(), Failure>;

pub fn main() {
    relay::take_over_if_started_as_one();
    mcp_lab::driver::run_stages(&[
        ("polite_server", ("1. a polite server", polite_server)),
        ("no_answer", ("2. no answer to give", no_answer)),
        ("pieces", ("3. in pieces", pieces)),
        (
            "notifications",
            ("4. notifications in between", notifications),
        ),
        ("server_requests", ("5. the server asks", server_requests)),
        ("pages", ("6. pages", pages)),
        ("full_stderr", ("7. a full stderr", full_stderr)),
        ("wrong_id", ("8. a wrong id, and a dying server", wrong_id)),
        ("no_child_left", ("9. no child left behind", no_child_left)),
        ("silence", ("10. silence", silence)),
    ]);
}

fn polite_server() -> Verdict {
    run([Script::ending(Answers), Script::ending(Answers)])
}

fn no_answer() -> Verdict {
    run([
        Script::ending(SaysNoError),
        Script::ending(ToolFails),
        Script::ending(RefusesCall),
        Script::listing(List::LacksTool),
        Script::listing(List::Refused),
    ])
}

fn pieces() -> Verdict {
    run([
        Script::with(Dribbles),
        Script::ending(AnswersAtLength),
        Script::ending(AnswersInParts),
    ])
}

fn notifications() -> Verdict {
    run([Script::with(Notifies(1)), Script::with(Notifies(300))])
}

fn server_requests() -> Verdict {
    run([
        Script::with(Pings),
        Script::with(AsksTheUnknown),
        Script::ending(NeedsInput),
    ])
}

fn pages() -> Verdict {
    run([Script::listing(List::Paged), Script::listing(List::Endless)])
}

fn full_stderr() -> Verdict {
    run([Script::with(FillsStderr)])
}

fn wrong_id() -> Verdict {
    run([
        Script::ending(Answers),
        Script::ending(AnswersAnotherFirst),
        Script::ending(AnswersOnlyAnother),
        Script::with(PrintsBanner),
        Script::ending(Dies),
        Script::ending(DiesInMidLine),
        Script::ending(SendsBadContent),
    ])
}

fn no_child_left() -> Verdict {
    let failing = Script {
        ending: ToolFails,
        ..Script::with(Lingers)
    };
    let lacking = Script {
        list: List::LacksTool,
        ..Script::with(Lingers)
    };
    run([Script::with(Lingers), failing, lacking])
}

fn silence() -> Verdict {
    run([
        Script::ending(AnswersSlowly),
        Script::with(NeverSpeaks),
        Script {
            ending: FallsSilent,
            ..Script::with(Lingers)
        },
        Script::ending(ChattersForEver),
    ])
}
