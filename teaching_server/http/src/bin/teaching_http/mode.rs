//! The servers' scripts. Each mode changes one thing.

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Normal,
    Protected,
    BothEras,
    Stream,
    UntidyStream,
    EndlessStream,
    NoDoor,
    AnyAudience,
    NoPointer,
    FalseResource,
    FalseIssuer,
    NoPkce,
    ScriptEndpoint,
    MixUp,
    WrongState,
    NoIss,
    Deny,
}

/// Each mode, its name on the command line, and its line in `--help`.
#[rustfmt::skip]
pub const MODES: [(Mode, &str, &str); 17] = [
    (Mode::Normal, "normal", "the shop behaves, answers in JSON, and asks for no token"),
    (Mode::Protected, "protected", "the shop needs a token: scope read, and write too for a purchase"),
    (Mode::BothEras, "both-eras", "the shop also speaks 2025-11-25 and 2025-06-18, with no session"),
    (Mode::Stream, "stream", "the shop answers a tools/call with an event stream"),
    (Mode::UntidyStream, "untidy-stream", "the same, with every kind of line, line ending and event"),
    (Mode::EndlessStream, "endless-stream", "the same, with an event that never ends"),
    (Mode::NoDoor, "no-door", "the shop checks neither Origin nor the headers against the body"),
    (Mode::AnyAudience, "any-audience", "the shop takes a token that was meant for another server"),
    (Mode::NoPointer, "no-pointer", "the shop's challenge has no resource_metadata"),
    (Mode::FalseResource, "false-resource", "the metadata of recipes names the shop as its resource"),
    (Mode::FalseIssuer, "false-issuer", "the metadata of sign-in names another issuer"),
    (Mode::NoPkce, "no-pkce", "the metadata of sign-in offers no PKCE"),
    (Mode::ScriptEndpoint, "script-endpoint", "the metadata of sign-in has a javascript: URL as its authorization_endpoint"),
    (Mode::MixUp, "mix-up", "the metadata of recipes names rogue as its authorization server"),
    (Mode::WrongState, "wrong-state", "sign-in redirects with another state"),
    (Mode::NoIss, "no-iss", "sign-in promises iss, and redirects without it"),
    (Mode::Deny, "deny", "sign-in redirects with access_denied"),
];

/// Reads names with commas between them.
pub fn parse_list(names: &str) -> Result<Vec<Mode>, String> {
    let parse = |wanted: &str| {
        let found = MODES.iter().find(|(_, name, _)| *name == wanted.trim());
        found.map(|(mode, ..)| *mode).ok_or_else(|| {
            let names = MODES.map(|(_, name, _)| name).join(", ");
            format!("there is no mode {wanted:?}. The modes are {names}")
        })
    };
    names.split(',').map(parse).collect()
}
