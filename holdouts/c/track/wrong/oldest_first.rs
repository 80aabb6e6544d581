// Mistake: gives each reply to the oldest request.
// Earns: a reply settles its own id as Answered, whatever the order, and that id leaves the ledger

use mcp_lab::prelude::*;

pub fn track(
    mut ledger: Ledger,
    event: LedgerEvent,
    now: u64,
) -> Result<(Ledger, Vec<Settled>), String> {
    let mut settled = Vec::new();
    for (id, deadline) in ledger.waiting.clone() {
        if deadline <= now {
            ledger.waiting.remove(&id);
            ledger.abandoned.insert(id);
            settled.push(Settled::TimedOut(id));
        }
    }
    match event {
        LedgerEvent::Sent { id, deadline } => {
            ledger.waiting.insert(id, deadline);
        }
        LedgerEvent::Reply(id) => {
            let id = ledger.waiting.keys().next().copied().unwrap_or(id);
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
    Ok((ledger, settled))
}
