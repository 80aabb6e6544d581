//! Works out the current scores, comments and overrides from the log of changes.
//!
//! Each change names the changes that it replaces, and a change is current until another replaces
//! or undoes it. So two copies of a class are merged by pooling their changes. If two different
//! values of one field are current at once, the markers disagree, and both values are kept.

use std::collections::BTreeSet;

// The fields that a change can be about.
pub const COMMENT: &str = "comment";
pub const MARK: &str = "mark";
pub const EXCUSED: &str = "excused";
pub const DAYS_LATE: &str = "days_late";
pub const SET_ASIDE: &str = "set_aside";
// These three are prefixes, as in `score:prediction`.
pub const SCORE: &str = "score:";
pub const EXERCISE: &str = "exercise:";
pub const SAVED_COMMENT: &str = "saved:";

/// One row of the `change` table. `change.sql` describes its columns.
#[derive(Clone, Default)]
pub struct Change {
    pub number: i64,
    pub id: String,
    pub act: String,
    pub subject: String,
    pub field: String,
    pub value: Option<String>,
    pub work: String,
    pub reason: String,
    pub marker: String,
    pub time: String,
    pub replaces: String,
    pub undoes: Option<String>,
    pub scale: String,
    /// The value under today's scheme, if the scale may have changed. This is never stored.
    pub converted: Option<String>,
}

impl Change {
    pub fn text(&self) -> &str {
        let value = self.converted.as_deref().or(self.value.as_deref());
        value.unwrap_or_default()
    }

    pub fn figure(&self) -> Option<f64> {
        self.text().parse().ok()
    }

    pub fn author(&self) -> &str {
        match self.marker.as_str() {
            "" => "an earlier marker",
            name => name,
        }
    }

    /// A key that sorts changes in the same way in every copy. `number` differs from copy to copy.
    pub fn order(&self) -> (&str, &str) {
        (&self.time, &self.id)
    }

    /// What the next draft of this comment stores in `replaces`.
    pub(super) fn replaced_by_next_draft(&self) -> String {
        format!("{} {}", self.replaces, self.id)
    }

    /// Version 1 of the schema did not store which work a comment was about, so this is false for a
    /// comment from then.
    pub fn is_comment_on_earlier_work(&self, work: &str) -> bool {
        !self.work.is_empty() && self.work != work && !self.text().trim().is_empty()
    }

    pub fn is_override(&self) -> bool {
        [MARK, EXCUSED, DAYS_LATE, SET_ASIDE].contains(&self.field.as_str())
            || self.field.starts_with(EXERCISE)
    }
}

/// The changes to one subject, in the order in which this copy of the class learnt of them.
#[derive(Default)]
pub struct History(pub Vec<Change>);

impl History {
    /// Finds the change that undoes `change`, unless that one has itself been undone.
    pub fn undoing(&self, change: &Change) -> Option<&Change> {
        let cancels = |other: &&Change| other.undoes.as_ref() == Some(&change.id);
        let mut undoings = self.0.iter().filter(cancels);
        undoings.find(|other| self.undoing(other).is_none())
    }

    /// Whether `change` is a comment that its marker went on typing. Their own class deletes such
    /// a draft, but a copy that was made meanwhile brings it back in a merge.
    fn is_outdated_draft(&self, change: &Change) -> bool {
        if change.field != COMMENT {
            return false;
        }
        let start = change.replaced_by_next_draft();
        self.0
            .iter()
            .any(|later| later.replaces.starts_with(&start))
    }

    /// The changes to `field` that nothing has replaced or undone, oldest first.
    pub fn current_changes(&self, field: &str) -> Vec<&Change> {
        let (mut drafts, mut live): (Vec<&Change>, Vec<&Change>) = self
            .0
            .iter()
            .filter(|change| change.field == field && change.undoes.is_none())
            .filter(|change| self.undoing(change).is_none())
            .partition(|change| self.is_outdated_draft(change));
        let mut replaced: BTreeSet<&str> = live
            .iter()
            .flat_map(|change| change.replaces.split(' '))
            .collect();
        // Someone who edited a draft on a copy has also replaced whatever that draft did.
        while let Some(at) = drafts
            .iter()
            .position(|draft| replaced.contains(&*draft.id))
        {
            replaced.extend(drafts.swap_remove(at).replaces.split(' '));
        }
        live.retain(|change| !replaced.contains(change.id.as_str()));
        live.sort_by_key(|change| change.order());
        live
    }

    /// One change for each different current value of `field`. If there is a score for `work`, the
    /// scores for earlier work are left out.
    pub fn values(&self, field: &str, work: &str) -> Vec<&Change> {
        let mut current = self.current_changes(field);
        current.retain(|change| change.value.is_some());
        current.sort_by_key(|change| change.work != work);
        if field.starts_with(SCORE) && current.first().is_some_and(|first| first.work == work) {
            current.retain(|change| change.work == work);
        }
        let mut seen = BTreeSet::new();
        current.retain(|change| seen.insert(change.text()));
        current
    }

    pub fn fields(&self) -> BTreeSet<&str> {
        self.0.iter().map(|change| change.field.as_str()).collect()
    }

    /// The current values of each field that has more than one.
    pub fn disagreements(&self, work: &str) -> Vec<Vec<&Change>> {
        let all = self.fields().into_iter();
        let all = all.map(|field| self.values(field, work));
        all.filter(|values| values.len() > 1).collect()
    }

    pub fn overrides(&self, work: &str) -> Vec<&Change> {
        let all = self.fields().into_iter();
        let all = all.flat_map(|field| self.values(field, work));
        all.filter(|change| change.is_override()).collect()
    }

    /// The comment's text. If markers have written different comments, it has them all.
    pub fn comment(&self) -> String {
        let comments = self.values(COMMENT, "");
        let texts: Vec<&str> = comments.into_iter().map(Change::text).collect();
        texts.join("\n\n")
    }

    /// The comment as its student reads it, with a heading over any part that is about other work.
    pub fn comment_for_student(&self, work: &str) -> String {
        let parts = self.values(COMMENT, "").into_iter().map(|comment| {
            if comment.is_comment_on_earlier_work(work) {
                format!("About your earlier submission:\n{}", comment.text())
            } else {
                comment.text().to_string()
            }
        });
        parts.collect::<Vec<_>>().join("\n\n")
    }

    /// Only a current change can be undone. Undoing one that has been replaced would bring back an
    /// older value beside the newer one.
    pub fn can_undo(&self, change: &Change) -> bool {
        match change.undoes {
            Some(_) => self.undoing(change).is_none(),
            None => self
                .current_changes(&change.field)
                .iter()
                .any(|own| own.id == change.id),
        }
    }
}
