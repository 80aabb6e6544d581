//! One mark, the steps that led to it, and what a marker may put in its place.

use crate::rubric::rounded;
use crate::store::Store;
use crate::store::history::{Change, EXCUSED, History, MARK};

pub(super) const LATE_PENALTY: &str = "Late penalty";
pub(super) const NOTHING: &str = "Nothing was handed in";
pub(super) const NONE_COUNTS: &str = "The work was set aside";

/// An error is why there is no mark yet.
pub(super) type Step<T> = Result<T, String>;

#[derive(Clone, PartialEq)]
pub enum Verdict {
    /// Not yet rounded, so that scaling it for an LMS rounds only once.
    Points(f64),
    Excused,
    /// Why there is no mark yet. Nobody gets 0 for want of one.
    Waiting(String),
}

/// One step of the working.
#[derive(Clone)]
pub struct Line {
    pub what: String,
    pub figure: String,
    pub how: String,
    /// An override's author and reason, which students aren't shown.
    pub private: String,
}

#[derive(Clone)]
pub struct Mark {
    pub verdict: Verdict,
    pub out_of: f64,
    pub lines: Vec<Line>,
    pub uses_checks: bool,
    pub notices: Vec<String>,
}

impl Mark {
    pub(super) fn new(store: &Store) -> Mark {
        Mark {
            verdict: Verdict::Excused,
            out_of: store.rules.out_of,
            lines: Vec::new(),
            uses_checks: false,
            notices: Vec::new(),
        }
    }

    pub fn words(&self) -> String {
        match &self.verdict {
            Verdict::Points(points) => of(*points, self.out_of),
            Verdict::Excused => "excused".into(),
            Verdict::Waiting(why) => format!("none yet: {why}"),
        }
    }

    /// For a sheet. A blank is unknown.
    pub fn cell(&self) -> String {
        match self.verdict {
            Verdict::Points(points) => rounded(points).to_string(),
            Verdict::Excused => "EX".into(),
            Verdict::Waiting(_) => String::new(),
        }
    }

    pub fn is_for_work_set_aside(&self) -> bool {
        self.lines.iter().any(|line| line.what == NONE_COUNTS)
    }

    /// What is out of the ordinary about it, for staff.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let waiting = matches!(self.verdict, Verdict::Waiting(_)).then(|| self.words());
        let lines = self.lines.iter().filter_map(|line| {
            let step = format!("{} {}", line.what.replace('`', ""), line.figure);
            match line.private.as_str() {
                "" if [LATE_PENALTY, NOTHING, NONE_COUNTS].contains(&line.what.as_str()) => {
                    Some(step.trim().into())
                }
                "" => None,
                reason => Some(format!("{} ({reason})", step.trim())),
            }
        });
        waiting.into_iter().chain(lines)
    }

    pub(super) fn line(&mut self, what: &str, figure: String, how: String) {
        self.lines.push(Line {
            what: what.into(),
            private: String::new(),
            figure,
            how,
        });
    }

    pub(super) fn changed(&mut self, what: &str, figure: String, change: &Change, work: &str) {
        let mut private = format!("{}: {}", change.author(), change.reason);
        if change.work != work {
            private += " (decided before the present work came)";
            (self.notices).push(format!("an override still counts. {what}, by {private}"));
        }
        self.lines.push(Line {
            what: what.into(),
            how: "set by a marker".into(),
            figure,
            private,
        });
    }

    /// With any mark or excuse that a marker gave in its place.
    pub fn overridden(mut self, history: Option<&History>, work: &str) -> Mark {
        let Some(history) = history else { return self };
        let mut given = || {
            if let Some(excuse) = decided(history, EXCUSED, work)? {
                self.changed("Excused", String::new(), excuse, work);
                return Ok(Some(Verdict::Excused));
            }
            let Some(given) = decided(history, MARK, work)? else {
                return Ok(None);
            };
            let points = within(given, self.out_of)?;
            self.changed("The mark", of(points, self.out_of), given, work);
            Ok(Some(Verdict::Points(points)))
        };
        if let Some(verdict) = given().unwrap_or_else(|why| Some(Verdict::Waiting(why))) {
            (self.verdict, self.uses_checks) = (verdict, false);
        }
        self
    }
}

/// The value of a field, unless markers disagree on it.
pub(super) fn decided<'a>(
    history: &'a History,
    field: &str,
    work: &str,
) -> Step<Option<&'a Change>> {
    match history.values(field, work)[..] {
        [one, other, ..] => Err(format!("{} and {} disagree", one.author(), other.author())),
        ref sole => Ok(sole.first().copied()),
    }
}

pub(super) fn of(points: f64, most: f64) -> String {
    format!("{} of {}", rounded(points), rounded(most))
}

/// The scheme may have changed since the override was made.
pub(super) fn within(given: &Change, most: f64) -> Step<f64> {
    let points = given.figure().filter(|points| *points <= most);
    points.ok_or_else(|| format!("an override of {} was given on another scale, and the most is now {most}. Give it again", given.text()))
}
