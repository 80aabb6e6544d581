//! What stands, given all that markers have done.
//!
//! Each change names those that it replaces. Whatever nothing replaces still stands, so two
//! copies merge by pooling their changes, and two values that stand together are a disagreement.

use std::collections::BTreeSet;

pub const COMMENT: &str = "comment";
pub const MARK: &str = "mark";
pub const EXCUSED: &str = "excused";
pub const DAYS_LATE: &str = "days_late";
pub const SET_ASIDE: &str = "set_aside";
/// Each of these is followed by a name.
pub const SCORE: &str = "score:";
pub const EXERCISE: &str = "exercise:";
pub const SAVED_COMMENT: &str = "saved:";

/// `change.sql` describes the fields.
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
    /// The value under the present scheme, which isn't stored.
    pub reread: Option<String>,
}

impl Change {
    pub fn text(&self) -> &str {
        (self.reread.as_deref().or(self.value.as_deref())).unwrap_or_default()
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

    /// Puts changes in the same order in every copy, which `number` does not.
    pub fn order(&self) -> (&str, &str) {
        (&self.time, &self.id)
    }

    /// What the next draft of this comment stores in `replaces`.
    pub(super) fn replaced_by_next_draft(&self) -> String {
        format!("{} {}", self.replaces, self.id)
    }

    /// Schema 1 did not store which work a comment was about, so its comments never are.
    pub fn is_comment_on_earlier_work(&self, work: &str) -> bool {
        !self.work.is_empty() && self.work != work && !self.text().trim().is_empty()
    }

    pub fn is_override(&self) -> bool {
        [MARK, EXCUSED, DAYS_LATE, SET_ASIDE].contains(&self.field.as_str())
            || self.field.starts_with(EXERCISE)
    }
}

/// In the order in which this copy learnt of the changes.
#[derive(Default)]
pub struct History(pub Vec<Change>);

impl History {
    /// The undoing that cancels `change`, unless that was itself undone.
    pub fn undoing(&self, change: &Change) -> Option<&Change> {
        let cancels = |other: &&Change| other.undoes.as_ref() == Some(&change.id);
        (self.0.iter().filter(cancels)).find(|other| self.undoing(other).is_none())
    }

    /// Whether `change` is a comment that its marker went on typing. Their own class deletes such
    /// a draft, but a copy that was made meanwhile brings it back in a merge.
    fn is_outdated_draft(&self, change: &Change) -> bool {
        if change.field != COMMENT {
            return false;
        }
        let start = change.replaced_by_next_draft();
        (self.0.iter()).any(|later| later.replaces.starts_with(&start))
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

    /// One change for each value that stands. A score for `work` outranks those for earlier work.
    pub fn values(&self, field: &str, work: &str) -> Vec<&Change> {
        let mut standing = self.current_changes(field);
        standing.retain(|change| change.value.is_some());
        standing.sort_by_key(|change| change.work != work);
        if field.starts_with(SCORE) && standing.first().is_some_and(|first| first.work == work) {
            standing.retain(|change| change.work == work);
        }
        let mut seen = BTreeSet::new();
        standing.retain(|change| seen.insert(change.text()));
        standing
    }

    pub fn fields(&self) -> BTreeSet<&str> {
        self.0.iter().map(|change| change.field.as_str()).collect()
    }

    /// The values of each field that has more than one.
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

    /// Until two comments are settled, both are kept.
    pub fn comment(&self) -> String {
        let texts = self.values(COMMENT, "").into_iter().map(Change::text);
        texts.into_iter().collect::<Vec<_>>().join("\n\n")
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

    /// Undoing a change that a later one has replaced would bring back an older value beside that.
    pub fn can_undo(&self, change: &Change) -> bool {
        match change.undoes {
            Some(_) => self.undoing(change).is_none(),
            None => (self.current_changes(&change.field).iter()).any(|own| own.id == change.id),
        }
    }
}
