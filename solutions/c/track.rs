use mcp_lab::prelude::*;

/// Returns the ledger after `event`, and the waits that have just ended.
///
/// First every request whose deadline is `now` or earlier times out, in order of id. Then the
/// event applies, whichever it is.
/// Refuses a reply whose id is neither waiting nor abandoned.
pub fn track(
    mut ledger: Ledger,
    event: LedgerEvent,
    now: u64,
) -> Result<(Ledger, Vec<Settled>), String> {
    let mut settled = Vec::new();
    // ANSWER
    for (id, deadline) in ledger.waiting.clone() {
        if deadline <= now {
            ledger.waiting.remove(&id);
            ledger.abandoned.insert(id);
            settled.push(Settled::TimedOut(id));
        }
    }
    // STARTER
    // let _ = now; // Wrong on purpose: nothing is ever timed out, cancelled or refused.
    // END
    match event {
        LedgerEvent::Sent { id, deadline } => {
            ledger.waiting.insert(id, deadline);
        }
        LedgerEvent::Reply(id) => {
            if ledger.waiting.remove(&id).is_some() {
                settled.push(Settled::Answered(id));
                // ANSWER
            } else if !ledger.abandoned.remove(&id) {
                return Err(format!("nobody awaits a reply to id {id}"));
                // END
            }
        }
        // ANSWER
        LedgerEvent::Cancel(id) => {
            if ledger.waiting.remove(&id).is_some() {
                ledger.abandoned.insert(id);
                settled.push(Settled::Cancelled(id));
            }
        }
        // STARTER
        // LedgerEvent::Cancel(_id) => {}
        // END
        LedgerEvent::Tick => {}
    }
    Ok((ledger, settled))
}
