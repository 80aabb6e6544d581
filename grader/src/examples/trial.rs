//! Runs a learner's examples on their own function. This changes no check's verdict and no mark.

use super::written::{Example, Remark, Written};
use crate::Exam;
use crate::cases::{leave_words_open, mismatch, value_as_rust};
use crate::compile::Program;
use crate::course::Refusal;
use crate::part::Part;
use crate::report::Status;
use crate::text::json_list;
use crate::worker::{TIME_LIMIT, Worker};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// How one function did on its examples. It is part of the `--json` output.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trial {
    pub exercise: String,
    pub agreed: usize,
    pub total: usize,
    /// Each message says what the function did instead.
    pub disagreements: Vec<Remark>,
    /// Why the function could not be tried at all.
    pub not_run: Option<String>,
}

/// What a lesson's report says about the learner's examples.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trials {
    pub typos: Vec<Remark>,
    pub functions: Vec<Trial>,
}

impl Trial {
    pub fn run(exam: &Exam, part: &Part, program: &Program, examples: &[&Example]) -> Trial {
        let mut trial = Trial {
            exercise: part.name.clone(),
            total: examples.len(),
            ..Trial::default()
        };
        let exercise = exam.lesson.exercise(&part.name).ok();
        let refusal = exercise.and_then(|exercise| exercise.refusal.as_ref());
        // A fault of the machine must not take away a verdict that the checks have already given.
        if let Err(fault) = trial.call_each(part, refusal, program, examples) {
            trial.not_run = Some(format!("could not be started: {fault:#}"));
        }
        trial
    }

    fn call_each(
        &mut self,
        part: &Part,
        refusal: Option<&Refusal>,
        program: &Program,
        examples: &[&Example],
    ) -> Result<()> {
        let error = program.error_in(&part.name);
        let Some(target) = part.target.as_ref().filter(|_| error.is_none()) else {
            // In a notebook, the cell of examples comes before the function's.
            let why = match error {
                Some(error) if !error.is_missing_function() => "does not compile",
                _ => "is not defined yet",
            };
            self.not_run = Some(why.into());
            return Ok(());
        };
        let mut worker = Worker::new(program);
        for example in examples {
            worker.set_time_limit(TIME_LIMIT);
            let outcome = worker.call_if_it_fits(&part.name, &json_list(&example.arguments))?;
            let instead = match &outcome {
                Some(Ok(returned)) if mismatch(&example.expected, returned).is_none() => {
                    self.agreed += 1;
                    continue;
                }
                Some(Ok(returned)) => {
                    let shown = value_as_rust(target, &target.return_type, returned);
                    let advice = refusal
                        .and_then(|refusal| advice_on_words(refusal, &example.expected, returned));
                    format!("returned {shown}{}", advice.unwrap_or_default())
                }
                Some(Err(stop)) if stop.status() == Status::NotWritten => {
                    self.not_run = Some("is not written yet".into());
                    break;
                }
                Some(Err(stop)) => stop.describe(true),
                None => "can't take these arguments".into(),
            };
            self.disagreements.push(example.remark(instead));
            // Each further example could take as long again.
            if matches!(outcome, Some(Err(stop)) if stop.status() == Status::TimedOut) {
                break;
            }
        }
        Ok(())
    }
}

/// If the function and the example refuse alike but in other words, both may follow the contract.
fn advice_on_words(refusal: &Refusal, expected: &Value, returned: &Value) -> Option<String> {
    let mut allowed = returned.clone();
    leave_words_open(refusal, &mut allowed, || Ok(None)).ok()?;
    let words = returned.pointer(&refusal.at)?.as_str()?;
    let pattern = match refusal.keeps.iter().find(|kept| words.contains(*kept)) {
        Some(kept) => format!("any text with {kept:?}"),
        None if refusal.keeps.is_empty() => "any text".into(),
        None => return None,
    };
    // An example that asks for a word, and does not spell out the text, may well be right to.
    let is_spelt_out = expected.pointer(&refusal.at)?.is_string();
    (is_spelt_out && mismatch(&allowed, expected).is_none()).then(|| {
        format!(". Only the words differ. If the example needs no exact words, write `{pattern}`")
    })
}

impl Trials {
    /// Leaves out a function whose examples only repeat its visible cases, as the samples do.
    pub fn run(exam: &Exam, program: &Program, written: &Written) -> Trials {
        let mut functions = Vec::new();
        for part in &exam.parts {
            let examples = written.of(&part.name);
            if examples
                .iter()
                .any(|example| !example.repeats_visible_case())
            {
                functions.push(Trial::run(exam, part, program, &examples));
            }
        }
        Trials {
            typos: written.typos.clone(),
            functions,
        }
    }

    /// What a hand-in says if some of its examples can't be read.
    pub fn typo_warning(&self) -> Option<String> {
        let Remark { place, message, .. } = self.typos.first()?;
        Some(match self.typos.len() {
            1 => {
                format!("An example can't be read, and so it earns nothing. At {place}: {message}.")
            }
            count => format!(
                "{count} examples can't be read, and so they earn nothing. The first is at {place}: {message}."
            ),
        })
    }

    /// How many examples there are, for the functions that have any of the learner's own.
    pub fn count(&self) -> usize {
        self.functions.iter().map(|trial| trial.total).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.typos.is_empty() && self.functions.is_empty()
    }
}
