//! `classroom override`: what the scoring page does, and also for someone who handed nothing in.

use super::classes;
use crate::lms::cells::letters;
use crate::marks::{self, Marking, Personal, amend};
use crate::store::history::{DAYS_LATE, EXCUSED, EXERCISE, History, MARK, SET_ASIDE};
use crate::store::{Listing, Store};
use crate::terminal::say;
use anyhow::{Context, Result, bail};
use grader::Kit;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(id = "what", required = true, multiple = false)]
pub struct What {
    /// The lesson's mark, in place of all the working; or with --exercise, that one's points
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    mark: Option<String>,
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    days_late: Option<String>,
    /// Leave the lesson out of their total
    #[arg(long)]
    excuse: bool,
    /// Count this work for nobody, as when two members of a group both handed in
    #[arg(long)]
    set_aside: bool,
    /// Take away their overrides, or with --exercise only that one
    #[arg(long)]
    clear: bool,
}

#[derive(clap::Args)]
pub struct Request {
    dir: PathBuf,
    /// A name or id from the roster or from grades.csv
    student: String,
    #[command(flatten)]
    what: What,
    #[arg(long, value_name = "NAME", conflicts_with_all = ["days_late", "excuse", "set_aside"])]
    exercise: Option<String>,
    /// Kept in the history. Students aren't shown it
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Who you are [default: your login]
    #[arg(long, value_name = "NAME")]
    marker: Option<String>,
    /// Replace what another marker decided
    #[arg(long)]
    settle: bool,
}

pub fn run(request: &Request) -> Result<()> {
    let kit = Kit::find()?;
    let store = Store::open(&kit, &request.dir)?;
    let marker = store.scheme.marker(request.marker.as_deref())?;
    let class = store.listings()?;
    let marking = Marking::with(&store, &class, everyone(&kit, &store)?.into())?;
    let (work, person) = request.whom(&class, &marking)?;
    let change = request.change(&store)?;
    store.atomically(|| {
        let mut personal = Personal::read(&store, &marking.roster)?;
        let own = person.filter(|person| personal.history(*person).is_some());
        let is_shared = work.is_none_or(|work| marking.people(&work.id).len() > 1);
        let mut subjects = Vec::new();
        // In a group, a mark or an excuse is the named member's alone, and the rest is the work's.
        let is_personal = |field: &str| [MARK, EXCUSED].contains(&field);
        if let Some(person) = own.or(person.filter(|_| is_shared))
            && request.exercise.is_none()
            && change.as_ref().is_none_or(|(field, _)| is_personal(field))
        {
            subjects.push(personal.take(person, &marking.roster)?);
        }
        if subjects.is_empty() || change.is_none() && !is_shared {
            let work = work.context("no work of theirs is here, so give --mark or --excuse")?;
            subjects.push((work.id.clone(), store.history(&work.id)?));
        }
        let digest = work.map_or("", |work| &work.work);
        request.apply(&store, &subjects, change.as_ref(), (&marker, digest))
    })?;
    report(&store, &class, marking, work, person)
}

/// With no roster, someone who missed this lesson is known from the term's others.
fn everyone(kit: &Kit, store: &Store) -> Result<crate::lms::Roster> {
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

impl Request {
    /// The work that the name leads to, and the person, unless it is a group's name.
    fn whom<'a>(
        &self,
        class: &'a [Listing],
        marking: &Marking,
    ) -> Result<(Option<&'a Listing>, Option<usize>)> {
        let typed = self.student.trim();
        let is_called = |one: &&Listing| {
            one.student.lms_id() == Some(typed) || letters(&one.student.name) == letters(typed)
        };
        let mut named = Vec::from_iter(class.iter().filter(is_called));
        if named.iter().any(|one| one.student.name == typed) {
            named.retain(|one| one.student.name == typed);
        }
        let person = marking.roster.find(typed);
        let is_theirs =
            |one: &&Listing| person.is_ok_and(|at| marking.people(&one.id).contains(&at));
        match (class.iter().find(is_theirs), &named[..], person) {
            (_, [_, _, ..], _) => {
                bail!("more than one submission is called `{typed}`. Give its id")
            }
            (_, [work], _) if self.what.set_aside => Ok((Some(work), None)),
            (Some(theirs), [work], _)
                if theirs.id != work.id && !marking.people(&work.id).is_empty() =>
            {
                bail!(
                    "`{typed}` fits both {} and {}. Give a full name",
                    theirs.student.name,
                    work.student.name
                )
            }
            (_, [work], _) if !is_theirs(work) && self.what.clear => Ok((Some(work), None)),
            (Some(work), _, Ok(person)) => Ok((Some(work), Some(person))),
            (_, [work], _) => Ok((Some(work), None)),
            (_, _, Ok(person)) => Ok((None, Some(person))),
            (_, _, Err(why)) => bail!(
                "for `{typed}`, {why}. Give a name or id as grades.csv or the scheme's `roster` has it"
            ),
        }
    }

    /// The field and its value, or `None` to clear.
    fn change(&self, store: &Store) -> Result<Option<(String, String)>> {
        let (field, typed) = match (&self.what, &self.exercise) {
            (What { mark: Some(n), .. }, Some(name)) => (format!("{EXERCISE}{name}"), n.as_str()),
            (What { mark: Some(n), .. }, None) => (MARK.into(), n.as_str()),
            (
                What {
                    days_late: Some(n), ..
                },
                _,
            ) => (DAYS_LATE.into(), n.as_str()),
            (What { excuse: true, .. }, _) => (EXCUSED.into(), ""),
            (
                What {
                    set_aside: true, ..
                },
                _,
            ) => (SET_ASIDE.into(), ""),
            _ => return Ok(None),
        };
        let value = amend::value(&store.rules, &field, typed, &self.reason)?;
        Ok(Some((field, value)))
    }

    fn apply(
        &self,
        store: &Store,
        subjects: &[(String, History)],
        change: Option<&(String, String)>,
        (marker, work): (&str, &str),
    ) -> Result<()> {
        let (act, mut count) = (store.act(marker, work, &self.reason)?, 0);
        let only = (self.exercise.as_ref()).map(|name| format!("{EXERCISE}{name}"));
        for (subject, history) in subjects {
            let mut fields =
                Vec::from_iter(history.overrides(work).iter().map(|old| (&old.field, None)));
            fields.retain(|(field, _)| {
                change.is_none() && only.as_ref().is_none_or(|only| only == *field)
            });
            fields.dedup();
            fields.extend(change.map(|(field, value)| (field, Some(value.as_str()))));
            for (field, value) in fields {
                let mut standing = history.last_words(field).into_iter();
                if let Some(other) = standing.find(|old| !act.may_replace(old) && !self.settle) {
                    bail!(
                        "{} has already decided this ({}: {}), because: {}. To replace that, add --settle",
                        other.author(),
                        amend::label(&store.rules, field),
                        other.text(),
                        other.reason
                    );
                }
                act.settle((subject, history), field, value)?;
                count += 1;
            }
        }
        anyhow::ensure!(count > 0, "`{}` has no such override", self.student);
        Ok(())
    }
}

fn report(
    store: &Store,
    class: &[Listing],
    before: Marking,
    work: Option<&Listing>,
    person: Option<usize>,
) -> Result<()> {
    let marking = Marking::with(store, class, before.roster)?;
    let personal = Personal::read(store, &marking.roster)?;
    let own = person.and_then(|person| personal.history(person));
    let (name, mark) = match work {
        Some(work) => (
            work.student.name.clone(),
            marking.mark(store, &store.row(&work.id)?, &personal),
        ),
        None => (String::new(), marks::sum::of_absence(store, None, 1)),
    };
    let name = person.map_or(name, |person| marking.roster.name(person));
    let words = match mark.overridden(own, "") {
        mark if work.is_none() && mark.lines.is_empty() => "that of missing work".into(),
        mark => mark.words(),
    };
    say(&format!(
        "{}: the mark is now {words}.",
        grader::text::one_line(&name, 200)
    ));
    Ok(())
}
