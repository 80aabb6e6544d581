//! The three decisions that the client leaves to the learner in Units A and B.
//!
//! The client does not check these decisions a second time. So a mistake in a learner's function
//! has the same effect as it would have in a real client.

use serde_json::Value;

use crate::message::ReplyError;
use crate::supplied;

/// Complete lines, and the bytes after the last one.
pub type Frames = (Vec<Vec<u8>>, Vec<u8>);

/// The error for a learner's function that did not return at all. A function that returns `Err` has
/// refused, which is different.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoAnswer {
    /// This is true for `todo!()`, and false for a crash, an endless loop or a compile error.
    pub unwritten: bool,
    /// A whole sentence that names the function.
    pub detail: String,
}

crate::json_struct!(NoAnswer { unwritten, detail });

/// Returns `todo!()` or `unimplemented!()`, if a panic with this message came from that macro.
pub fn placeholder(panic_message: &str) -> Option<&'static str> {
    match panic_message.split(':').next()? {
        "not yet implemented" => Some("todo!()"),
        "not implemented" => Some("unimplemented!()"),
        _ => None,
    }
}

/// The decisions that every client asks for. Each method's default is the version in [`supplied`].
///
/// In each result, the outer error means that the function crashed or is not written yet. The inner
/// result is what the function itself returned.
pub trait Rules: Send {
    /// Returns the `result` if `message` is the reply to `expected_id`, and `None` if it is a
    /// notification. Anything else is an error.
    fn answer_for(
        &mut self,
        message: &Value,
        expected_id: u64,
    ) -> Result<Result<Option<Value>, ReplyError>, NoAnswer> {
        Ok(supplied::answer_for(message, expected_id))
    }

    /// Decides whether the tool `name` may be called. `advertised` lists the server's tools, and
    /// `allowed` lists those that the operator permits. The operator is the person who runs the
    /// client.
    fn authorize(
        &mut self,
        name: &str,
        advertised: &[&str],
        allowed: &[&str],
    ) -> Result<Result<(), String>, NoAnswer> {
        Ok(supplied::authorize(name, advertised, allowed))
    }

    /// Returns the complete lines in `buffer`, and the bytes that follow them. A line of more than
    /// `limit` bytes is an error.
    fn split_frames(
        &mut self,
        buffer: &[u8],
        limit: usize,
    ) -> Result<Result<Frames, String>, NoAnswer> {
        Ok(supplied::split_frames(buffer, limit))
    }
}

/// Makes every decision with the kit's own version of the function.
pub struct Supplied;

impl Rules for Supplied {}
