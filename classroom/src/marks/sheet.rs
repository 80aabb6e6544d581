//! Everyone's mark for one lesson, and what a person should look at.

use super::arithmetic::{self, Absence};
use super::attempts::{Occasion, remember_with};
use super::{Mark, Marking, PersonalOverrides, advice};
use crate::identity::{Student, distinct_names, may_be_undeclared_group};
use crate::lms::column::GradeInMoodle;
use crate::store::{CHECKS, Listing, Store};
use anyhow::{Result, bail};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// If this many students have no work, or are late, and they are most of the class, then the
/// slip is more likely the lecturer's.
const MANY: usize = 10;

/// One person's mark, and the id of the work that it is for.
pub struct Entry {
    pub work: Option<String>,
    /// What the download calls them, if they handed anything in.
    pub name: String,
    pub mark: Mark,
    pub comment: String,
    /// Why there is no mark yet, and what to do about that.
    pub to_do: Option<String>,
}

#[derive(Default)]
pub struct MarkSheet {
    /// By person.
    pub entries: BTreeMap<usize, Entry>,
    /// Work that fits nobody, each with the reason.
    pub unmatched: Vec<(String, String)>,
    /// What changes no mark, though someone should look at it.
    pub notices: Vec<(String, String)>,
    /// What Moodle's worksheet, as the lesson's `times`, says of each person's grade there.
    pub in_moodle: HashMap<usize, GradeInMoodle>,
    /// Whose results are from each version of the checks.
    versions: BTreeMap<String, Vec<String>>,
}

impl Marking {
    /// Refuses a class whose results are from more than one version of the checks.
    pub fn sheet(&self, store: &Store, class: &[Listing]) -> Result<MarkSheet> {
        remember_with(store, class, Occasion::TimesAlone, |row| {
            self.attempt(store, row)
        })?;
        let sheet = self.draft(store, class)?;
        require_one_version(store, sheet.versions.clone())?;
        Ok(sheet)
    }

    /// The same marks, whatever their versions.
    pub fn draft(&self, store: &Store, class: &[Listing]) -> Result<MarkSheet> {
        let roster = &self.roster;
        let personal = PersonalOverrides::read(store, roster)?;
        let mut sheet = MarkSheet {
            in_moodle: self.times.grades.clone(),
            ..MarkSheet::default()
        };
        let names = distinct_names(class, roster);
        for Listing { id, student, .. } in class.iter().filter(|one| !self.is_set_aside(&one.id)) {
            let name = names[id].clone();
            match self.unmatched(id) {
                Some(why) => {
                    let why = advice::for_unmatched(store, roster, student, why);
                    sheet.unmatched.push((name, why));
                }
                None => self.add_work(&mut sheet, store, &personal, id, &name)?,
            }
        }
        self.add_absent(&mut sheet, store, &personal, class);
        self.add_notices_on_the_class(&mut sheet, store);
        let lost =
            "has an override, and is not on the roster. Give it again under the roster's name";
        for name in personal.strangers {
            sheet.notices.push((name, lost.into()));
        }
        let stray = "has a row in `times`, and fits nobody. Correct the row, or take it out";
        for name in &self.times.strangers {
            sheet.notices.push((name.clone(), stray.into()));
        }
        Ok(sheet)
    }

    /// Adds an entry for each person whom the work with this id counts for.
    fn add_work(
        &self,
        sheet: &mut MarkSheet,
        store: &Store,
        personal: &PersonalOverrides,
        id: &str,
        name: &str,
    ) -> Result<()> {
        let row = store.row(id)?;
        let people = self.people(id);
        let shared = self.mark(store, &row, personal);
        if shared.uses_checks {
            let graded = sheet
                .versions
                .entry(row.outcome.checks.clone())
                .or_default();
            graded.push(match row.outcome.download.as_str() {
                "" => name.into(),
                download => format!("{name}, from {download}"),
            });
        }
        for &person in &people {
            let member = self.roster.distinct_name(person);
            let name = match people.len() {
                1 => name.into(),
                _ if store.rules.is_in_scheme => format!("{member} (work from {name})"),
                _ => format!("{name} ({member})"),
            };
            // One person's own overrides are in the work's mark already.
            let own = personal.history(person).filter(|_| people.len() > 1);
            let mark = shared.clone().overridden(own, &row.work);
            for notice in &mark.notices {
                sheet.notices.push((name.clone(), notice.clone()));
            }
            let entry = Entry {
                work: Some(row.id.clone()),
                to_do: advice::for_mark(store, Some(&row), &mark),
                comment: row.comment.trim().into(),
                mark,
                name,
            };
            sheet.entries.insert(person, entry);
        }
        Ok(())
    }

    /// Adds an entry for each person who has none yet.
    fn add_absent(
        &self,
        sheet: &mut MarkSheet,
        store: &Store,
        personal: &PersonalOverrides,
        class: &[Listing],
    ) {
        let set_aside = class.iter().filter(|one| self.is_set_aside(&one.id));
        let set_aside: BTreeSet<usize> = set_aside.flat_map(|one| self.senders(&one.id)).collect();
        let doubt = match sheet.unmatched.is_empty() {
            true => self
                .undeclared_group(store, class)
                .map(advice::for_undeclared_group),
            false => Some("unmatched work could be theirs. Settle that first".into()),
        };
        let doubtful_rows = self.roster.doubtful_rows();
        for person in self.roster.people() {
            if sheet.entries.contains_key(&person) {
                continue;
            }
            let absence = match &doubt {
                _ if self.times.without_work.contains(&person) && sheet.unmatched.is_empty() => {
                    Absence::NotGraded
                }
                Some(why) => Absence::InDoubt(why.clone()),
                None if set_aside.contains(&person) => Absence::SetAside,
                None if doubtful_rows.contains(&person) => Absence::InDoubt(
                    "their row of the roster has no id, so it may be no student's. Give it an id, or take it out".into(),
                ),
                None => Absence::Nothing,
            };
            let mark = arithmetic::of_absence(store, self.due(store, &[person]), absence);
            let mark = mark.overridden(personal.history(person), "");
            let entry = Entry {
                work: None,
                name: self.roster.distinct_name(person),
                to_do: advice::for_mark(store, None, &mark),
                comment: String::new(),
                mark,
            };
            sheet.entries.insert(person, entry);
        }
    }

    fn add_notices_on_the_class(&self, sheet: &mut MarkSheet, store: &Store) {
        let everyone = sheet.entries.len();
        let most_who = |test: fn(&Mark) -> bool| {
            let count = sheet.entries.values().filter(|one| test(&one.mark)).count();
            (count >= MANY && count * 2 > everyone).then_some(count)
        };
        let mut notices = Vec::new();
        if let Some(count) = most_who(Mark::is_for_no_work) {
            notices.push(format!(
                "{count} of {everyone} students have 0 for no work. If the download was of one \
                 section or one page, grade the rest too"
            ));
        }
        if let Some(count) = most_who(Mark::has_penalty) {
            notices.push(format!(
                "{count} of {everyone} students have a late penalty. See that the lesson's `due` \
                 and `times`, and the scheme's `time_zone`, are right"
            ));
        }
        if let (Some(given), Some(maximum)) = (store.rules.lms_out_of, self.times.maximum)
            && given != maximum
        {
            notices.push(format!(
                "the lesson's `lms_out_of` is {given}, and Moodle's worksheet says {maximum}, which \
                 was used. Take `lms_out_of` out, or fetch the worksheet again"
            ));
        }
        let for_everyone = notices.into_iter().map(|why| ("everyone".into(), why));
        sheet.notices.extend(for_everyone);
    }

    /// Canvas names a group's file for the group, and gives it the id of one member.
    fn undeclared_group<'a>(&self, store: &Store, class: &'a [Listing]) -> Option<&'a Student> {
        let could_be_one = |one: &&Listing| {
            may_be_undeclared_group(
                &one.student,
                &self.people(&one.id),
                &store.scheme,
                &self.roster,
            )
        };
        class.iter().find(could_be_one).map(|one| &one.student)
    }
}

/// Without a scheme, `--grade checks` takes each result as it is.
fn require_one_version(store: &Store, mut graded: BTreeMap<String, Vec<String>>) -> Result<()> {
    if graded.len() < 2 || !store.rules.is_in_scheme {
        return Ok(());
    }
    graded.remove(&store.setting(CHECKS)?.unwrap_or_default());
    let names = graded.values().flatten();
    let names = names.map(|name| format!("\n  {}", grader::text::one_line(name, 300)));
    bail!(
        "lesson `{0}` has results from different versions of the checks, so no marks were made. \
         Run `classroom grade {0} DOWNLOAD --out {1}` again for:{2}",
        store.rules.lesson,
        store.folder.display(),
        names.into_iter().collect::<String>()
    )
}
