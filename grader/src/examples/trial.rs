//! Runs a learner's examples on their own function. This changes no check's verdict and no mark.

use super::written::{Example, Remark, Written};
use crate::Exam;
use crate::cases::{mismatch, value_as_rust};
use crate::compile::Program;
use crate::part::Part;
use crate::report::Status;
use crate::text::json_list;
use crate::worker::{TIME_LIMIT, Worker};
use anyhow::Result;
use serde::{Deserialize, Serialize};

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
    pub fn run(part: &Part, program: &Program, examples: &[&Example]) -> Trial {
        let mut trial = Trial {
            exercise: part.name.clone(),
            total: examples.len(),
            ..Trial::default()
        };
        // A fault of the machine must not take away a verdict that the checks have already given.
        if let Err(fault) = trial.call_each(part, program, examples) {
            trial.not_run = Some(format!("could not be started: {fault:#}"));
        }
        trial
    }

    fn call_each(&mut self, part: &Part, program: &Program, examples: &[&Example]) -> Result<()> {
        let Some(target) = part
            .target
            .as_ref()
            .filter(|_| program.error_in(&part.name).is_none())
        else {
            self.not_run = Some("is missing or does not compile".into());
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
                Some(Ok(returned)) => format!(
                    "returned {}",
                    value_as_rust(target, &target.return_type, returned)
                ),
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
                functions.push(Trial::run(part, program, &examples));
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
        Some(format!(
            "An example can't be read, and so it earns nothing. At {place}: {message}."
        ))
    }

    /// How many examples there are, for the functions that have any of the learner's own.
    pub fn count(&self) -> usize {
        self.functions.iter().map(|trial| trial.total).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.typos.is_empty() && self.functions.is_empty()
    }
}
