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

pub fn choose_era_is_defined(probe: &Probe, ours: &[&str]) -> bool {
    let is_malformed = matches!(probe, Probe::Answered(result) if !result.is_object());
    !ours.is_empty() && !is_malformed
}

/// This page has been read, and nobody reads so many that one more can't be counted.
pub fn next_cursor_is_defined(page: &Value, pages_read: usize, _max_pages: usize) -> bool {
    page.is_object() && (1..usize::MAX).contains(&pages_read)
}

pub fn spend_approval_is_defined(_call: &Call, _approved: &[Call], _in_doubt: &[Call]) -> bool {
    true
}
