//! Makes the rows of `history.csv`, which says who changed what, and when.

use crate::identity::{Roster, distinct_names};
use crate::marks::overrides::{effect, label};
use crate::store::Store;
use crate::store::history::History;
use anyhow::Result;
use std::collections::BTreeMap;

pub const HEADER: [&str; 9] = [
    "time", "marker", "lesson", "student", "what", "change", "reason", "state", "version",
];

/// Returns a row for every change in the class, oldest first.
pub fn rows(store: &Store, roster: &Roster) -> Result<Vec<Vec<String>>> {
    let names = distinct_names(&store.listings()?, roster);
    let mut histories: BTreeMap<String, History> = BTreeMap::new();
    for change in store.changes_after(0)? {
        let history = histories.entry(change.subject.clone()).or_default();
        history.0.push(change);
    }
    let mut rows = Vec::new();
    for (subject, history) in &histories {
        let name = names
            .get(subject)
            .cloned()
            .or_else(|| roster.name_of_subject(subject));
        for change in &history.0 {
            let state = match history.undoing(change) {
                Some(_) => "undone",
                None if history.can_undo(change) => "stands",
                None => "replaced",
            };
            let cells = [
                &change.time,
                &change.marker,
                &store.rules.lesson,
                name.as_deref().unwrap_or_default(),
                &label(&store.rules, &change.field),
                &effect(change, history),
                &change.reason,
                state,
                "1",
            ];
            rows.push((&change.time, &change.id, cells.map(String::from).to_vec()));
        }
    }
    rows.sort();
    Ok(rows.into_iter().map(|(_, _, cells)| cells).collect())
}
