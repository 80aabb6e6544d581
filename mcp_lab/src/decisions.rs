//! The four further decisions that a client needs for servers that others wrote, and their types.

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

/// What a function returned, unless it crashed or is not written yet.
pub type Decided<T> = Result<Result<T, String>, NoAnswer>;

/// What a client made by [`Client::launch`](crate::client::Client::launch) asks, beside its
/// `Rules`. Each default is the version in [`supplied`].
pub trait Decisions: Send {
    /// The ledger after `event`, and the waits that have just ended.
    fn track(
        &mut self,
        ledger: Ledger,
        event: LedgerEvent,
        now: u64,
    ) -> Decided<(Ledger, Vec<Settled>)> {
        Ok(supplied::track(ledger, event, now))
    }

    /// How to speak to a server that met the probe in this way.
    fn choose_era(&mut self, probe: &Probe, ours: &[&str]) -> Decided<Era> {
        Ok(supplied::choose_era(probe, ours))
    }

    /// The cursor to send next, or `None` after the last page.
    fn next_cursor(
        &mut self,
        page: &Value,
        pages_read: usize,
        max_pages: usize,
    ) -> Decided<Option<String>> {
        Ok(supplied::next_cursor(page, pages_read, max_pages))
    }

    /// The approvals that are left once `call` has used one.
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
