//! Reasons to ask a person about a mark that stands all the same.

use super::attempts::{Attempt, Attempts};
use super::submission::has_days_late;
use super::{Mark, Marking, arithmetic};
use crate::scheme::{WhichAttempt, time};
use crate::status::Flag;
use crate::store::history::{EXCUSED, MARK};
use crate::store::{Row, Store};
use jiff::{SignedDuration, Timestamp};

/// The ids of changes have been longer since a student's overrides were kept under their name.
const OLD_ID_LENGTH: usize = 16;
/// A student's clock may be this far ahead without anyone being asked about it.
const CLOCKS_DIFFER: SignedDuration = SignedDuration::from_hours(1);

impl Marking {
    /// An earlier kit stored one student's override and a group's in the same way.
    pub(super) fn notice_on_old_override(&self, row: &Row) -> Option<String> {
        let [sender] = self.senders(&row.id)[..] else {
            return None;
        };
        let mut given = [MARK, EXCUSED]
            .into_iter()
            .flat_map(|field| row.history.values(field, &row.work));
        let is_old = given.any(|change| change.id.len() == OLD_ID_LENGTH);
        (is_old && self.people(&row.id).len() > 1).then(|| {
            format!(
                "the group's override may have been meant for {} alone. Clear it by the group's \
                 name, and give it again to whoever should have it",
                self.roster.name(sender)
            )
        })
    }

    /// Signs that the evidence which settled the days late is out of date. They change no mark.
    pub(super) fn notices_on_time(
        &self,
        store: &Store,
        row: &Row,
        present: &Attempt,
    ) -> Vec<String> {
        let mut notices = Vec::new();
        let arrival = &present.arrival;
        let submitted = self.times.of_work.get(&row.id);
        let since_grading = self.last_graded.unwrap_or(Timestamp::MAX)..Timestamp::now();
        if arrival
            .submitted
            .is_some_and(|time| since_grading.contains(&time.earliest))
        {
            notices.push("`times` says that they handed in after the last grading. Download the work again, and grade it".into());
        }
        if submitted.is_some_and(|submitted| submitted.is_draft) {
            notices.push("Moodle has this work as a draft. If it counts, submit it for them there and fetch `times` again. If not, set it aside".into());
        }
        if !store.rules.has_late_penalty || has_days_late(row) {
            return notices;
        }
        let is_late_in_canvas = arrival.is_late_in_canvas == Some(true);
        let Some(deadline) = self.deadline(store, row) else {
            let why = "Canvas says that it was late, and the lesson has no `due`. Give it one, or override the days late";
            notices.extend(is_late_in_canvas.then(|| why.into()));
            return notices;
        };
        let Ok((days, how)) = deadline.lateness(arrival) else {
            return notices;
        };
        let packed: Option<Timestamp> = row.outcome.age.handed_in.parse().ok();
        let packed = packed.filter(|at| arrival.first_graded.is_some_and(|graded| *at <= graded));
        let packed = packed.and_then(|at| at.checked_sub(CLOCKS_DIFFER).ok());
        let is_within_usual = |time: time::Period| store.rules.due >= Some(time.latest);
        let disagreement = if is_late_in_canvas && arrival.submitted.is_some_and(is_within_usual) {
            "Canvas says that it was late"
        } else if days > 0 && submitted.is_some_and(|one| one.is_on_time_in_moodle) {
            "Moodle doesn't call it late"
        } else if packed.is_some_and(|at| deadline.days_late(at) > days) {
            "by the student's own clock it was packed later"
        } else {
            return notices;
        };
        notices.push(format!(
            "the days late are {days} ({how}), but {disagreement}. See that the LMS has the \
             scheme's deadline and that `times` is fresh, or override the days late"
        ));
        notices
    }

    /// Signs that work which we have no result for might have earned more.
    pub(super) fn notices_on_other_work(
        &self,
        store: &Store,
        row: &Row,
        mark: &Mark,
        present: &Attempt,
        attempts: &Attempts,
    ) -> Vec<String> {
        let mut others = Vec::new();
        let lost_checks = mark.uses_checks && !arithmetic::passes_all(present);
        let is_penalised = mark.has_penalty() && !has_days_late(row);
        let detail = |wanted| {
            let mut flags = row.outcome.flags.iter();
            flags
                .find(|(flag, _)| *flag == wanted)
                .map(|(_, detail)| detail)
        };
        if let Some(files) = detail(Flag::FilesSkipped).filter(|_| lost_checks) {
            others.push(format!("some of their files were not graded ({files})"));
        }
        if let Some(reason) = attempts.left_out(row) {
            others.push(format!(
                "other work of theirs was left out, because {reason}"
            ));
        }
        if let Some(claim) = detail(Flag::ClaimDisagrees)
            && mark.uses_checks
            && arithmetic::gains_nothing(present)
        {
            others.push(format!(
                "their code earns nothing, and may not be what they meant to send ({claim})"
            ));
        }
        let knows_earlier = attempts.before(present).next().is_some();
        if store.scheme.attempts != Some(WhichAttempt::Latest) && !knows_earlier {
            let times = self
                .times
                .of_work
                .get(&row.id)
                .map_or(0, |one| one.times.len());
            let came_before = row.student.was_on_time_in_canvas && row.has(Flag::Late) || times > 1;
            if let Some(which) =
                detail(Flag::SeveralAttempts).filter(|_| lost_checks || is_penalised)
            {
                others.push(format!("they sent more than one attempt, and {which}"));
            } else if is_penalised && came_before
                || row.has(Flag::Resubmitted) && (lost_checks || is_penalised)
            {
                others.push("they made an earlier attempt, which we have no mark for".into());
            }
        }
        let with_remedy = |what| {
            format!(
                "{what}. Look at that work, and then override the mark, to change it or to confirm it"
            )
        };
        others.into_iter().map(with_remedy).collect()
    }
}
