//! The ways in which a request can fail, and the JSON-RPC error that each one becomes.

use rmcp::ErrorData;
use rmcp::model::ErrorCode;
use serde_json::json;

const MAX_REASON_CHARACTERS: usize = 1_000;

/// Why a request has no ordinary result.
#[derive(Debug)]
pub enum Failure {
    /// The client asked for something that it may not have.
    Refused(String),
    NotFound(String),
    /// The request needs a form, and the client has not declared that it can show one.
    ClientCannotAsk(String),
    /// The server is at fault, in a learner's function or in the store.
    Internal(anyhow::Error),
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Failure::Internal(error)
    }
}

impl From<Failure> for ErrorData {
    fn from(failure: Failure) -> Self {
        let reason = failure.reason();
        match failure {
            Failure::Refused(_) => ErrorData::invalid_params(reason, None),
            Failure::NotFound(_) => ErrorData::resource_not_found(reason, None),
            Failure::ClientCannotAsk(_) => ErrorData::new(
                ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY,
                reason,
                Some(json!({"requiredCapabilities": {"elicitation": {"form": {}}}})),
            ),
            Failure::Internal(_) => ErrorData::internal_error(reason, None),
        }
    }
}

impl Failure {
    /// The text to send to the client. It is cut short, because a learner's reason may quote the
    /// whole of a huge argument.
    pub fn reason(&self) -> String {
        let reason = match self {
            Failure::Refused(reason)
            | Failure::NotFound(reason)
            | Failure::ClientCannotAsk(reason) => reason,
            Failure::Internal(error) => &format!("{error:#}"),
        };
        match reason.char_indices().nth(MAX_REASON_CHARACTERS) {
            Some((end, _)) => format!("{}…", &reason[..end]),
            None => reason.clone(),
        }
    }
}
