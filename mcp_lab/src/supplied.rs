//! The kit's own versions of the three [`Rules`](crate::rules::Rules), for lessons that do not ask
//! the learner for them.
//!
//! Each function has an exercise's signature, and leaves the work to a type such as a real client
//! would have. None of them can be pasted in as an answer, and each panics if an answer calls it.

mod lines;
mod menu;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::Value;

use crate::message::{Incoming, ReplyError};
use lines::Lines;
use menu::Menu;

static IS_GRADING: AtomicBool = AtomicBool::new(false);

/// The grader calls this before it runs an answer. Every supplied function then panics.
#[doc(hidden)]
pub fn begin_grading() {
    IS_GRADING.store(true, Relaxed);
}

pub(crate) fn not_for_grading() {
    if IS_GRADING.load(Relaxed) {
        panic!("a call to a supplied function, which can't stand in for your own");
    }
}

/// Supplied: the result if `message` answers `expected_id`, or `None` for a notification.
pub fn answer_for(message: &Value, expected_id: u64) -> Result<Option<Value>, ReplyError> {
    not_for_grading();
    match Incoming::classify(message)? {
        Incoming::Notification => Ok(None),
        Incoming::Reply { id, body } if *id == expected_id => body.into_result().map(Some),
        Incoming::Reply { id, .. } => Err(ReplyError::Refused(format!(
            "a reply to id {id}, while waiting for {expected_id}"
        ))),
    }
}

/// Supplied: `Ok` only for a tool that the server advertises and the operator allows.
pub fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {
    not_for_grading();
    let mut menu = Menu::of(advertised);
    allowed.iter().for_each(|tool| menu.enable(tool));
    menu.choose(name)
}

/// Supplied: the complete lines in `buffer` and what follows them, none over `limit` bytes.
pub fn split_frames(buffer: &[u8], limit: usize) -> Result<(Vec<Vec<u8>>, Vec<u8>), String> {
    not_for_grading();
    let mut lines = Lines::new(buffer, limit);
    let complete = lines.by_ref().collect::<Result<_, _>>()?;
    Ok((complete, lines.unread().into()))
}
