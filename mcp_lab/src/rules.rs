//! The three decisions that the client leaves to the learner.

use serde_json::Value;

use crate::message::ReplyError;
use crate::supplied;

/// Complete lines, and the bytes after the last one.
pub type Frames = (Vec<Vec<u8>>, Vec<u8>);

/// A learner's function gave no answer at all, which is different from refusing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoAnswer {
    /// True for `todo!()`; false for a crash, an endless loop or a compile error.
    pub unwritten: bool,
    /// A whole sentence that names the function.
    pub detail: String,
}

crate::json_struct!(NoAnswer { unwritten, detail });

/// The macro that panicked with this message, if it is one that stands for code not written yet.
pub fn placeholder(panic_message: &str) -> Option<&'static str> {
    match panic_message.split(':').next()? {
        "not yet implemented" => Some("todo!()"),
        "not implemented" => Some("unimplemented!()"),
        _ => None,
    }
}

/// What the client asks before it acts. Each default is the version in [`supplied`].
pub trait Rules: Send {
    /// The result if `message` answers `expected_id`, or `None` for a notification.
    fn answer_for(
        &mut self,
        message: &Value,
        expected_id: u64,
    ) -> Result<Result<Option<Value>, ReplyError>, NoAnswer> {
        Ok(supplied::answer_for(message, expected_id))
    }

    /// Whether the tool `name` may be called.
    fn authorize(
        &mut self,
        name: &str,
        advertised: &[&str],
        allowed: &[&str],
    ) -> Result<Result<(), String>, NoAnswer> {
        Ok(supplied::authorize(name, advertised, allowed))
    }

    /// The complete lines in `buffer` and what follows them, none over `limit` bytes.
    fn split_frames(
        &mut self,
        buffer: &[u8],
        limit: usize,
    ) -> Result<Result<Frames, String>, NoAnswer> {
        Ok(supplied::split_frames(buffer, limit))
    }
}

/// The supplied version of every function.
pub struct Supplied;

impl Rules for Supplied {}
