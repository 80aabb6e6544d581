//! Chooses the pages for the ZIP of feedback that goes to each lesson's assignment.
//!
//! A student gets their page for the whole term. A group gets a page about the work that it shares,
//! because each member's page for the term has marks that the others must not see.

use super::student_page;
use super::total::MarkedLesson;
use crate::export::{Uploads, feedback};
use crate::identity::Readers;
use crate::marks::PersonalOverrides;
use crate::store::Listing;
use anyhow::Result;
use std::path::Path;

/// `pages` is the folder that has everyone's page for the term.
pub fn write_zip(uploads: &mut Uploads, marked: &MarkedLesson, pages: &Path) -> Result<()> {
    let MarkedLesson { store, marking, .. } = marked;
    let Some(lesson) = marked.lesson else {
        return Ok(());
    };
    let roster = &marking.roster;
    let personal = PersonalOverrides::read(store, roster)?;
    let page_for = |listing: &Listing, readers| match readers {
        // With no roster, one page for the term may join the work of two namesakes.
        Readers::Student(person) if roster.is_a_file => {
            let page = pages.join(student_page::file_name(roster, person));
            Ok(std::fs::read_to_string(page)?)
        }
        _ => {
            let row = store.row(&listing.id)?;
            let mark = marking.shared_mark(store, &row, &personal);
            let group = marking.group_name(store, &row.id);
            Ok(feedback::submission_page(
                &row, group, lesson, &mark, true, false,
            ))
        }
    };
    let Some(deliveries) = uploads.write_zip(store, marking, None, page_for)? else {
        return Ok(());
    };
    for (&person, entry) in &marked.marks.entries {
        let delivery = entry
            .work
            .as_ref()
            .and_then(|row_id| deliveries.get(row_id));
        let reason = match delivery {
            Some(Ok(Readers::Student(_))) if roster.is_a_file => continue,
            Some(Ok(Readers::Student(_))) => {
                "The scheme has no `roster`, so the ZIP has only their feedback on this lesson."
            }
            Some(Ok(Readers::Senders)) => {
                "The work is a group's, so the ZIP has only the group's feedback on this lesson."
            }
            Some(Err(reason)) => reason,
            None => "No submission counts for them, so the LMS has nothing to attach a page to.",
        };
        let page = student_page::file_name(roster, person);
        uploads.leave_out(marked.id(), &roster.distinct_name(person), &page, reason);
    }
    Ok(())
}
