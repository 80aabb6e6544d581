use mcp_lab::prelude::*;
use std::collections::BTreeMap;

pub fn track(
    ledger: Ledger,
    event: LedgerEvent,
    now: u64,
) -> Result<(Ledger, Vec<Settled>), String> {
    use LedgerEvent::*;
    let (due, mut waiting): (BTreeMap<_, _>, BTreeMap<_, _>) =
        ledger.waiting.into_iter().partition(|entry| entry.1 <= now);
    let mut abandoned = ledger.abandoned;
    abandoned.extend(due.keys());
    let last = match event {
        Sent { id, deadline } => waiting.insert(id, deadline).and(None),
        Reply(id) if abandoned.remove(&id) => None,
        Reply(id) => Some(
            waiting
                .remove(&id)
                .map(|_| Settled::Answered(id))
                .ok_or("")?,
        ),
        Cancel(id) => waiting.remove(&id).map(|_| {
            abandoned.insert(id);
            Settled::Cancelled(id)
        }),
        Tick => None,
    };
    Ok((
        Ledger { waiting, abandoned },
        due.into_keys().map(Settled::TimedOut).chain(last).collect(),
    ))
}
