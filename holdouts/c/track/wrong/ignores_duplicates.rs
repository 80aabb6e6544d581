// Mistake: drops a duplicate reply as if it were late.
// Earns: refuse a reply whose id is neither waiting nor abandoned: it is a duplicate, or was never asked for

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
            if ledger.waiting.remove(&id).is_some() {
                settled.push(Settled::Answered(id));
            } else {
                ledger.abandoned.remove(&id);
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
