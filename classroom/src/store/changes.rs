//! Reads the log of what markers have done, and adds to it.

use super::history::{COMMENT, Change, History, SCORE};
use super::{Store, scale};
use crate::identity::PersonKey;
use anyhow::{Result, anyhow, ensure};
use jiff::Timestamp;
use rusqlite::{Params, params};
use std::collections::BTreeMap;

/// Edits of a comment that come within this time of each other are stored as one change.
const TYPING_SECONDS: i64 = 300;

/// One action of a marker. It may make several changes, which are undone together.
pub struct Act<'a> {
    store: &'a Store,
    /// The columns that all its changes have in common: the marker, the work, the reason and the time.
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
                converted: None,
            };
            change.converted = scale::convert(&self.rules, &change);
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

    /// The changes whose subject is a person, and not a submission.
    pub fn personal_changes(&self) -> Result<Vec<Change>> {
        // A range can use the index. It ends with the last character of Unicode.
        self.changes(
            "subject >= ?1 AND subject < ?1 || char(1114111)",
            [PersonKey::SUBJECT_PREFIX],
        )
    }

    /// Returns false if the log had this change already.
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

    /// Begins an action on the `work` that the marker is looking at. Use it inside
    /// [`Store::atomically`], with histories that were read in the same transaction.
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
    /// Replaces the marker's own value. Another marker's value stays current beside it, so that the
    /// two show as a disagreement. A value of `None` takes the marker's own away.
    pub fn give(
        &self,
        (subject, history): (&str, &History),
        field: &str,
        value: Option<&str>,
    ) -> Result<()> {
        let mut replaced = history.current_changes(field);
        replaced.retain(|change| self.may_replace(change));
        self.record(subject, field, value, &replaced)
    }

    /// Replaces every current value, whichever marker gave it.
    pub fn settle(
        &self,
        (subject, history): (&str, &History),
        field: &str,
        value: Option<&str>,
    ) -> Result<()> {
        self.record(subject, field, value, &history.current_changes(field))
    }

    /// Whether this marker can replace `change` without overruling another. That is so if it is their
    /// own or has no marker, if it only took a value away, or if it is a score for earlier work.
    pub fn may_replace(&self, change: &Change) -> bool {
        ["", &self.shared.marker].contains(&change.marker.as_str())
            || change.value.is_none()
            || (change.field.starts_with(SCORE) && change.work != self.shared.work)
    }

    /// Saves a comment. The page saves after every keystroke, so to keep the log short, the previous
    /// draft is deleted wherever that loses no text.
    pub fn comment(&self, (subject, history): (&str, &History), text: &str) -> Result<()> {
        let value = Some(text).filter(|text| !text.is_empty());
        let last = history.current_changes(COMMENT);
        match last[..] {
            [draft] if draft.text() != text && self.continues(draft, text, history) => {
                self.store
                    .database
                    .execute("DELETE FROM change WHERE id = ?", [&draft.id])?;
                // A copy of the class may still have the draft, so the new change names it as replaced.
                let replaces = draft.replaced_by_next_draft();
                self.add(subject, COMMENT, value, replaces, None)
            }
            [same] if same.text() == text => Ok(()),
            _ => self.record(subject, COMMENT, value, &last),
        }
    }

    /// Whether `text` only goes on with the same marker's recent typing, or with their deleting.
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
            && ((extends(text, draft.text()) && draft.value.is_some()) || is_still_deleting)
    }

    /// Undoes every change of one action, in each of these histories. If that action was itself an
    /// undoing, this brings the original change back.
    pub fn undo(&self, histories: &[&History], act: &str) -> Result<()> {
        let mut undone = BTreeMap::new();
        for history in histories {
            let undoable = || history.0.iter().filter(|change| history.can_undo(change));
            for change in undoable().filter(|change| change.act == act) {
                undone.insert(&change.id, change);
                // Two copies may each have undone the same change. It comes back only if both of those
                // undoings are undone.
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

    /// Adds a change that replaces the `old` ones, unless it would only repeat them.
    fn record(
        &self,
        subject: &str,
        field: &str,
        value: Option<&str>,
        old: &[&Change],
    ) -> Result<()> {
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
        self.add(subject, field, value, replaces, None)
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
            scale: scale::to_store(&self.store.rules, field, value),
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
