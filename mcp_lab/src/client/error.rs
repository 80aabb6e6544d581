//! Every way in which a request can end without an answer.

use std::fmt;
use std::time::Duration;

use super::settings::{MAX_NOTIFICATIONS, PROTOCOL_VERSION};
use crate::decisions::{Decided, RpcError};
use crate::frame::FrameError;
use crate::message::{ReplyError, excerpt};
use crate::process::PipeError;
use crate::rules::NoAnswer;

/// Why a request has no result.
#[derive(Clone, Debug, PartialEq)]
pub enum ClientError {
    /// The server's program could not be started.
    Start(String),
    /// `authorize` refused, for this reason.
    NotAuthorized(String),
    /// `answer_for` refused, for this reason.
    Refused(String),
    /// `split_frames` refused, for this reason.
    Frame(String),
    /// A learner's function ignored a limit, and the client had to stop it.
    Backstop(String),
    /// A line on stdout, which begins like this, is not JSON.
    NotJson(String),
    /// More notifications came than the client takes before a reply.
    TooManyNotifications,
    /// The server speaks this other revision of MCP.
    Version(String),
    /// A message has the wrong shape, or is beyond one of the client's limits, or is a question
    /// (`input_required`) that the client can't answer.
    Malformed(String),
    /// No reply came within this time. The server may still have carried out the request.
    Deadline(Duration),
    /// The server exited or closed its end, in this way.
    Disconnected(String),
    /// The server answered with a JSON-RPC error.
    Server {
        /// JSON-RPC's number for this kind of error.
        code: i64,
        /// The server's own words.
        message: String,
    },
    /// The tool ran, and reported this failure.
    Tool(String),
    /// One of the rules crashed, or is not written yet.
    NoAnswer(NoAnswer),
    /// The client is closed, has failed before, or has not made the handshake yet.
    Unusable(String),
    /// One of the `Decisions` refused, for this reason.
    Declined {
        /// The name of the function that refused.
        function: &'static str,
        /// Its own words.
        reason: String,
    },
    /// The caller cancelled the request.
    Cancelled,
}

/// What one of the `Decisions` returned, with its refusal as an error.
pub(super) fn decided<T>(function: &'static str, verdict: Decided<T>) -> Result<T, ClientError> {
    verdict?.map_err(|reason| ClientError::Declined { function, reason })
}

impl ClientError {
    /// Whether a strict client must stop after this error. After a refused call or a well-formed
    /// error, both sides still agree on what has been sent, so the client can carry on.
    pub(super) fn is_fatal(&self) -> bool {
        !matches!(
            self,
            Self::NotAuthorized(_) | Self::Server { .. } | Self::Tool(_) | Self::Unusable(_)
        )
    }

    /// The error for a closed pipe. It quotes the last line of stderr, where a server that dies
    /// usually gives the reason.
    pub(super) fn disconnected(error: &PipeError, stderr: &str) -> Self {
        Self::Disconnected(match stderr.trim_end().lines().next_back() {
            Some(line) => format!(
                "{error}, and its last line on stderr was {:?}",
                excerpt(line)
            ),
            None => error.to_string(),
        })
    }
}

impl fmt::Display for ClientError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sentence = match self {
            Self::Start(why) => {
                format!("Could not start the server {why}. Check that it is built, and its path")
            }
            Self::NotAuthorized(why) => {
                format!("authorize refused the call, so nothing was sent: {why}")
            }
            Self::Refused(why) => format!("answer_for refused a message: {why}"),
            Self::Frame(why) => format!("split_frames refused the server's output: {why}"),
            Self::Backstop(why) => format!("The client's backstop stopped the reading: {why}"),
            Self::NotJson(line) => format!("A line from the server's stdout is not JSON: {line:?}"),
            Self::TooManyNotifications => {
                format!("More than {MAX_NOTIFICATIONS} notifications came before any reply")
            }
            Self::Version(theirs) => {
                format!("The server speaks MCP {theirs}, and this client only {PROTOCOL_VERSION}")
            }
            Self::Malformed(why) => format!("The client can't go on with this exchange: {why}"),
            Self::Deadline(limit) => format!(
                "No answer came within {limit:?}. The server may still have carried out the request"
            ),
            Self::Disconnected(why) => format!("The server disconnected before it answered: {why}"),
            Self::Server { code, message } => {
                format!("The server answered with error {code}: {message}")
            }
            Self::Tool(text) => format!("The tool reported an error: {text}"),
            Self::NoAnswer(no_answer) => return f.write_str(&no_answer.detail),
            Self::Unusable(why) => format!("This client takes no requests: {why}"),
            Self::Declined {
                function: "spend_approval",
                reason,
            } => format!("spend_approval refused the call, so nothing was sent: {reason}"),
            Self::Declined { function, reason } => format!("{function} refused to go on: {reason}"),
            Self::Cancelled => {
                "The request was cancelled. The server may still have carried it out".into()
            }
        };
        let finished = sentence.ends_with(['.', '!', '?']);
        write!(f, "{sentence}{}", if finished { "" } else { "." })
    }
}

impl std::error::Error for ClientError {}

impl From<NoAnswer> for ClientError {
    fn from(no_answer: NoAnswer) -> Self {
        Self::NoAnswer(no_answer)
    }
}

impl From<ReplyError> for ClientError {
    fn from(error: ReplyError) -> Self {
        match error {
            ReplyError::Refused(reason) => Self::Refused(reason),
            ReplyError::Server { code, message } => Self::Server { code, message },
        }
    }
}

impl From<RpcError> for ClientError {
    fn from(RpcError { code, message, .. }: RpcError) -> Self {
        Self::Server { code, message }
    }
}

impl From<FrameError> for ClientError {
    fn from(error: FrameError) -> Self {
        match error {
            FrameError::Refused(reason) => Self::Frame(reason),
            FrameError::Backstop(reason) => Self::Backstop(reason),
            FrameError::NoAnswer(no_answer) => Self::NoAnswer(no_answer),
        }
    }
}
