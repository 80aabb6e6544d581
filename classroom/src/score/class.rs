//! Keeps what one marker's page needs to know about the whole class.
//!
//! The class is read once, and after that only what has changed is read again. So a page for one
//! student takes about the same time in a class of any size.

use crate::identity::PersonKey;
use crate::marks::{Marking, PersonalOverrides};
use crate::scheme;
use crate::store::history::{Change, EXCUSED, History, MARK, SET_ASIDE};
use crate::store::{GRADINGS, Listing, Scoring, Store};
use anyhow::{Context, Result};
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
    /// The submissions, in the order in which the page lists them.
    pub students: Vec<ListedStudent>,
    pub hide_names: bool,
    /// The number of the last change by any marker that has been taken into account.
    last_change: i64,
    /// The value that `inputs_fingerprint` had when the class was read.
    inputs: String,
}

/// One entry in the page's list of students.
pub struct ListedStudent {
    /// The id of the submission's row.
    pub id: String,
    pub name: String,
    /// The digest of the submission's files.
    work: String,
    /// The marker whom this student is assigned to, unless that is the one using the page.
    pub other_marker: Option<String>,
    /// Whether the student is fully scored, or has an override that makes scores needless.
    pub done: bool,
    /// Whether markers disagree on anything about this student.
    pub disputed: bool,
}

/// One of the people whom a submission counts for. There are several if it is a group's.
pub struct Member {
    /// How the page refers to them when it posts a change.
    pub key: String,
    pub name: String,
    /// What their own overrides are stored under.
    pub subject: String,
    pub history: History,
}

impl Member {
    pub fn find<'a>(members: &'a [Member], key: &str) -> Result<&'a Member> {
        let member = members.iter().find(|member| member.key == key);
        member.context("this is no longer that person's work. Reload the page")
    }

    pub fn subject_and_history(&self) -> (&str, &History) {
        (&self.subject, &self.history)
    }
}

impl<'a> Class<'a> {
    pub fn read(kit: &'a Kit, folder: &Path, marker: Option<&str>) -> Result<Class<'a>> {
        let store = Store::open(kit, folder)?;
        let marker = store.scheme.marker(marker)?;
        let inputs = inputs_fingerprint(&store)?;
        let hide_names = hides_names(&store, &marker)?;
        let last_change = store.last_change()?;
        let mut listings = store.listings()?;
        let marking = Marking::read(&store, &listings)?;
        if hide_names {
            replace_names_with_numbers(&mut listings);
        } else {
            tell_namesakes_apart(&mut listings);
        }
        let row_count = listings.iter().map(|listing| listing.seat as usize).max();
        let assigned = store.scheme.assign_markers(row_count.unwrap_or(0));
        // A marker who is assigned nobody oversees the whole class.
        let has_share = assigned.contains(&marker.as_str());
        let personal = PersonalOverrides::read(&store, &marking.roster)?;
        let mut students = Vec::new();
        for listing in listings {
            let other_marker = assigned
                .get(listing.seat as usize - 1)
                .filter(|name| has_share && **name != marker)
                .map(|name| name.to_string());
            let mut student = ListedStudent {
                id: listing.id,
                name: listing.student.name,
                work: listing.work,
                other_marker,
                done: false,
                disputed: false,
            };
            student.update(&store, &marking, &personal)?;
            students.push(student);
        }
        Ok(Class {
            lesson: kit.course.lesson(&store.lesson()?)?,
            kit,
            store,
            marker,
            marking,
            students,
            hide_names,
            last_change,
            inputs,
        })
    }

    /// Catches up with other markers, with `classroom grade`, and with edits to the scheme.
    pub fn refresh(&mut self) -> Result<()> {
        let changes = self.store.changes_after(self.last_change)?;
        // Setting work aside can change whom another submission counts for.
        if self.inputs != inputs_fingerprint(&self.store)?
            || self.hide_names != hides_names(&self.store, &self.marker)?
            || changes.iter().any(|change| change.field == SET_ASIDE)
        {
            *self = Class::read(self.kit, &self.store.folder, Some(&self.marker))?;
            return Ok(());
        }
        let Some(last) = changes.last() else {
            return Ok(());
        };
        let subjects: BTreeSet<&String> = changes.iter().map(|change| &change.subject).collect();
        let changed_a_person = subjects
            .iter()
            .any(|subject| PersonKey::from_subject(subject).is_some());
        let personal = PersonalOverrides::read(&self.store, &self.marking.roster)?;
        let has_personal_changes = |row_id: &str| {
            let mut people = self.marking.owners.people(row_id).into_iter();
            people.any(|person| personal.history(person).is_some())
        };
        for student in &mut self.students {
            if subjects.contains(&student.id)
                || (changed_a_person && has_personal_changes(&student.id))
            {
                student.update(&self.store, &self.marking, &personal)?;
            }
        }
        self.last_change = last.number;
        Ok(())
    }

    /// The students who are assigned to this marker.
    pub fn share(&self) -> impl Iterator<Item = &ListedStudent> {
        self.students.iter().filter(|student| student.is_mine())
    }

    /// How many of this marker's students are done.
    pub fn done(&self) -> usize {
        self.share().filter(|student| student.done).count()
    }

    pub fn members(&self, row_id: &str) -> Result<Vec<Member>> {
        let roster = &self.marking.roster;
        let mut personal = PersonalOverrides::read(&self.store, roster)?;
        let mut members = Vec::new();
        for (index, person) in self.marking.owners.people(row_id).into_iter().enumerate() {
            // Someone who can't be told from a namesake can have no override of their own.
            let Ok(key) = roster.person_key(person) else {
                continue;
            };
            let (subject, history) = personal.take(person, roster)?;
            let name = if self.hide_names {
                format!("Member {}", index + 1)
            } else {
                roster.name(person)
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

impl ListedStudent {
    pub fn is_mine(&self) -> bool {
        self.other_marker.is_none()
    }

    /// Works out `done` and `disputed` afresh.
    fn update(
        &mut self,
        store: &Store,
        marking: &Marking,
        personal: &PersonalOverrides,
    ) -> Result<()> {
        let work = &self.work;
        let history = store.history(&self.id)?;
        let people = marking.owners.people(&self.id);
        let replaces_scores = |history: &History| {
            let mut fields = [MARK, EXCUSED, SET_ASIDE].into_iter();
            fields.any(|field| !history.values(field, work).is_empty())
        };
        let has_own_mark = |person: &usize| personal.history(*person).is_some_and(replaces_scores);
        let is_overridden =
            replaces_scores(&history) || (!people.is_empty() && people.iter().all(has_own_mark));
        let is_scored = Scoring::of(&history, work, &store.rules.rubric).is_done();
        let histories: Vec<&History> = people
            .iter()
            .filter_map(|person| personal.history(*person))
            .chain([&history])
            .collect();
        let needs_review = histories
            .iter()
            .any(|history| !outdated_overrides(history, work).is_empty());
        self.disputed = histories
            .iter()
            .any(|history| !history.disagreements(work).is_empty());
        // The work of Canvas's test student counts for nobody, although no marker set it aside.
        let counts_for_nobody = marking.owners.is_set_aside(&self.id);
        self.done = (is_scored || is_overridden || counts_for_nobody) && !needs_review;
        Ok(())
    }
}

/// The overrides that were given before the files `work` came. Each counts until it is removed.
pub fn outdated_overrides<'a>(history: &'a History, work: &str) -> Vec<&'a Change> {
    let mut overrides = history.overrides(work);
    overrides.retain(|change| change.work != work);
    overrides
}

/// The name of the setting that says whether this marker hides names.
pub fn hide_names_setting(marker: &str) -> String {
    format!("hide_names {marker}")
}

/// A class that an earlier kit stored may have one setting for all markers. That applies to a
/// marker until they choose for themselves.
fn hides_names(store: &Store, marker: &str) -> Result<bool> {
    let own = store.setting(&hide_names_setting(marker))?;
    Ok(own.or(store.setting("hide_names")?).as_deref() == Some("true"))
}

/// This changes when the scheme, the roster or the times file is edited, or the class is graded.
fn inputs_fingerprint(store: &Store) -> Result<String> {
    let mut files = vec![scheme::path_for_class(&store.folder)?];
    files.extend(store.scheme.roster.clone());
    files.extend(store.rules.times.clone());
    Ok(fingerprint(files) + &store.setting(GRADINGS)?.unwrap_or_default())
}

/// This also reorders the class, because alphabetical order would give the names away.
fn replace_names_with_numbers(class: &mut [Listing]) {
    class.sort_by(|one, other| one.id.cmp(&other.id));
    for (listing, number) in class.iter_mut().zip(1..) {
        listing.student.name = format!("Student {number}");
    }
}

/// Adds the LMS's id to a name that several students have. In an anonymous download from Moodle,
/// for example, everyone is called `Participant`.
fn tell_namesakes_apart(class: &mut [Listing]) {
    let mut counts = HashMap::new();
    for listing in class.iter() {
        *counts.entry(listing.student.name.clone()).or_insert(0) += 1;
    }
    for Listing { student, .. } in class {
        if let Some(id) = student.lms_id().filter(|_| counts[&student.name] > 1) {
            student.name = format!("{} ({id})", student.name);
        }
    }
}
