//! Makes up one learner's work from the starter and the kit's known right and wrong answers.

use crate::evidence::SYNTHETIC_MARK;
use anyhow::{Context, Result};
use grader::compile::needed_items;
use grader::course::Lesson;
use grader::records::notes::written_in;
use grader::solution::SolutionSource;
use grader::{Kit, Submission};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

const WEAK_NOTES: [&str; 3] = [
    "It worked.",
    "I ran the cell and it did what the text said.",
    "Not sure yet.",
];

/// What the students' work for one lesson is made from.
pub struct Materials<'a> {
    pub lesson: &'a Lesson,
    pub starter: String,
    pub worked: String,
    /// The known answers to each exercise, in order.
    answers: Vec<KnownAnswers>,
    model_notes: BTreeMap<String, String>,
}

struct KnownAnswers {
    /// The last of these is the reference answer.
    right: Vec<String>,
    wrong: Vec<String>,
}

pub struct Learner {
    /// Their number in the class, which seeds every random choice about them.
    pub seat: usize,
    pub work: String,
    pub notes: BTreeMap<String, String>,
}

impl<'a> Materials<'a> {
    pub fn read(kit: &Kit, lesson: &'a Lesson) -> Result<Materials<'a>> {
        let read = |path: &str| anyhow::Ok(fs::read_to_string(kit.facilitator_file(path)?)?);
        let right_answers = |exercise: &str| {
            let files = fs::read_dir(kit.known_answers(lesson, exercise, "right"))
                .into_iter()
                .flatten();
            let mut answers: Vec<String> = files
                .filter_map(|file| fs::read_to_string(file.ok()?.path()).ok())
                .collect();
            answers.sort();
            // Their opening comments would show that no student wrote them.
            let unlabelled = |code: &String| {
                code.lines()
                    .skip_while(|line| line.starts_with("//"))
                    .collect::<Vec<_>>()
                    .join("\n")
            };
            answers.iter().map(unlabelled).collect::<Vec<_>>()
        };
        let mut mistakes = kit.wrong_answers(lesson)?;
        mistakes.sort_by_key(|answer| format!("{}.", answer.mistake));
        let mut answers = Vec::new();
        for exercise in &lesson.exercises {
            let mut right = right_answers(&exercise.name);
            right.push(SolutionSource::parse(&read(&exercise.solution)?)?.worked);
            let wrong = mistakes
                .iter()
                .filter(|answer| answer.exercise == exercise.name)
                .map(|answer| answer.code(kit, lesson));
            answers.push(KnownAnswers {
                right,
                wrong: wrong.collect::<Result<_>>()?,
            });
        }
        let worked = read(&lesson.worked)?;
        let notes = written_in(worked.as_bytes())
            .unwrap_or_default()
            .into_iter();
        Ok(Materials {
            lesson,
            starter: kit.untouched(&lesson.work)?,
            model_notes: notes
                .map(|(name, text)| (name, text.replace('\n', " ")))
                .collect(),
            worked,
            answers,
        })
    }

    pub fn file_name(&self) -> &str {
        grader::course::file_name(&self.lesson.work)
    }

    /// The same seat always gives the same learner, and no two have the same code.
    pub fn learner(&self, seat: usize) -> Learner {
        let mut random = fastrand::Rng::with_seed(seat as u64);
        let skill = 0.45 + 0.55 * random.f64();
        let mut code = Vec::new();
        for KnownAnswers { right, wrong } in &self.answers {
            // Squaring makes some mistakes commoner than others.
            let mistake = wrong.get((random.f64().powi(2) * wrong.len() as f64) as usize);
            code.push(
                mistake
                    .filter(|_| random.f64() > skill)
                    .unwrap_or(&right[random.usize(..right.len())])
                    .clone(),
            );
        }
        code[0] = self.with_first_line(&code[0], &format!("let _seat = {seat};"));
        let mut notes = self.model_notes.clone();
        for text in notes.values_mut().filter(|_| random.f64() > skill + 0.1) {
            *text = WEAK_NOTES[(seat + text.len()) % WEAK_NOTES.len()].into();
        }
        Learner {
            seat,
            work: self.assemble(&code, &notes),
            notes,
        }
    }

    /// That seat's work, with other spacing and one name changed.
    pub fn copy_of(&self, seat: usize) -> String {
        let work = self.learner(seat).work;
        work.replace("_seat", "_place").replace("    ", "  ")
    }

    /// Work that has the reference answers, except that the first function begins with `line`.
    pub fn reference_starting_with(&self, line: &str) -> String {
        let mut code: Vec<String> = self
            .answers
            .iter()
            .map(|KnownAnswers { right, .. }| right[right.len() - 1].clone())
            .collect();
        code[0] = self.with_first_line(&code[0], line);
        self.assemble(&code, &BTreeMap::new())
    }

    fn with_first_line(&self, code: &str, line: &str) -> String {
        let start = code
            .find(&format!("fn {}", self.lesson.exercises[0].name))
            .unwrap_or(0);
        format!(
            "{}{}",
            &code[..start],
            code[start..].replacen("{\n", &format!("{{\n    {line}\n"), 1)
        )
    }

    fn assemble(&self, code: &[String], notes: &BTreeMap<String, String>) -> String {
        if !self.lesson.is_notebook() {
            return self.mark_as_synthetic(&one_file(self.lesson, code));
        }
        let filled = edit_cells(&self.starter, |source, cell| {
            let mut exercises = self.lesson.exercises.iter().zip(code);
            if let Some((_, code)) =
                exercises.find(|(e, _)| source.contains(&format!("fn {}(", e.name)))
            {
                cell["source"] = json!(code.trim());
            } else if let Some((name, text)) = notes
                .iter()
                .find(|(name, _)| source.contains(&format!("lab.note(\"{name}\"")))
            {
                cell["source"] = json!(format!("lab.note(\"{name}\", r#\"\n{text}\n\"#)"));
            }
        });
        self.mark_as_synthetic(&filled.unwrap_or_default())
    }

    /// Adds the line that makes every page and sheet say that the work is synthetic.
    pub fn mark_as_synthetic(&self, work: &str) -> String {
        let labelled = edit_cells(work, |source, cell| {
            if source.contains("open_lab!") {
                cell["source"] = json!(format!("{SYNTHETIC_MARK}\n{source}"));
            }
        });
        labelled.unwrap_or_else(|_| format!("{SYNTHETIC_MARK}\n{work}"))
    }
}

/// Joins answers into one file. Each was written to stand alone, so an item that several have is
/// kept only once.
fn one_file(lesson: &Lesson, code: &[String]) -> String {
    let mut file = String::new();
    let mut kept = BTreeSet::new();
    for (exercise, code) in lesson.exercises.iter().zip(code) {
        let answer = Submission::from_bytes("answer.rs", code.as_bytes());
        for item in needed_items(&answer, &[&exercise.name]) {
            if kept.insert(item.key.clone()) {
                file += &format!("{}\n\n", item.code);
            }
        }
    }
    file
}

/// Calls `edit` with the source and the JSON of each code cell, and returns the edited notebook.
pub fn edit_cells(notebook: &str, mut edit: impl FnMut(&str, &mut Value)) -> Result<String> {
    let saved = grader::source::notebook::parse(notebook.as_bytes())?.cells;
    let mut notebook: Value = serde_json::from_str(notebook)?;
    let cells = notebook["cells"]
        .as_array_mut()
        .context("it has no cells")?;
    for (cell, saved) in cells.iter_mut().zip(saved) {
        if saved.cell_type == "code" {
            edit(&saved.source, cell);
        }
    }
    Ok(format!("{notebook:#}"))
}
