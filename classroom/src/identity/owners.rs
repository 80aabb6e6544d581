//! Finds the people whom each submission counts for, with the scheme's groups and `[known_as]`.

use super::key::PersonKey;
use super::roster::{People, Roster, RosterMatch, known_as};
use super::student::{Listing, Student};
use crate::lms::cells::letters;
use crate::scheme::{Group, Scheme};
use anyhow::{Result, anyhow, bail};
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Whose each submission of one lesson is. A submission is known by the id of its row.
#[derive(Default)]
pub struct Owners {
    /// Who handed each submission in, even if it is set aside.
    senders: HashMap<String, People>,
    /// Whom each submission counts for, or why that is unknown. One that is set aside has no entry.
    counted: HashMap<String, Result<People, String>>,
    /// An entry for each person whom more than one submission would count for.
    pub duplicates: BTreeMap<usize, Duplicates>,
}

/// The submissions that fit one person. We can't know which should count, so none does.
#[derive(Default)]
pub struct Duplicates {
    pub row_ids: Vec<String>,
    /// The name of the person's group in the scheme, if they have one.
    pub group: Option<String>,
}

impl Owners {
    /// The people who get this submission's mark.
    pub fn people(&self, row_id: &str) -> Vec<usize> {
        match self.counted.get(row_id) {
            Some(Ok(people)) => people.iter().copied().collect(),
            _ => Vec::new(),
        }
    }

    /// The people who handed this submission in, whether or not it counts.
    pub fn senders(&self, row_id: &str) -> Vec<usize> {
        let senders = self.senders.get(row_id);
        senders.into_iter().flatten().copied().collect()
    }

    pub fn is_set_aside(&self, row_id: &str) -> bool {
        !self.counted.contains_key(row_id)
    }

    /// The reason why this submission's mark would reach nobody, if that is so.
    pub fn unmatched(&self, row_id: &str) -> Option<&str> {
        Some(self.counted.get(row_id)?.as_ref().err()?)
    }

    /// The submissions that any of these people handed in. If there are none, this returns the ones
    /// that count for them through a group.
    pub fn work_of(&self, people: &People) -> Vec<&String> {
        let sent: Vec<&String> = self
            .senders
            .iter()
            .filter(|(_, senders)| !senders.is_disjoint(people))
            .map(|(row_id, _)| row_id)
            .collect();
        if !sent.is_empty() {
            return sent;
        }
        self.counted
            .iter()
            .filter(|(_, owners)| matches!(owners, Ok(owners) if !owners.is_disjoint(people)))
            .map(|(row_id, _)| row_id)
            .collect()
    }
}

/// Finds people on the roster for one lesson, through the scheme's groups and `[known_as]` table.
pub struct RosterMatcher<'a> {
    scheme: &'a Scheme,
    lesson: &'a String,
    roster: &'a Roster,
    /// The groups of this lesson, each with its members.
    groups: Vec<(&'a Group, People)>,
}

impl<'a> RosterMatcher<'a> {
    /// Fails if a member of a group is not on the roster, or is in two groups.
    pub fn new(scheme: &'a Scheme, lesson: &'a String, roster: &'a Roster) -> Result<Self> {
        let mut groups = Vec::new();
        let mut group_of_person = HashMap::new();
        for group in &scheme.groups {
            if !group.lessons.contains(lesson) {
                continue;
            }
            let mut members = People::new();
            for name in &group.members {
                let person = find_scheme_name(roster, name, &format!("group `{}`", group.name))?;
                if let Some(other) = group_of_person.insert(person, &group.name) {
                    bail!(
                        "the scheme has `{name}` in both `{other}` and `{}` for lesson `{lesson}`. \
                         Take them out of one of the groups",
                        group.name
                    );
                }
                members.insert(person);
            }
            groups.push((group, members));
        }
        Ok(RosterMatcher {
            scheme,
            lesson,
            roster,
            groups,
        })
    }

    /// The groups of this lesson, each with its members.
    pub fn groups(&self) -> &[(&'a Group, People)] {
        &self.groups
    }

    /// Matches a whole class. A submission counts for every member of a group if one member handed
    /// it in, or if it has the group's name. `set_aside` has the rows that count for nobody.
    pub fn owners(&self, class: &[Listing], set_aside: &BTreeSet<&String>) -> Result<Owners> {
        let mut owners = Owners::default();
        let mut rows = Vec::new();
        let mut matches = Vec::new();
        for Listing { id, student, .. } in class {
            let senders = self.senders(student)?;
            let mut group = None;
            if let Ok(senders) = &senders {
                owners.senders.insert(id.clone(), senders.clone());
                group = self.groups.iter().find(|(_, all)| senders.is_subset(all));
            }
            if !set_aside.contains(id) {
                rows.push((id, group));
                matches.push(group.map_or(senders, |(_, members)| Ok(members.clone())));
            }
        }
        for ((id, group), found) in rows.iter().zip(&matches) {
            for &person in found.iter().flatten() {
                let theirs = owners.duplicates.entry(person).or_default();
                theirs.row_ids.push(id.to_string());
                theirs.group = group.map(|(group, _)| group.name.clone());
            }
        }
        let duplicates = &mut owners.duplicates;
        duplicates.retain(|_, theirs| theirs.row_ids.len() > 1);
        for ((id, _), found) in rows.into_iter().zip(matches) {
            let mut people = found.iter().flatten();
            let explained = if people.any(|person| duplicates.contains_key(person)) {
                Err(
                    "another submission belongs to the same person or group. Keep one, and set the rest aside",
                )
            } else {
                found
            };
            owners
                .counted
                .insert(id.clone(), explained.map_err(String::from));
        }
        Ok(owners)
    }

    /// The people whom a row of another file, such as the lesson's `times`, is about. Returns
    /// `None` if the row matches nobody, or if its name and its ids match different people.
    pub fn people_in_row(&self, file: &Roster, row: usize) -> Option<People> {
        let by_name = self.senders(&Student::named(&file.name(row))).ok()?;
        let mut candidates: BTreeSet<People> = by_name.into_iter().collect();
        for person in file.ids(row).flat_map(|id| self.roster.find(id)) {
            candidates.insert(People::from([person]));
        }
        candidates.pop_first().filter(|_| candidates.is_empty())
    }

    /// Finds the people for a key that is not on the roster. An override that was made before the
    /// scheme had a roster is stored under the name or the id that the download had.
    pub fn senders_with_key(&self, key: &PersonKey, class: &[Listing]) -> Result<People> {
        let id_or_name = key.id_or_name();
        let students: Vec<&Student> = class
            .iter()
            .map(|listing| &listing.student)
            .filter(|student| {
                student.name == id_or_name
                    || student.former_names.contains(id_or_name)
                    || student.canvas_id.as_deref() == Some(id_or_name)
            })
            .collect();
        match students[..] {
            [student] => Ok(self.senders(student)?.unwrap_or_default()),
            _ => Ok(People::new()),
        }
    }

    /// Each person who has an extension for this lesson in the scheme, with their deadline.
    pub fn extensions(&self) -> Result<Vec<(usize, Timestamp)>> {
        let mut deadlines = Vec::new();
        for extension in &self.scheme.extensions {
            if extension.lesson != *self.lesson {
                continue;
            }
            let name = &extension.student;
            let people = match self.members(name) {
                Some(members) => members,
                None => match find_scheme_name(self.roster, name, "an extension") {
                    Ok(person) => People::from([person]),
                    // With no roster, this may be a student who has not handed anything in yet.
                    Err(_) if !self.roster.is_a_file => People::new(),
                    Err(error) => return Err(error),
                },
            };
            deadlines.extend(people.into_iter().map(|person| (person, extension.due)));
        }
        Ok(deadlines)
    }

    /// The outer error is a mistake in the scheme. The inner one is work that matches nobody.
    fn senders(&self, student: &Student) -> Result<RosterMatch> {
        if let Some(name) = known_as(self.scheme, student) {
            let person = find_scheme_name(self.roster, name, "[known_as]")?;
            return Ok(Ok(People::from([person])));
        }
        Ok(match self.members(&student.name) {
            Some(members) => Ok(members),
            None => self.roster.match_student(student),
        })
    }

    fn members(&self, group_name: &str) -> Option<People> {
        let mut groups = self.groups.iter();
        let (_, members) = groups.find(|(group, _)| group.is_called(group_name))?;
        Some(members.clone())
    }
}

/// `part_of_scheme` says where the name is written, for the error.
fn find_scheme_name(roster: &Roster, name: &str, part_of_scheme: &str) -> Result<usize> {
    roster.find(name).map_err(|why| {
        anyhow!(
            "the scheme names `{name}` in {part_of_scheme}, but {why}. \
             Give a full name, login, email address or Canvas id that only they have"
        )
    })
}

/// Whether a submission that counts for `owners` may be from a group that the scheme lacks. Canvas
/// names a group's file for the group, and gives it the id of one member.
pub fn may_be_undeclared_group(
    student: &Student,
    owners: &[usize],
    scheme: &Scheme,
    roster: &Roster,
) -> bool {
    let has_its_name = |group: &Group| letters(&group.name) == letters(&student.name);
    let is_declared = known_as(scheme, student).is_some() || scheme.groups.iter().any(has_its_name);
    student.canvas_id.is_some()
        && !is_declared
        && matches!(owners, &[owner] if !roster.resembles(owner, &student.name))
}

/// What a list should call each submission, by the id of its row. A student who has the same name
/// as another gets their LMS id after it.
pub fn distinct_names(class: &[Listing], roster: &Roster) -> HashMap<String, String> {
    let mut counts: HashMap<&String, usize> = HashMap::new();
    for listing in class {
        *counts.entry(&listing.student.name).or_default() += 1;
    }
    let mut names = HashMap::new();
    for Listing { id, student, .. } in class {
        let name = &student.name;
        let has_namesake = counts[name] > 1 || roster.namesakes(name).len() > 1;
        let distinct = match student.lms_id().filter(|_| has_namesake) {
            Some(lms_id) => format!("{name} ({lms_id})"),
            None => name.clone(),
        };
        names.insert(id.clone(), distinct);
    }
    names
}
