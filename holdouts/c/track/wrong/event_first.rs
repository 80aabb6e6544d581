// Mistake: applies the event before the deadlines.
// Earns: deadlines are checked at every event, not only at a Tick, and before the event itself

use mcp_lab::prelude::*;

pub fn track(
    mut ledger: Ledger,
    event: LedgerEvent,
    now: u64,
) -> Result<(Ledger, Vec<Settled>), String> {
    let mut settled = Vec::new();
    match event {
        LedgerEvent::Sent { id, deadline } => {
            ledger.waiting.insert(id, deadline);
        }
        LedgerEvent::Reply(id) => {
            if ledger.waiting.remove(&id).is_some() {
                settled.push(Settled::Answered(id));
            } else if !ledger.abandoned.remove(&id) {
                return Err(format!("nobody awaits a reply to id {id}"));
            }
        }
        LedgerEvent::Cancel(id) => {
            if ledger.waiting.remove(&id).is_some() {
                ledger.abandoned.insert(id);
                settled.push(Settled::Cancelled(id));
            }
        }
        LedgerEvent::Tick => {}
    }
    for (id, deadline) in ledger.waiting.clone() {
        if deadline <= now {
            ledger.waiting.remove(&id);
            ledger.abandoned.insert(id);
            settled.push(Settled::TimedOut(id));
        }
    }
    Ok((ledger, settled))
}
