//! The kit's own versions of Unit C's four functions.
//!
//! Each function has an exercise's signature, and leaves the work to a type such as a real client
//! would have. None of them can be pasted in as an answer, and each panics if an answer calls it.

use serde_json::Value;

use super::approvals::{Approvals, Call};
use super::era::{Era, Probe};
use super::ledger::{Ledger, LedgerEvent, Settled};
use super::pages::Page;
use crate::supplied::not_for_grading;

/// Supplied: the ledger after `event`, and the waits that have just ended.
pub fn track(
    mut ledger: Ledger,
    event: LedgerEvent,
    now: u64,
) -> Result<(Ledger, Vec<Settled>), String> {
    not_for_grading();
    let overdue = ledger.overdue(now).into_iter();
    let mut settled: Vec<_> = overdue
        .flat_map(|id| ledger.give_up_on(id))
        .map(Settled::TimedOut)
        .collect();
    match event {
        LedgerEvent::Sent { id, deadline } => ledger.waiting.extend([(id, deadline)]),
        LedgerEvent::Reply(id) => settled.extend(ledger.take_reply_to(id)?.map(Settled::Answered)),
        LedgerEvent::Cancel(id) => settled.extend(ledger.give_up_on(id).map(Settled::Cancelled)),
        LedgerEvent::Tick => {}
    }
    Ok((ledger, settled))
}

/// Supplied: the first of `ours` that a modern server lists, or `Legacy` for any other server.
pub fn choose_era(probe: &Probe, ours: &[&str]) -> Result<Era, String> {
    not_for_grading();
    match probe.revisions()? {
        Some(theirs) => theirs.first_of(ours).map(Era::Modern),
        None => Ok(Era::Legacy),
    }
}

/// Supplied: the cursor to send next, or `None` after the last page.
pub fn next_cursor(
    page: &Value,
    pages_read: usize,
    max_pages: usize,
) -> Result<Option<String>, String> {
    not_for_grading();
    match Page::try_from(page)? {
        Page::Last => Ok(None),
        Page::Continued(cursor) if pages_read < max_pages => Ok(Some(cursor)),
        Page::Continued(_) => Err(format!("the list goes on after {max_pages} pages")),
    }
}

/// Supplied: the approvals that are left once `call` has used one.
pub fn spend_approval(
    call: &Call,
    approved: &[Call],
    in_doubt: &[Call],
) -> Result<Vec<Call>, String> {
    not_for_grading();
    let mut approvals = Approvals {
        unused: approved.into(),
        in_doubt,
    };
    approvals.spend_on(call)?;
    Ok(approvals.unused)
}
