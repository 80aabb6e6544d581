//! Makes up a learner's examples from the lesson's worked ones.

use super::Files;
use super::learner::edit_cells;
use anyhow::Result;
use grader::Kit;
use grader::course::{Lesson, file_name};
use grader::examples::{FILE, Passage};

/// A learner's files: their `work`, with examples in it or beside it. The `seed` chooses some of
/// the worked examples, and `None` takes them all.
pub fn with_examples(
    kit: &Kit,
    lesson: &Lesson,
    seed: Option<usize>,
    work: String,
) -> Result<Files> {
    let name = file_name(&lesson.work).to_string();
    let mut random = fastrand::Rng::with_seed(seed.unwrap_or(0) as u64);
    let diligence = seed.map_or(1.0, |_| 0.2 + random.f64());
    let mut text = String::from("version 1\n");
    for worked in Passage::worked(kit, lesson)
        .into_iter()
        .flat_map(|passage| passage.text)
    {
        for paragraph in worked.split("\n\n").filter(|_| random.f64() < diligence) {
            let is_example = |line: &&str| !line.starts_with("//") && !line.starts_with("version");
            text.extend(
                paragraph
                    .lines()
                    .filter(is_example)
                    .flat_map(|line| [line, "\n"]),
            );
        }
    }
    if !lesson.is_notebook() {
        return Ok(vec![(name, work.into()), (FILE.into(), text.into())]);
    }
    let mut text = Some(text);
    let notebook = edit_cells(&work, |source, cell| {
        if let Some(text) = text.take_if(|_| source.contains("lab.examples(")) {
            cell["source"] = format!("lab.examples(r#\"\n{text}\"#)").into();
        }
    })?;
    Ok(vec![(name, notebook.into())])
}
