//! Decides who would read a file that the LMS attaches to a submission.
//!
//! The LMS gives such a file to the account that handed the work in. If the assignment is for
//! groups, it gives the file to the whole group. So a page with one student's own marks may go only
//! to a submission that is plainly theirs alone.

use super::owners::Owners;
use super::roster::{Roster, known_as};
use super::student::{Listing, Student};
use crate::lms::cells::letters;
use crate::scheme::Scheme;
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq)]
pub enum Readers {
    /// This person on the roster, and nobody else.
    Student(usize),
    /// Whoever handed the work in, who may be a group. They may read only about that work.
    Senders,
}

/// Finds the readers of each submission of one lesson.
pub struct ReaderFinder<'a> {
    scheme: &'a Scheme,
    lesson: &'a String,
    roster: &'a Roster,
    owners: &'a Owners,
    /// Moodle's grading worksheet for the lesson, if we have it.
    worksheet: Option<&'a Roster>,
    /// The ids of the rows that have each of Canvas's files.
    rows_by_upload: HashMap<u64, Vec<&'a String>>,
}

impl<'a> ReaderFinder<'a> {
    pub fn new(
        scheme: &'a Scheme,
        lesson: &'a String,
        roster: &'a Roster,
        owners: &'a Owners,
        worksheet: Option<&'a Roster>,
        class: &'a [Listing],
    ) -> Self {
        let mut rows_by_upload: HashMap<u64, Vec<&String>> = HashMap::new();
        for listing in class {
            for upload in &listing.student.uploads {
                rows_by_upload.entry(*upload).or_default().push(&listing.id);
            }
        }
        ReaderFinder {
            scheme,
            lesson,
            roster,
            owners,
            worksheet,
            rows_by_upload,
        }
    }

    /// The error says, in full sentences, why no page should go to this submission.
    pub fn find(&self, listing: &Listing) -> Result<Readers, &'static str> {
        let student = &listing.student;
        if self.owners.is_set_aside(&listing.id) {
            return Err("The submission is set aside.");
        }
        if self.owners.unmatched(&listing.id).is_some() && self.scheme.rules(self.lesson).is_some()
        {
            return Err("The submission is not matched to a student.");
        }
        let owners = self.owners.people(&listing.id);
        self.require_file_of_owners_alone(listing, &owners)?;
        self.require_safe_moodle_number(student)?;
        let is_from_an_owner = owners
            .iter()
            .any(|&owner| self.is_account_of(owner, student));
        let is_from_group = self.is_named_for_group(student);
        match owners[..] {
            [] => Ok(Readers::Senders),
            [owner] if is_from_an_owner && !is_from_group => Ok(Readers::Student(owner)),
            _ if is_from_an_owner => Ok(Readers::Senders),
            // [known_as] may give a group's work to one member, whose own mark is then on its page.
            _ if is_from_group && known_as(self.scheme, student).is_none() => Ok(Readers::Senders),
            _ => Err(
                "The download doesn't show that the work came from this student's own account. \
                 The LMS might give the page to somebody else, or to a group that the scheme lacks.",
            ),
        }
    }

    /// If a Canvas group's members are graded one by one, the download has the group's file under
    /// each member's name. A page that is sent back for one of them still goes to them all.
    fn require_file_of_owners_alone(
        &self,
        listing: &Listing,
        owners: &[usize],
    ) -> Result<(), &'static str> {
        let is_from_an_owner = |row_id: &&String| {
            let senders = self.owners.senders(row_id);
            !senders.is_empty() && senders.iter().all(|sender| owners.contains(sender))
        };
        let uploads = listing.student.uploads.iter();
        let rows = uploads.flat_map(|upload| &self.rows_by_upload[upload]);
        if rows
            .filter(|row_id| ***row_id != listing.id)
            .all(is_from_an_owner)
        {
            return Ok(());
        }
        Err("Canvas has the same file for other students, so it would give them all this page.")
    }

    /// Moodle puts a group's number in a download where it otherwise puts a participant's. Some of
    /// its versions read that number back as a participant's, and give that person the group's page.
    fn require_safe_moodle_number(&self, student: &Student) -> Result<(), &'static str> {
        let Some(number) = &student.moodle_id else {
            return Ok(());
        };
        match self.worksheet {
            None if self.is_named_for_group(student) => Err(
                "Some versions of Moodle take a group's number for a participant's. To rule that \
                 out, give the assignment's grading worksheet as the lesson's `times`, or to \
                 `classroom export --gradebook`.",
            ),
            None => Ok(()),
            Some(worksheet) => match worksheet.match_student(student) {
                Ok(rows) if worksheet.people_with_id(number).is_subset(&rows) => Ok(()),
                Ok(_) => Err(
                    "The group's number is also another participant's, and some versions of Moodle \
                     would give that person the page.",
                ),
                Err(_) => {
                    Err("Moodle's worksheet has nobody with the submission's name and number.")
                }
            },
        }
    }

    fn is_named_for_group(&self, student: &Student) -> bool {
        // Canvas writes a group's name in lower case, and with no spaces.
        let is_in_scheme = self.scheme.groups.iter().any(|group| {
            group.lessons.contains(self.lesson) && letters(&group.name) == letters(&student.name)
        });
        let in_moodle = self
            .worksheet
            .and_then(|sheet| sheet.match_group(&student.name));
        is_in_scheme || in_moodle.is_some()
    }

    /// Whether the LMS named the submission for this very person. A mark needs less, because a
    /// lecturer may count work for a student who didn't send it.
    fn is_account_of(&self, person: usize, student: &Student) -> bool {
        let roster = self.roster;
        let is_called_so = |name: &String| roster.people_called(name).contains(&person);
        if let (Some(id), Some(own)) = (&student.canvas_id, roster.canvas_id(person)) {
            // A group's file has one member's id, so the name must agree too.
            return id == own && is_called_so(&student.name);
        }
        let is_known_by_number = student.moodle_id.as_ref().is_some_and(|number| {
            self.scheme.known_as.contains_key(number)
                || (roster.book.worksheet().is_some() && known_as(self.scheme, student).is_none())
        });
        // While Moodle hides names, it calls everyone Participant.
        let name_agrees =
            is_called_so(&student.name) || (is_known_by_number && student.name == "Participant");
        let has_namesake = roster.people_called(&student.name).len() > 1;
        name_agrees && (is_known_by_number || !has_namesake)
    }
}
