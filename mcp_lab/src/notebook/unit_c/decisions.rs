//! Lets the tolerant client call the learner's four functions of Unit C.

use crate::client::Settings;
use crate::decisions::{Decided, Decisions};
use crate::notebook::learner_functions::{Authors, LearnerFunctions, STAND_IN};
use crate::prelude::*;
use crate::rules::Supplied;
use crate::values::ToJson;

/// The type of `track`. A demonstration can pass such a function in place of the learner's.
pub type Track = fn(Ledger, LedgerEvent, u64) -> Result<(Ledger, Vec<Settled>), String>;

const FUNCTIONS: [&str; 4] = ["track", "choose_era", "next_cursor", "spend_approval"];

#[derive(Clone)]
pub(super) struct LearnerDecisions {
    /// These include Unit A's functions, which come from the handoff.
    pub functions: LearnerFunctions,
    /// The only functions of the learner's that run, in a cell that comes before the others are
    /// written. Such a run does not count as evidence.
    pub only: Option<Vec<String>>,
    pub stand_in: Option<Track>,
}

impl LearnerDecisions {
    pub fn new(functions: LearnerFunctions) -> Self {
        Self {
            functions,
            only: None,
            stand_in: None,
        }
    }

    pub fn keep_only(&mut self, own: Vec<String>) {
        let others = FUNCTIONS
            .into_iter()
            .filter(|name| !own.iter().any(|kept| kept == name));
        self.functions.replaced = others.map(|name| (name, "supplied, for now")).collect();
        self.functions
            .replaced
            .extend(self.stand_in.map(|_| ("track", STAND_IN)));
        self.only = Some(own);
    }

    /// Whose version runs, for each function that a client with these settings can call.
    pub fn authors(&self, settings: &Settings) -> Result<Authors, String> {
        let mut named = self.only.iter().flatten();
        if let Some(unknown) = named.find(|name| !FUNCTIONS.contains(&name.as_str())) {
            return Err(format!(
                "only_my takes names from {FUNCTIONS:?}, not {unknown:?}"
            ));
        }
        let asks = settings
            .allowed
            .iter()
            .any(|tool| settings.needs_approval.contains(tool));
        let mut names = FUNCTIONS.to_vec();
        names.retain(|name| asks || *name != "spend_approval");
        names.extend(["answer_for", "authorize"]);
        self.functions.authors(&names)
    }
}

impl Decisions for LearnerDecisions {
    fn track(
        &mut self,
        ledger: Ledger,
        event: LedgerEvent,
        now: u64,
    ) -> Decided<(Ledger, Vec<Settled>)> {
        if let Some(stand_in) = self.stand_in {
            return Ok(stand_in(ledger, event, now));
        }
        let own = self
            .functions
            .run("track", json!([ledger.to_json(), event.to_json(), now]))?;
        own.map_or_else(|| Supplied.track(ledger, event, now), Ok)
    }

    fn choose_era(&mut self, probe: &Probe, ours: &[&str]) -> Decided<Era> {
        let own = self
            .functions
            .run("choose_era", json!([probe.to_json(), ours]))?;
        own.map_or_else(|| Supplied.choose_era(probe, ours), Ok)
    }

    fn next_cursor(
        &mut self,
        page: &Value,
        pages_read: usize,
        max_pages: usize,
    ) -> Decided<Option<String>> {
        let own = self
            .functions
            .run("next_cursor", json!([page, pages_read, max_pages]))?;
        own.map_or_else(|| Supplied.next_cursor(page, pages_read, max_pages), Ok)
    }

    fn spend_approval(
        &mut self,
        call: &Call,
        approved: &[Call],
        in_doubt: &[Call],
    ) -> Decided<Vec<Call>> {
        let arguments = json!([
            call.to_json(),
            approved.to_vec().to_json(),
            in_doubt.to_vec().to_json()
        ]);
        let own = self.functions.run("spend_approval", arguments)?;
        own.map_or_else(|| Supplied.spend_approval(call, approved, in_doubt), Ok)
    }
}
