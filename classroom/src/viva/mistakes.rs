//! The lesson's known mistakes that a student may be told of, and the calls that show each one.
//!
//! A known mistake is an edit to the reference answer, and some are caught by hidden cases alone. So
//! a sheet never has its code, only its description. A mistake is used only if that description
//! quotes no code beyond what students are given, and only if a visible case shows it.

use super::calls::Function;
use anyhow::Result;
use grader::course::Lesson;
use grader::worker::Worker;
use grader::wrong_answers::WrongAnswer;
use grader::{Grader, Status};
use std::sync::OnceLock;

pub struct Mistake {
    answer: WrongAnswer,
    /// Compiling takes time, so this is filled when the mistake is first drawn.
    shown_by: OnceLock<Vec<WrongResult>>,
}

/// What the mistaken version does in a call that it gets wrong.
pub struct WrongResult {
    /// The index of the call among its function's.
    pub call: usize,
    pub outcome: String,
}

impl Mistake {
    /// `contract` is the function's doc comment and signature, as the starter has them.
    pub fn new(answer: WrongAnswer, function: &Function, contract: &str) -> Option<Mistake> {
        let is_given = |code: &str| {
            let mut calls = function.calls.iter();
            code.contains(char::is_alphanumeric)
                && (contract.contains(code) || calls.any(|call| call.as_rust().contains(code)))
        };
        let quotes_only_given = answer.mistake.split('`').skip(1).step_by(2).all(is_given);
        (quotes_only_given && !answer.mistake.is_empty()).then(|| Mistake {
            answer,
            shown_by: OnceLock::new(),
        })
    }

    /// What the mistaken version does, after the word "It".
    pub fn description(&self) -> &str {
        &self.answer.mistake
    }

    /// Runs the mistaken version on the function's calls. Of those that show it, the ones about the
    /// rule that it breaks come first, and otherwise the smallest do.
    pub fn shown_by(
        &self,
        grader: &Grader,
        lesson: &Lesson,
        function: &Function,
    ) -> Result<&[WrongResult]> {
        if let Some(known) = self.shown_by.get() {
            return Ok(known);
        }
        let name = &function.target.name;
        let program = grader.compiler(lesson).build(
            grader.kit.scratch()?,
            &self.answer.submission(grader, lesson)?,
            std::slice::from_ref(function.target),
        )?;
        let mut wrong = Vec::new();
        let mut worker = Worker::new(&program);
        let calls = function.calls.iter().enumerate();
        for (index, call) in calls.filter(|_| program.error_in(name).is_none()) {
            let outcome = worker.call(name, call.case.args_as_json())?;
            if !call.is_right(&outcome) {
                wrong.push(WrongResult {
                    call: index,
                    outcome: match &outcome {
                        Ok(_) => function.describe(call, &outcome),
                        // The line of a crash would be in code that the marker does not have.
                        Err(stop) => format!("does not return: {}", stop.describe(false)),
                    },
                });
            }
            if outcome.is_err_and(|stop| stop.status() == Status::TimedOut) {
                break;
            }
        }
        wrong.sort_by_key(|result| function.calls[result.call].rule != self.answer.earns);
        Ok(self.shown_by.get_or_init(|| wrong))
    }
}
