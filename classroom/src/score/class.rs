//! The class as one marker's page needs it. It is read once, and then only what has changed, so
//! that a page for one student costs about the same in a class of any size.

use crate::identity::PersonKey;
use crate::marks::{Marking, PersonalOverrides};
use crate::scheme;
use crate::store::history::{Change, EXCUSED, History, MARK, SET_ASIDE};
use crate::store::{GRADINGS, Listing, Scoring, Store};
use anyhow::Result;
use grader::Kit;
use grader::compile::fingerprint;
use grader::course::Lesson;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

pub struct Class<'a> {
    kit: &'a Kit,
    pub lesson: &'a Lesson,
    pub store: Store,
    pub marker: String,
    pub marking: Marking,
    /// In the order that the page lists them.
    pub seats: Vec<Seat>,
    pub hide_names: bool,
    last_change: i64,
    sources: String,
}

pub struct Seat {
    pub id: String,
    pub name: String,
    work: String,
    /// The marker whose share it is in, unless that is this one.
    pub elsewhere: Option<String>,
    pub done: bool,
    pub disputed: bool,
}

/// One of the people whose work a page shows.
pub struct Member {
    pub key: String,
    pub name: String,
    pub subject: String,
    pub history: History,
}

impl<'a> Class<'a> {
    pub fn read(kit: &'a Kit, folder: &Path, marker: Option<&str>) -> Result<Class<'a>> {
        let store = Store::open(kit, folder)?;
        let marker = store.scheme.marker(marker)?;
        let sources = sources(&store)?;
        let hide_names = is_hiding(&store, &marker)?;
        let last_change = store.last_change()?;
        let mut listings = store.listings()?;
        let marking = Marking::read(&store, &listings)?;
        match hide_names {
            true => number_instead(&mut listings),
            false => tell_namesakes_apart(&mut listings),
        }
        let last_seat = listings.iter().map(|one| one.seat as usize).max();
        let dealt = store.scheme.deal(last_seat.unwrap_or(0));
        // Someone with no share of their own oversees the whole class.
        let has_share = dealt.contains(&marker.as_str());
        let personal = PersonalOverrides::read(&store, &marking.roster)?;
        let mut seats = Vec::new();
        for one in listings {
            let owner = dealt.get(one.seat as usize - 1);
            let elsewhere = owner.filter(|owner| has_share && **owner != marker);
            let mut seat = Seat {
                elsewhere: elsewhere.map(|owner| owner.to_string()),
                id: one.id,
                name: one.student.name,
                work: one.work,
                done: false,
                disputed: false,
            };
            seat.update(&store, &marking, &personal)?;
            seats.push(seat);
        }
        Ok(Class {
            lesson: kit.course.lesson(&store.lesson()?)?,
            kit,
            store,
            marker,
            marking,
            seats,
            hide_names,
            last_change,
            sources,
        })
    }

    /// Catches up with other markers, with `classroom grade`, and with edits to the scheme.
    pub fn refresh(&mut self) -> Result<()> {
        let changes = self.store.changes_after(self.last_change)?;
        if self.sources != sources(&self.store)?
            || self.hide_names != is_hiding(&self.store, &self.marker)?
            || changes.iter().any(|change| change.field == SET_ASIDE)
        {
            *self = Class::read(self.kit, &self.store.folder, Some(&self.marker))?;
        } else if let Some(last) = changes.last() {
            let changed: BTreeSet<&String> = changes.iter().map(|change| &change.subject).collect();
            let is_personal = changed
                .iter()
                .any(|subject| PersonKey::from_subject(subject).is_some());
            let personal = PersonalOverrides::read(&self.store, &self.marking.roster)?;
            for seat in &mut self.seats {
                let has_own = |person| personal.history(person).is_some();
                if changed.contains(&seat.id)
                    || is_personal && self.marking.people(&seat.id).into_iter().any(has_own)
                {
                    seat.update(&self.store, &self.marking, &personal)?;
                }
            }
            self.last_change = last.number;
        }
        Ok(())
    }

    pub fn share(&self) -> impl Iterator<Item = &Seat> {
        self.seats.iter().filter(|seat| seat.elsewhere.is_none())
    }

    pub fn done(&self) -> usize {
        self.share().filter(|seat| seat.done).count()
    }

    pub fn members(&self, work: &str) -> Result<Vec<Member>> {
        let roster = &self.marking.roster;
        let mut personal = PersonalOverrides::read(&self.store, roster)?;
        let mut members = Vec::new();
        for (person, number) in self.marking.people(work).into_iter().zip(1..) {
            // Someone who can't be told from a namesake can have no override of their own.
            let Ok(key) = roster.person_key(person) else {
                continue;
            };
            let (subject, history) = personal.take(person, roster)?;
            let name = match self.hide_names {
                true => format!("Member {number}"),
                false => roster.name(person),
            };
            members.push(Member {
                key: key.id_or_name().into(),
                name,
                subject,
                history,
            });
        }
        Ok(members)
    }
}

impl Seat {
    fn update(
        &mut self,
        store: &Store,
        marking: &Marking,
        personal: &PersonalOverrides,
    ) -> Result<()> {
        let history = store.history(&self.id)?;
        let people = marking.people(&self.id).into_iter();
        let owners: Vec<Option<&History>> = people.map(|one| personal.history(one)).collect();
        let histories = || owners.iter().flatten().copied().chain([&history]);
        let replaces_scores = |history: &History| {
            let stands = |field: &&str| !history.values(field, &self.work).is_empty();
            [MARK, EXCUSED, SET_ASIDE].iter().any(stands)
        };
        let is_overridden = replaces_scores(&history)
            || !owners.is_empty() && owners.iter().all(|own| own.is_some_and(replaces_scores));
        let is_scored = Scoring::of(&history, &self.work, &store.rules.rubric).is_done();
        let needs_review = histories().any(|own| !outdated_overrides(own, &self.work).is_empty());
        self.disputed = histories().any(|own| !own.disagreements(&self.work).is_empty());
        self.done = (is_scored || is_overridden) && !needs_review;
        Ok(())
    }
}

/// The overrides that were decided before `work` came. Each counts until a marker removes it.
pub fn outdated_overrides<'a>(history: &'a History, work: &str) -> Vec<&'a Change> {
    let mut overrides = history.overrides(work);
    overrides.retain(|change| change.work != work);
    overrides
}

/// The name of the setting that says whether this marker hides names.
pub fn hiding(marker: &str) -> String {
    format!("hide_names {marker}")
}

/// A class once had one setting for everyone.
fn is_hiding(store: &Store, marker: &str) -> Result<bool> {
    let own = store.setting(&hiding(marker))?;
    Ok(own.or(store.setting("hide_names")?).as_deref() == Some("true"))
}

fn sources(store: &Store) -> Result<String> {
    let files = store
        .scheme
        .roster
        .iter()
        .chain(&store.rules.times)
        .cloned();
    let files = fingerprint(
        files
            .chain([scheme::path_for_class(&store.folder)?])
            .collect(),
    );
    Ok(files + &store.setting(GRADINGS)?.unwrap_or_default())
}

/// Alphabetical order would give names away.
fn number_instead(class: &mut [Listing]) {
    class.sort_by(|a, b| a.id.cmp(&b.id));
    for (listing, number) in class.iter_mut().zip(1..) {
        listing.student.name = format!("Student {number}");
    }
}

/// In a blind download from Moodle, everyone is called `Participant`.
fn tell_namesakes_apart(class: &mut [Listing]) {
    let mut bearers = HashMap::new();
    for listing in class.iter() {
        *bearers.entry(listing.student.name.clone()).or_insert(0) += 1;
    }
    for Listing { student, .. } in class {
        if let Some(id) = student.lms_id().filter(|_| bearers[&student.name] > 1) {
            student.name = format!("{} ({id})", student.name);
        }
    }
}
