//! `classroom override`: what the scoring page does, and also for someone who handed nothing in.

use super::term_roster;
use crate::identity::{OverrideTarget, TargetFinder, distinct_names};
use crate::marks::{MarkSheet, Marking, PersonalOverrides, Verdict, overrides};
use crate::store::history::{Change, DAYS_LATE, EXCUSED, EXERCISE, History, MARK, SET_ASIDE};
use crate::store::{Listing, Store};
use crate::terminal::{list, say};
use anyhow::{Context, Result, bail, ensure};
use grader::Kit;
use grader::text::one_line;
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(id = "what", required = true, multiple = true)]
pub struct What {
    /// The lesson's mark, in place of all the working; or with --exercise, that one's points
    #[arg(long, value_name = "N", allow_negative_numbers = true, conflicts_with_all = ["days_late", "excuse", "set_aside", "clear"])]
    mark: Option<String>,
    #[arg(long, value_name = "N", allow_negative_numbers = true, conflicts_with_all = ["excuse", "set_aside", "clear"])]
    days_late: Option<String>,
    /// Leave the lesson out of their total
    #[arg(long, conflicts_with = "set_aside")]
    excuse: bool,
    /// Count this work for nobody, as when two members of a group both handed in
    #[arg(long)]
    set_aside: bool,
    /// Take away their overrides, or only the one that --exercise, --excuse or --set-aside names
    #[arg(long)]
    clear: bool,
}

#[derive(clap::Args)]
pub struct Request {
    dir: PathBuf,
    /// A name or id from the roster or from grades.csv
    #[arg(required_unless_present = "undated")]
    student: Option<String>,
    /// Give --days-late to all the work that nothing dates, in place of one student
    #[arg(long, requires = "days_late", conflicts_with_all = ["student", "mark", "excuse", "set_aside", "clear", "exercise"])]
    undated: bool,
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
    let marking = Marking::read_with_roster(&store, &class, term_roster(&kit, &store)?.into())?;
    let Some(student) = &request.student else {
        return request.date_the_undated(&store, &marking, &marker);
    };
    let finder = TargetFinder {
        scheme: &store.scheme,
        rules: &store.rules,
        roster: &marking.roster,
        owners: &marking.owners,
        class: &class,
    };
    let target = if request.what.set_aside {
        finder.for_setting_aside(student.trim())?
    } else {
        finder.for_mark(student.trim())?
    };
    let before = marking.draft(&store, &class)?;
    let removed = store.atomically(|| {
        let subjects = request.subjects(&store, &marking, &finder, &target)?;
        let work = target.work.map_or("", |work| &work.work);
        request.apply(&store, &subjects, (&marker, work))
    })?;
    for one in removed {
        say(&format!("Removed {}.", one_line(&one, 300)));
    }
    report(&store, &class, (marking, before), &target)
}

impl Request {
    /// Work that comes later gets no override, so a person is asked about it afresh.
    fn date_the_undated(&self, store: &Store, marking: &Marking, marker: &str) -> Result<()> {
        let typed = self.what.days_late.as_deref().unwrap_or_default();
        let days = overrides::value(&store.rules, DAYS_LATE, typed, &self.reason)?;
        let mut known = distinct_names(&store.listings()?, &marking.roster);
        let mut names = Vec::new();
        store.atomically(|| {
            for row in store.rows()? {
                let row = row?;
                if !marking.is_set_aside(&row.id) && marking.is_undated(store, &row) {
                    let act = store.act(marker, &row.work, &self.reason)?;
                    act.settle((&row.id, &row.history), DAYS_LATE, Some(&days))?;
                    names.extend(known.remove(&row.id));
                }
            }
            Ok(())
        })?;
        ensure!(
            !names.is_empty(),
            "no work here is undated. Work that Canvas calls late needs a row in `times`, or an override of its own"
        );
        list(&format!("The days late are now {days} for:"), &names);
        Ok(())
    }

    /// `None` to clear all but a setting aside, which other people's marks may rest on.
    fn field(&self) -> Option<String> {
        let what = &self.what;
        let asked = [
            (MARK, what.mark.is_some()),
            (DAYS_LATE, what.days_late.is_some()),
            (EXCUSED, what.excuse),
            (SET_ASIDE, what.set_aside),
        ];
        let exercise = (self.exercise.as_ref()).map(|name| format!("{EXERCISE}{name}"));
        exercise.or(asked
            .iter()
            .find(|(_, is)| *is)
            .map(|(field, _)| field.to_string()))
    }

    /// All that bear on the override. A new one goes under the first.
    fn subjects(
        &self,
        store: &Store,
        marking: &Marking,
        finder: &TargetFinder,
        target: &OverrideTarget,
    ) -> Result<Vec<(String, History)>> {
        let owners = target
            .work
            .map_or(Vec::new(), |work| marking.people(&work.id));
        let is_personal = self
            .field()
            .is_none_or(|field| [MARK, EXCUSED].contains(&field.as_str()));
        let is_member = target.person.is_some() && owners.len() > 1;
        if !is_personal {
            let work = target
                .work
                .context("no work of theirs counts here, so give --mark or --excuse")?;
            ensure!(
                !is_member,
                "that would change the mark of everyone in `{}`. If you mean to, give that name. \
                 For one member, give --mark or --excuse",
                finder.group_name(work)
            );
        }
        let mut subjects = Vec::new();
        if let Some(work) = target.work.filter(|_| !is_member) {
            subjects.push((work.id.clone(), store.history(&work.id)?));
        }
        let mut personal = PersonalOverrides::read(store, &marking.roster)?;
        // A mark or an excuse goes under the person, so it stays theirs if they join a group.
        let can_be_named = |person: &usize| {
            owners != [*person]
                || personal.history(*person).is_some()
                || marking.roster.person_key(*person).is_ok()
        };
        if let Some(person) = target.person.filter(can_be_named) {
            let place = if is_personal { 0 } else { subjects.len() };
            subjects.insert(place, personal.take(person, &marking.roster)?);
        }
        Ok(subjects)
    }

    /// Returns what was cleared.
    fn apply(
        &self,
        store: &Store,
        subjects: &[(String, History)],
        (marker, work): (&str, &str),
    ) -> Result<Vec<String>> {
        let act = store.act(marker, work, &self.reason)?;
        let field = self.field();
        let describe = |old: &Change| overrides::describe(&store.rules, old);
        let settle = |(subject, history): &(String, History), field: &str, value| {
            let mut standing = history.current_changes(field).into_iter();
            if let Some(other) = standing.find(|old| !act.may_replace(old) && !self.settle) {
                bail!(
                    "{} has already decided this: {}. To replace that, add --settle",
                    other.author(),
                    describe(other)
                );
            }
            act.settle((subject, history), field, value)
        };
        if let Some(field) = field.as_ref().filter(|_| !self.what.clear) {
            let typed = self.what.mark.as_deref().or(self.what.days_late.as_deref());
            let value =
                overrides::value(&store.rules, field, typed.unwrap_or_default(), &self.reason)?;
            if let Some(above) =
                (subjects.iter()).find_map(|(_, all)| overrides::outranking(all, field, work))
            {
                let option = match above.field.as_str() {
                    EXCUSED => " --excuse",
                    SET_ASIDE => " --set-aside",
                    _ => "",
                };
                bail!(
                    "that would change nothing while {} stands. Take that away first, with --clear{option}",
                    describe(above)
                );
            }
            for other in &subjects[1..] {
                settle(other, field, None)?;
            }
            return settle(&subjects[0], field, Some(&value)).map(|()| Vec::new());
        }
        overrides::require_reason(&self.reason)?;
        let mut removed = Vec::new();
        for subject in subjects {
            let mut standing = subject.1.overrides(work);
            standing.retain(|old| {
                field
                    .as_ref()
                    .map_or(old.field != SET_ASIDE, |only| *only == old.field)
            });
            removed.extend(standing.iter().map(|old| describe(old)));
            standing.dedup_by_key(|old| &old.field);
            standing
                .iter()
                .try_for_each(|old| settle(subject, &old.field, None))?;
        }
        ensure!(
            !removed.is_empty(),
            "`{}` has no such override. A group's is cleared by the group's name, and a setting aside by --clear --set-aside",
            self.student.as_deref().unwrap_or_default()
        );
        Ok(removed)
    }
}

/// The marks as the gradebook now has them: of those who were meant, and any other that moved.
fn report(
    store: &Store,
    class: &[Listing],
    (earlier, before): (Marking, MarkSheet),
    target: &OverrideTarget,
) -> Result<()> {
    let marking = Marking::read_with_roster(store, class, earlier.roster.clone())?;
    let after = marking.draft(store, class)?;
    let personal = PersonalOverrides::read(store, &marking.roster)?;
    let mut meant: BTreeSet<_> = target.person.into_iter().collect();
    if let Some(Listing { id, .. }) = target.work.filter(|_| meant.is_empty()) {
        meant.extend([marking.people(id), marking.senders(id)].concat());
    }
    let mut others = Vec::new();
    for (&person, entry) in &after.entries {
        let name = one_line(&marking.roster.name(person), 200);
        let line = match &entry.mark.verdict {
            Verdict::Waiting(why) => format!("{name} has no mark yet: {why}"),
            _ => format!("{name}: the mark is now {}", entry.mark.summary()),
        };
        let has_own = personal
            .history(person)
            .is_some_and(|own| !own.overrides("").is_empty());
        if meant.contains(&person) && has_own && target.person.is_none() {
            say(&format!(
                "{line}, by an override of their own. --clear with their name takes that away."
            ));
        } else if meant.contains(&person) {
            say(&format!("{line}."));
        } else if entry.mark.cell() != before.entries[&person].mark.cell() {
            others.push(line);
        }
    }
    list("That changes other marks too:", &others);
    if let Some(work) = target.work
        && let Some(why) = marking.unmatched(&work.id)
    {
        let mark = marking.mark(store, &store.row(&work.id)?, &personal);
        say(&format!(
            "The work from {} is unmatched, so its mark ({}) reaches nobody yet: {why}.",
            one_line(&work.student.name, 200),
            mark.summary()
        ));
    }
    Ok(())
}
