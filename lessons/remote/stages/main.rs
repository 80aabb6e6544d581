//! The driver of the Remote lesson. It starts the learner's server on a loopback port, and plays its
//! clients and its authorization server.
//!
//! The rules of MCP are in `mcp_lab_protocol::wire`, which `check protocol` uses too. This folder
//! chooses what to send, words the hints, and checks what is particular to Abacus. `server` starts the
//! program, `client` sends it requests, and `response` reads and judges what comes back. Each of the
//! other modules holds one or more stages.
//!
//! A refusal counts only if nothing was done, so most are tried on a call that would change a tally.

mod asking;
mod challenge;
mod client;
mod copies;
mod listen;
mod progress;
mod response;
mod server;
mod state;
mod tasks;
mod tokens;
mod transport;
mod users;

use mcp_lab::driver::{self, Check, Failure};

pub type Verdict<T = ()> = Result<T, Failure>;

const STAGES: [(&str, Check); 12] = [
    ("post", ("1. one POST, one reply", transport::post)),
    ("origin", ("2. who is calling", transport::origin)),
    (
        "mirrored_headers",
        ("3. headers that repeat the body", transport::headers),
    ),
    (
        "event_stream",
        ("4. progress and cancellation", progress::event_stream),
    ),
    ("asking", ("5. asking first", asking::asking)),
    (
        "request_state",
        ("6. state that the client carries", state::request_state),
    ),
    ("listen", ("7. listening for changes", listen::listen)),
    ("challenge", ("8. the challenge", challenge::challenge)),
    ("tokens", ("9. checking a token", tokens::tokens)),
    ("users", ("10. scopes and users", users::users)),
    ("tasks", ("a count as a task", tasks::tasks)),
    (
        "shared_tasks",
        ("tasks, users and copies", tasks::shared_tasks),
    ),
];

pub fn main() {
    // The last stage has more to report than a tick, because it is the point of the lesson.
    if std::env::args().nth(1).as_deref() == Some("two_copies") {
        driver::run_with_notes(&[("11. two copies", copies::two_copies)], copies::story);
    } else {
        driver::run_stages(&STAGES);
    }
}
