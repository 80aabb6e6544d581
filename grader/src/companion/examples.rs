//! A notebook's examples: the cell that scores them, and their rows in the grade table.

use super::Companion;
use crate::examples::{Assessment, Finding, Passage, Trials, Written};
use anyhow::Result;
use mcp_lab::ipc::companion::{Check, Examples};

impl Companion<'_> {
    /// Scores the examples of one cell, and runs them on the functions that the kernel has.
    pub(super) fn examples(&mut self, text: &str) -> Result<Examples> {
        self.functions.live()?;
        let passage = self.as_saved(Passage::new("your examples", text));
        let (exam, program) = self.functions.exam_and_program()?;
        let written = Written::read(exam, std::slice::from_ref(&passage));
        let mut assessment =
            Assessment::of(self.grader, exam, &written, |name| written.mentions(name))?;
        assessment.try_on(exam, program, &written);
        let mut functions = Vec::new();
        for function in &assessment.functions {
            let name = &function.exercise;
            functions.push((name.clone(), function.findings()));
            self.examples_ran.insert(name.clone(), passage.clone());
        }
        Ok(Examples {
            general: assessment.findings(),
            functions,
            note: assessment.note().map(String::from),
        })
    }

    /// Gives the passage the cell and the line that it has in the saved file, if it is there.
    fn as_saved(&self, passage: Passage) -> Passage {
        let mut saved = self.functions.saved_examples().into_iter();
        saved
            .find(|saved| saved.text == passage.text)
            .unwrap_or(passage)
    }

    /// The rows that follow the checks in a grade table. They are for the examples of this exercise
    /// that ran last, or else for the saved ones.
    pub(super) fn example_rows(&self, exercise: &str) -> Result<Vec<Check>> {
        let passages = match self.examples_ran.get(exercise) {
            Some(passage) => vec![passage.clone()],
            None => self.functions.saved_examples(),
        };
        let (exam, program) = self.functions.exam_and_program()?;
        let mut written = Written::read(exam, &passages);
        written
            .examples
            .retain(|example| example.exercise == exercise);
        written.typos.retain(|typo| typo.exercise == exercise);
        let row = |Finding {
                       is_good,
                       text,
                       details,
                   }| Check {
            name: "your examples (not counted)".into(),
            passed: is_good == Some(true),
            unwritten: is_good.is_none(),
            message: text,
            details,
        };
        let findings = Trials::run(exam, program, &written).findings();
        Ok(findings.into_iter().map(row).collect())
    }
}
