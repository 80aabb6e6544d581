//! `classroom override` gives or clears an override from the command line. Unlike the scoring page,
//! it can reach a student who handed nothing in.
//!
//! An override is stored under a subject, which is either a submission or a person. A mark or an
//! excuse goes under the person, so that it stays theirs if they join a group later. Every other
//! override, and any that names a group, goes under the submission. An assessment has no
//! submissions, so there a group has a subject of its own.

use super::term_roster;
use crate::identity::{OverrideTarget, TargetFinder, distinct_names};
use crate::marks::{MarkSheet, Marking, PersonalOverrides, Verdict, overrides};
use crate::store::history::{DAYS_LATE, EXCUSED, EXERCISE, History, MARK, SET_ASIDE};
use crate::store::{Act, Listing, Store};
use crate::terminal::{list, say};
use anyhow::{Context, Result, bail, ensure};
use grader::Kit;
use grader::text::one_line;
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(id = "action", required = true, multiple = true)]
struct Action {
    /// Set the lesson's mark, with no penalty taken off. With --exercise, set that exercise's points
    #[arg(long, value_name = "N", allow_negative_numbers = true, conflicts_with_all = ["days_late", "excuse", "set_aside", "clear"])]
    mark: Option<String>,
    /// Set the days late. 0 waives the penalty
    #[arg(long, value_name = "N", allow_negative_numbers = true, conflicts_with_all = ["excuse", "set_aside", "clear"])]
    days_late: Option<String>,
    /// Leave the lesson out of the student's total
    #[arg(long, conflicts_with = "set_aside")]
    excuse: bool,
    /// Make this submission count for nobody, as when two members of a group both handed in
    #[arg(long)]
    set_aside: bool,
    /// Remove the student's overrides, or only the one that --exercise, --excuse or --set-aside names
    #[arg(long)]
    clear: bool,
}

#[derive(clap::Args)]
pub struct Request {
    /// The lesson's folder, which you gave to `classroom grade --out`. For an assessment, TERM/ID
    dir: PathBuf,
    /// A name or id from the roster or from grades.csv, or the name of a group
    #[arg(required_unless_present = "undated")]
    student: Option<String>,
    /// Name no student, and give --days-late to every submission whose hand-in time is unknown
    #[arg(long, requires = "days_late", conflicts_with_all = ["student", "mark", "excuse", "set_aside", "clear", "exercise"])]
    undated: bool,
    #[command(flatten)]
    action: Action,
    /// The exercise that --mark or --clear is about
    #[arg(long, value_name = "NAME", conflicts_with_all = ["days_late", "excuse", "set_aside"])]
    exercise: Option<String>,
    /// Why you are doing this. It is kept in the history, and students are not shown it
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Who you are [default: your login]
    #[arg(long, value_name = "NAME")]
    marker: Option<String>,
    /// Replace or clear an override that another marker gave
    #[arg(long)]
    settle: bool,
}

/// The name that changes are stored under, and the changes that it already has.
type Subject = (String, History);

pub fn run(request: &Request) -> Result<()> {
    let kit = Kit::find()?;
    let store = Store::open_to_change(&kit, &request.dir)?;
    ensure!(
        store.rules.assessment.is_none() || request.is_personal(),
        "an assessment has no submissions, exercises or deadline, so you can only give --mark or --excuse"
    );
    let marker = store.scheme.marker(request.marker.as_deref())?;
    let class = store.listings()?;
    let marking = Marking::read_with_roster(&store, &class, term_roster(&kit, &store)?.into())?;
    let Some(student) = &request.student else {
        return request.override_undated(&store, &marking, &marker);
    };
    let finder = TargetFinder {
        scheme: &store.scheme,
        rules: &store.rules,
        roster: &marking.roster,
        owners: &marking.owners,
        class: &class,
    };
    let target = if request.action.set_aside {
        finder.for_setting_aside(student.trim())?
    } else {
        finder.for_mark(student.trim())?
    };
    let marks_before = marking.draft_sheet(&store, &class)?;
    let removed = store.atomically(|| {
        let subjects = request.subjects(&store, &marking, &target)?;
        let work = &match &marking.file_marks {
            Some(file) => file.version(named_people(&marking, &target)),
            None => target
                .work
                .map_or(String::new(), |listing| listing.work.clone()),
        };
        let edit = Edit {
            request,
            store: &store,
            act: store.act(&marker, work, &request.reason)?,
            work,
        };
        match request.field() {
            Some(field) if !request.action.clear => edit.give(&subjects, &field).map(|()| vec![]),
            field => edit.clear(&subjects, field.as_deref()),
        }
    })?;
    for description in removed {
        say(&format!("Removed {}.", one_line(&description, 300)));
    }
    // Setting work aside changes whose work counts, so the class is matched again.
    let marking = Marking::read_with_roster(&store, &class, marking.roster.clone())?;
    print_changed_marks(&store, &class, &marking, &marks_before, &target)
}

impl Request {
    /// Each undated submission gets an override of its own. So work that is graded later has none,
    /// and a person is asked about it.
    fn override_undated(&self, store: &Store, marking: &Marking, marker: &str) -> Result<()> {
        let typed = self.action.days_late.as_deref().unwrap_or_default();
        let days = overrides::checked_value(&store.rules, DAYS_LATE, typed, &self.reason)?;
        let names = distinct_names(&store.listings()?, &marking.roster);
        let mut overridden = Vec::new();
        let mut left_out = Vec::new();
        store.atomically(|| {
            for row in store.rows()? {
                let row = row?;
                if marking.owners.is_set_aside(&row.id) {
                    continue;
                }
                if marking.is_undated(store, &row) {
                    let act = store.act(marker, &row.work, &self.reason)?;
                    act.settle((&row.id, &row.history), DAYS_LATE, Some(&days))?;
                    overridden.extend(names.get(&row.id).cloned());
                } else if let Some(why) = marking.why_days_late_are_unknown(store, &row) {
                    left_out.push(format!("{}: {}", row.student.name, why.cause));
                }
            }
            Ok(())
        })?;
        if overridden.is_empty() {
            let Some(first) = left_out.first() else {
                bail!("no work here is undated, so nothing has changed");
            };
            bail!(
                "nothing has changed, because --undated is only for work with no sign of when it came. {} \
                 Put the time in the times file, or name the student in place of --undated",
                one_line(first, 500)
            );
        }
        list(&format!("The days late are now {days} for:"), &overridden);
        list(
            "These still need a time in the times file, or an override of their own:",
            &left_out,
        );
        Ok(())
    }

    /// The field that the options name. A bare `--clear` names none.
    fn field(&self) -> Option<String> {
        let action = &self.action;
        if let Some(name) = &self.exercise {
            Some(format!("{EXERCISE}{name}"))
        } else if action.mark.is_some() {
            Some(MARK.into())
        } else if action.days_late.is_some() {
            Some(DAYS_LATE.into())
        } else if action.excuse {
            Some(EXCUSED.into())
        } else {
            action.set_aside.then(|| SET_ASIDE.into())
        }
    }

    /// Whether this is about something that a person can have, even with no submission.
    fn is_personal(&self) -> bool {
        self.field()
            .is_none_or(|field| field == MARK || field == EXCUSED)
    }

    /// Every subject whose overrides affect the target's mark. A new override goes under the first.
    fn subjects(
        &self,
        store: &Store,
        marking: &Marking,
        target: &OverrideTarget,
    ) -> Result<Vec<Subject>> {
        let owners = target
            .work
            .map_or(Vec::new(), |work| marking.owners.people(&work.id));
        let is_personal = self.is_personal();
        let is_group_member = target.person.is_some() && owners.len() > 1;
        if !is_personal {
            let work = target.work.context(
                "no work of theirs counts for this lesson, so you can only give --mark or --excuse",
            )?;
            ensure!(
                !is_group_member,
                "that would change the mark of everyone in `{}`. If you mean to do that, name the \
                 group. For one member, give --mark or --excuse",
                marking
                    .group_name(store, &work.id)
                    .unwrap_or(&work.student.name)
            );
        }
        let mut subjects = Vec::new();
        if let Some(work) = target.work.filter(|_| !is_group_member) {
            subjects.push((work.id.clone(), store.history(&work.id)?));
        }
        if let Some((group, _)) = &target.group {
            subjects.push((group.to_subject(), store.history(&group.to_subject())?));
        }
        let Some(person) = target.person else {
            return Ok(subjects);
        };
        let mut personal = PersonalOverrides::read(store, &marking.roster)?;
        // A student who can't be told from a namesake has no subject. If they worked alone, their
        // submission's will do. Otherwise `take` explains the problem.
        let has_subject =
            personal.history(person).is_some() || marking.roster.person_key(person).is_ok();
        if has_subject || owners != [person] {
            let index = if is_personal { 0 } else { subjects.len() };
            subjects.insert(index, personal.take(person, &marking.roster)?);
        }
        Ok(subjects)
    }
}

/// The changes that one run of the command makes, inside its transaction.
struct Edit<'a> {
    request: &'a Request,
    store: &'a Store,
    act: Act<'a>,
    /// The digest of the student's present files, or nothing if they have none. For an assessment,
    /// it stands for their mark in its file.
    work: &'a str,
}

impl Edit<'_> {
    /// Stores the override under the first subject, and removes that field from the others.
    fn give(&self, subjects: &[Subject], field: &str) -> Result<()> {
        let rules = &self.store.rules;
        let action = &self.request.action;
        let typed = action.mark.as_deref().or(action.days_late.as_deref());
        let typed = typed.unwrap_or_default();
        let value = overrides::checked_value(rules, field, typed, &self.request.reason)?;
        for (_, history) in subjects {
            if let Some(stronger) = overrides::stronger_override(history, field, self.work) {
                let option = match stronger.field.as_str() {
                    EXCUSED => " --excuse",
                    SET_ASIDE => " --set-aside",
                    _ => "",
                };
                bail!(
                    "that would change nothing, because the override {} takes precedence. Remove that first, with --clear{option}",
                    overrides::describe(rules, stronger)
                );
            }
        }
        for other in &subjects[1..] {
            self.set(other, field, None)?;
        }
        self.set(&subjects[0], field, Some(&value))
    }

    /// Removes the overrides of one field, and describes them. With no field, it removes all but a
    /// setting aside, since other people's marks may depend on that.
    fn clear(&self, subjects: &[Subject], field: Option<&str>) -> Result<Vec<String>> {
        overrides::require_reason(&self.request.reason)?;
        let mut removed = Vec::new();
        for subject in subjects {
            let (_, history) = subject;
            let mut fields = BTreeSet::new();
            for change in history.overrides(self.work) {
                if field.map_or(change.field != SET_ASIDE, |field| field == change.field) {
                    removed.push(overrides::describe(&self.store.rules, change));
                    fields.insert(&change.field);
                }
            }
            for field in fields {
                self.set(subject, field, None)?;
            }
        }
        ensure!(
            !removed.is_empty(),
            "`{}` has no such override. To clear a group's override, name the group. To bring back work that was set aside, use --clear --set-aside",
            self.request.student.as_deref().unwrap_or_default()
        );
        Ok(removed)
    }

    /// Replaces whatever value the field has. Another marker's is replaced only with `--settle`.
    fn set(&self, (subject, history): &Subject, field: &str, value: Option<&str>) -> Result<()> {
        for old in history.current_changes(field) {
            ensure!(
                self.request.settle || self.act.may_replace(old),
                "{} has already decided this: {}. To replace that, add --settle",
                old.author(),
                overrides::describe(&self.store.rules, old)
            );
        }
        self.act.settle((subject, history), field, value)
    }
}

/// The student who was named, or everyone in the group or behind the submission that was.
fn named_people(marking: &Marking, target: &OverrideTarget) -> Vec<usize> {
    let owners = &marking.owners;
    match (target.person, target.work, &target.group) {
        (Some(person), ..) => vec![person],
        (_, Some(work), _) => [owners.people(&work.id), owners.senders(&work.id)].concat(),
        (.., Some((_, members))) => members.clone(),
        _ => Vec::new(),
    }
}

/// Prints the new mark of each student who was named, and any other mark that has changed.
fn print_changed_marks(
    store: &Store,
    class: &[Listing],
    marking: &Marking,
    before: &MarkSheet,
    target: &OverrideTarget,
) -> Result<()> {
    let owners = &marking.owners;
    let after = marking.draft_sheet(store, class)?;
    let personal = PersonalOverrides::read(store, &marking.roster)?;
    let named = named_people(marking, target);
    let set_aside = target.work.filter(|work| owners.is_set_aside(&work.id));
    if let Some(work) = set_aside {
        let name = one_line(&work.student.name, 200);
        say(&format!(
            "The submission from {name} is set aside, and counts for nobody."
        ));
    }
    let mut others = Vec::new();
    for (&person, entry) in &after.entries {
        let name = one_line(&marking.roster.distinct_name(person), 200);
        let mut line = match &entry.to_do {
            // The line above has said this, and their other work may be under another name.
            Some(_) if set_aside.is_some() && entry.mark.is_for_work_set_aside() => continue,
            Some(to_do) => format!("{name} has no mark yet. {}", one_line(to_do, 600)),
            None if entry.mark.verdict == Verdict::Excused => {
                format!("{name} is excused from this {}.", store.rules.noun())
            }
            None => format!("{name}: the mark is now {}.", entry.mark.summary()),
        };
        if named.contains(&person) {
            let own = personal.history(person);
            if target.person.is_none() && own.is_some_and(|own| !own.overrides("").is_empty()) {
                line += " They have an override of their own, which takes precedence. To remove \
                    it, use --clear with their name.";
            }
            say(&line);
        } else if entry.mark.cell() != before.entries[&person].mark.cell() {
            others.push(line);
        }
    }
    list("That changes other marks too:", &others);
    if let Some(work) = target.work
        && let Some(why) = owners.unmatched(&work.id)
    {
        let mark = marking.mark(store, &store.row(&work.id)?, &personal);
        say(&format!(
            "The submission from {} is not matched to a student, so its mark ({}) reaches nobody yet: {why}.",
            one_line(&work.student.name, 200),
            mark.summary()
        ));
    }
    Ok(())
}
