//! Who is on the course, and whose each piece of work is.

use crate::intake::Student;
use crate::lms::cells::letters;
use crate::lms::{Pairing, Roster};
use crate::scheme::{Group, Scheme};
use crate::store::Listing;
use crate::store::history::PERSON;
use anyhow::{Result, anyhow, bail};
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// The scheme's file, or else everyone who handed work in or whom the scheme names.
pub fn roster(scheme: &Scheme, students: &[&Student]) -> Result<Roster> {
    if let Some(path) = &scheme.roster {
        return Roster::read(path);
    }
    // Moodle numbers its participants afresh for each assignment, so only Canvas's id lasts.
    let mut people = BTreeMap::new();
    for student in students {
        let is_named = |group: &Group| group.is_called(&student.name);
        if !scheme.groups.iter().any(is_named) && known_as(scheme, student).is_none() {
            let id = student.canvas_users.iter().find(|user| user.is_proven);
            let id = id.map(|user| user.id.clone());
            let key = id.clone().ok_or_else(|| letters(&student.name));
            people.insert(key, vec![student.name.clone(), id.unwrap_or_default()]);
        }
    }
    let senders = Roster::made_of(people.values().cloned().collect());
    let members = scheme.groups.iter().flat_map(|group| &group.members);
    for name in members.chain(scheme.known_as.values()) {
        if senders.find(name).is_err() {
            (people.entry(Err(letters(name)))).or_insert(vec![name.clone(), String::new()]);
        }
    }
    let mut people: Vec<_> = people.into_values().collect();
    people.sort_by_cached_key(|person| person[0].to_lowercase());
    Ok(Roster::made_of(people))
}

/// What to call the person whom a change is stored under.
pub fn name_of(subject: &str, roster: &Roster) -> Option<String> {
    let key = subject.strip_prefix(PERSON)?;
    Some(
        roster
            .find(key)
            .map_or(key.into(), |person| roster.name(person)),
    )
}

/// An id comes first, since it can tell namesakes apart.
pub(super) fn known_as<'a>(scheme: &'a Scheme, student: &Student) -> Option<&'a String> {
    let by_id = student.lms_id().and_then(|id| scheme.known_as.get(id));
    by_id.or(scheme.known_as.get(&student.name))
}

fn find(roster: &Roster, name: &str, place: &str) -> Result<usize> {
    roster.find(name).map_err(|why| {
        anyhow!(
            "the scheme names `{name}` in {place}, and on the roster {why}. \
             Give a full name, login, email address or Canvas id that only they have"
        )
    })
}

type People = BTreeSet<usize>;

/// Finds people on the roster, through the scheme's names and one lesson's groups.
pub struct Placer<'a> {
    scheme: &'a Scheme,
    lesson: &'a String,
    pub roster: &'a Roster,
    groups: Vec<(&'a Group, People)>,
}

/// Each is by the id of the work.
#[derive(Default)]
pub struct Owners {
    /// Who handed it in, even if it is set aside.
    pub senders: HashMap<String, People>,
    /// Whom it counts for, or why that is unknown. Work that is set aside has no entry.
    pub counted: HashMap<String, Result<People, String>>,
}

impl Owners {
    /// What these people handed in, or else what their group did.
    pub fn work_of(&self, people: &People) -> Vec<&String> {
        let sent = self
            .senders
            .iter()
            .filter(|(_, own)| !own.is_disjoint(people));
        let mut works: Vec<_> = sent.map(|(work, _)| work).collect();
        if works.is_empty() {
            let is_theirs = |own: &People| !own.is_disjoint(people);
            let shared = self
                .counted
                .iter()
                .filter(|(_, own)| own.as_ref().is_ok_and(is_theirs));
            works.extend(shared.map(|(work, _)| work));
        }
        works
    }
}

impl<'a> Placer<'a> {
    pub fn new(scheme: &'a Scheme, lesson: &'a String, roster: &'a Roster) -> Result<Placer<'a>> {
        let mut groups = Vec::new();
        let mut taken = HashMap::new();
        for group in (scheme.groups.iter()).filter(|group| group.lessons.contains(lesson)) {
            let mut members = BTreeSet::new();
            for name in &group.members {
                let person = find(roster, name, &format!("group `{}`", group.name))?;
                if let Some(other) = taken.insert(person, &group.name) {
                    bail!(
                        "the scheme has `{name}` in both `{other}` and `{}` for lesson `{lesson}`. Keep one",
                        group.name
                    );
                }
                members.insert(person);
            }
            groups.push((group, members));
        }
        Ok(Placer {
            scheme,
            lesson,
            roster,
            groups,
        })
    }

    fn members(&self, name: &str) -> Option<People> {
        let group = self.groups.iter().find(|(group, _)| group.is_called(name));
        group.map(|(_, members)| members.clone())
    }

    pub fn senders(&self, student: &Student) -> Result<Pairing> {
        Ok(match known_as(self.scheme, student) {
            Some(name) => Ok([find(self.roster, name, "[known_as]")?].into()),
            None => (self.members(&student.name)).map_or_else(|| self.roster.place(student), Ok),
        })
    }

    /// Work that one member hands in, or that has the group's name, is every member's.
    pub fn owners(&self, class: &[Listing], set_aside: &BTreeSet<&String>) -> Result<Owners> {
        let mut owners = Owners::default();
        let mut pairs = Vec::new();
        let mut counted = Vec::new();
        for Listing { id, student, .. } in class {
            let senders = self.senders(student)?;
            let known = senders.as_ref().ok();
            (owners.senders).extend(known.map(|people| (id.clone(), people.clone())));
            if !set_aside.contains(id) {
                let mut groups = self.groups.iter();
                let group = groups.find(|(_, all)| known.is_some_and(|own| own.is_subset(all)));
                pairs.push(group.map_or(senders, |(_, members)| Ok(members.clone())));
                counted.push((id, group));
            }
        }
        for ((id, group), pair) in counted.into_iter().zip(self.roster.without_rivals(pairs)) {
            let advice = "Keep one, and use `classroom override --set-aside` on the rest";
            let explained = pair.map_err(|why| match group {
                Some((group, _)) => {
                    format!("group `{}` handed in more than once. {advice}", group.name)
                }
                None if owners.senders.contains_key(id) && !self.scheme.lessons.is_empty() => {
                    format!("{why}. {advice}")
                }
                None => why.into(),
            });
            owners.counted.insert(id.clone(), explained);
        }
        Ok(owners)
    }

    pub fn extensions(&self) -> Result<Vec<(usize, Timestamp)>> {
        let mut deadlines = Vec::new();
        for extension in (self.scheme.extensions.iter()).filter(|one| one.lesson == *self.lesson) {
            let name = &extension.student;
            let people = match self.members(name) {
                Some(members) => members,
                None => match find(self.roster, name, "an extension") {
                    Ok(person) => [person].into(),
                    // With no roster, they may only have yet to hand anything in.
                    Err(_) if !self.roster.is_a_file => BTreeSet::new(),
                    Err(error) => return Err(error),
                },
            };
            deadlines.extend(people.into_iter().map(|person| (person, extension.due)));
        }
        Ok(deadlines)
    }
}

/// What a list calls each piece of work, by its id. Namesakes are told apart by their LMS ids.
pub fn distinct_names(class: &[Listing], roster: &Roster) -> HashMap<String, String> {
    let mut bearers: HashMap<&String, usize> = HashMap::new();
    for listing in class {
        *bearers.entry(&listing.student.name).or_default() += 1;
    }
    let name_of = |student: &Student| {
        let name = &student.name;
        let has_namesake = bearers[name] > 1 || roster.namesakes(name).len() > 1;
        match student.lms_id().filter(|_| has_namesake) {
            Some(lms_id) => format!("{name} ({lms_id})"),
            None => name.clone(),
        }
    };
    let named = class
        .iter()
        .map(|one| (one.id.clone(), name_of(&one.student)));
    named.collect()
}
