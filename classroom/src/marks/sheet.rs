//! Gives every student on the roster their mark for one lesson, and gathers everything about that
//! lesson which a person should look at.

use super::mark::{
    NOTHING_HANDED_IN, ONLY_WORK_SET_ASIDE, SEVERAL_SUBMISSIONS, WORK_SET_ASIDE, out_of,
};
use super::{Mark, Marking, NoMark, PersonalOverrides, Verdict, attempts};
use crate::identity::{Duplicates, Student, distinct_names, may_be_undeclared_group};
use crate::lms::column::GradeInMoodle;
use crate::scheme::time;
use crate::store::{CHECKS, Listing, Store};
use anyhow::{Result, bail};
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// If at least this many students have no work or are late, and they are most of the class, then
/// the mistake is more likely to be the lecturer's.
const SUSPICIOUSLY_MANY: usize = 10;

/// One student's line of a [`MarkSheet`].
pub struct Entry {
    /// The id of the row of the submission that the mark is for, if they have one.
    pub work: Option<String>,
    /// Their name on the scheme's roster. With no such roster, it is their name in the download.
    pub name: String,
    pub mark: Mark,
    pub comment: String,
    /// If there is no mark yet, this says why and what to do.
    pub to_do: Option<String>,
    /// Whether all that they wait for is a choice among the sheet's `duplicates`.
    pub waits_for_duplicates: bool,
}

#[derive(Default)]
pub struct MarkSheet {
    /// There is an entry for each person, under the number of their row in the roster.
    pub entries: BTreeMap<usize, Entry>,
    /// The name of each submission that fits nobody, with the reason.
    pub unmatched: Vec<(String, String)>,
    /// Those reasons in `unmatched` which say that several submissions fit one person or group.
    pub duplicates: BTreeSet<String>,
    /// Each thing that a person should confirm, after the name of whoever it is about.
    pub notices: Vec<(String, String)>,
    /// Each person's present grade in Moodle, if the times file is Moodle's worksheet.
    pub in_moodle: HashMap<usize, GradeInMoodle>,
    /// For each version of the checks, the students whose marks rest on it.
    names_by_version: BTreeMap<String, Vec<String>>,
}

impl Marking {
    /// The marks to publish. This records the present hand-in times, and it fails if the results
    /// are from more than one version of the checks.
    pub fn sheet(&self, store: &Store, class: &[Listing]) -> Result<MarkSheet> {
        attempts::record(store, class, |row| self.present_attempt(store, row))?;
        let sheet = self.draft_sheet(store, class)?;
        require_one_version(store, &sheet.names_by_version)?;
        Ok(sheet)
    }

    /// The same marks as `sheet` gives, but this stores nothing and accepts any mix of versions.
    pub fn draft_sheet(&self, store: &Store, class: &[Listing]) -> Result<MarkSheet> {
        let personal = PersonalOverrides::read(store, &self.roster)?;
        let mut sheet = MarkSheet {
            in_moodle: self.times.grades.clone(),
            ..MarkSheet::default()
        };
        let names = distinct_names(class, &self.roster);
        for Listing { id, student, .. } in class {
            let mut all_duplicates = self.owners.duplicates.values();
            if let Some(duplicates) = all_duplicates.find(|one| one.row_ids.contains(id)) {
                let advice = advice_on_duplicates(store, duplicates, &names);
                sheet.duplicates.insert(advice.clone());
                sheet.unmatched.push((names[id].clone(), advice));
            } else if let Some(why) = self.owners.unmatched(id) {
                let advice = self.advice_on_unmatched(store, student, why);
                sheet.unmatched.push((names[id].clone(), advice));
            } else if !self.owners.is_set_aside(id) {
                self.add_submission(&mut sheet, store, &personal, id, &names[id])?;
            }
        }
        match &self.file_marks {
            Some(file) => self.add_file_marks(&mut sheet, store, &personal, file)?,
            None => self.add_students_without_work(&mut sheet, store, &personal, class),
        }
        self.add_notices_on_the_class(&mut sheet, store);
        for name in personal.unmatched_names {
            let notice = "This name has an override, but it is not on the roster. Give the \
                override again, under the student's name as the roster has it.";
            sheet.notices.push((name, notice.into()));
        }
        for name in &self.times.unmatched_names {
            let notice = "This name has a row in the times file, but it fits no student. Correct \
                the row, or delete it.";
            sheet.notices.push((name.clone(), notice.into()));
        }
        Ok(sheet)
    }

    /// Adds an entry for each person whom one submission counts for. `name` is the submission's.
    fn add_submission(
        &self,
        sheet: &mut MarkSheet,
        store: &Store,
        personal: &PersonalOverrides,
        row_id: &str,
        name: &str,
    ) -> Result<()> {
        let row = store.row(row_id)?;
        let people = self.owners.people(row_id);
        let is_group = people.len() > 1;
        let shared = self.mark(store, &row, personal);
        if shared.uses_checks {
            let version = row.outcome.checks.clone();
            let names = sheet.names_by_version.entry(version).or_default();
            names.push(match row.outcome.download.as_str() {
                "" => name.into(),
                download => format!("{name}, from {download}"),
            });
        }
        for person in people {
            let member = self.roster.distinct_name(person);
            let name = if !is_group && store.rules.is_in_scheme && self.roster.is_a_file {
                member
            } else if !is_group {
                name.into()
            } else if store.rules.is_in_scheme {
                format!("{member} (work from {name})")
            } else {
                format!("{name} ({member})")
            };
            // The overrides of a student who worked alone are already in the submission's mark.
            let own_overrides = personal.history(person).filter(|_| is_group);
            let mark = shared.clone().overridden(own_overrides, &row.work);
            for notice in &mark.notices {
                sheet.notices.push((name.clone(), notice.clone()));
            }
            let entry = Entry {
                work: Some(row.id.clone()),
                name,
                comment: row.comment.trim().into(),
                waits_for_duplicates: false,
                to_do: mark.no_mark().map(|why| why.to_do_line(&store.folder)),
                mark,
            };
            sheet.entries.insert(person, entry);
        }
        Ok(())
    }

    /// Adds an entry for each person who has none yet. They get 0 only if nothing suggests that
    /// they have handed something in, or still may.
    fn add_students_without_work(
        &self,
        sheet: &mut MarkSheet,
        store: &Store,
        personal: &PersonalOverrides,
        class: &[Listing],
    ) {
        let with_work_set_aside: BTreeSet<usize> = class
            .iter()
            .filter(|listing| self.owners.is_set_aside(&listing.id))
            .flat_map(|listing| self.owners.senders(&listing.id))
            .collect();
        let work_in_doubt = self.work_that_could_be_anyones(sheet, store, class);
        let rows_without_id = self.roster.doubtful_rows();
        let mut unmatched = sheet.unmatched.iter();
        let has_only_duplicates = unmatched.all(|(_, why)| sheet.duplicates.contains(why));
        for person in self.roster.people() {
            if sheet.entries.contains_key(&person) {
                continue;
            }
            let due = self.due(store, &[person]);
            let has_duplicates = self.owners.duplicates.contains_key(&person);
            let cause = if has_duplicates {
                SEVERAL_SUBMISSIONS
            } else if with_work_set_aside.contains(&person) {
                ONLY_WORK_SET_ASIDE
            } else {
                "We have no submission from this student."
            };
            let waiting =
                |advice: &str| Mark::new(store, Verdict::Waiting(NoMark::new(cause, advice)));
            let mut waits_for_duplicates = has_duplicates;
            let mark = if has_duplicates {
                waiting("Keep one, and use `classroom override --set-aside` on the rest.")
            } else if self.times.without_work.contains(&person) && sheet.unmatched.is_empty() {
                waiting(
                    "The times file says that they handed in. Grade their work, or delete their row there.",
                )
            } else if !(store.rules.is_in_scheme && store.scheme.missing_is_zero) {
                waiting("Grade their work, or override the mark.")
            } else if let Some(due) = due.filter(|due| *due > Timestamp::now()) {
                let due = time::show(due, &store.scheme.zone());
                waiting(&format!(
                    "It is not due until {due}, so run this again after that."
                ))
            } else if let Some(advice) = &work_in_doubt {
                waits_for_duplicates = has_only_duplicates && !sheet.duplicates.is_empty();
                waiting(advice)
            } else if with_work_set_aside.contains(&person) {
                Mark::zero(store, WORK_SET_ASIDE)
            } else if rows_without_id.contains(&person) {
                waiting(
                    "Their row of the roster has no id, so it may not be a student's. Give the row an id, or delete it.",
                )
            } else {
                Mark::zero(store, NOTHING_HANDED_IN)
            };
            let mark = mark.overridden(personal.history(person), "");
            let entry = Entry {
                work: None,
                name: self.roster.distinct_name(person),
                comment: String::new(),
                waits_for_duplicates,
                to_do: mark.no_mark().map(|why| why.to_do_line(&store.folder)),
                mark,
            };
            sheet.entries.insert(person, entry);
        }
    }

    /// If some submission could belong to any student who seems to have none, says what to do.
    fn work_that_could_be_anyones(
        &self,
        sheet: &MarkSheet,
        store: &Store,
        class: &[Listing],
    ) -> Option<String> {
        if !sheet.unmatched.is_empty() {
            return Some("An unmatched submission could be theirs, so match that first.".into());
        }
        let Listing { student, .. } = class.iter().find(|listing| {
            let owners = self.owners.people(&listing.id);
            may_be_undeclared_group(&listing.student, &owners, &store.scheme, &self.roster)
        })?;
        let name = &student.name;
        Some(format!(
            "The submission called `{name}` may be a group's, and they may be in that group. Name \
             its members in a [[group]] in the scheme. If it is one student's work, add \
             `{name:?} = {:?}` under [known_as].",
            student.lms_id().unwrap_or_default()
        ))
    }

    /// Adds advice on `[known_as]` to the reason `why` a submission fits nobody.
    fn advice_on_unmatched(&self, store: &Store, student: &Student, why: &str) -> String {
        // The reason for anonymous work already ends with a remedy, and [known_as] would not help.
        if !store.rules.is_in_scheme || student.is_anonymous() {
            return why.into();
        }
        let key = student.lms_id().unwrap_or(&student.name);
        let mut advice = format!(
            "{why}. To say whose it is, add `{key:?} = \"THEIR LOGIN OR EMAIL ADDRESS\"` under \
             [known_as] in the scheme"
        );
        let namesakes = self.roster.namesakes(&student.name);
        if namesakes.len() > 1 {
            advice += &format!(". The roster has {}", namesakes.join(" and "));
            if student.moodle_id.is_some() {
                advice += &format!(", and Moodle's worksheet shows which is Participant {key}");
            }
        }
        advice
    }

    fn add_notices_on_the_class(&self, sheet: &mut MarkSheet, store: &Store) {
        let class_size = sheet.entries.len();
        let count_if_suspicious = |test: fn(&Mark) -> bool| {
            let entries = sheet.entries.values();
            let count = entries.filter(|entry| test(&entry.mark)).count();
            (count >= SUSPICIOUSLY_MANY && count * 2 > class_size).then_some(count)
        };
        let mut notices = Vec::new();
        if let Some(count) = count_if_suspicious(Mark::is_for_no_work) {
            notices.push(format!(
                "{count} of {class_size} students have 0 for handing nothing in. If the download \
                 had only one section or one page of students, grade the rest too."
            ));
        }
        if let Some(count) = count_if_suspicious(Mark::has_penalty) {
            notices.push(format!(
                "{count} of {class_size} students have a late penalty. Check the lesson's `due`, \
                 its times file, and the scheme's `time_zone`."
            ));
        }
        if let (Some(given), Some(maximum)) = (store.rules.lms_out_of, self.times.maximum_grade)
            && given != maximum
        {
            notices.push(format!(
                "The lesson's `lms_out_of` is {given}, but Moodle's worksheet says {maximum}, so \
                 {maximum} was used. Delete `lms_out_of`, or fetch the worksheet again."
            ));
        }
        for notice in notices {
            sheet.notices.push(("everyone".into(), notice));
        }
    }
}

/// Names the submissions that fit one person or group, and says how to choose between them.
fn advice_on_duplicates(
    store: &Store,
    duplicates: &Duplicates,
    names: &HashMap<String, String>,
) -> String {
    let senders: Vec<&str> = duplicates.row_ids.iter().map(|id| &*names[id]).collect();
    let all = if senders.len() == 2 { "both" } else { "all" };
    let senders = senders.join(" and ");
    let problem = match &duplicates.group {
        Some(group) => format!("{senders} {all} handed in for group `{group}`"),
        None if store.rules.is_in_scheme => format!(
            "{senders} {all} fit the same student. If one is somebody else's, say whose under [known_as] in the scheme"
        ),
        None => format!("{senders} {all} fit the same student"),
    };
    format!(
        "{problem}. Set aside each that should not count, with `classroom override {} NAME --set-aside --reason WHY`",
        store.folder.display()
    )
}

impl Mark {
    /// `label` says why, as the only line of the working.
    fn zero(store: &Store, label: &str) -> Mark {
        let mut mark = Mark::new(store, Verdict::Points(0.0));
        mark.add_part(label, out_of(0.0, mark.out_of), String::new());
        mark
    }
}

/// Marks from different checks can't be compared. This applies only under a scheme: without one,
/// `--grade checks` takes each result as it is.
fn require_one_version(
    store: &Store,
    names_by_version: &BTreeMap<String, Vec<String>>,
) -> Result<()> {
    if names_by_version.len() < 2 || !store.rules.is_in_scheme {
        return Ok(());
    }
    let latest_version = store.setting(CHECKS)?.unwrap_or_default();
    let outdated: String = names_by_version
        .iter()
        .filter(|(version, _)| **version != latest_version)
        .flat_map(|(_, names)| names)
        .map(|name| format!("\n  {}", grader::text::one_line(name, 300)))
        .collect();
    bail!(
        "some students of lesson `{0}` were graded with older checks than the rest, so no marks \
         were written. Run `classroom grade {0} DOWNLOAD --out {1}` again for these students:{outdated}",
        store.rules.lesson,
        store.folder.display()
    )
}
