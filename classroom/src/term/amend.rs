//! `classroom override`: what the scoring page does, and also for someone who handed nothing in.

use super::whom::{self, Aim, everyone};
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
    let aim = match request.what {
        What {
            set_aside: true, ..
        } => Aim::SetAside,
        What { clear: true, .. } => Aim::Clear,
        _ => Aim::Other,
    };
    let (work, person) = whom::find(&store, &class, &marking, request.student.trim(), aim)?;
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

impl Request {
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
    if let Some(why) = work
        .and_then(|work| marking.unmatched(&work.id))
        .filter(|_| store.rules.counts)
    {
        say(&format!(
            "This work is unmatched, so that mark reaches nobody yet: {why}."
        ));
    }
    Ok(())
}
