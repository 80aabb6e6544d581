//! The four decisions that a client needs for servers that other people wrote, and their types.
//!
//! A learner writes them in Unit C. `track` matches replies to requests, `choose_era` reads the
//! answer to the probe, `next_cursor` follows the pages of a list, and `spend_approval` guards the
//! calls that a person must approve. The three decisions of Units A and B are in
//! [`rules`](crate::rules).

mod approvals;
mod era;
mod ledger;
mod pages;
pub mod supplied;

use serde_json::Value;

use crate::rules::{NoAnswer, Supplied};
pub use approvals::Call;
pub use era::{Era, Probe, RpcError};
pub use ledger::{Ledger, LedgerEvent, Settled};

/// What one of the [`Decisions`] returned. The outer error means that the function crashed or is
/// not written yet. The inner error is the function's own refusal.
pub type Decided<T> = Result<Result<T, String>, NoAnswer>;

/// The decisions that a client made by [`Client::launch`](crate::client::Client::launch) asks for,
/// besides its [`Rules`](crate::rules::Rules). Each method's default is the version in
/// [`supplied`].
pub trait Decisions: Send {
    /// Applies `event` to the ledger at the time `now`, in milliseconds. It returns the new ledger,
    /// and the requests whose wait has just ended.
    fn track(
        &mut self,
        ledger: Ledger,
        event: LedgerEvent,
        now: u64,
    ) -> Decided<(Ledger, Vec<Settled>)> {
        Ok(supplied::track(ledger, event, now))
    }

    /// Chooses how to speak to a server, given the outcome of the probe. `ours` lists the client's
    /// modern revisions, with the most wanted first.
    fn choose_era(&mut self, probe: &Probe, ours: &[&str]) -> Decided<Era> {
        Ok(supplied::choose_era(probe, ours))
    }

    /// Returns the cursor with which to ask for the next page, or `None` after the last page.
    fn next_cursor(
        &mut self,
        page: &Value,
        pages_read: usize,
        max_pages: usize,
    ) -> Decided<Option<String>> {
        Ok(supplied::next_cursor(page, pages_read, max_pages))
    }

    /// Uses up one of the `approved` calls for `call`, and returns the approvals that are left.
    /// `in_doubt` lists the earlier calls that may or may not have run.
    fn spend_approval(
        &mut self,
        call: &Call,
        approved: &[Call],
        in_doubt: &[Call],
    ) -> Decided<Vec<Call>> {
        Ok(supplied::spend_approval(call, approved, in_doubt))
    }
}

impl Decisions for Supplied {}
