//! Reading and adding to the record of what markers have done.

use super::history::{COMMENT, Change, History, SCORE};
use super::{Store, scale};
use crate::identity::PersonKey;
use anyhow::{Result, anyhow, ensure};
use jiff::Timestamp;
use rusqlite::{Params, params};
use std::collections::BTreeMap;

/// Typing that goes on within this time is one change.
const TYPING_SECONDS: i64 = 300;

/// One thing that a marker does, to the work that they are looking at.
pub struct Act<'a> {
    store: &'a Store,
    shared: Change,
}

impl Store {
    pub(super) fn changes(&self, condition: &str, values: impl Params) -> Result<Vec<Change>> {
        let query = format!("SELECT * FROM change WHERE {condition} ORDER BY number");
        let mut query = self.database.prepare(&query)?;
        let changes = query.query_map(values, |row| {
            let mut change = Change {
                number: row.get(0)?,
                id: row.get(1)?,
                act: row.get(2)?,
                subject: row.get(3)?,
                field: row.get(4)?,
                value: row.get(5)?,
                work: row.get(6)?,
                reason: row.get(7)?,
                marker: row.get(8)?,
                time: row.get(9)?,
                replaces: row.get(10)?,
                undoes: row.get(11)?,
                scale: row.get(12)?,
                reread: None,
            };
            change.reread = scale::reread(&self.rules, &change);
            Ok(change)
        })?;
        Ok(changes.collect::<Result<_, _>>()?)
    }

    pub fn history(&self, subject: &str) -> Result<History> {
        Ok(History(self.changes("subject = ?", [subject])?))
    }

    pub fn changes_after(&self, number: i64) -> Result<Vec<Change>> {
        self.changes("number > ?", [number])
    }

    pub fn last_change(&self) -> Result<i64> {
        let query = "SELECT coalesce(max(number), 0) FROM change";
        Ok(self.database.query_row(query, [], |row| row.get(0))?)
    }

    pub fn changes_to(&self, field: &str) -> Result<Vec<Change>> {
        self.changes("field = ?", [field])
    }

    pub fn personal_changes(&self) -> Result<Vec<Change>> {
        self.changes(
            "subject >= ?1 AND subject < ?1 || char(1114111)",
            [PersonKey::SUBJECT_PREFIX],
        )
    }

    /// False if it was there already.
    pub(super) fn add(&self, change: &Change) -> Result<bool> {
        let added = self.database.execute(
            "INSERT INTO change VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            params![
                change.id,
                change.act,
                change.subject,
                change.field,
                change.value,
                change.work,
                change.reason,
                change.marker,
                change.time,
                change.replaces,
                change.undoes,
                change.scale
            ],
        )?;
        Ok(added > 0)
    }

    /// For use inside [`Store::atomically`].
    pub fn act(&self, marker: &str, work: &str, reason: &str) -> Result<Act<'_>> {
        let shared = Change {
            act: fresh_id()?,
            marker: marker.into(),
            work: work.into(),
            reason: reason.trim().into(),
            time: grader::records::now(),
            ..Change::default()
        };
        Ok(Act {
            store: self,
            shared,
        })
    }
}

impl Act<'_> {
    /// Replaces the marker's own value, and leaves another's standing beside it.
    pub fn give(&self, to: (&str, &History), field: &str, value: Option<&str>) -> Result<()> {
        let mut replaced = to.1.current_changes(field);
        replaced.retain(|change| self.may_replace(change));
        self.record(to.0, field, value, &replaced)
    }

    /// Replaces every value that stands.
    pub fn settle(&self, to: (&str, &History), field: &str, value: Option<&str>) -> Result<()> {
        self.record(to.0, field, value, &to.1.current_changes(field))
    }

    /// Whether `change` is no other marker's view of this work.
    pub fn may_replace(&self, change: &Change) -> bool {
        ["", &self.shared.marker].contains(&change.marker.as_str())
            || change.value.is_none()
            || change.field.starts_with(SCORE) && change.work != self.shared.work
    }

    /// Every key is saved, so a draft makes way for the next wherever no text is lost by that.
    pub fn comment(&self, (subject, history): (&str, &History), text: &str) -> Result<()> {
        let value = Some(text).filter(|text| !text.is_empty());
        let last = history.current_changes(COMMENT);
        match last[..] {
            [draft] if draft.text() != text && self.continues(draft, text, history) => {
                (self.store.database).execute("DELETE FROM change WHERE id = ?", [&draft.id])?;
                // A copy of the class may still have the draft.
                let replaces = draft.replaced_by_next_draft();
                self.add(subject, COMMENT, value, replaces, None)
            }
            [same] if same.text() == text => Ok(()),
            _ => self.record(subject, COMMENT, value, &last),
        }
    }

    fn continues(&self, draft: &Change, text: &str, history: &History) -> bool {
        let time = draft.time.parse::<Timestamp>();
        let age = time.map(|time| Timestamp::now().as_second() - time.as_second());
        let was_replaced = |old: &&Change| draft.replaces.split(' ').any(|id| id == old.id);
        let mut before = history.0.iter().filter(was_replaced);
        let is_still_deleting =
            extends(draft.text(), text) && before.any(|old| extends(old.text(), draft.text()));
        draft.marker == self.shared.marker
            && draft.work == self.shared.work
            && history.0.last().is_some_and(|last| last.id == draft.id)
            && age.is_ok_and(|age| age < TYPING_SECONDS)
            && (extends(text, draft.text()) && draft.value.is_some() || is_still_deleting)
    }

    /// Takes back all of one act, in each of these histories. Undoing an undoing brings the
    /// change back.
    pub fn undo(&self, histories: &[&History], act: &str) -> Result<()> {
        let mut undone = BTreeMap::new();
        for history in histories {
            let undoable = || history.0.iter().filter(|change| history.can_undo(change));
            for change in undoable().filter(|change| change.act == act) {
                undone.insert(&change.id, change);
                // Two copies may each have undone the same change, and either undoing holds it back.
                let twins = undoable()
                    .filter(|other| other.undoes.is_some() && other.undoes == change.undoes);
                undone.extend(twins.map(|twin| (&twin.id, twin)));
            }
        }
        ensure!(!undone.is_empty(), "a later change has replaced that one");
        undone.into_values().try_for_each(|change| {
            let id = Some(change.id.clone());
            self.add(&change.subject, &change.field, None, String::new(), id)
        })
    }

    fn record(&self, to: &str, field: &str, value: Option<&str>, old: &[&Change]) -> Result<()> {
        let Change {
            work,
            marker,
            reason,
            ..
        } = &self.shared;
        let is_repeat = |old: &&Change| {
            old.value.as_ref().map(|_| old.text()) == value
                && (value.is_none()
                    || (&old.work, &old.marker, &old.reason) == (work, marker, reason))
        };
        if old.iter().all(is_repeat) && (value.is_none() || !old.is_empty()) {
            return Ok(());
        }
        let replaces = old
            .iter()
            .map(|change| change.id.as_str())
            .collect::<Vec<_>>()
            .join(" ");
        self.add(to, field, value, replaces, None)
    }

    fn add(
        &self,
        subject: &str,
        field: &str,
        value: Option<&str>,
        replaces: String,
        undoes: Option<String>,
    ) -> Result<()> {
        let change = Change {
            id: fresh_id()?,
            subject: subject.into(),
            field: field.into(),
            value: value.map(String::from),
            scale: scale::present(&self.store.rules, field, value),
            replaces,
            undoes,
            ..self.shared.clone()
        };
        self.store.add(&change).map(drop)
    }
}

/// Whether `longer` is `shorter` with something put in at one place.
fn extends(longer: &str, shorter: &str) -> bool {
    let same = |(a, b): &(u8, u8)| a == b;
    let start = longer.bytes().zip(shorter.bytes()).take_while(same).count();
    longer.len() >= shorter.len() && longer.as_bytes().ends_with(&shorter.as_bytes()[start..])
}

/// An id starts with the clock, so that changes within one second sort in the order they were made.
fn fresh_id() -> Result<String> {
    let random = getrandom::u32().map_err(|error| anyhow!("no randomness for an id: {error}"))?;
    let clock = Timestamp::now().as_microsecond();
    Ok(format!("{clock:014x}{random:08x}"))
}
