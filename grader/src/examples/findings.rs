//! Gathers all that can be said of a lesson's examples, and puts it into words.

use super::known::KnownAnswers;
use super::score::Score;
use super::trial::{Trial, Trials};
use super::written::{Remark, Written};
use super::{FILE, Finding};
use crate::cases::{call_as_rust, value_as_rust};
use crate::compile::Program;
use crate::parallel::parallel_map;
use crate::part::Part;
use crate::report::Place;
use crate::{Exam, Grader};
use anyhow::Result;
use serde::{Deserialize, Serialize};

/// A learner mends a few at a time, and a long list would push the rest of a report off the screen.
const MAX_SHOWN: usize = 5;

/// A class stores this as JSON, so fields are only ever added.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Assessment {
    /// The lines that can't be read, and that name no function.
    pub typos: Vec<Remark>,
    pub functions: Vec<FunctionAssessment>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FunctionAssessment {
    pub exercise: String,
    pub typos: Vec<Remark>,
    /// How many examples could be read.
    pub total: usize,
    /// The examples whose input is that of a visible case.
    pub copies: Vec<Place>,
    /// It is `None` in a copy of the kit that has no known answers.
    pub score: Option<Score>,
    /// It is `None` if the learner's own function was not tried.
    pub trial: Option<Trial>,
}

impl Assessment {
    /// Scores the examples for each part that is `wanted`. This runs none of the learner's code.
    pub fn of(
        grader: &Grader,
        exam: &Exam,
        written: &Written,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Assessment> {
        let typos_of = |name: &str| {
            let typos = written.typos.iter().filter(|typo| typo.exercise == name);
            typos.cloned().collect()
        };
        let parts: Vec<&Part> = exam
            .parts
            .iter()
            .filter(|part| wanted(&part.name))
            .collect();
        let functions = parallel_map(parts, |part| {
            let examples = written.of(&part.name);
            let known = KnownAnswers::open(grader, exam, part)?;
            let copies = examples.iter().filter(|example| example.visible.is_some());
            anyhow::Ok(FunctionAssessment {
                exercise: part.name.clone(),
                typos: typos_of(&part.name),
                total: examples.len(),
                copies: copies.map(|example| example.place.clone()).collect(),
                score: known.map(|known| known.score(&examples)).transpose()?,
                trial: None,
            })
        });
        Ok(Assessment {
            typos: typos_of(""),
            functions: functions.into_iter().collect::<Result<_>>()?,
        })
    }

    /// Also runs each function's examples on the learner's own version of it.
    pub fn try_on(&mut self, exam: &Exam, program: &Program, written: &Written) {
        for function in self
            .functions
            .iter_mut()
            .filter(|function| function.total > 0)
        {
            let part = exam
                .parts
                .iter()
                .find(|part| part.name == function.exercise);
            function.trial =
                part.map(|part| Trial::run(exam, part, program, &written.of(&part.name)));
        }
    }

    /// The samples alone are never enough.
    pub fn is_complete(&self) -> bool {
        self.typos.is_empty()
            && self.functions.iter().any(|function| {
                function.total > function.copies.len()
                    || function.total > 0 && !function.needs_examples()
            })
            && self.functions.iter().all(FunctionAssessment::is_complete)
    }

    /// What is said of the lines that belong to no function.
    pub fn findings(&self) -> Vec<Finding> {
        typo_findings(&self.typos, MAX_SHOWN)
    }

    /// What a learner is told if their copy of the kit can't score the examples.
    pub fn note(&self) -> Option<&'static str> {
        let lacks_answers = self
            .functions
            .iter()
            .any(|function| function.score.is_none());
        lacks_answers.then_some(
            "this copy of the kit has no answers in it, so it can only run your examples on your own \
             function. Whether they are valid, and how many known mistakes they catch, comes with \
             your class's feedback",
        )
    }
}

impl FunctionAssessment {
    /// Whether any example could catch a mistake, as far as this copy of the kit can tell.
    pub fn needs_examples(&self) -> bool {
        self.score.as_ref().is_none_or(|score| score.known > 0)
    }

    /// With known answers, the learner's own function does not matter, since it may be unwritten.
    fn is_complete(&self) -> bool {
        self.typos.is_empty()
            && match (&self.score, &self.trial) {
                (Some(score), _) => score.is_complete(),
                (None, trial) => trial.iter().all(|trial| trial.agreed == trial.total),
            }
    }

    /// What a learner is told, who can mend a few things and then ask again.
    pub fn findings(&self) -> Vec<Finding> {
        self.findings_up_to(MAX_SHOWN, 1)
    }

    /// What a feedback page says. It leaves nothing out, since the student can't ask again.
    pub fn all_findings(&self) -> Vec<Finding> {
        self.findings_up_to(usize::MAX, usize::MAX)
    }

    fn findings_up_to(&self, max_remarks: usize, max_rules: usize) -> Vec<Finding> {
        let mut findings = typo_findings(&self.typos, max_remarks);
        if self.total == 0 && self.typos.is_empty() && self.needs_examples() {
            findings.push(finding(None, "no examples yet".into(), []));
        }
        if let Some(score) = &self.score {
            findings.extend(self.validity(score, max_remarks));
        }
        findings.extend(self.copies());
        findings.extend(
            self.score
                .as_ref()
                .map(|score| thoroughness(score, max_rules)),
        );
        let score = self.score.as_ref();
        findings.extend(self.trial.iter().flat_map(|trial| trial.findings(score)));
        findings
    }

    fn validity(&self, score: &Score, max_remarks: usize) -> Vec<Finding> {
        let summary = match (score.valid, self.total) {
            (_, 0) => return Vec::new(),
            (1, 1) => "your example is valid".into(),
            (0, 1) => "your example is not valid".into(),
            (1, total) => format!("1 of your {total} examples is valid"),
            (valid, total) => format!("{valid} of your {total} examples are valid"),
        };
        let mut findings = vec![finding(Some(score.valid == self.total), summary, [])];
        findings.extend(first_few(
            &score.invalid,
            max_remarks,
            "invalid",
            |Remark { place, message, .. }| {
                let text = "this example is invalid, because a right answer gives another result";
                finding(
                    Some(false),
                    text.into(),
                    [quoted(place), format!("the rule to reread: {message}")],
                )
            },
        ));
        findings.extend(first_few(
            &score.open,
            max_remarks,
            "about what is left open",
            |Remark { place, message, .. }| {
                let text = format!("this example tests what the contract leaves open: {message}");
                finding(None, text, [quoted(place)])
            },
        ));
        findings
    }

    fn copies(&self) -> Option<Finding> {
        let (first, others) = self.copies.split_first()?;
        let text = match others {
            [] => format!(
                "1 example earns nothing, because a visible check has the same input ({first})"
            ),
            _ => {
                let mut places = first.to_string();
                for (earlier, place) in self.copies.iter().zip(others).take(2 * MAX_SHOWN) {
                    places += &match earlier.source == place.source {
                        true => format!(", {}", place.line),
                        false => format!("; {place}"),
                    };
                }
                let count = self.copies.len();
                format!(
                    "{count} examples earn nothing, because visible checks have the same inputs ({places})"
                )
            }
        };
        let has_caught_all = self.score.iter().any(|score| score.caught == score.known);
        let advice = if has_caught_all {
            ""
        } else {
            ". Try inputs of your own"
        };
        Some(finding(None, text + advice, []))
    }
}

fn thoroughness(score: &Score, max_rules: usize) -> Finding {
    let Score { caught, known, .. } = *score;
    if known == 0 {
        let text = "there is no mistake to catch here: the visible checks already try each input that shows one";
        return finding(Some(true), text.into(), []);
    }
    let plural = if known == 1 { "" } else { "s" };
    let text = format!("your examples catch {caught} of {known} known mistake{plural}");
    let rules = score.rules_left.iter().take(max_rules);
    let hints =
        rules.map(|rule| format!("a mistake that you have not caught breaks this rule: {rule}"));
    finding((caught == known).then_some(true), text, hints)
}

impl Trial {
    fn findings(&self, score: Option<&Score>) -> Vec<Finding> {
        let Trial {
            exercise,
            agreed,
            total,
            ..
        } = self;
        if let Some(why) = &self.not_run {
            let text = format!("your `{exercise}` {why}, so your examples were not run on it");
            return vec![finding(None, text, [])];
        }
        let summary = match (agreed, total) {
            (1, 1) => format!("your `{exercise}` agrees with your example"),
            (_, 1) => format!("your `{exercise}` does not agree with your example"),
            _ => format!("your `{exercise}` agrees with {agreed} of your {total} examples"),
        };
        let mut findings = vec![finding(Some(agreed == total), summary, [])];
        let describe = |Remark { place, message, .. }: &Remark| {
            let advice = match score {
                Some(score) if score.rejects(place) => "Mend the example first",
                _ => "Which of them follows the contract?",
            };
            let text = format!("this example and your `{exercise}` disagree. {advice}");
            let details = [quoted(place), format!("your function {message}")];
            finding(Some(false), text, details)
        };
        findings.extend(first_few(
            &self.disagreements,
            MAX_SHOWN,
            "in disagreement with your function",
            describe,
        ));
        findings
    }
}

impl Trials {
    /// What is shown beside the checks. Those already say if a function can't be run.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = typo_findings(&self.typos, MAX_SHOWN);
        let trials = self
            .functions
            .iter()
            .filter(|trial| trial.not_run.is_none());
        findings.extend(trials.flat_map(|trial| trial.findings(None)));
        findings
    }
}

/// Tells a learner who has no examples for `part` where they go, with a sample to copy.
pub fn starting_point(exam: &Exam, part: &Part) -> Vec<String> {
    let Some(target) = &part.target else {
        return Vec::new();
    };
    let rules = part.visible.cases.iter().flat_map(|check| &check.rules);
    let samples = rules.filter_map(|rule| rule.cases.first()).map(|case| {
        let result = value_as_rust(target, &target.return_type, &case.returns());
        format!("{} => {result}", call_as_rust(target, &case.args()))
    });
    let sample = samples
        .take(MAX_SHOWN)
        .min_by_key(String::len)
        .unwrap_or_default();
    if exam.lesson.is_notebook() {
        let advice = "write them in a cell like this one:";
        return [advice, "lab.examples(r#\"", &sample, "\"#)"]
            .map(String::from)
            .into();
    }
    vec![
        format!(
            "write them in {}/{FILE}, like this one:",
            exam.lesson.folder()
        ),
        sample,
    ]
}

fn typo_findings(typos: &[Remark], most: usize) -> Vec<Finding> {
    first_few(
        typos,
        most,
        "unreadable",
        |Remark { place, message, .. }| {
            finding(
                Some(false),
                format!("this can't be read: {message}"),
                [quoted(place)],
            )
        },
    )
}

/// Describes the first few remarks, and counts the rest, which are `state`.
fn first_few(
    remarks: &[Remark],
    most: usize,
    state: &str,
    describe: impl Fn(&Remark) -> Finding,
) -> Vec<Finding> {
    let mut findings: Vec<Finding> = remarks.iter().take(most).map(describe).collect();
    match remarks.len() - findings.len() {
        0 => {}
        1 => findings.push(finding(None, format!("1 more is {state}"), [])),
        more => findings.push(finding(None, format!("{more} more are {state}"), [])),
    }
    findings
}

fn quoted(place: &Place) -> String {
    match place.code.as_str() {
        "" => place.to_string(),
        code => format!("{place}: {code}"),
    }
}

fn finding(
    is_good: Option<bool>,
    text: String,
    details: impl IntoIterator<Item = String>,
) -> Finding {
    Finding {
        is_good,
        text,
        details: details.into_iter().collect(),
    }
}
