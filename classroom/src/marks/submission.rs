//! The mark for one piece of work: which attempt counts, and how late it was.

use super::attempts::{Attempt, Attempts};
use super::late::{Arrival, Deadline, Lateness, UNDATED};
use super::mark::{EARLIER_COUNTS, Step, TWO_COMMENTS};
use super::{Basis, Mark, Marking, PersonalOverrides, Verdict, arithmetic};
use crate::rubric::rounded;
use crate::scheme::{WhichAttempt, time};
use crate::status::Flag;
use crate::store::history::{COMMENT, DAYS_LATE, SET_ASIDE};
use crate::store::{Row, Store};
use jiff::SignedDuration;

pub(super) const NOT_ALL_GRADED: &str =
    "what we graded earns nothing, and they sent other files too";
const MAY_BE_A_SLIP: &str = "`times` gave the same files an earlier time before. If that was a slip, override the days late";
/// A time this far from the deadline is from another year's file or scheme, or was misread.
const IMPLAUSIBLY_FAR: SignedDuration = SignedDuration::from_hours(300 * 24);

impl Marking {
    /// Unless the work is a group's, this is its owner's own mark.
    pub fn mark(&self, store: &Store, row: &Row, personal: &PersonalOverrides) -> Mark {
        let mut mark = match Attempts::read(store, &row.id) {
            Ok(attempts) => self.before_overrides(store, row, &attempts),
            Err(error) => Mark::waiting(store, format!("{error:#}")),
        };
        if row.history.values(COMMENT, "").len() > 1 {
            mark.notices.push(TWO_COMMENTS.into());
        }
        mark = mark.overridden(Some(&row.history), &row.work);
        mark.notices.extend(self.notice_on_old_override(row));
        if let Some(aside) = row.history.values(SET_ASIDE, &row.work).first() {
            mark.changed("Set aside", String::new(), aside, &row.work);
            mark.verdict = Verdict::Waiting("this work is set aside, and counts for nobody".into());
        }
        match self.people(&row.id)[..] {
            [only] => mark.overridden(personal.history(only), &row.work),
            _ => mark,
        }
    }

    /// Whether nothing at all shows when this work came, and no marker has said.
    pub fn is_undated(&self, store: &Store, row: &Row) -> bool {
        let arrival = self.attempt(store, row).arrival;
        let lateness = self.deadline(store, row).map(|due| due.lateness(&arrival));
        lateness == Some(Err(UNDATED.into())) && !has_days_late(row)
    }

    pub(super) fn attempt(&self, store: &Store, row: &Row) -> Attempt {
        let mut arrival = Arrival::of(store, row, self.is_from_canvas);
        let submitted = self.times.of_work.get(&row.id);
        arrival.submitted = submitted.and_then(|submitted| submitted.times.last().copied());
        Attempt::of(row, arrival)
    }

    pub(super) fn deadline<'a>(&self, store: &'a Store, row: &Row) -> Option<Deadline<'a>> {
        Some(Deadline {
            due: self.due(store, &self.people(&row.id))?,
            scheme: &store.scheme,
        })
    }

    fn before_overrides(&self, store: &Store, row: &Row, attempts: &Attempts) -> Mark {
        let present = self.attempt(store, row);
        let lateness = self.deadline(store, row).map(|deadline| {
            self.require_sound_times(row, &present, attempts, &deadline)?;
            deadline.lateness(&present.arrival)
        });
        let mut mark = arithmetic::of_attempt(store, row, &present, self.basis, lateness);
        let has_other_files = row.has(Flag::FilesSkipped) || attempts.left_out(row).is_some();
        if has_other_files && mark.uses_checks && arithmetic::gains_nothing(&present) {
            mark.verdict = Verdict::Waiting(NOT_ALL_GRADED.into());
            return mark;
        }
        if store.rules.is_in_scheme && self.basis == Basis::Scheme {
            // The sign of its age was the student's to alter, and the LMS says otherwise.
            let has_new_time = attempts
                .before(&present)
                .any(|old| old.work == present.work);
            if let Some(reason) = attempts.left_out(row).filter(|_| has_new_time) {
                mark.verdict = Verdict::Waiting(format!(
                    "`times` says that they handed in again, but their other work was left out, \
                     because {reason}. Grade it from a folder of its own with --even-if-older, or \
                     override the mark"
                ));
                return mark;
            }
            mark = self.beside_earlier_attempts(store, row, mark, &present, attempts);
            if matches!(mark.verdict, Verdict::Points(_)) {
                let notices = self.notices_on_time(store, row, &present);
                mark.notices.extend(notices);
                let notices = self.notices_on_other_work(store, row, &mark, &present, attempts);
                mark.notices.extend(notices);
            }
        }
        mark
    }

    /// The error is why `times` can't be relied on for this work.
    fn require_sound_times(
        &self,
        row: &Row,
        present: &Attempt,
        attempts: &Attempts,
        deadline: &Deadline,
    ) -> Step<()> {
        let doubt = |why: &str| Err(format!("{why}, or override the days late"));
        let Some(submitted) = self.times.of_work.get(&row.id) else {
            return match self.times.strangers.is_empty() {
                true => Ok(()),
                false => doubt("a row of `times` that fits nobody could be theirs. Correct it"),
            };
        };
        let mut days = submitted
            .times
            .iter()
            .map(|time| deadline.days_late(time.earliest));
        let first = days.next();
        let is_too_far =
            |time: &time::Period| deadline.due.duration_since(time.latest).abs() > IMPLAUSIBLY_FAR;
        if days.any(|other| Some(other) != first) && deadline.scheme.attempts.is_none() {
            doubt(
                "`times` has more than one time for this work. Keep that of the attempt which was graded",
            )
        } else if submitted.times.iter().any(is_too_far) {
            doubt("its time in `times` is over 300 days from the deadline. Correct one of them")
        } else if attempts.has_stale_time(present) {
            doubt(
                "they have handed in again, and `times` still has their earlier time. Fetch it again",
            )
        } else {
            Ok(())
        }
    }

    /// If an earlier attempt would have earned more, the scheme or a person must say which counts.
    fn beside_earlier_attempts(
        &self,
        store: &Store,
        row: &Row,
        mut mark: Mark,
        present: &Attempt,
        attempts: &Attempts,
    ) -> Mark {
        let policy = store.scheme.attempts;
        // While its lateness is unknown, an attempt is worth at most what it earned.
        let without_penalty =
            |attempt| arithmetic::of_attempt(store, row, attempt, self.basis, None);
        let Some(at_most) = mark.points().or_else(|| without_penalty(present).points()) else {
            return mark;
        };
        let mut best: Option<(f64, Option<Mark>)> = None;
        for attempt in attempts.before(present) {
            let lateness: Option<Lateness> = self
                .deadline(store, row)
                .map(|due| due.lateness(&attempt.arrival));
            let mut own = arithmetic::of_attempt(store, row, attempt, self.basis, lateness);
            if attempt.may_be_a_slip {
                own.notices.push(MAY_BE_A_SLIP.into());
            }
            let Some(points) = own.points().or_else(|| without_penalty(attempt).points()) else {
                continue;
            };
            let is_certain = own.points().is_some()
                && attempt.checks == present.checks
                && arithmetic::has_own_scores(store, row, attempt);
            if best.as_ref().is_none_or(|(most, _)| points >= *most) {
                best = Some((points, is_certain.then_some(own)));
            }
        }
        match (policy, best) {
            (Some(WhichAttempt::Latest), _) | (_, None) => mark,
            (Some(WhichAttempt::Best), Some((points, Some(mut earlier))))
                if points > at_most || points == at_most && mark.points().is_none() =>
            {
                earlier.explain(
                    EARLIER_COUNTS,
                    String::new(),
                    "it earned the best mark. The checks and the code on this page are from the latest".into(),
                );
                earlier.lines.rotate_right(1);
                earlier
            }
            (_, Some((points, _))) if points > at_most && mark.points().is_some() => {
                let remedy = match policy {
                    _ if attempts.before(present).all(|old| old.may_be_a_slip) => {
                        "The files are the same, so `times` may only have been corrected. Override the days late to say which time is right"
                    }
                    None => {
                        "Put `attempts = \"best\"` or `\"latest\"` in the scheme, or override the mark or the days late"
                    }
                    _ => "It can't be marked in full now, so override the mark",
                };
                mark.verdict = Verdict::Waiting(format!(
                    "their later attempt earns {}, and an earlier one up to {}. {remedy}",
                    rounded(at_most),
                    rounded(points)
                ));
                mark
            }
            _ => mark,
        }
    }
}

pub(super) fn has_days_late(row: &Row) -> bool {
    !row.history.values(DAYS_LATE, &row.work).is_empty()
}
