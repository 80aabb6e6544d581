//! The stages. In each, the ordinary cases come first, so that a fault gets the hint that fits it.

pub mod hostile;
mod later;
pub mod mirroring;
pub mod questions;
pub mod renewal;
pub mod sign_in;
pub mod transport;

use super::evidence::{Rule, Step::*};

/// The rule of a call in which every peer is honest.
const SIGNS_IN: Rule = Rule {
    id: "signs-in",
    hint: "these peers are honest, so the call must succeed. Exchange the browser's `code` at the token endpoint, and send the request again with the access token",
    shows: &[(Callback, "code"), (Tokens, "access_token")],
};
