use mcp_lab::prelude::*;

fn give_up(ledger: &mut Ledger, id: u64) -> bool {
    ledger.waiting.remove(&id).is_some() && ledger.abandoned.insert(id)
}

fn track(before: Ledger, event: LedgerEvent, now: u64) -> Result<(Ledger, Vec<Settled>), String> {
    let mut after = before.clone();
    let mut ended = vec![];
    for (id, deadline) in &before.waiting {
        if now >= *deadline && give_up(&mut after, *id) {
            ended.push(Settled::TimedOut(*id));
        }
    }
    if let LedgerEvent::Sent { id, deadline } = event {
        after.waiting.insert(id, deadline);
    }
    if let LedgerEvent::Cancel(id) = event
        && give_up(&mut after, id)
    {
        ended.push(Settled::Cancelled(id));
    }
    if let LedgerEvent::Reply(id) = event {
        match (after.waiting.remove(&id), after.abandoned.remove(&id)) {
            (Some(_), _) => ended.push(Settled::Answered(id)),
            (None, true) => {}
            (None, false) => return Err("who asked?".to_string()),
        }
    }
    Ok((after, ended))
}
