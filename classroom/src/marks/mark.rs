//! One mark, the steps that led to it, and what a marker may put in its place.

use crate::rubric::rounded;
use crate::store::Store;
use crate::store::history::{Change, EXCUSED, History, MARK};

pub(super) const LATE_PENALTY: &str = "Late penalty";
pub(super) const EARLIER_COUNTS: &str = "An earlier attempt counts";
pub(super) const NOTHING: &str = "Nothing was handed in";
pub(super) const NONE_COUNTS: &str = "The work was set aside";
pub(super) const TWO_COMMENTS: &str =
    "two markers wrote comments, and both are shown. Keep one, or both, on the scoring page";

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
    /// Whether the figure goes into the total. If not, the line explains one that does.
    pub is_added: bool,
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

    pub(super) fn waiting(store: &Store, why: String) -> Mark {
        Mark {
            verdict: Verdict::Waiting(why),
            ..Mark::new(store)
        }
    }

    pub fn points(&self) -> Option<f64> {
        match self.verdict {
            Verdict::Points(points) => Some(points),
            _ => None,
        }
    }

    pub fn summary(&self) -> String {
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
        self.has_line(NONE_COUNTS)
    }

    /// Whether this is the 0 of someone who has no work that counts.
    pub fn is_for_no_work(&self) -> bool {
        self.has_line(NOTHING) || self.has_line(NONE_COUNTS)
    }

    pub(super) fn has_penalty(&self) -> bool {
        self.has_line(LATE_PENALTY)
    }

    fn has_line(&self, what: &str) -> bool {
        self.lines.iter().any(|line| line.what == what)
    }

    /// What is out of the ordinary about it, for staff.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let waiting = matches!(self.verdict, Verdict::Waiting(_)).then(|| self.summary());
        let lines = self.lines.iter().filter_map(|line| {
            let step = format!("{} {}", line.what.replace('`', ""), line.figure);
            match line.private.as_str() {
                "" if line.what == LATE_PENALTY => Some(step),
                "" if [NOTHING, NONE_COUNTS, EARLIER_COUNTS].contains(&line.what.as_str()) => {
                    Some(line.what.clone())
                }
                "" => None,
                reason => Some(format!("{} ({reason})", step.trim())),
            }
        });
        waiting.into_iter().chain(lines)
    }

    /// Adds a figure that goes into the total.
    pub(super) fn add(&mut self, what: &str, figure: String, how: String) {
        self.explain(what, figure, how).is_added = true;
    }

    /// Adds a step that is not itself a part of the total.
    pub(super) fn explain(&mut self, what: &str, figure: String, how: String) -> &mut Line {
        self.lines.push_mut(Line {
            what: what.into(),
            figure,
            is_added: false,
            how,
            private: String::new(),
        })
    }

    /// Adds a step that a marker decided.
    pub(super) fn changed(
        &mut self,
        what: &str,
        figure: String,
        change: &Change,
        work: &str,
    ) -> &mut Line {
        let mut private = format!("{}: {}", change.author(), change.reason);
        if change.work != work {
            private += " (decided before the present work came)";
            self.notices.push(format!(
                "an override still counts. {what}, by {private}. Give it again, or clear it"
            ));
        }
        let line = self.explain(what, figure, "set by a marker".into());
        line.private = private;
        line
    }

    /// With any mark or excuse that a marker gave in its place.
    pub fn overridden(mut self, history: Option<&History>, work: &str) -> Mark {
        if let Some(history) = history
            && let Err(why) = self.apply_override(history, work)
        {
            self.verdict = Verdict::Waiting(why);
            self.uses_checks = false;
        }
        self
    }

    fn apply_override(&mut self, history: &History, work: &str) -> Step<()> {
        let (what, given) = match decided(history, EXCUSED, work)? {
            Some(excuse) => {
                self.verdict = Verdict::Excused;
                ("Excused", excuse)
            }
            None => {
                let Some(given) = decided(history, MARK, work)? else {
                    return Ok(());
                };
                self.verdict = Verdict::Points(within(given, self.out_of)?);
                ("The mark", given)
            }
        };
        // The override takes the place of all the working, and settles each doubt about it.
        self.lines.clear();
        self.notices.retain(|notice| notice == TWO_COMMENTS);
        self.uses_checks = false;
        let figure = self.points().map(|points| of(points, self.out_of));
        self.changed(what, figure.unwrap_or_default(), given, work)
            .is_added = true;
        Ok(())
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
