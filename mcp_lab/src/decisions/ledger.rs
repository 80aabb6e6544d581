//! The ledger: a client's record of the requests that it has sent and not yet had answered.

use std::collections::{BTreeMap, BTreeSet};

/// The requests whose replies have not come.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ledger {
    /// Each awaited id, and its deadline in milliseconds on the client's clock.
    pub waiting: BTreeMap<u64, u64>,
    /// The ids that timed out or were cancelled, for which a reply may still arrive.
    pub abandoned: BTreeSet<u64>,
}

/// Something that may change the ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LedgerEvent {
    /// A request is going out.
    Sent {
        /// The request's id, which has never been used before on this connection.
        id: u64,
        /// When to stop waiting, in milliseconds on the client's clock.
        deadline: u64,
    },
    /// A well-formed reply with this id has arrived.
    Reply(u64),
    /// The caller no longer wants the answer to this request.
    Cancel(u64),
    /// Time has passed, and nothing else.
    Tick,
}

/// How the wait for one id ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Settled {
    /// Its reply came in time.
    Answered(u64),
    /// Its deadline came first.
    TimedOut(u64),
    /// The caller gave up on it.
    Cancelled(u64),
}

crate::json_struct!(Ledger { waiting, abandoned });
crate::json_enum!(LedgerEvent { Sent { id, deadline }, Reply(id), Cancel(id), Tick });
crate::json_enum!(Settled { Answered(id), TimedOut(id), Cancelled(id) });

impl Ledger {
    pub(super) fn overdue(&self, now: u64) -> Vec<u64> {
        let due = self
            .waiting
            .iter()
            .filter(|(_, deadline)| **deadline <= now);
        due.map(|(id, _)| *id).collect()
    }

    /// Stops waiting for `id`, and returns it. It returns `None` if the client was not waiting for
    /// it.
    pub(super) fn give_up_on(&mut self, id: u64) -> Option<u64> {
        self.waiting.remove(&id)?;
        self.abandoned.insert(id);
        Some(id)
    }

    /// Returns `id` if the client was waiting for this reply, and `None` if the reply is only late.
    pub(super) fn take_reply_to(&mut self, id: u64) -> Result<Option<u64>, String> {
        match self.waiting.remove(&id) {
            Some(_) => Ok(Some(id)),
            None if self.abandoned.remove(&id) => Ok(None),
            None => Err(format!(
                "a reply to id {id}, which is answered already or was never sent"
            )),
        }
    }
}
