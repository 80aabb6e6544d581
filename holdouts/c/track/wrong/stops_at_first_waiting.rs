// Mistake: assumes that deadlines rise with ids.
// Earns: time out every overdue id, in order of id, wherever it is in the ledger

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
        } else {
            break;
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
