//! Lists who gets a sheet, and says why the others get none. Each member of a group gets their own.

use crate::identity::distinct_names;
use crate::marks::{Marking, Verdict};
use crate::store::{Row, Store};
use anyhow::Result;
use grader::text::checksum;

const NOT_MATCHED: &str = "This submission counts for nobody yet, so check whose it is. \
    `classroom gradebook` says how to match it.";

pub struct Class {
    /// These are in order of the submissions' names.
    pub students: Vec<Student>,
    /// The name of each student who has nothing to be asked about, with the reason.
    pub left_out: Vec<(String, String)>,
}

pub struct Student {
    /// A namesake's has their id after it.
    pub name: String,
    /// A digest that is theirs alone, even in a group.
    pub key: String,
    /// It decides their questions.
    pub seed: u64,
    pub row_id: String,
    /// Rows are numbered in the order in which they were first graded.
    pub seat: u32,
    /// The digest of their latest graded files, and the download that those came in.
    pub work: String,
    pub download: String,
    /// The digest of an earlier attempt, if their mark is for that one.
    pub earlier_work: Option<String>,
    /// The exercises whose checks they all passed.
    pub passed: Vec<String>,
    pub synthetic: bool,
    /// Something that the marker should know before they use the sheet.
    pub note: Option<String>,
}

impl Class {
    pub fn read(store: &Store, seed: u64) -> Result<Class> {
        let listings = store.listings()?;
        let marking = Marking::read(store, &listings)?;
        let entries = marking.draft_sheet(store, &listings)?.entries;
        let names = distinct_names(&listings, &marking.roster);
        let mut class = Class {
            students: Vec::new(),
            left_out: Vec::new(),
        };
        for listing in &listings {
            if marking.owners.is_set_aside(&listing.id) {
                continue;
            }
            let row = store.row(&listing.id)?;
            let student =
                |name: &str, member: &str| Student::new(&row, listing.seat, name, member, seed);
            let people = marking.owners.people(&row.id);
            if people.is_empty() {
                let mut unmatched = student(&names[&row.id], "");
                unmatched.note = Some(NOT_MATCHED.into());
                class.add(&row, unmatched);
            }
            for person in &people {
                let entry = &entries[person];
                let mut own = match people.len() {
                    1 => student(&entry.name, ""),
                    _ => student(&entry.name, &marking.roster.distinct_name(*person)),
                };
                own.earlier_work.clone_from(&entry.mark.earlier_work);
                match entry.mark.verdict {
                    Verdict::Excused => class.left_out.push((own.name, "excused".into())),
                    _ => class.add(&row, own),
                }
            }
        }
        for entry in entries.into_values().filter(|entry| entry.work.is_none()) {
            let why = match entry.mark.verdict {
                Verdict::Excused => "excused",
                // Each of those submissions has a sheet under its own name.
                _ if entry.mark.is_for_several_submissions() => continue,
                _ if entry.mark.is_for_work_set_aside() => "their work is set aside",
                _ => "no submission",
            };
            class.left_out.push((entry.name, why.into()));
        }
        Ok(class)
    }

    fn add(&mut self, row: &Row, student: Student) {
        if row.outcome.report.is_some() || student.earlier_work.is_some() {
            self.students.push(student);
        } else {
            let why = row.outcome.status.label();
            self.left_out.push((student.name, why.into()));
        }
    }
}

impl Student {
    /// `member` tells the members of a group apart, and is empty for one who worked alone.
    fn new(row: &Row, seat: u32, name: &str, member: &str, seed: u64) -> Student {
        let key = checksum(format!("{} {member}", row.id));
        let digest = checksum(format!("{key} {seed}"));
        let checks = row.outcome.report.iter().flat_map(|report| {
            let exercises = report.checks.iter().map(|check| &check.exercise);
            exercises.filter(|name| matches!(report.score(name), (passed, all) if passed == all))
        });
        Student {
            name: name.into(),
            seed: u64::from_str_radix(&digest[..16], 16).expect("a checksum is hexadecimal"),
            key,
            row_id: row.id.clone(),
            seat,
            work: row.work.clone(),
            download: row.outcome.download.clone(),
            earlier_work: None,
            passed: checks.cloned().collect(),
            synthetic: row.outcome.evidence.synthetic,
            note: None,
        }
    }
}
