//! Gives each person their mark for an assessment, from the rows of its file of marks.
//!
//! A row that is in any doubt gives no mark to anyone whom it may be about. Nobody gets 0 for having
//! no row, whatever `missing_is_zero` says, since a missing row is as likely to be the marker's slip.

use super::mark::{Mark, Verdict};
use super::{Entry, MarkSheet, Marking, NoMark, PersonalOverrides};
use crate::identity::{PersonKey, Roster, RosterMatcher, RowMatcher};
use crate::lms::marks_file::{self, MarkRow, Value};
use crate::scheme::{Assessment, Group};
use crate::store::Store;
use anyhow::{Context, Result};
use grader::text::one_line;
use std::collections::{BTreeMap, BTreeSet};

/// If at least this many marks are above full marks, and they are most of the marks, then the whole
/// file is on another scale. The few that are in range are then wrong too.
const SUSPICIOUSLY_MANY: usize = 3;

/// What the file says about everyone, before any override.
pub struct FileMarks {
    by_person: BTreeMap<usize, FileMark>,
    /// The name in each row that fits nobody, with what to do about it.
    unmatched: Vec<(String, String)>,
}

#[derive(Clone)]
struct FileMark {
    verdict: Verdict,
    /// The cell that the mark is from.
    typed: String,
    comment: String,
    /// The key of the person's group, if they have one.
    group: Option<PersonKey>,
    notice: Option<String>,
}

impl FileMarks {
    pub fn read(
        store: &Store,
        assessment: &Assessment,
        roster: &Roster,
        matcher: &RosterMatcher,
    ) -> Result<FileMarks> {
        let path = &assessment.marks;
        let mut rows = Vec::new();
        if path.exists() {
            rows = marks_file::read(path, store.rules.out_of)
                .with_context(|| format!("cannot read the marks in {}", path.display()))?;
        }
        // A group may have a name such as "Total Recall".
        rows.retain(|row| {
            !row.is_summary || store.scheme.group(&row.name, &store.rules.lesson).is_some()
        });
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut file = SortedRows {
            name: &name,
            out_of: store.rules.out_of,
            roster,
            is_on_another_scale: is_on_another_scale(&rows),
            by_person: BTreeMap::new(),
            by_group: BTreeMap::new(),
            doubts: BTreeMap::new(),
            unmatched: Vec::new(),
        };
        file.sort(&rows, matcher);
        let own_marks = roster.people().map(|person| (person, file.own(person)));
        let mut by_person: BTreeMap<usize, FileMark> = own_marks.collect();
        for (group, members) in matcher.groups() {
            file.share(group, members, &mut by_person);
        }
        Ok(FileMarks {
            by_person,
            unmatched: file.unmatched,
        })
    }

    /// This changes when the file's mark for any of these people does. An override is stored with
    /// it, as it is with the digest of a submission, so that a person is asked to confirm it then.
    pub fn version(&self, people: impl IntoIterator<Item = usize>) -> String {
        let figure = |person| match self.by_person[&person].verdict {
            Verdict::Points(points) => Some(points.to_string()),
            Verdict::Excused => Some("EX".into()),
            Verdict::Waiting(_) => None,
        };
        let mut figures: Vec<String> = people.into_iter().filter_map(figure).collect();
        figures.sort();
        figures.join(" ")
    }

    fn members(&self, group: &PersonKey) -> Vec<usize> {
        let marks = self.by_person.iter();
        let theirs = marks.filter(|(_, mark)| mark.group.as_ref() == Some(group));
        theirs.map(|(person, _)| *person).collect()
    }
}

impl Marking {
    /// Adds everyone's entry, with their group's overrides and then their own.
    pub(super) fn add_file_marks(
        &self,
        sheet: &mut MarkSheet,
        store: &Store,
        personal: &PersonalOverrides,
        file: &FileMarks,
    ) -> Result<()> {
        for (&person, found) in &file.by_person {
            let mut mark = Mark::new(store, found.verdict.clone());
            if mark.points().is_some() {
                let mut explanation = String::new();
                if found.typed.ends_with('%') {
                    explanation = format!("This is {} of full marks.", found.typed);
                }
                mark.add_part("The mark", mark.summary(), explanation);
            }
            mark.notices.extend(found.notice.clone());
            if let Some(group) = &found.group {
                let history = store.history(&group.to_subject())?;
                mark = mark.overridden(Some(&history), &file.version(file.members(group)));
            }
            let mark = mark.overridden(personal.history(person), &file.version([person]));
            let name = self.roster.distinct_name(person);
            for notice in &mark.notices {
                sheet.notices.push((name.clone(), notice.clone()));
            }
            let entry = Entry {
                work: None,
                name,
                comment: found.comment.clone(),
                waits_for_duplicates: false,
                to_do: mark.no_mark().map(|why| why.to_do_line(&store.folder)),
                mark,
            };
            sheet.entries.insert(person, entry);
        }
        sheet.notices.extend(file.unmatched.iter().cloned());
        Ok(())
    }
}

fn is_on_another_scale(rows: &[MarkRow]) -> bool {
    let count = |test: fn(&Value) -> bool| rows.iter().filter(|row| test(&row.value)).count();
    let too_high = count(|value| *value == Value::TooHigh);
    too_high >= SUSPICIOUSLY_MANY && too_high > count(|value| matches!(value, Value::Points(_)))
}

/// The rows of a file, sorted by whom they are about.
struct SortedRows<'a> {
    /// The name of the file.
    name: &'a str,
    out_of: f64,
    roster: &'a Roster,
    is_on_another_scale: bool,
    by_person: BTreeMap<usize, Vec<&'a MarkRow>>,
    by_group: BTreeMap<&'a str, Vec<&'a MarkRow>>,
    /// What is wrong with a row that may or may not be this person's.
    doubts: BTreeMap<usize, String>,
    unmatched: Vec<(String, String)>,
}

impl<'a> SortedRows<'a> {
    fn sort(&mut self, rows: &'a [MarkRow], matcher: &'a RosterMatcher) {
        let students = RowMatcher::new(self.roster, rows.iter().map(|row| row.id.as_str()));
        for row in rows {
            let mut groups = matcher.groups().iter();
            let group = groups.find(|(group, _)| group.is_called(&row.name));
            match (students.find(&row.name, &row.id), group) {
                (Ok(person), _) => self.by_person.entry(person).or_default().push(row),
                // A group's row may have the ID of a member, as Canvas's files do.
                (Err(doubt), Some((group, members))) if doubt.people.is_subset(members) => {
                    self.by_group.entry(&group.name).or_default().push(row);
                }
                (Err(doubt), _) => {
                    let problem = self.problem(row, &doubt.why);
                    if doubt.people.is_empty() {
                        let label = if row.name.is_empty() {
                            &row.id
                        } else {
                            &row.name
                        };
                        self.unmatched.push((label.clone(), problem.clone()));
                    }
                    for person in doubt.people {
                        self.doubts.insert(person, problem.clone());
                    }
                }
            }
        }
    }

    fn problem(&self, row: &MarkRow, why: &str) -> String {
        format!("{} in {} {why}.", row.describe(), self.name)
    }

    /// The mark from the rows that name this person.
    fn own(&self, person: usize) -> FileMark {
        match self.doubts.get(&person) {
            Some(problem) => FileMark::waiting("A row that may be theirs is in doubt.", problem),
            None => self.mark_in(self.by_person.get(&person).map_or(&[], Vec::as_slice)),
        }
    }

    /// The mark from all the rows about one student, or about one group.
    fn mark_in(&self, rows: &[&MarkRow]) -> FileMark {
        let file = self.name;
        let out_of = self.out_of;
        let row = match rows {
            [] => {
                let cause = format!("{file} has no row for them.");
                return FileMark::waiting(&cause, "Add one, or override the mark.");
            }
            [only] => only,
            several => {
                let quoted = |row: &&MarkRow| format!("`{}`", one_line(&row.typed, 40));
                let marks: Vec<String> = several.iter().map(quoted).collect();
                return FileMark::waiting(
                    &format!("They appear more than once in {file}."),
                    &format!("The rows have {}. Keep only one.", marks.join(" and ")),
                );
            }
        };
        let waiting =
            |cause: &str, next_step: &str| Verdict::Waiting(NoMark::new(cause, next_step));
        let verdict = match &row.value {
            Value::Excused => Verdict::Excused,
            Value::Points(_) | Value::TooHigh if self.is_on_another_scale => waiting(
                &format!("Most marks in {file} are above {out_of}, so it is on another scale."),
                "Correct the marks or the scheme's `out_of`. Write a percentage as 87%.",
            ),
            Value::Points(points) => Verdict::Points(*points),
            Value::Blank => waiting(
                &format!("Their mark in {file} is blank."),
                "Fill it in. Write 0 if they earned nothing, or EX to excuse them.",
            ),
            Value::TooHigh => {
                let typed = one_line(&row.typed, 40);
                let why = format!("has the mark `{typed}`, but the most is {out_of}. Correct it");
                waiting("Their mark is out of range.", &self.problem(row, &why))
            }
            // The cells of such a row may have moved, so its comment is not used either.
            Value::Unreadable(why) => {
                return FileMark::waiting("Their mark can't be used.", &self.problem(row, why));
            }
        };
        FileMark {
            verdict,
            typed: row.typed.clone(),
            comment: row.comment.clone(),
            group: None,
            notice: None,
        }
    }

    /// Gives a group's mark to its members. That mark is in a row with the group's name, or else in
    /// the members' own rows, and all of those must agree. An excuse in a member's row is theirs alone.
    fn share(
        &self,
        group: &Group,
        members: &BTreeSet<usize>,
        marks: &mut BTreeMap<usize, FileMark>,
    ) {
        let group_rows = self.by_group.get(group.name.as_str());
        let group_mark = group_rows.map(|rows| self.mark_in(rows));
        let own_rows = |person: &usize| self.by_person.get(person).map_or(&[][..], Vec::as_slice);
        let is_in_file =
            |person: &usize| !own_rows(person).is_empty() || self.doubts.contains_key(person);
        let is_blank = |person: &usize| {
            matches!(own_rows(person), [only] if only.value == Value::Blank)
                && !self.doubts.contains_key(person)
        };
        let mut given: Vec<(String, FileMark)> = members
            .iter()
            .filter(|person| is_in_file(person) && marks[person].verdict != Verdict::Excused)
            .map(|person| (self.roster.distinct_name(*person), marks[person].clone()))
            .collect();
        let has_no_gaps = given.iter().all(|(_, mark)| mark.points().is_some());
        given.extend(group_mark.clone().map(|mark| (group.name.clone(), mark)));
        given.retain(|(_, mark)| mark.points().is_some());
        let differ = given
            .iter()
            .any(|(_, mark)| mark.points() != given[0].1.points());

        for (person, mark) in marks
            .iter_mut()
            .filter(|(person, _)| members.contains(person))
        {
            let takes_group_row = !is_in_file(person) || is_blank(person);
            if differ && mark.verdict != Verdict::Excused {
                mark.verdict = Verdict::Waiting(self.different_marks(group, &given));
            } else if let Some(shared) = group_mark.as_ref().filter(|_| takes_group_row) {
                mark.verdict = shared.verdict.clone();
                mark.typed.clone_from(&shared.typed);
            } else if let Some((name, shared)) = given.first()
                && !is_in_file(person)
                && has_no_gaps
            {
                mark.verdict = shared.verdict.clone();
                mark.typed.clone_from(&shared.typed);
                mark.notice = group.is_for_whole_term.then(|| {
                    format!(
                        "They have no row in {}, and get the mark of {name} from their group. To \
                         confirm that, give them a row. If the work was not shared, give the group \
                         `lessons` that leave this assessment out.",
                        self.name
                    )
                });
            }
            // A comment in a member's row may be about them alone, so only the group's is shared.
            if let Some(shared) = &group_mark {
                mark.comment = format!("{}\n\n{}", shared.comment, mark.comment)
                    .trim()
                    .into();
            }
            mark.group = Some(PersonKey::of_group(&group.name));
        }
    }

    fn different_marks(&self, group: &Group, given: &[(String, FileMark)]) -> NoMark {
        let describe = |(name, mark): &(String, FileMark)| format!("{name} has {}", mark.typed);
        let marks: Vec<String> = given.iter().map(describe).collect();
        let no_mark = NoMark::new(
            format!(
                "The members of `{}` have different marks in {}.",
                group.name, self.name
            ),
            "If they were marked one by one, give the group `lessons` that leave this assessment \
             out. If not, give them one mark, and override that of any member who should differ.",
        );
        no_mark.with_detail(format!("{}.", marks.join("; ")))
    }
}

impl FileMark {
    fn waiting(cause: &str, next_step: &str) -> FileMark {
        FileMark {
            verdict: Verdict::Waiting(NoMark::new(cause, next_step)),
            typed: String::new(),
            comment: String::new(),
            group: None,
            notice: None,
        }
    }

    /// Two marks that round to the same figure count as the same.
    fn points(&self) -> Option<f64> {
        match self.verdict {
            Verdict::Points(points) => Some(crate::rubric::rounded(points)),
            _ => None,
        }
    }
}
