//! The driver of the Sign-in lesson. It plays the user, their browser, an MCP server and two
//! authorization servers against the learner's client. All of them are scripted, and are on
//! 127.0.0.1. Every stage has a call that must go well, so a client cannot pass by refusing all.
//!
//! `cases` has the stages. Each case is one call, with a `script` that says how the `peers` behave.
//! `run` starts the client, and plays the user and the browser. The peers judge each message as it
//! comes, and `evidence` picks the few messages that show a broken rule.

mod cases;
mod evidence;
mod inputs;
mod peers;
mod run;
mod script;

use cases::{hostile, mirroring, questions, renewal, sign_in, transport};

pub fn main() {
    mcp_lab::driver::run_stages(&[
        ("one_post", ("1. one POST", transport::one_post)),
        (
            "streamed_reply",
            ("2. a reply on a stream", transport::streamed_reply),
        ),
        ("discovery", ("3. follow the 401", sign_in::discovery)),
        (
            "authorization_request",
            ("4. ask the user", sign_in::authorization_request),
        ),
        (
            "code_for_token",
            ("5. a code for a token", sign_in::code_for_token),
        ),
        (
            "registered_client",
            ("6. registered already", sign_in::registered_client),
        ),
        ("refresh", ("7. refresh", renewal::refresh)),
        ("more_scope", ("8. more scope", renewal::more_scope)),
        (
            "server_questions",
            ("9. the server asks", questions::server_questions),
        ),
        ("mix_up", ("10. a mix-up of issuers", hostile::mix_up)),
        (
            "hostile_addresses",
            ("11. hostile addresses", hostile::hostile_addresses),
        ),
        (
            "mirrored_arguments",
            ("arguments in headers", mirroring::mirrored_arguments),
        ),
    ]);
}
