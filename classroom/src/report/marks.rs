//! Describes the spread of the class's marks, in sentences and as a chart.

use super::charts::bars;
use super::tally::median;
use crate::marks::Verdict;
use crate::pages::unknown;
use crate::rubric::rounded;
use maud::{Markup, html};

const BANDS: usize = 5;

pub struct MarkSpread {
    out_of: f64,
    /// The marks, lowest first. They are rounded as the students see them.
    points: Vec<f64>,
    excused: usize,
    waiting: usize,
    /// How many of the marks are a 0 for having no work that counts.
    zeros_without_work: usize,
}

impl MarkSpread {
    /// Each verdict comes with whether the student has a submission.
    pub fn new(out_of: f64, verdicts: Vec<(Verdict, bool)>) -> MarkSpread {
        let mut marks = MarkSpread {
            out_of: rounded(out_of),
            points: Vec::new(),
            excused: 0,
            waiting: 0,
            zeros_without_work: 0,
        };
        for (verdict, has_work) in verdicts {
            match verdict {
                Verdict::Points(points) => {
                    marks.points.push(rounded(points));
                    marks.zeros_without_work += usize::from(points == 0.0 && !has_work);
                }
                Verdict::Excused => marks.excused += 1,
                Verdict::Waiting(_) => marks.waiting += 1,
            }
        }
        marks.points.sort_by(f64::total_cmp);
        marks
    }

    pub fn render(&self) -> Markup {
        html! {
            @match self.summary() {
                Some(summary) => { p { (summary) } (self.chart()) }
                None => (unknown("Nobody has a mark yet.")),
            }
            p.quiet {
                @if self.zeros_without_work > 0 { "The figures include " (students(self.zeros_without_work)) " with 0 for having no work. " }
                @if self.waiting > 0 { "The figures leave out " (students(self.waiting)) " with no mark yet. " }
                @if self.excused > 0 { "The figures leave out " (students(self.excused)) " whom a marker excused." }
            }
        }
    }

    fn summary(&self) -> Option<String> {
        let count = self.points.len();
        let out_of = self.out_of;
        let lowest = self.points.first()?;
        let highest = self.points.last()?;
        if count == 1 {
            return Some(format!("1 student has a mark: {lowest} out of {out_of}."));
        }
        if lowest == highest {
            return Some(format!(
                "{count} students have a mark, and each has {lowest} out of {out_of}."
            ));
        }
        let middle = rounded(median(self.points.clone())?);
        let average = rounded(self.points.iter().sum::<f64>() / count as f64);
        let mut summary = format!(
            "{count} students have a mark, out of {out_of}. The lowest is {lowest} and the highest is {highest}. \
             The middle mark is {middle}, and the average is {average}."
        );
        let quarter = count / 4;
        let from = self.points[quarter];
        let to = self.points[count - 1 - quarter];
        if quarter > 0 && from < to {
            summary += &format!(" The middle half of the class have from {from} to {to}.");
        }
        Some(summary)
    }

    fn chart(&self) -> Markup {
        let start = |band: usize| rounded(self.out_of * band as f64 / BANDS as f64);
        let mut counts = [0; BANDS];
        for points in &self.points {
            let band = (1..BANDS).filter(|band| *points >= start(*band)).count();
            counts[band] += 1;
        }
        let rows = counts.iter().enumerate().map(|(band, count)| {
            let label = html! {
                (start(band)) @if band + 1 < BANDS { " to under " } @else { " to " } (start(band + 1))
            };
            (label, *count)
        });
        bars(rows, counts.into_iter().max().unwrap_or(1))
    }
}

fn students(count: usize) -> String {
    match count {
        1 => "1 student".into(),
        _ => format!("{count} students"),
    }
}
