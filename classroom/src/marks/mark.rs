//! One student's mark for one lesson, with its working: the table of steps that led to it.

use super::NoMark;
use crate::rubric::rounded;
use crate::store::Store;
use crate::store::history::{Change, EXCUSED, History, MARK};

// These are the labels of the lines that other code looks for in a working.
pub(super) const LATE_PENALTY: &str = "Late penalty";
pub(super) const EARLIER_ATTEMPT_COUNTS: &str = "An earlier attempt counts";
pub(super) const NOTHING_HANDED_IN: &str = "Nothing was handed in";
pub(super) const WORK_SET_ASIDE: &str = "The work was set aside";

// These are the causes of a missing mark that other code looks for.
pub(super) const ONLY_WORK_SET_ASIDE: &str = "This student's only submission is set aside.";
pub(super) const SEVERAL_SUBMISSIONS: &str =
    "More than one submission would count for this student.";

pub(super) const TWO_COMMENTS: &str = "Two markers wrote different comments, and the student will \
    see both. Choose one, or keep both, on the scoring page.";

#[derive(Clone, PartialEq)]
pub enum Verdict {
    /// The figure may not be rounded yet, so that scaling it for an LMS rounds only once.
    Points(f64),
    Excused,
    /// There is no mark until a person acts. This is never treated as 0.
    Waiting(NoMark),
}

/// One line of the working.
#[derive(Clone)]
pub struct Line {
    pub label: String,
    /// For example `8.77 of 14` or `−4`. It may be empty.
    pub figure: String,
    /// Whether the figure is added into the mark. If not, this line is a detail of another.
    pub is_added: bool,
    pub explanation: String,
    /// If the line is an override, this is its author and reason. Students are not shown it.
    pub private: String,
}

#[derive(Clone)]
pub struct Mark {
    pub verdict: Verdict,
    pub out_of: f64,
    pub lines: Vec<Line>,
    /// Whether the results of the checks went into the mark.
    pub uses_checks: bool,
    /// The digest of the files that the mark is for, if they are not the latest that were graded.
    pub earlier_work: Option<String>,
    /// Things that a person should confirm. They don't change the mark.
    pub notices: Vec<String>,
    /// Whether the mark is an assessment's, and so comes from a file and not from a submission.
    pub(super) is_from_file: bool,
}

impl Mark {
    /// A mark with no working yet.
    pub(super) fn new(store: &Store, verdict: Verdict) -> Mark {
        Mark {
            verdict,
            out_of: store.rules.out_of,
            lines: Vec::new(),
            uses_checks: false,
            earlier_work: None,
            notices: Vec::new(),
            is_from_file: store.rules.assessment.is_some(),
        }
    }

    pub fn points(&self) -> Option<f64> {
        match self.verdict {
            Verdict::Points(points) => Some(points),
            _ => None,
        }
    }

    /// Why there is no mark yet, if that is so.
    pub fn no_mark(&self) -> Option<&NoMark> {
        match &self.verdict {
            Verdict::Waiting(no_mark) => Some(no_mark),
            _ => None,
        }
    }

    /// The mark in a few words, which a student may be shown.
    pub fn summary(&self) -> String {
        match self.verdict {
            Verdict::Points(points) => out_of(points, self.out_of),
            Verdict::Excused => "excused".into(),
            Verdict::Waiting(_) => "no mark yet".into(),
        }
    }

    /// The mark as a cell of a CSV file, where a blank means that there is none yet.
    pub fn cell(&self) -> String {
        match self.verdict {
            Verdict::Points(points) => rounded(points).to_string(),
            Verdict::Excused => "EX".into(),
            Verdict::Waiting(_) => String::new(),
        }
    }

    pub fn is_for_work_set_aside(&self) -> bool {
        self.has_line(WORK_SET_ASIDE) || self.waits_because(ONLY_WORK_SET_ASIDE)
    }

    pub fn is_for_several_submissions(&self) -> bool {
        self.waits_because(SEVERAL_SUBMISSIONS)
    }

    fn waits_because(&self, cause: &str) -> bool {
        self.no_mark().is_some_and(|no_mark| no_mark.cause == cause)
    }

    pub fn is_overridden(&self) -> bool {
        self.lines.iter().any(|line| !line.private.is_empty())
    }

    /// Whether this is the 0 of a student who has no work that counts.
    pub fn is_for_no_work(&self) -> bool {
        self.has_line(NOTHING_HANDED_IN) || self.has_line(WORK_SET_ASIDE)
    }

    pub(super) fn has_penalty(&self) -> bool {
        self.has_line(LATE_PENALTY)
    }

    fn has_line(&self, label: &str) -> bool {
        self.lines.iter().any(|line| line.label == label)
    }

    /// Whatever is unusual about the mark, for a column of notes that only staff see. No remark
    /// ends with a full stop.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let mut remarks = Vec::new();
        if let Some(no_mark) = self.no_mark() {
            let cause = no_mark.cause.trim_end_matches('.');
            remarks.push(format!("There is no mark yet. {cause}"));
        }
        let unusual = [
            LATE_PENALTY,
            NOTHING_HANDED_IN,
            WORK_SET_ASIDE,
            EARLIER_ATTEMPT_COUNTS,
        ];
        for line in &self.lines {
            let mut remark = line.label.replace('`', "");
            if !line.figure.is_empty() {
                remark += &format!(": {}", line.figure);
            }
            if !line.private.is_empty() {
                remarks.push(format!("{remark} ({})", line.private));
            } else if unusual.contains(&line.label.as_str()) {
                remarks.push(remark);
            }
        }
        remarks.into_iter()
    }

    /// Adds a line whose figure is added into the mark.
    pub(super) fn add_part(&mut self, label: &str, figure: String, explanation: String) {
        self.add_detail(label, figure, explanation).is_added = true;
    }

    /// Adds a line that only explains another.
    pub(super) fn add_detail(
        &mut self,
        label: &str,
        figure: String,
        explanation: String,
    ) -> &mut Line {
        self.lines.push(Line {
            label: label.into(),
            figure,
            is_added: false,
            explanation,
            private: String::new(),
        });
        self.lines.last_mut().expect("a line was just added")
    }

    /// Adds a line for an override. `work` is the digest of the student's present files.
    pub(super) fn add_override(
        &mut self,
        label: &str,
        figure: String,
        change: &Change,
        work: &str,
    ) -> &mut Line {
        let mut private = format!("{}: {}", change.author(), change.reason);
        if change.work != work {
            let event = if self.is_from_file {
                "their mark in the file changed"
            } else {
                "the present work came"
            };
            self.notices.push(format!(
                "An override was given before {event}, and it still counts: {label} \
                 ({private}). Give it again to confirm it, or clear it."
            ));
            private += &format!("; given before {event}");
        }
        let line = self.add_detail(label, figure, "A marker decided this.".into());
        line.private = private;
        line
    }

    /// Applies an excuse or an override of the whole mark, if `history` has one.
    pub fn overridden(mut self, history: Option<&History>, work: &str) -> Mark {
        if let Some(history) = history
            && let Err(no_mark) = self.apply_override(history, work)
        {
            self.verdict = Verdict::Waiting(no_mark);
            self.uses_checks = false;
        }
        self
    }

    fn apply_override(&mut self, history: &History, work: &str) -> Result<(), NoMark> {
        let (label, figure, change) = if let Some(change) = agreed_value(history, EXCUSED, work)? {
            self.verdict = Verdict::Excused;
            ("Excused", String::new(), change)
        } else if let Some(change) = agreed_value(history, MARK, work)? {
            self.verdict = Verdict::Points(override_figure(change, self.out_of)?);
            ("The mark", self.summary(), change)
        } else {
            return Ok(());
        };
        // The override replaces the whole working, and so it settles every doubt about that.
        self.lines.clear();
        self.notices.retain(|notice| notice == TWO_COMMENTS);
        self.uses_checks = false;
        self.add_override(label, figure, change, work).is_added = true;
        Ok(())
    }
}

/// The change that set a score or an override, if any did. It is an error if markers disagree.
pub(super) fn agreed_value<'a>(
    history: &'a History,
    field: &str,
    work: &str,
) -> Result<Option<&'a Change>, NoMark> {
    match history.values(field, work)[..] {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        [one, other, ..] => {
            let cause = format!("{} and {} disagree.", one.author(), other.author());
            Err(if one.is_override() {
                NoMark::new(
                    cause,
                    "Choose one of their overrides on the scoring page, or give your own with \
                     `classroom override --settle`.",
                )
            } else {
                NoMark::new(cause, "Choose which of their scores to keep.").on_scoring_page()
            })
        }
    }
}

/// The figure that a marker gave. It is an error if the scheme has since changed what the figure
/// is out of, which is now `max`.
pub(super) fn override_figure(change: &Change, max: f64) -> Result<f64, NoMark> {
    let figure = change.figure().filter(|figure| *figure <= max);
    figure.ok_or_else(|| {
        NoMark::new(
            format!(
                "A marker gave an override of {}, but the scheme has changed, and the most is now {max}.",
                change.text()
            ),
            "Give the override again.",
        )
    })
}

/// For example, `8.77 of 14`.
pub(super) fn out_of(points: f64, max: f64) -> String {
    format!("{} of {}", rounded(points), rounded(max))
}
