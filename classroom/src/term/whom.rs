//! Whom a name that is typed after `classroom override` stands for.

use super::classes;
use crate::lms::Roster;
use crate::lms::cells::letters;
use crate::marks::{self, Marking};
use crate::store::{Listing, Store};
use anyhow::{Result, bail};
use grader::Kit;

/// Setting work aside, and taking that back, are about the work that has the name.
#[derive(PartialEq)]
pub enum Aim {
    SetAside,
    Clear,
    Other,
}

/// With no roster, someone who missed this lesson is known from the term's others.
pub fn everyone(kit: &Kit, store: &Store) -> Result<Roster> {
    let mut all = store.listings()?;
    if store.rules.counts && store.scheme.roster.is_none() {
        let term = crate::scheme::beside(&store.folder)?.with_file_name("");
        for folder in classes(&term)?.values() {
            all.extend(Store::open(kit, folder)?.listings()?);
        }
    }
    let students = Vec::from_iter(all.iter().map(|one| &one.student));
    marks::roster(&store.scheme, &students)
}

/// The work that the name leads to, and the person, unless it is a group's name.
pub fn find<'a>(
    store: &Store,
    class: &'a [Listing],
    marking: &Marking,
    typed: &str,
    aim: Aim,
) -> Result<(Option<&'a Listing>, Option<usize>)> {
    if let Some(work) = group_work(store, class, marking, typed) {
        return Ok((Some(work), None));
    }
    let is_called = |one: &&Listing| {
        one.student.lms_id() == Some(typed) || letters(&one.student.name) == letters(typed)
    };
    let mut named = Vec::from_iter(class.iter().filter(is_called));
    if named.iter().any(|one| one.student.name == typed) {
        named.retain(|one| one.student.name == typed);
    }
    let person = marking.roster.find(typed);
    let is_theirs = |one: &&Listing| person.is_ok_and(|at| marking.people(&one.id).contains(&at));
    match (class.iter().find(is_theirs), &named[..], person) {
        (_, [_, _, ..], _) => {
            bail!("more than one submission is called `{typed}`. Give its id")
        }
        (_, [work], _) if aim == Aim::SetAside => Ok((Some(work), None)),
        (Some(theirs), [work], _)
            if theirs.id != work.id && !marking.people(&work.id).is_empty() =>
        {
            bail!(
                "`{typed}` fits both {} and {}. Give a full name",
                theirs.student.name,
                work.student.name
            )
        }
        (_, [work], _) if !is_theirs(work) && aim == Aim::Clear => Ok((Some(work), None)),
        (Some(work), _, Ok(person)) => Ok((Some(work), Some(person))),
        (_, [work], _) => Ok((Some(work), None)),
        (_, _, Ok(person)) => Ok((None, Some(person))),
        (_, _, Err(why)) => bail!(
            "for `{typed}`, {why}. Give a name or id as grades.csv or the scheme's `roster` has it"
        ),
    }
}

/// The work of the scheme's group with this name, whichever member handed it in.
fn group_work<'a>(
    store: &Store,
    class: &'a [Listing],
    marking: &Marking,
    name: &str,
) -> Option<&'a Listing> {
    let mut groups = store.scheme.groups.iter();
    let group =
        groups.find(|group| group.name == name && group.lessons.contains(&store.rules.lesson))?;
    let member = marking.roster.find(&group.members[0]).ok()?;
    class
        .iter()
        .find(|work| marking.people(&work.id).contains(&member))
}
