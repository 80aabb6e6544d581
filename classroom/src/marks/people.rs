//! Who is on the course, and whose each piece of work is.

use crate::intake::Student;
use crate::lms::cells::{as_moodle_names_files, letters};
use crate::lms::{Gradebook, Pairing, Roster};
use crate::scheme::{Group, Scheme};
use crate::store::Listing;
use anyhow::{Context, Result, anyhow, bail};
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
        let is_named = |group: &Group| is_group(group, &student.name);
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
    let mut people = Vec::from_iter(people.into_values());
    people.sort_by_cached_key(|person| person[0].to_lowercase());
    Ok(Roster::made_of(people))
}

fn is_group(group: &Group, name: &str) -> bool {
    let plain = |name| as_moodle_names_files(name).to_lowercase();
    plain(&group.name) == plain(name)
}

/// An id comes first, since it can tell namesakes apart.
fn known_as<'a>(scheme: &'a Scheme, student: &Student) -> Option<&'a String> {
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

/// The lesson's groups, each with its members.
fn groups<'a>(
    scheme: &'a Scheme,
    lesson: &String,
    roster: &Roster,
) -> Result<Vec<(&'a Group, BTreeSet<usize>)>> {
    let (mut groups, mut taken) = (Vec::new(), HashMap::new());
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
    Ok(groups)
}

/// Work that one member hands in, or that has the group's name, is every member's.
pub fn owners(
    scheme: &Scheme,
    lesson: &String,
    roster: &Roster,
    class: &[&Listing],
) -> Result<HashMap<String, Pairing>> {
    let groups = groups(scheme, lesson, roster)?;
    let mut pairs = Vec::new();
    for Listing { student, .. } in class {
        let mut named = groups
            .iter()
            .filter(|(one, _)| is_group(one, &student.name));
        let senders = match (known_as(scheme, student), named.next(), named.next()) {
            (Some(name), ..) => Ok([find(roster, name, "[known_as]")?].into()),
            (None, Some(_), Some(_)) => Err("more than one group fits"),
            (None, Some((_, members)), None) => Ok(members.clone()),
            (None, None, _) => roster.place(student),
        };
        pairs.push(senders.map(|senders| {
            let mut all = groups.iter().map(|(_, members)| members);
            let group = all.find(|members| senders.is_subset(members));
            group.cloned().unwrap_or(senders)
        }));
    }
    let ids = class.iter().map(|listing| listing.id.clone());
    Ok(ids.zip(roster.without_rivals(pairs)).collect())
}

/// Each person's latest.
pub fn extensions(
    scheme: &Scheme,
    lesson: &String,
    roster: &Roster,
) -> Result<HashMap<usize, Timestamp>> {
    let (groups, mut deadlines) = (groups(scheme, lesson, roster)?, HashMap::new());
    for extension in (scheme.extensions.iter()).filter(|one| one.lesson == *lesson) {
        let name = &extension.student;
        let people = match groups.iter().find(|(group, _)| is_group(group, name)) {
            Some((_, members)) => members.clone(),
            None => match find(roster, name, "an extension") {
                Ok(person) => [person].into(),
                // With no roster, they may only have yet to hand anything in.
                Err(_) if !roster.is_a_file => BTreeSet::new(),
                Err(error) => return Err(error),
            },
        };
        for person in people {
            let due = deadlines.entry(person).or_insert(extension.due);
            *due = extension.due.max(*due);
        }
    }
    Ok(deadlines)
}

/// The cell of a column that the LMS wrote about each piece of work. A group has its first.
pub fn cells_about(
    class: &[&Listing],
    book: Gradebook,
    headings: &[&str],
) -> Result<Vec<(String, String)>> {
    let column = headings.iter().find_map(|name| book.column(name));
    let column =
        column.with_context(|| format!("it has no column `{}`", headings.join("` or `")))?;
    let roster = Roster::of(book);
    let places = class.iter().map(|listing| roster.place(&listing.student));
    let places = roster.without_rivals(places.collect());
    let cell = |(listing, rows): (&&Listing, Pairing)| {
        let mut cells = (rows.ok()?.into_iter()).map(|at| roster.book.rows[at][column].trim());
        let cell = cells.find(|cell| !["", "-"].contains(cell))?;
        Some((listing.id.clone(), cell.into()))
    };
    Ok(class.iter().zip(places).filter_map(cell).collect())
}
