//! Finds reasons to ask a person to confirm a mark. A notice goes on the to-do list, but the mark
//! stands.

use super::late::Deadline;
use super::submission::{Submission, has_days_late_override};
use super::{Mark, Marking};
use crate::scheme::WhichAttempt;
use crate::scheme::time::Period;
use crate::status::Flag;
use crate::store::Row;
use crate::store::history::{EXCUSED, MARK};
use jiff::{SignedDuration, Timestamp};

/// The length of a change's id in the earlier kit that `notice_on_old_override` is about.
const OLD_ID_LENGTH: usize = 16;
/// A student's clock may be this far ahead without anyone being asked about it.
const CLOCK_TOLERANCE: SignedDuration = SignedDuration::from_hours(1);

impl Marking {
    /// An earlier kit stored every override under the submission. So if the student has since been
    /// put in a group, we can't tell whether the override was meant for the whole group.
    pub(super) fn notice_on_old_override(&self, row: &Row) -> Option<String> {
        let [sender] = self.owners.senders(&row.id)[..] else {
            return None;
        };
        let has_old_override = [MARK, EXCUSED]
            .into_iter()
            .flat_map(|field| row.history.values(field, &row.work))
            .any(|change| change.id.len() == OLD_ID_LENGTH);
        let is_shared = self.owners.people(&row.id).len() > 1;
        (has_old_override && is_shared).then(|| {
            format!(
                "The group's override may have been meant for {} alone. Clear it under the group's \
                 name, and give it again to whoever should have it.",
                self.roster.name(sender)
            )
        })
    }
}

impl Submission<'_> {
    /// Looks for signs that the download, the times file or the deadline is out of date.
    pub fn notices_on_time(&self) -> Vec<String> {
        let mut notices = Vec::new();
        let arrival = &self.present.arrival;
        if let (Some(time), Some(graded)) = (arrival.submitted, self.marking.last_graded)
            && (graded..Timestamp::now()).contains(&time.earliest)
        {
            let notice = "The times file says that the student handed in after you last graded. \
                Download the work again, and grade it.";
            notices.push(notice.into());
        }
        let record = self.marking.times.by_submission.get(&self.row.id);
        if record.is_some_and(|record| record.is_draft) {
            let notice = "Moodle has this work as a draft. If it should count, submit it for the \
                student in Moodle, and fetch the times file again. If not, set it aside.";
            notices.push(notice.into());
        }
        if !self.store.rules.has_late_penalty || has_days_late_override(self.row) {
            return notices;
        }
        if let Some(deadline) = &self.deadline {
            notices.extend(self.notice_on_days_late(deadline));
        } else if arrival.is_late_in_canvas == Some(true) {
            let notice = "Canvas says that this work was late, but the lesson has no `due` in the \
                scheme, so there is no penalty. Add the deadline, or override the days late.";
            notices.push(notice.into());
        }
        notices
    }

    /// Looks for weaker evidence that disagrees with the evidence which decided the days late.
    fn notice_on_days_late(&self, deadline: &Deadline) -> Option<String> {
        let arrival = &self.present.arrival;
        let late = deadline.lateness(arrival).ok()?;
        let record = self.marking.times.by_submission.get(&self.row.id);
        let needs_no_extension = |time: Period| self.store.rules.due >= Some(time.latest);
        let is_later = |packed: Timestamp| deadline.days_late(packed) > late.days;
        let disagreement = if arrival.is_late_in_canvas == Some(true)
            && arrival.submitted.is_some_and(needs_no_extension)
        {
            "Canvas says that the work was late"
        } else if late.days > 0 && record.is_some_and(|record| record.is_on_time_in_moodle) {
            "Moodle doesn't call the work late"
        } else if self.packed_at().is_some_and(is_later) {
            "the student's own clock says that the work was packed later"
        } else {
            return None;
        };
        Some(format!(
            "The days late are {}, but {disagreement}. {} Check that the LMS has the scheme's \
             deadline and that the times file is up to date, or override the days late.",
            late.days, late.evidence
        ))
    }

    /// The earliest that the hand-in can have been packed, by the student's clock. A clock that
    /// puts this after our grading is plainly wrong, and is ignored.
    fn packed_at(&self) -> Option<Timestamp> {
        let packed: Timestamp = self.row.outcome.age.handed_in.parse().ok()?;
        if packed > self.present.arrival.first_graded? {
            return None;
        }
        packed.checked_sub(CLOCK_TOLERANCE).ok()
    }

    /// Looks for signs that some work which we didn't grade might have earned more than `mark`.
    pub fn notices_on_other_work(&self, mark: &Mark) -> Vec<String> {
        let mut signs = Vec::new();
        let lost_checks = mark.uses_checks && self.present.fails_a_check();
        let is_penalised = mark.has_penalty() && !has_days_late_override(self.row);
        if lost_checks && let Some(files) = self.flag_detail(Flag::FilesSkipped) {
            signs.push(format!(
                "Some of the student's files were not graded: {files}."
            ));
        }
        if lost_checks && let Some(files) = self.flag_detail(Flag::FileNotSent) {
            signs.push(format!(
                "The student did not send {files}, which the lesson has them edit."
            ));
        }
        if let Some(reason) = self.attempts.left_out(self.row) {
            signs.push(format!(
                "Other work from this student was left out, because {reason}."
            ));
        }
        if let Some(claim) = self.flag_detail(Flag::ClaimDisagrees)
            && mark.uses_checks
            && self.present.earns_nothing()
        {
            signs.push(format!(
                "The student's code earns nothing, and may not be what they meant to send: {claim}."
            ));
        }
        signs.extend(self.sign_of_unrecorded_attempt(lost_checks, is_penalised));
        let next_step = "Look at that work. Then override the mark, to change it or to confirm it.";
        signs
            .iter()
            .map(|sign| format!("{sign} {next_step}"))
            .collect()
    }

    /// Looks for an earlier attempt that is not on record, and so can't be compared with this one.
    fn sign_of_unrecorded_attempt(&self, lost_checks: bool, is_penalised: bool) -> Option<String> {
        let row = self.row;
        let has_recorded_attempt = self.attempts.before(&self.present).next().is_some();
        if self.store.scheme.attempts == Some(WhichAttempt::Latest)
            || has_recorded_attempt
            || !(lost_checks || is_penalised)
        {
            return None;
        }
        if let Some(which) = self.flag_detail(Flag::SeveralAttempts) {
            return Some(format!(
                "The student sent more than one attempt, and {which}."
            ));
        }
        let record = self.marking.times.by_submission.get(&row.id);
        let lms_shows_earlier_upload = (row.student.was_on_time_in_canvas && row.has(Flag::Late))
            || record.is_some_and(|record| record.times.len() > 1);
        let made_one = row.has(Flag::Resubmitted) || (is_penalised && lms_shows_earlier_upload);
        made_one.then(|| "The student made an earlier attempt, which we have no mark for.".into())
    }
}
