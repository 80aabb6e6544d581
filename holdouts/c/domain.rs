use mcp_lab::prelude::*;

/// An id is in one place at most. One that is sent is new, and its deadline is ahead.
pub fn track_is_defined(ledger: Ledger, event: LedgerEvent, now: u64) -> bool {
    let Ledger { waiting, abandoned } = ledger;
    if let LedgerEvent::Sent { id, deadline } = event
        && (waiting.contains_key(&id) || abandoned.contains(&id) || deadline <= now)
    {
        return false;
    }
    !abandoned.iter().any(|id| waiting.contains_key(id))
}

pub fn choose_era_is_defined(_probe: &Probe, ours: &[&str]) -> bool {
    !ours.is_empty()
}

/// `pages_read` counts pages that were really read, so it is never too large to add 1 to.
pub fn next_cursor_is_defined(page: &Value, pages_read: usize, _max_pages: usize) -> bool {
    page.is_object() && (1..usize::MAX).contains(&pages_read)
}

pub fn spend_approval_is_defined(_call: &Call, _approved: &[Call], _in_doubt: &[Call]) -> bool {
    true
}
