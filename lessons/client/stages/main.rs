//! The driver of the Client lesson. In each of ten stages it plays several scripted servers against
//! the learner's client. Every stage has a server that gives a true answer, so that a client cannot
//! pass by giving up.
//!
//! A `script` says how one server behaves. `trial` starts the client once for each script, and
//! gives it a `relay` as its server. `server`, `tools` and `peer` then follow the script, and judge
//! each message from the client, using the rules in `mcp_lab_protocol::wire`. When the client has
//! ended, `verdict` judges its output, its exit status and its clean-up.

mod inputs;
mod peer;
mod relay;
mod script;
mod server;
mod tools;
mod trial;
mod verdict;

pub use inputs::hide;

use inputs::PAGES;
use mcp_lab::driver::Failure;
use script::{BadContent, Behaviour::*, Ending::*, List, Noise, OtherId, Script};
use trial::{polite_scripts, run};

type Verdict = Result<(), Failure>;

pub fn main() {
    relay::run_if_started_as_relay();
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
    run(polite_scripts())
}

fn no_answer() -> Verdict {
    run([
        Script::ending(SaysNoError),
        Script::ending(LooksLikeAnError),
        Script::ending(ToolFails),
        Script::ending(RefusesCall),
        Script::ending(AnswersWithEmptyText),
    ])?;
    run([
        Script::listing(List::LacksTool),
        Script::listing(List::LacksInheritedKey),
        Script::listing(List::Refused),
        Script::with(RefusesHandshake),
    ])
}

fn pieces() -> Verdict {
    run([
        Script::with(WritesInPieces),
        Script::ending(AnswersAtLength),
        Script::ending(AnswersWithSeparators),
        Script::ending(AnswersInParts),
        Script::ending(AnswersWithNoPieces),
    ])
}

fn notifications() -> Verdict {
    run([
        Script::with(Notifies(1)),
        Script::with(NotifiesAfterwards),
        Script::with(Notifies(300)),
    ])
}

fn server_requests() -> Verdict {
    run([
        Script::with(Pings),
        Script::with(AsksTheUnknown),
        Script::with(PingsAfterwards),
        Script::ending(NeedsInput),
    ])
}

fn pages() -> Verdict {
    run([
        Script::listing(List::Paged {
            tool_on: Some(PAGES - 1),
        }),
        Script::listing(List::Paged { tool_on: Some(3) }),
        Script::listing(List::Paged { tool_on: None }),
        Script::listing(List::Endless),
    ])
}

fn full_stderr() -> Verdict {
    run([Script::with(FillsStderr)])
}

fn wrong_id() -> Verdict {
    run([
        Script::ending(Answers),
        Script::ending(AnswersAnotherFirst(OtherId::Next)),
        Script::ending(AnswersAnotherFirst(OtherId::Earlier)),
        Script::ending(AnswersOnlyAnother),
        Script::with(PrintsBanner),
    ])?;
    run([
        Script::with(DiesAtOnce),
        Script::ending(Dies),
        Script::ending(DiesInMidLine),
        Script::ending(SendsBadContent(BadContent::Text)),
        Script::ending(SendsBadContent(BadContent::EmptyObject)),
        Script::ending(SendsBadContent(BadContent::Null)),
    ])
}

fn no_child_left() -> Verdict {
    let ignores_shutdown = Script::with(IgnoresShutdown);
    run([
        ignores_shutdown,
        Script {
            ending: ToolFails,
            ..ignores_shutdown
        },
        Script {
            ending: RefusesCall,
            ..ignores_shutdown
        },
        Script {
            ending: SendsBadContent(BadContent::Null),
            ..ignores_shutdown
        },
        Script {
            list: List::LacksTool,
            ..ignores_shutdown
        },
        // A client may fail on these lines, but not by a way out that skips its clean-up.
        Script {
            ending: AnswersAfterStrayLines,
            ..ignores_shutdown
        },
    ])?;
    // A pause of the machine can look like a wait, so success and failure are each tried twice.
    for ending in [Answers, ToolFails, Answers, ToolFails] {
        lets_it_save(Script {
            ending,
            ..Script::with(SavesItsWork)
        })?;
    }
    Ok(())
}

/// Runs the script alone, because a client that is slowed down by other copies could seem to wait
/// when it does not.
fn lets_it_save(script: Script) -> Verdict {
    match run([script]) {
        // On a busy machine, a server may be killed before it has had a turn to see its input end.
        Err(failure) if failure.rule == "close-first" => run([script]),
        verdict => verdict,
    }
}

fn silence() -> Verdict {
    run([
        Script::with(NeverSpeaks),
        Script::ending(AnswersSlowly),
        Script::ending(NeverAnswers(Noise::Logs)),
        Script::ending(NeverAnswers(Noise::EndlessLine)),
        Script {
            ending: FallsSilent,
            ..Script::with(IgnoresShutdown)
        },
        Script {
            ending: NeverAnswers(Noise::Pings),
            ..Script::with(IgnoresShutdown)
        },
        Script {
            ending: NeverAnswers(Noise::Logs),
            ..Script::with(Stalls)
        },
    ])
}
