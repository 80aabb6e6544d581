//! From results, scores and overrides to each person's mark for one lesson. Every page and sheet
//! gets its marks from here.

mod advice;
mod arithmetic;
pub mod attempts;
mod late;
mod mark;
mod notices;
pub mod overrides;
mod personal;
mod sheet;
mod submission;
mod times;

pub use arithmetic::{Basis, UNSCORED, earned_share};
pub use late::UNDATED;
pub use mark::{Mark, Verdict};
pub use personal::PersonalOverrides;
pub use sheet::{Entry, MarkSheet};

use crate::identity::{Owners, Roster, RosterMatcher};
use crate::store::history::SET_ASIDE;
use crate::store::{Listing, Row, Store};
use anyhow::Result;
use jiff::Timestamp;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use times::Times;

/// Whose each piece of work is, and when it was due and came. People are rows of the roster.
pub struct Marking {
    pub roster: Rc<Roster>,
    pub owners: Owners,
    /// The latest deadline that the scheme or the LMS gave to each person.
    extensions: HashMap<usize, Timestamp>,
    times: Times,
    is_from_canvas: bool,
    last_graded: Option<Timestamp>,
    pub basis: Basis,
}

/// In any other download, a student could name a file as Canvas names one that came on time.
fn is_from_canvas(class: &[Listing]) -> bool {
    let named_by_canvas = class.iter().filter(|one| one.student.is_named_by_canvas());
    named_by_canvas.count() * 2 >= class.len()
}

impl Marking {
    /// With the scheme's roster, or else the class itself as one.
    pub fn read(store: &Store, class: &[Listing]) -> Result<Marking> {
        let students: Vec<_> = class.iter().map(|listing| &listing.student).collect();
        Marking::read_with_roster(
            store,
            class,
            Roster::for_scheme(&store.scheme, &students)?.into(),
        )
    }

    pub fn read_with_roster(
        store: &Store,
        class: &[Listing],
        roster: Rc<Roster>,
    ) -> Result<Marking> {
        let changes = store.changes_to(SET_ASIDE)?.into_iter();
        let touched: BTreeSet<_> = changes.map(|change| change.subject).collect();
        let mut set_aside = BTreeSet::new();
        for one in class.iter().filter(|one| touched.contains(&one.id)) {
            // Newer work is matched again, so that its owner waits for a person and gets no 0.
            let history = store.history(&one.id)?;
            if (history.values(SET_ASIDE, &one.work).iter()).any(|change| change.work == one.work) {
                set_aside.insert(&one.id);
            }
        }
        let is_trial = |one: &&Listing| roster.is_test_student(&one.student);
        set_aside.extend(class.iter().filter(is_trial).map(|one| &one.id));
        let matcher = RosterMatcher::new(&store.scheme, &store.rules.lesson, &roster)?;
        let owners = matcher.owners(class, &set_aside)?;
        let times = Times::read(store, class, &matcher, &owners)?;
        let mut extensions = HashMap::new();
        for &(person, due) in matcher.extensions()?.iter().chain(&times.deadlines) {
            let latest = extensions.entry(person).or_insert(due);
            *latest = due.max(*latest);
        }
        Ok(Marking {
            extensions,
            is_from_canvas: is_from_canvas(class),
            last_graded: attempts::last_graded(store)?,
            times,
            owners,
            basis: Basis::Scheme,
            roster,
        })
    }

    pub fn people(&self, work: &str) -> Vec<usize> {
        self.owners.people(work)
    }

    /// Who handed it in, whether or not it counts.
    pub fn senders(&self, work: &str) -> Vec<usize> {
        self.owners.senders(work)
    }

    pub fn is_set_aside(&self, work: &str) -> bool {
        self.owners.is_set_aside(work)
    }

    /// Why this work's mark would reach nobody.
    pub fn unmatched(&self, work: &str) -> Option<&str> {
        self.owners.unmatched(work)
    }

    /// The assignment's maximum grade in the LMS, if Moodle's worksheet or the scheme says it.
    pub fn lms_out_of(&self, store: &Store) -> Option<f64> {
        self.times.maximum.or(store.rules.lms_out_of)
    }

    /// A group has the latest of its members' deadlines.
    fn due(&self, store: &Store, people: &[usize]) -> Option<Timestamp> {
        let own = people.iter().filter_map(|one| self.extensions.get(one));
        own.copied().chain(store.rules.due).max()
    }

    /// For a page or row that is about the work. It has a mark only if all its owners get that one.
    pub fn shared_mark(&self, store: &Store, row: &Row, personal: &PersonalOverrides) -> Mark {
        let mut mark = self.mark(store, row, personal);
        let differing = self.people(&row.id).into_iter().filter_map(|person| {
            let own = mark.clone().overridden(personal.history(person), &row.work);
            let name = self.roster.name(person);
            (own.verdict != mark.verdict).then(|| format!("{name} has {}", own.summary()))
        });
        let differing = differing.into_iter().collect::<Vec<_>>().join(", and ");
        if let Some(why) = self.unmatched(&row.id).filter(|_| store.rules.is_in_scheme) {
            mark.verdict = Verdict::Waiting(format!("this work is unmatched: {why}"));
        } else if !differing.is_empty() {
            mark.verdict = Verdict::Waiting(format!(
                "{differing}, apart from the group. `classroom gradebook` gives each member's mark"
            ));
        }
        mark
    }
}
