// Mistake: never times out, cancels or refuses.
// Earns: refuse a reply whose id is neither waiting nor abandoned: it is a duplicate, or was never asked for

use mcp_lab::prelude::*;

pub fn track(
    mut ledger: Ledger,
    event: LedgerEvent,
    now: u64,
) -> Result<(Ledger, Vec<Settled>), String> {
    let mut settled = Vec::new();
    let _ = now; // Wrong on purpose: nothing is ever timed out, cancelled or refused.
    match event {
        LedgerEvent::Sent { id, deadline } => {
            ledger.waiting.insert(id, deadline);
        }
        LedgerEvent::Reply(id) => {
            if ledger.waiting.remove(&id).is_some() {
                settled.push(Settled::Answered(id));
            }
        }
        LedgerEvent::Cancel(_id) => {}
        LedgerEvent::Tick => {}
    }
    Ok((ledger, settled))
}
