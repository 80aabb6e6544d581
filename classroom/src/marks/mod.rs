//! Works out each student's mark for one lesson. Every page and CSV file gets its marks from here.
//!
//! No mark is stored. Each is worked out afresh from three sources: the results of grading, the
//! scores and overrides that markers gave, and the scheme. `docs/marking.md` works through an example.
//!
//! A mark must rest on evidence that the student can't alter. Where that evidence is missing or in
//! doubt, the student gets no mark, and a [`NoMark`] tells a person why and what to do.
//!
//! The modules read in this order:
//!
//! 1. `mark` and `no_mark` define the results.
//! 2. `times` reads the LMS's file of hand-in times, and `late` counts the days late.
//! 3. `arithmetic` adds up the mark for one attempt.
//! 4. `attempts` records earlier attempts, and `submission` decides which attempt counts.
//! 5. `overrides` and `personal` deal with what a marker put in the place of a mark.
//! 6. `notices` finds reasons to ask a person to confirm a mark.
//! 7. `sheet` gives every student on the roster their mark, even one who handed nothing in.
//!    For work that was marked outside the kit, it takes them from `assessment`.

mod arithmetic;
mod assessment;
pub mod attempts;
mod late;
mod mark;
mod no_mark;
mod notices;
pub mod overrides;
mod personal;
mod sheet;
mod submission;
mod times;

pub use arithmetic::{Basis, earned_share};
pub use mark::{Mark, Verdict};
pub use no_mark::NoMark;
pub use personal::PersonalOverrides;
pub use sheet::{Entry, MarkSheet};

use crate::identity::{Owners, Roster, RosterMatcher};
use crate::store::history::SET_ASIDE;
use crate::store::{Listing, Row, Store};
use anyhow::Result;
use assessment::FileMarks;
use jiff::Timestamp;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use times::Times;

/// What the marks of one lesson need to know about the whole class: whose each submission is, when
/// it was due, and when it came. A person is known by the number of their row in the roster.
pub struct Marking {
    pub roster: Rc<Roster>,
    pub owners: Owners,
    pub basis: Basis,
    /// The latest deadline that the scheme or the LMS gave to each person who has an extension.
    extensions: HashMap<usize, Timestamp>,
    times: Times,
    /// The marks in the file of an assessment. This is `None` for a lesson.
    pub file_marks: Option<FileMarks>,
    is_from_canvas: bool,
    /// When `classroom grade` last read a download.
    last_graded: Option<Timestamp>,
}

impl Marking {
    /// Uses the scheme's roster. If there is none, the submissions' names serve as one.
    pub fn read(store: &Store, class: &[Listing]) -> Result<Marking> {
        let students: Vec<_> = class.iter().map(|listing| &listing.student).collect();
        let roster = Roster::for_scheme(&store.scheme, &students)?;
        Marking::read_with_roster(store, class, roster.into())
    }

    pub fn read_with_roster(
        store: &Store,
        class: &[Listing],
        roster: Rc<Roster>,
    ) -> Result<Marking> {
        let matcher = RosterMatcher::new(&store.scheme, &store.rules.lesson, &roster)?;
        let owners = matcher.owners(class, &rows_set_aside(store, class, &roster)?)?;
        let times = Times::read(store, class, &matcher, &owners)?;
        let mut extensions = HashMap::new();
        for &(person, due) in matcher.extensions()?.iter().chain(&times.deadlines) {
            let latest = extensions.entry(person).or_insert(due);
            *latest = due.max(*latest);
        }
        let assessment = store.rules.assessment.as_ref();
        let file_marks = assessment.map(|one| FileMarks::read(store, one, &roster, &matcher));
        Ok(Marking {
            file_marks: file_marks.transpose()?,
            roster,
            owners,
            basis: Basis::Scheme,
            extensions,
            times,
            is_from_canvas: is_from_canvas(class),
            last_graded: attempts::last_graded(store)?,
        })
    }

    /// The name of the scheme's group that this submission counts for, if it counts for one.
    pub fn group_name<'a>(&self, store: &'a Store, row_id: &str) -> Option<&'a str> {
        let owners = self.owners.people(row_id);
        let is_owner = |name: &String| {
            self.roster
                .find(name)
                .is_ok_and(|one| owners.contains(&one))
        };
        let groups = store.scheme.groups.iter();
        groups
            .filter_map(|group| store.scheme.group(&group.name, &store.rules.lesson))
            .find(|group| group.members.iter().any(is_owner))
            .map(|group| group.name.as_str())
    }

    /// The assignment's maximum grade in the LMS, if Moodle's worksheet or the scheme gives it.
    pub fn lms_out_of(&self, store: &Store) -> Option<f64> {
        self.times.maximum_grade.or(store.rules.lms_out_of)
    }

    /// The deadline for work that these people share, which is the latest of their own deadlines.
    fn due(&self, store: &Store, people: &[usize]) -> Option<Timestamp> {
        people
            .iter()
            .filter_map(|person| self.extensions.get(person).copied())
            .chain(store.rules.due)
            .max()
    }

    /// The mark to show on a page or in a row that is about a submission, and not about a person.
    /// There is one only if everyone whom the submission counts for has the same mark.
    pub fn shared_mark(&self, store: &Store, row: &Row, personal: &PersonalOverrides) -> Mark {
        let mut mark = self.mark(store, row, personal);
        let mut differing = Vec::new();
        for person in self.owners.people(&row.id) {
            let own = mark.clone().overridden(personal.history(person), &row.work);
            let name = self.roster.name(person);
            match own.verdict {
                _ if own.verdict == mark.verdict => {}
                Verdict::Excused => differing.push(format!("{name} is excused")),
                _ => differing.push(format!("{name} has {}", own.summary())),
            }
        }
        if let Some(why) = self.owners.unmatched(&row.id)
            && store.rules.is_in_scheme
        {
            mark.verdict = Verdict::Waiting(NoMark::new(
                format!("This submission is not matched to a student: {why}."),
                "Run `classroom gradebook`, whose to-do list says how to match it.",
            ));
        } else if !differing.is_empty() {
            mark.verdict = Verdict::Waiting(NoMark::new(
                format!(
                    "The members of this group have different marks: {}.",
                    differing.join(", and ")
                ),
                "Run `classroom gradebook` for each member's mark.",
            ));
        }
        mark
    }
}

/// The ids of the rows that count for nobody: those that a marker set aside, and the work of
/// Canvas's test student.
fn rows_set_aside<'a>(
    store: &Store,
    class: &'a [Listing],
    roster: &Roster,
) -> Result<BTreeSet<&'a String>> {
    let changes = store.changes_to(SET_ASIDE)?;
    let ever_set_aside: BTreeSet<_> = changes.iter().map(|change| &change.subject).collect();
    let mut rows = BTreeSet::new();
    for listing in class {
        if roster.is_test_student(&listing.student) {
            rows.insert(&listing.id);
        } else if ever_set_aside.contains(&listing.id) {
            // Only the very files that were set aside are left out. Newer files are matched to
            // their owner again, so that the owner waits for a marker and is not given 0.
            let history = store.history(&listing.id)?;
            let changes = history.values(SET_ASIDE, &listing.work);
            if changes.iter().any(|change| change.work == listing.work) {
                rows.insert(&listing.id);
            }
        }
    }
    Ok(rows)
}

/// Canvas's file names show whether work is late. We trust them only if at least half of the class
/// has such names, since in any other download a student could have chosen one.
fn is_from_canvas(class: &[Listing]) -> bool {
    let named_by_canvas = class
        .iter()
        .filter(|listing| listing.student.is_named_by_canvas());
    named_by_canvas.count() * 2 >= class.len()
}
