//! Scores the examples that a student handed in. They are read as data and tried on the kit's known
//! answers. None of the student's code runs, so none of it can affect the score.

use crate::intake::{Bundle, Choice, File};
use anyhow::Result;
use grader::course::{Lesson, file_name, folder_of};
use grader::examples::{Assessment, FILE, Passage, Written};
use grader::text::one_line;
use grader::{Exam, Grader};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What grading found. It is stored as JSON, so fields are only ever added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Examples {
    /// It has no functions if the student wrote nothing but the samples.
    pub assessment: Assessment,
    /// The functions that the lesson asks for examples of. Only these count towards a mark.
    pub asked_for: Vec<String>,
    /// The text of each example that is not a copy, by its function.
    pub own: BTreeMap<String, Vec<String>>,
    /// Why the examples could not be scored. The fault is the kit's or the machine's.
    pub fault: Option<String>,
}

/// What a mark needs to know about the examples for one function.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct ExampleCounts {
    pub caught: usize,
    pub invalid: usize,
    pub known: usize,
}

impl Examples {
    /// A fault here is recorded and not returned, since the checks' results stand without this.
    pub fn of(grader: &Grader, exam: &Exam, choice: &Choice, bundle: &Bundle) -> Examples {
        let mut passages = choice.submission.examples.clone();
        let file = file_of_examples(exam.lesson, choice.file, bundle);
        passages.extend(file.map(|file| Passage::of_file(&file.bytes)));
        let written = Written::read(exam, &passages);
        let mut examples =
            Examples::score(grader, exam, &written).unwrap_or_else(|fault| Examples {
                fault: Some(one_line(&format!("{fault:#}"), 300)),
                ..Examples::default()
            });
        for example in written
            .examples
            .into_iter()
            .filter(|example| example.visible.is_none())
        {
            examples
                .own
                .entry(example.exercise)
                .or_default()
                .push(example.place.code);
        }
        examples
    }

    fn score(grader: &Grader, exam: &Exam, written: &Written) -> Result<Examples> {
        if written.typos.is_empty()
            && written
                .examples
                .iter()
                .all(|example| example.repeats_visible_case())
        {
            return Ok(Examples::default());
        }
        let supplied = Written::read(exam, &Passage::supplied(&grader.kit, exam.lesson));
        let names = exam.parts.iter().map(|part| part.name.clone());
        let asked_for: Vec<String> = names
            .filter(|name| supplied.examples.is_empty() || supplied.mentions(name))
            .collect();
        let is_wanted =
            |name: &str| written.mentions(name) || asked_for.iter().any(|own| own == name);
        let assessment = Assessment::of(grader, exam, written, is_wanted)?;
        let fault = assessment
            .note()
            .map(|_| "this copy of the kit has no known answers".into());
        Ok(Examples {
            assessment,
            asked_for,
            fault,
            ..Examples::default()
        })
    }

    /// Returns `None` if this function's examples do not count, or if the student wrote none at all.
    pub fn counts(&self, exercise: &str) -> Option<ExampleCounts> {
        let mut functions = self.assessment.functions.iter();
        let function = functions.find(|function| function.exercise == exercise)?;
        let score = function.score.as_ref()?;
        self.asked_for
            .contains(&function.exercise)
            .then_some(ExampleCounts {
                caught: score.caught,
                invalid: score.invalid.len(),
                known: score.known,
            })
    }
}

/// Chooses among the files that lie beside the graded `code`, or that were uploaded by themselves.
/// The latest upload counts. Within one upload, the file beside the code does.
fn file_of_examples<'a>(lesson: &Lesson, code: &File, bundle: &'a Bundle) -> Option<&'a File> {
    let is_beside = |file: &File| folder_of(&file.path) == folder_of(&code.path);
    let files = bundle
        .files
        .iter()
        .filter(|file| !lesson.is_notebook() && is_file_of_examples(file));
    files
        .filter(|file| is_beside(file) || !file.path.contains('/'))
        .max_by_key(|file| (file.upload, is_beside(file), file_name(&file.path) == FILE))
}

/// Canvas renames a second upload of `examples.txt` to `examples-1.txt`.
pub fn is_file_of_examples(file: &File) -> bool {
    let name = file_name(&file.path).to_lowercase();
    FILE.split_once('.')
        .is_some_and(|(stem, ending)| name.starts_with(stem) && name.ends_with(ending))
}
