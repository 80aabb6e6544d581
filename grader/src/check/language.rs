//! `check language`: shows or changes the language of the program lessons.

use anyhow::{Result, ensure};
use grader::Kit;
use grader::course::Lesson;
use grader::language::{self, Language, Start};

/// `words` may name a lesson, and then a language or a main file. With no lesson, every lesson that
/// has a choice of language is meant.
pub fn run(kit: &Kit, words: &[String]) -> Result<String> {
    let names_a_lesson = |word: &String| kit.course.lesson(word).is_ok();
    let (lesson, wanted) = match words {
        [] => (None, None),
        [word] if names_a_lesson(word) => (Some(word), None),
        [word] => (None, Some(word)),
        [first, second, ..] if names_a_lesson(second) => (Some(second), Some(first)),
        [first, second, ..] => (Some(first).filter(|word| *word != "all"), Some(second)),
    };
    let lessons: Vec<&Lesson> = match lesson {
        Some(word) => vec![kit.course.lesson(word)?],
        None => with_a_choice(kit).collect(),
    };
    ensure!(!lessons.is_empty(), "every lesson here is in Rust only");
    let mut text = String::new();
    for one in lessons {
        text += &match wanted {
            None => describe(kit, one)?,
            Some(file) if Language::of_file(file).is_some() && Language::named(file).is_err() => {
                ensure!(
                    lesson.is_some(),
                    "say which lesson {file} is for, as in `check language {} {file}`",
                    one.id
                );
                language::switch_to_file(kit, one, file)?
            }
            Some(name) => language::switch(kit, one, Language::named(name)?)?,
        };
        if let Some(other) = language::work_passed_over(kit, one) {
            text += &format!("Note: {}.\n", other.note);
        }
    }
    Ok(text)
}

fn with_a_choice(kit: &Kit) -> impl Iterator<Item = &Lesson> {
    let lessons = kit.course.lessons.iter();
    lessons.filter(|lesson| !lesson.languages.is_empty())
}

fn describe(kit: &Kit, lesson: &Lesson) -> Result<String> {
    let start = Start::of(kit, lesson)?;
    let mut text = start.describe(lesson);
    // Rust comes last, since somebody who has chosen another language may not have it.
    let mut offered = lesson.languages.keys().chain([&Language::Rust]);
    if let Some(other) = offered.find(|language| Some(**language) != start.language()) {
        let id = &lesson.id;
        text += &format!(
            "To change that, run `cargo run --bin check language {id} {}`\n",
            other.name()
        );
    }
    Ok(text)
}

/// For `check doctor`: finds the interpreter of each lesson that needs one.
pub fn interpreters(kit: &Kit) -> Result<String> {
    let mut found = Vec::new();
    for lesson in &kit.course.lessons {
        // A program.toml that can't be read is reported with the learner's other files.
        let start = Start::of(kit, lesson).unwrap_or(Start::Rust);
        if start != Start::Rust {
            let program = start.program(&kit.work_folder.join(lesson.folder()))?;
            found.push(format!("{} runs on {}", lesson.title, program.display()));
        }
    }
    Ok(match found.is_empty() {
        true => "no lesson needs one".into(),
        false => found.join("; "),
    })
}
