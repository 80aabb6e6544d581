//! Adds to a line of the to-do list whatever a person needs in order to act on it.

use super::submission::NOT_ALL_GRADED;
use super::{Mark, UNDATED, UNSCORED, Verdict};
use crate::identity::Roster;
use crate::identity::Student;
use crate::status::Flag;
use crate::store::{Row, Store};

/// Why there is no mark yet, and the next step. Unlike the mark's own words, this may quote the
/// names of files, which the scoring page has to be able to hide.
pub fn for_mark(store: &Store, row: Option<&Row>, mark: &Mark) -> Option<String> {
    let Verdict::Waiting(why) = &mark.verdict else {
        return None;
    };
    let Some(Row { outcome, .. }) = row else {
        return Some(why.clone());
    };
    let folder = store.folder.display();
    let skipped = outcome
        .flags
        .iter()
        .find(|(flag, _)| *flag == Flag::FilesSkipped);
    Some(match (why.as_str(), skipped) {
        (UNSCORED, _) => format!("{why}. Run `classroom score {folder}`"),
        (UNDATED, _) => format!(
            "{why}. Give the lesson its `times`, or settle all such work with \
             `classroom override {folder} --undated --days-late 0 --reason WHY`"
        ),
        (NOT_ALL_GRADED, Some((_, files))) => {
            format!("{why} ({files}). Look at them, and override the mark")
        }
        (NOT_ALL_GRADED, None) => {
            format!(
                "{why} (in a download that `classroom grade` left out). Look at them, and override the mark"
            )
        }
        _ if why == outcome.status.label() => format!(
            "{why} ({}). Grade it again once it can be graded, or override the mark",
            outcome.reason
        ),
        // The longer reasons end with a next step of their own.
        _ if why.contains(". ") => why.clone(),
        _ => format!("{why}. Settle it on the page of `classroom score {folder}`"),
    })
}

pub fn for_unmatched(store: &Store, roster: &Roster, student: &Student, why: &str) -> String {
    // These two reasons end with a remedy of their own.
    let is_explained = student.is_anonymous() || why.starts_with("group `");
    if !store.rules.is_in_scheme || is_explained {
        return why.into();
    }
    let key = student.lms_id().unwrap_or(&student.name);
    let mut advice = format!(
        "{why}. To say whose it is, add `{key:?} = \"THEIR LOGIN OR EMAIL ADDRESS\"` under [known_as]"
    );
    let namesakes = roster.namesakes(&student.name);
    if namesakes.len() > 1 {
        advice += &format!(". The roster has {}", namesakes.join(" and "));
        if student.moodle_id.is_some() {
            advice += &format!(", and Moodle's worksheet shows which is Participant {key}");
        }
    }
    advice
}

pub fn for_undeclared_group(student: &Student) -> String {
    let name = &student.name;
    format!(
        "the work called `{name}` may be a group's. Name its members in a [[group]]. If it is one \
         student's, add `{name:?} = {:?}` under [known_as]",
        student.lms_id().unwrap_or_default()
    )
}
