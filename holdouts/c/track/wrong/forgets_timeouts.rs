// Mistake: forgets an id that timed out, so its late reply would be refused.
// Earns: a waiting id whose deadline has passed moves to `abandoned`, and settles as TimedOut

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
            settled.push(Settled::TimedOut(id));
        }
    }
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
    Ok((ledger, settled))
}
