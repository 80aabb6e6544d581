//! How the peers behave during one call.

use super::inputs;
use serde_json::{Value, json};
use teaching_http::wire::{Ending, Pairs};

/// The driver's three listeners.
#[derive(Clone, Copy, PartialEq)]
pub enum Host {
    Server,
    Issuer,
    /// An attacker, or an honest issuer to which the server moves.
    Other,
}

#[derive(Clone)]
pub struct Script {
    pub tool: String,
    pub input_schema: Value,
    pub arguments: Value,
    /// The text of the true result.
    pub text: String,
    pub reply: Reply,
    /// With `None`, the reply is plain JSON.
    pub stream: Option<Stream>,
    /// The rounds of `input_required` that come before the reply.
    pub rounds: Vec<Round>,
    pub expires_token_before_call: bool,
    pub expires_token_during_question: bool,
    /// Whom the server lets in once the user has answered, if that is not `guard`.
    pub guard_after_question: Option<Guard>,

    pub guard: Guard,
    pub challenge: ChallengeStyle,
    /// The scope in a 401.
    pub challenge_scope: Option<String>,
    /// Which well-known place has the server's metadata. With `None`, the challenge names a place.
    pub server_metadata_at: Option<usize>,
    /// The status of a place that has no metadata.
    pub missing_status: u16,
    /// Keys that replace those of an honest document. A null removes its key.
    pub server_edits: Value,

    pub issuer_host: Host,
    pub issuer_path: String,
    pub issuer_metadata_at: usize,
    pub issuer_edits: Value,
    /// Whether the query of the address to open is judged. Stage 3 asks for none.
    pub judges_query: bool,
    pub consent: Consent,
    /// Whether the user really signs in at the honest issuer, whichever one the client meant.
    pub is_mix_up: bool,
    pub asks_for_icon: bool,
    /// Changes the parameters that the browser brings back.
    pub tamper: fn(&mut Pairs),
    /// The browser brings this `state`, which an earlier sign-in had.
    pub replayed_state: Option<String>,
    pub token_endpoint: TokenEndpoint,
    /// Whether a client that meets this script's fault may ask for another token before it gives up.
    pub may_try_again: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reply {
    Result,
    /// A result with no `resultType`, which means the same as `complete`.
    UntypedResult,
    /// A result with `"isError": false`.
    SaysNoError,
    ToolError,
    /// A JSON-RPC error, with this HTTP status.
    Error(u16),
    /// A proxy's page of HTML.
    BadGateway,
    /// The client must give up before the `rounds` run out.
    AsksForEver,
    /// The first try reaches an older copy of the server.
    RefusesVersionOnce,
    /// So does every other try.
    RefusesVersion,
    /// A redirect to the attacker, with this HTTP status.
    Redirect(u16),
}

#[derive(Clone, Copy)]
pub struct Stream {
    /// Writes one message as an event.
    pub spell: fn(&Value) -> String,
    pub content_type: &'static str,
    pub notifications: u64,
    /// Whether the reply is kept back until the client has printed all the progress.
    pub waits_for_progress: bool,
    /// Whether two messages that are neither progress nor the reply come first.
    pub has_strays: bool,
    /// Shortens the reply's event, so that it is never finished.
    pub cut: Option<fn(&str) -> String>,
    pub piece_bytes: usize,
    pub ending: Ending,
}

#[derive(Clone)]
pub struct Round {
    pub questions: Vec<Question>,
    pub state: Option<String>,
}

#[derive(Clone)]
pub struct Question {
    pub key: String,
    pub params: Value,
    /// What the user says.
    pub answer: Value,
}

/// Whom the server lets in.
#[derive(Clone, PartialEq)]
pub enum Guard {
    Anyone,
    Token,
    /// The tool needs these scopes, between spaces.
    Scope(String),
    /// Every token gets a 401.
    NoToken,
    /// Every token gets a 403 that asks for this scope, or else for a new one each time.
    NeverEnough(Option<String>),
    /// A call gets a 403 that asks for a new scope, then a 401, and so on in turn.
    TakesTurns,
    /// Every token gets a 403 that is not about scope. Its challenge has this `error`, if any.
    Forbidden(Option<&'static str>),
}

/// The lawful ways to write `WWW-Authenticate`.
#[derive(Clone, Copy, PartialEq)]
pub enum ChallengeStyle {
    Plain,
    /// A quoted value comes first, with a comma and a false parameter in it.
    WithRealm,
    AfterAnotherScheme,
    Absent,
}

#[derive(Clone, PartialEq)]
pub enum Consent {
    Given,
    /// The user agrees only to this one of the scopes.
    Only(String),
    Denied,
    /// The browser brings an error whose words an attacker chose.
    ForgedError,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TokenEndpoint {
    /// Each answer has a new refresh token.
    Rotates,
    /// An answer has nothing that it may leave out, so it has no refresh token.
    Terse,
    /// A refresh token gets `invalid_grant`. A code gets a terse answer.
    RefusesRefresh,
    RefusesCode,
    /// Every request gets a proxy's page of HTML.
    Down,
    /// A redirect to the attacker, with this HTTP status.
    Redirect(u16),
}

impl Script {
    /// Honest peers, whose server wants a token.
    pub fn protected() -> Script {
        Script {
            tool: format!("find_{}", inputs::word()),
            input_schema: json!({"type": "object"}),
            arguments: Value::Null,
            text: String::new(),
            reply: Reply::Result,
            stream: None,
            rounds: Vec::new(),
            expires_token_before_call: false,
            expires_token_during_question: false,
            guard_after_question: None,
            guard: Guard::Token,
            challenge: ChallengeStyle::Plain,
            challenge_scope: Some(inputs::scope("read")),
            server_metadata_at: None,
            missing_status: 404,
            server_edits: json!({}),
            issuer_host: Host::Issuer,
            issuer_path: format!("/{}", inputs::word()),
            issuer_metadata_at: 0,
            issuer_edits: json!({}),
            judges_query: true,
            consent: Consent::Given,
            is_mix_up: false,
            asks_for_icon: false,
            tamper: |_| {},
            replayed_state: None,
            token_endpoint: TokenEndpoint::Rotates,
            may_try_again: false,
        }
    }

    /// An honest server that lets anyone in.
    pub fn open() -> Script {
        Script {
            guard: Guard::Anyone,
            ..Script::protected()
        }
    }
}

impl Stream {
    pub const PLAIN: Stream = Stream {
        spell: |message| format!("data: {message}\n\n"),
        content_type: "text/event-stream",
        notifications: 2,
        waits_for_progress: false,
        has_strays: false,
        cut: None,
        piece_bytes: usize::MAX,
        ending: Ending::Whole,
    };
}
