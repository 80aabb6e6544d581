//! Whom a name that is typed after `classroom override` stands for.

use super::classes;
use crate::lms::Roster;
use crate::lms::cells::letters;
use crate::marks::{self, Marking};
use crate::store::{Listing, Store};
use anyhow::{Context, Result, bail, ensure};
use grader::Kit;

/// A group's name gives no person, and nor does work that fits nobody.
pub struct Whom<'a> {
    pub work: Option<&'a Listing>,
    pub person: Option<usize>,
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
    let students: Vec<_> = all.iter().map(|one| &one.student).collect();
    marks::roster(&store.scheme, &students)
}

/// For a mark: the person, and the work that counts for them, or else that waits to.
pub fn owner<'a>(
    store: &Store,
    class: &'a [Listing],
    marking: &Marking,
    typed: &str,
) -> Result<Whom<'a>> {
    let owned_by = |person| (class.iter()).find(|one| marking.people(&one.id).contains(&person));
    if let Some(members) = members(store, marking, typed) {
        let work = owned_by(members[0]).with_context(|| {
            format!("no one piece of work counts for `{typed}`. Name each member in turn")
        })?;
        return Ok(Whom {
            work: Some(work),
            person: None,
        });
    }
    let named = named(class, typed)?;
    let is_unmatched = |work: &Listing| marking.unmatched(&work.id).is_some();
    let person = match (marking.roster.find(typed), named) {
        // The LMS's own file may yet tell such work apart.
        (_, Some(work)) if is_unmatched(work) && !store.rules.counts => None,
        (Ok(person), _) => Some(person),
        (Err(_), Some(work)) => match marking.senders(&work.id)[..] {
            [sender] if !is_unmatched(work) => Some(sender),
            _ => None,
        },
        (Err(why), None) => bail!(
            "for `{typed}`, {why}. Give a name or id as grades.csv or the scheme's `roster` has it"
        ),
    };
    let work = match (person.and_then(owned_by), named) {
        (Some(theirs), Some(work))
            if theirs.id != work.id && !marking.people(&work.id).is_empty() =>
        {
            bail!(
                "`{typed}` fits both {} and {}. Give a full name",
                theirs.student.name,
                work.student.name
            )
        }
        (None, Some(work)) if person.is_some() && marking.is_set_aside(&work.id) => None,
        (theirs, named) => theirs.or(named),
    };
    Ok(Whom { work, person })
}

/// For setting aside, and taking that back: the work that was handed in under the name.
pub fn sender<'a>(
    store: &Store,
    class: &'a [Listing],
    marking: &Marking,
    typed: &str,
) -> Result<Whom<'a>> {
    let people = members(store, marking, typed);
    let people =
        people.unwrap_or_else(|| marking.roster.find(typed).into_iter().collect::<Vec<_>>());
    let is_theirs =
        |one: &&Listing| matches!(marking.senders(&one.id)[..], [one] if people.contains(&one));
    let work = match (
        named(class, typed)?,
        &class.iter().filter(is_theirs).collect::<Vec<_>>()[..],
    ) {
        (Some(work), _) | (None, &[work]) => work,
        _ => bail!("no one submission is from `{typed}`. Give its name as grades.csv has it"),
    };
    Ok(Whom {
        work: Some(work),
        person: None,
    })
}

fn named<'a>(class: &'a [Listing], typed: &str) -> Result<Option<&'a Listing>> {
    let is_called = |one: &&Listing| {
        one.student.lms_id() == Some(typed) || letters(&one.student.name) == letters(typed)
    };
    let mut named: Vec<_> = class.iter().filter(is_called).collect();
    if named.iter().any(|one| one.student.name == typed) {
        named.retain(|one| one.student.name == typed);
    }
    ensure!(
        named.len() < 2,
        "more than one submission is called `{typed}`. Give its id"
    );
    Ok(named.pop())
}

fn members(store: &Store, marking: &Marking, name: &str) -> Option<Vec<usize>> {
    let members = store
        .scheme
        .group(name, &store.rules.lesson)?
        .members
        .iter();
    members.map(|name| marking.roster.find(name).ok()).collect()
}

/// What to type to reach all who share `work`.
pub fn group_name<'a>(store: &'a Store, marking: &Marking, work: &'a Listing) -> &'a str {
    let people = marking.people(&work.id);
    let mut names = store.scheme.groups.iter().map(|group| &group.name);
    let is_theirs =
        |name: &&String| members(store, marking, name).is_some_and(|all| people.contains(&all[0]));
    names.find(is_theirs).unwrap_or(&work.student.name)
}
