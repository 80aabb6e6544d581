//! Gives one submission its mark. This decides whether its hand-in time can be trusted and which
//! of its attempts counts, and then applies any override.

use super::arithmetic::{has_own_scores, mark_attempt};
use super::attempts::{Attempt, Attempts};
use super::late::{Arrival, Deadline, UNDATED};
use super::mark::{EARLIER_ATTEMPT_COUNTS, TWO_COMMENTS};
use super::{Basis, Mark, Marking, NoMark, PersonalOverrides, Verdict};
use crate::rubric::rounded;
use crate::scheme::WhichAttempt;
use crate::scheme::time::Period;
use crate::status::Flag;
use crate::store::history::{COMMENT, DAYS_LATE, SET_ASIDE};
use crate::store::{Row, Store};
use jiff::SignedDuration;

/// A hand-in time this far from the deadline was misread, or is from another year.
const IMPLAUSIBLY_FAR: SignedDuration = SignedDuration::from_hours(300 * 24);

/// A submission, with its present attempt and the record of all its attempts.
pub(super) struct Submission<'a> {
    pub marking: &'a Marking,
    pub store: &'a Store,
    pub row: &'a Row,
    pub present: Attempt,
    pub attempts: Attempts,
    /// This is `None` if the lesson has no deadline.
    pub deadline: Option<Deadline<'a>>,
}

/// What one of a submission's earlier attempts would earn.
struct EarlierAttempt {
    /// If its days late are unknown, this is what it earns with no penalty.
    points: f64,
    /// This is `None` unless the attempt can be marked in full, and so may count.
    mark: Option<Mark>,
}

impl Marking {
    /// The mark for the submission in `row`. If it counts for one person, this includes that
    /// person's own overrides. For a group, the caller applies each member's.
    pub fn mark(&self, store: &Store, row: &Row, personal: &PersonalOverrides) -> Mark {
        let mut mark = match Attempts::read(store, &row.id) {
            Ok(attempts) => {
                let submission = Submission {
                    marking: self,
                    store,
                    row,
                    present: self.present_attempt(store, row),
                    attempts,
                    deadline: self.deadline(store, row),
                };
                submission.mark_before_overrides()
            }
            Err(error) => {
                let no_mark = NoMark::new(
                    format!("The record of this student's attempts can't be read: {error:#}."),
                    "Use the kit that last graded this class, or override the mark.",
                );
                Mark::new(store, Verdict::Waiting(no_mark))
            }
        };
        if row.history.values(COMMENT, "").len() > 1 {
            mark.notices.push(TWO_COMMENTS.into());
        }
        mark = mark.overridden(Some(&row.history), &row.work);
        mark.notices.extend(self.notice_on_old_override(row));
        if let Some(change) = row.history.values(SET_ASIDE, &row.work).first() {
            mark.add_override("Set aside", String::new(), change, &row.work);
            mark.verdict = Verdict::Waiting(NoMark::new(
                "This submission is set aside, so it counts for nobody.",
                "To make it count, remove that override, on the scoring page or with \
                 `classroom override --clear --set-aside`.",
            ));
        }
        match self.owners.people(&row.id)[..] {
            [owner] => mark.overridden(personal.history(owner), &row.work),
            _ => mark,
        }
    }

    /// Whether nothing at all shows when this submission came, and no marker has set its days late.
    pub fn is_undated(&self, store: &Store, row: &Row) -> bool {
        self.why_days_late_are_unknown(store, row)
            .is_some_and(|no_mark| no_mark.cause == UNDATED)
    }

    /// Returns `None` if the evidence or a marker gives the days late.
    pub fn why_days_late_are_unknown(&self, store: &Store, row: &Row) -> Option<NoMark> {
        let lateness = self
            .deadline(store, row)?
            .lateness(&self.present_attempt(store, row).arrival);
        lateness.err().filter(|_| !has_days_late_override(row))
    }

    /// The attempt whose files were graded last, with its latest time in the times file.
    pub(super) fn present_attempt(&self, store: &Store, row: &Row) -> Attempt {
        let mut arrival = Arrival::from_download(store, row, self.is_from_canvas);
        if let Some(record) = self.times.by_submission.get(&row.id) {
            arrival.submitted = record.times.last().copied();
        }
        Attempt::new(row, arrival)
    }

    fn deadline<'a>(&self, store: &'a Store, row: &Row) -> Option<Deadline<'a>> {
        let due = self.due(store, &self.owners.people(&row.id))?;
        Some(Deadline { due, store })
    }
}

impl Submission<'_> {
    fn mark_before_overrides(&self) -> Mark {
        let basis = self.marking.basis;
        let lateness = self.deadline.as_ref().map(|deadline| {
            self.require_trustworthy_time(deadline)?;
            deadline.lateness(&self.present.arrival)
        });
        let mut mark = mark_attempt(self.store, self.row, &self.present, basis, lateness);
        if let Err(no_mark) = self.require_no_ungraded_answer(&mark) {
            mark.verdict = Verdict::Waiting(no_mark);
            return mark;
        }
        if !self.store.rules.is_in_scheme || basis != Basis::Scheme {
            return mark;
        }
        if let Err(no_mark) = self.require_latest_files_graded() {
            mark.verdict = Verdict::Waiting(no_mark);
            return mark;
        }
        let mut mark = self.choose_attempt(mark);
        if mark.points().is_some() {
            let notices = [self.notices_on_time(), self.notices_on_other_work(&mark)];
            mark.notices.extend(notices.concat());
        }
        mark
    }

    /// Fails if what the times file says about this submission can't be relied on.
    fn require_trustworthy_time(&self, deadline: &Deadline) -> Result<(), NoMark> {
        let refuse = |cause: &str, remedy: &str| {
            let next_step = format!("{remedy}, or override the days late.");
            Err(NoMark::new(cause, next_step))
        };
        let times = &self.marking.times;
        let Some(record) = times.by_submission.get(&self.row.id) else {
            if times.unmatched_names.is_empty() {
                return Ok(());
            }
            return refuse(
                "The times file has no row for this student, but it has a row that fits nobody.",
                "Correct the name in that row",
            );
        };
        let days_late = |time: &Period| deadline.days_late(time.earliest);
        let is_too_far =
            |time: &Period| deadline.due.duration_since(time.latest).abs() > IMPLAUSIBLY_FAR;
        // The times are in order, so the first and the last differ if any two do.
        let rows_disagree =
            record.times.first().map(days_late) != record.times.last().map(days_late);
        if rows_disagree && self.store.scheme.attempts.is_none() {
            refuse(
                "The times file has more than one row for this work, and they give different days late.",
                "Keep only the row of the attempt that you graded",
            )
        } else if record.times.iter().any(is_too_far) {
            refuse(
                "The times file dates this work more than 300 days from its deadline.",
                "Correct the time or the deadline",
            )
        } else if self.attempts.has_stale_time(&self.present) {
            refuse(
                "The student has handed in new files, but the times file still has their earlier time.",
                "Fetch the times file again",
            )
        } else {
            Ok(())
        }
    }

    /// Fails if the graded code earns nothing, and the real answer may be in a file that we skipped.
    fn require_no_ungraded_answer(&self, mark: &Mark) -> Result<(), NoMark> {
        if !mark.uses_checks || !self.present.earns_nothing() {
            return Ok(());
        }
        let detail = match self.flag_detail(Flag::FilesSkipped) {
            Some(files) => format!("These were skipped: {files}."),
            None if self.attempts.left_out(self.row).is_some() => {
                "They are in a download that `classroom grade` left out.".into()
            }
            None => return Ok(()),
        };
        let no_mark = NoMark::new(
            "The graded code earns nothing, but the student also sent files that were not graded.",
            "Look at those files, and override the mark.",
        );
        Err(no_mark.with_detail(detail))
    }

    /// Grading may leave files out as older, on evidence such as the student's own clock. This
    /// fails if the LMS then shows a new upload, since those files may be the newer ones after all.
    fn require_latest_files_graded(&self) -> Result<(), NoMark> {
        let mut earlier = self.attempts.before(&self.present);
        let has_new_time = earlier.any(|old| old.work == self.present.work);
        match self.attempts.left_out(self.row) {
            Some(reason) if has_new_time => Err(NoMark::new(
                format!(
                    "The times file says that the student handed in again, but their other files \
                     were not graded, because {reason}."
                ),
                "Put those files in a folder of their own and grade it with --even-if-older, or \
                 override the mark.",
            )),
            _ => Ok(()),
        }
    }

    /// Takes the present attempt's mark, and returns the mark that counts. If an earlier attempt
    /// would earn more, the scheme's `attempts` key or a person must choose between them.
    fn choose_attempt(&self, mut mark: Mark) -> Mark {
        let policy = self.store.scheme.attempts;
        if policy == Some(WhichAttempt::Latest) {
            return mark;
        }
        let Some(present_points) = self.points_at_most(&mark, &self.present) else {
            return mark;
        };
        let Some(best) = self.best_earlier_attempt() else {
            return mark;
        };
        let has_mark = mark.points().is_some();
        let earns_more = best.points > present_points;
        // If the present attempt's days late are unknown, it can't do better than a tie.
        let cannot_be_beaten = best.points == present_points && !has_mark;
        if let Some(mut earlier) = best.mark
            && policy == Some(WhichAttempt::Best)
            && (earns_more || cannot_be_beaten)
        {
            let latest = match mark.points() {
                Some(points) => format!(" The latest attempt would earn {}.", rounded(points)),
                None => String::new(),
            };
            let explanation = format!(
                "It earns the best mark, and this table is about it.{latest} The checks, the \
                 rubric's scores and the code elsewhere on this page are those of the latest attempt."
            );
            earlier.add_detail(EARLIER_ATTEMPT_COUNTS, String::new(), explanation);
            earlier.lines.rotate_right(1);
            return earlier;
        }
        if earns_more && has_mark {
            mark.verdict = Verdict::Waiting(NoMark::new(
                format!(
                    "The latest attempt earns {}, but an earlier attempt earns up to {}.",
                    rounded(present_points),
                    rounded(best.points)
                ),
                self.how_to_choose_attempt(),
            ));
        }
        mark
    }

    fn how_to_choose_attempt(&self) -> String {
        let mut advice = String::new();
        let mut earlier = self.attempts.before(&self.present);
        if earlier.all(|old| self.attempts.may_have_wrong_time(old, &self.present)) {
            advice += "The files are the same, so their time may only have been corrected. If it \
                was, override the days late. ";
        }
        advice += match self.store.scheme.attempts {
            None => {
                "To choose between attempts, put `attempts = \"best\"` or `\"latest\"` in the \
                 scheme, or override the mark or the days late."
            }
            Some(_) => {
                "The earlier attempt was never scored, can't be dated, or was graded with other \
                 checks. Look at both attempts, and override the mark."
            }
        };
        advice
    }

    /// Of two earlier attempts that earn the same, this returns the later.
    fn best_earlier_attempt(&self) -> Option<EarlierAttempt> {
        self.attempts
            .before(&self.present)
            .filter_map(|attempt| self.earlier_attempt(attempt))
            .max_by(|one, other| one.points.total_cmp(&other.points))
    }

    fn earlier_attempt(&self, attempt: &Attempt) -> Option<EarlierAttempt> {
        let deadline = self.deadline.as_ref();
        let lateness = deadline.map(|deadline| deadline.lateness(&attempt.arrival));
        let mut mark = mark_attempt(self.store, self.row, attempt, self.marking.basis, lateness);
        if self.attempts.may_have_wrong_time(attempt, &self.present) {
            let notice = "The times file used to give these same files an earlier time, and the \
                mark uses that one. If the earlier time was a mistake, override the days late.";
            mark.notices.push(notice.into());
        }
        mark.earlier_work = Some(attempt.work.clone()).filter(|work| *work != self.present.work);
        let is_marked_in_full = mark.points().is_some()
            && attempt.checks == self.present.checks
            && has_own_scores(self.store, self.row, attempt);
        Some(EarlierAttempt {
            points: self.points_at_most(&mark, attempt)?,
            mark: is_marked_in_full.then_some(mark),
        })
    }

    /// The points of an attempt's `mark`. If it has none because the days late are unknown, this is
    /// what the attempt earns with no penalty.
    fn points_at_most(&self, mark: &Mark, attempt: &Attempt) -> Option<f64> {
        let basis = self.marking.basis;
        let without_penalty = || mark_attempt(self.store, self.row, attempt, basis, None).points();
        mark.points().or_else(without_penalty)
    }

    /// The text that grading stored with this flag, if the submission has the flag.
    pub fn flag_detail(&self, wanted: Flag) -> Option<&String> {
        let mut flags = self.row.outcome.flags.iter();
        let (_, detail) = flags.find(|(flag, _)| *flag == wanted)?;
        Some(detail)
    }
}

pub(super) fn has_days_late_override(row: &Row) -> bool {
    !row.history.values(DAYS_LATE, &row.work).is_empty()
}
