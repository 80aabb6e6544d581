//! The ways in which the server can behave. Each mode changes one thing, so modes can be combined,
//! and the rest of the code takes a list of them.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Normal,
    StderrLog,
    Notify,
    Lingering,
    WrongId,
    Stale,
    StdoutLog,
    Oversized,
    Endless,
    NotifyFlood,
    OldVersion,
    Hang,
    Disconnect,
    RpcError,
    ToolError,
    Modern,
    BothEras,
    FutureVersion,
    ProbeSilent,
    ProbeDies,
    SlowStart,
    Paged,
    EndlessPages,
    Crossed,
    Duplicate,
    Late,
    Crlf,
    ServerRequests,
    Progress,
    Image,
    StderrFlood,
}

/// Each mode, its name on the command line, and its line in `--help`.
#[rustfmt::skip]
pub const MODES: [(Mode, &str, &str); 31] = [
    (Mode::Normal, "normal", "behaves"),
    (Mode::StderrLog, "stderr-log", "writes diagnostics to stderr"),
    (Mode::Notify, "notify", "sends 2 notifications before the reply"),
    (Mode::Lingering, "lingering", "ignores end of input and SIGTERM, and starts a grandchild"),
    (Mode::WrongId, "wrong-id", "replies with another id"),
    (Mode::Stale, "stale", "first replays a reply to the previous request: 4"),
    (Mode::StdoutLog, "stdout-log", "first writes a line of plain text to stdout"),
    (Mode::Oversized, "oversized", "pads the reply to 200,000 bytes"),
    (Mode::Endless, "endless", "writes bytes with no newline, for ever"),
    (Mode::NotifyFlood, "notify-flood", "sends 17 notifications before the reply"),
    (Mode::OldVersion, "old-version", "answers initialize with 2024-11-05"),
    (Mode::Hang, "hang", "logs the call and never answers"),
    (Mode::Disconnect, "disconnect", "logs the call and exits"),
    (Mode::RpcError, "rpc-error", "replies with a JSON-RPC error"),
    (Mode::ToolError, "tool-error", "replies with isError: true"),
    (Mode::Modern, "modern", "speaks only 2026-07-28, with no handshake"),
    (Mode::BothEras, "both-eras", "speaks 2026-07-28 and 2025-06-18"),
    (Mode::FutureVersion, "future-version", "has no handshake, and supports only a made-up 2099-01-01"),
    (Mode::ProbeSilent, "probe-silent", "never answers server/discover"),
    (Mode::ProbeDies, "probe-dies", "exits at server/discover"),
    (Mode::SlowStart, "slow-start", "reads nothing for its first second"),
    (Mode::Paged, "paged", "lists a tool a page, with an empty page and an empty cursor"),
    (Mode::EndlessPages, "endless-pages", "always has a next page of tools"),
    (Mode::Crossed, "crossed", "holds a reply until the next call, and answers that first"),
    (Mode::Duplicate, "duplicate", "sends the reply twice"),
    (Mode::Late, "late", "holds its first reply until that call is cancelled, then sends it"),
    (Mode::Crlf, "crlf", "ends every line with a carriage return and a newline"),
    (Mode::ServerRequests, "server-requests", "first sends ping and roots/list, in the legacy era"),
    (Mode::Progress, "progress", "first reports progress 20 times, if the call has a token"),
    (Mode::Image, "image", "adds an image to the text of the result"),
    (Mode::StderrFlood, "stderr-flood", "first writes 1 MiB to stderr"),
];

/// Each of these decides how the server treats `server/discover`, so no two can be combined.
pub const ERAS: [Mode; 5] = [
    Mode::Modern,
    Mode::BothEras,
    Mode::FutureVersion,
    Mode::ProbeSilent,
    Mode::ProbeDies,
];

/// Reads names with commas between them.
pub fn parse_list(names: &str) -> Result<Vec<Mode>, String> {
    let modes = names
        .split(',')
        .map(|name| name.trim().parse())
        .collect::<Result<Vec<Mode>, _>>()?;
    let eras: Vec<Mode> = ERAS.into_iter().filter(|era| modes.contains(era)).collect();
    match eras.len() {
        0 | 1 => Ok(modes),
        _ => Err(format!(
            "keep only one of {}: each of them decides how the server treats server/discover",
            list(&eras)
        )),
    }
}

/// The reverse of [`parse_list`].
pub fn list(modes: &[Mode]) -> String {
    let rows = modes
        .iter()
        .flat_map(|mode| MODES.iter().find(|row| row.0 == *mode));
    rows.map(|row| row.1).collect::<Vec<_>>().join(",")
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(wanted: &str) -> Result<Self, String> {
        let found = MODES.iter().find(|(_, name, _)| *name == wanted);
        found.map(|(mode, ..)| *mode).ok_or_else(|| {
            let names = MODES.map(|(_, name, _)| name).join(", ");
            format!("there is no mode {wanted:?}. The modes are {names}")
        })
    }
}
