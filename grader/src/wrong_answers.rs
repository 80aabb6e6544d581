//! A lesson's known wrong answers, which prove that its checks catch mistakes.
//!
//! Most are written in `holdouts/ID/mistakes.toml`, as a few edits to a right answer. One that
//! shares little with any right answer is a whole file in `holdouts/ID/NAME/wrong/`.
//! `docs/case-files.md` describes both forms.

use crate::course::{Exercise, Lesson};
use crate::records::attempt::listing;
use crate::solution::SolutionSource;
use crate::text::{decode, nearest, require_version};
use crate::{Grader, Kit, Submission};
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Deserializer};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// The `base` that stands for the reference answer's starter.
const STARTER: &str = "starter";

/// An answer with one known mistake in it.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrongAnswer {
    #[serde(skip)]
    pub exercise: String,
    #[serde(skip)]
    pub name: String,
    /// Says what the mistake is.
    #[serde(default)]
    pub mistake: String,
    /// The hint that its first failing check must give, or the id of that hint's rule.
    pub earns: String,
    /// The code to edit: [`STARTER`], or a path from the exercise's folder of holdouts. `None` is
    /// the reference answer.
    base: Option<String>,
    /// Each is a piece of the code, and the text that replaces it.
    #[serde(default, deserialize_with = "pairs")]
    edits: Vec<(String, String)>,
    /// The file in which it is written, for error messages.
    #[serde(skip)]
    file: String,
    /// Version 1 of the format replaced the first of several matches, and searched comments too.
    #[serde(skip)]
    is_version_1: bool,
}

fn pairs<'de, D: Deserializer<'de>>(field: D) -> Result<Vec<(String, String)>, D::Error> {
    let advice = "`edits` is a list of pairs. Even one edit has two sets of brackets, as in \
                  `edits = [['old code', 'new code']]`";
    Vec::deserialize(field).map_err(|_| serde::de::Error::custom(advice))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MistakesFile<Entries> {
    version: u64,
    #[serde(default)]
    wrong: Entries,
}

/// An entry of version 1, which had no name and exactly one edit.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Version1Entry {
    exercise: String,
    earns: String,
    edit: (String, String),
}

impl Kit {
    /// Reads the wrong answers to all of the lesson's exercises.
    pub fn wrong_answers(&self, lesson: &Lesson) -> Result<Vec<WrongAnswer>> {
        let file = format!("holdouts/{}/mistakes.toml", lesson.id);
        let mut answers = Vec::new();
        if self.root.join(&file).exists() {
            let text = read_text(&self.root.join(&file))?;
            answers = parse(&text).with_context(|| format!("cannot read {file}"))?;
        }
        // A lesson and its stretch task have one id, and so they share the file.
        let lessons = self.course.with_stretches();
        let sharing: Vec<_> = lessons.filter(|other| other.id == lesson.id).collect();
        for answer in &mut answers {
            answer.file = file.clone();
            let has_exercise = |other: &&Lesson| other.exercise(&answer.exercise).is_ok();
            if !sharing.iter().any(has_exercise) {
                let exercise = lesson.exercise(&answer.exercise);
                exercise.with_context(|| answer.place())?;
            }
        }
        answers.retain(|answer| lesson.exercise(&answer.exercise).is_ok());
        for exercise in &lesson.exercises {
            for path in listing(&self.known_answers(lesson, &exercise.name, "wrong")) {
                if path.extension().is_some_and(|ending| ending == "rs") {
                    answers.push(WrongAnswer::from_file(exercise, &path)?);
                }
            }
        }
        Ok(answers)
    }

    /// Finds one wrong answer by its `NAME`, or by `EXERCISE.NAME` if several have that name.
    pub fn wrong_answer(&self, lesson: &Lesson, wanted: &str) -> Result<WrongAnswer> {
        self.facilitator_file("holdouts")?;
        let (mut found, others): (Vec<_>, Vec<_>) = self
            .wrong_answers(lesson)?
            .into_iter()
            .partition(|answer| answer.name == wanted || answer.full_name() == wanted);
        match found.len() {
            1 => Ok(found.remove(0)),
            0 => {
                let names = others.iter().map(|answer| answer.name.as_str());
                let advice = match nearest(wanted, names) {
                    Some(meant) => format!("Did you mean `{meant}`?"),
                    None => format!("Their names are in holdouts/{}/mistakes.toml", lesson.id),
                };
                bail!(
                    "{} has no mistake called `{wanted}`. {advice}",
                    lesson.title
                )
            }
            _ => {
                let names: Vec<_> = found.iter().map(WrongAnswer::full_name).collect();
                let names = names.join(" or ");
                bail!("several mistakes are called `{wanted}`. Give {names}")
            }
        }
    }
}

impl WrongAnswer {
    /// A whole file begins with the comments `// Mistake: …` and `// Earns: …`.
    fn from_file(exercise: &Exercise, path: &Path) -> Result<WrongAnswer> {
        let code = read_text(path)?;
        let file = path.display().to_string();
        let header = |start: &str| {
            let text = code.lines().find_map(|line| line.strip_prefix(start));
            let text = text.filter(|text| !text.is_empty()).map(String::from);
            text.with_context(|| format!("{file} needs a line that begins `{start}`"))
        };
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(WrongAnswer {
            exercise: exercise.name.clone(),
            mistake: header("// Mistake: ")?.trim_end_matches('.').into(),
            earns: header("// Earns: ")?,
            base: Some(format!("wrong/{name}.rs")),
            name: name.into(),
            file,
            ..WrongAnswer::default()
        })
    }

    pub fn full_name(&self) -> String {
        format!("{}.{}", self.exercise, self.name)
    }

    /// Says where it is written, for the start of an error message.
    pub fn place(&self) -> String {
        format!("in {}, the mistake `{}`", self.file, self.full_name())
    }

    /// Returns the code of a wrong answer to a function exercise.
    pub fn code(&self, kit: &Kit, lesson: &Lesson) -> Result<String> {
        let edited = || {
            let mut code = [self.base_code(kit, lesson)?];
            self.apply_edits(&mut code)?;
            anyhow::Ok(code.concat())
        };
        edited().with_context(|| self.place())
    }

    /// Returns the wrong answer, to a function or a program, in the form that is graded.
    pub fn submission(&self, grader: &Grader, lesson: &Lesson) -> Result<Submission> {
        if lesson.package().is_some() {
            let program = self.edit_program(grader.reference(lesson)?);
            return program.with_context(|| self.place());
        }
        let code = self.code(&grader.kit, lesson)?;
        let name = format!("{}.rs", self.name);
        Ok(Submission::from_bytes(&name, code.as_bytes()))
    }

    fn base_code(&self, kit: &Kit, lesson: &Lesson) -> Result<String> {
        let solution = &lesson.exercise(&self.exercise)?.solution;
        let reference = || SolutionSource::parse(&read_text(&kit.facilitator_file(solution)?)?);
        match self.base.as_deref() {
            None => Ok(reference()?.worked),
            Some(STARTER) => Ok(reference()?.starter),
            Some(path) => match path.split_once('/') {
                Some((kind @ ("right" | "wrong"), file)) => {
                    read_text(&kit.known_answers(lesson, &self.exercise, kind).join(file))
                }
                _ => {
                    let mut choices = vec![format!("\"{STARTER}\"")];
                    for kind in ["right", "wrong"] {
                        for file in listing(&kit.known_answers(lesson, &self.exercise, kind)) {
                            let name = file.file_name().unwrap_or_default().display();
                            choices.push(format!("\"{kind}/{name}\""));
                        }
                    }
                    bail!("its `base` is \"{path}\". Give {}", choices.join(" or "))
                }
            },
        }
    }

    /// Edits the files that lie beside the program's `main.rs`.
    fn edit_program(&self, mut program: Submission) -> Result<Submission> {
        ensure!(
            self.base.is_none(),
            "a program's edits are always made to its reference. Remove `base`"
        );
        let folder = program.folder.as_mut();
        let folder = folder.context("the reference program cannot be read")?;
        let mut sources = Vec::new();
        let mut texts = Vec::new();
        for (path, bytes) in &mut folder.files {
            if path.parent() == folder.main.parent()
                && let Ok(text) = String::from_utf8(bytes.clone())
            {
                texts.push(text);
                sources.push(bytes);
            }
        }
        self.apply_edits(&mut texts)?;
        for (bytes, text) in sources.into_iter().zip(texts) {
            *bytes = text.into();
        }
        Ok(program)
    }

    /// Makes the edits in order, each in whichever of the `files` has its piece.
    fn apply_edits(&self, files: &mut [String]) -> Result<()> {
        let base = self.base.as_deref().unwrap_or("the reference answer");
        if !self.is_version_1 {
            for code in files.iter_mut() {
                *code = without_comment_lines(code);
            }
        }
        for (piece, replacement) in &self.edits {
            ensure!(
                !piece.trim().is_empty(),
                "one of its edits replaces nothing. Give a piece of {base}, and then the new text"
            );
            let mut found = Vec::new();
            for (index, code) in files.iter().enumerate() {
                found.extend(find_all(code, piece).into_iter().map(|at| (index, at)));
            }
            let piece = piece.trim();
            ensure!(
                !found.is_empty(),
                "`{piece}` is not in {base}. If that code has changed, change the edit to match"
            );
            ensure!(
                found.len() == 1 || self.is_version_1,
                "`{piece}` is in {base} {} times. Add some of the code around it, so that it \
                 matches once",
                found.len()
            );
            let (index, range) = found.swap_remove(0);
            files[index].replace_range(range, replacement);
        }
        Ok(())
    }
}

/// A comment that quotes the code would make an edit match twice.
fn without_comment_lines(code: &str) -> String {
    code.split_inclusive('\n')
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect()
}

/// Finds each place where `code` has `piece`. Whitespace is not compared, so that an edit still
/// matches after rustfmt has moved a line break.
fn find_all(code: &str, piece: &str) -> Vec<std::ops::Range<usize>> {
    let wanted: String = piece.split_whitespace().collect();
    let end_of_match = |start: usize| {
        let mut rest = &code[start..];
        for character in wanted.chars() {
            rest = rest.trim_start().strip_prefix(character)?;
        }
        Some(code.len() - rest.len())
    };
    code.match_indices(|character| wanted.starts_with(character))
        .filter_map(|(start, _)| Some(start..end_of_match(start)?))
        .collect()
}

fn parse(text: &str) -> Result<Vec<WrongAnswer>> {
    let version = toml::from_str::<MistakesFile<serde::de::IgnoredAny>>(text)?.version;
    require_version("it", version, 2)?;
    if version == 1 {
        return parse_version_1(text);
    }
    let file: MistakesFile<BTreeMap<String, BTreeMap<String, WrongAnswer>>> = toml::from_str(text)?;
    let mut answers = Vec::new();
    for (exercise, entries) in file.wrong {
        for (name, entry) in entries {
            ensure!(
                !entry.mistake.is_empty(),
                "`{exercise}.{name}` does not say what is wrong with it. Add `mistake = \"…\"`"
            );
            ensure!(
                !entry.edits.is_empty() || entry.base.is_some(),
                "`{exercise}.{name}` does not change the reference answer. Add `edits`"
            );
            answers.push(WrongAnswer {
                exercise: exercise.clone(),
                name,
                ..entry
            });
        }
    }
    Ok(answers)
}

/// Names each entry by its position in the file.
fn parse_version_1(text: &str) -> Result<Vec<WrongAnswer>> {
    let file: MistakesFile<Vec<Version1Entry>> = toml::from_str(text)?;
    let migrate = |(entry, number): (Version1Entry, usize)| WrongAnswer {
        exercise: entry.exercise,
        name: format!("entry_{number}"),
        earns: entry.earns,
        edits: vec![entry.edit],
        is_version_1: true,
        ..WrongAnswer::default()
    };
    Ok(file.wrong.into_iter().zip(1..).map(migrate).collect())
}

fn read_text(path: &Path) -> Result<String> {
    let read = || decode(&fs::read(path)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "if a < b\n    // b && é\n    && é < b {\n}";
    const ENTRY: &str = "version = 2\n[wrong.f.slip]\nmistake = 'm'\nearns = 'e'\n";

    fn edited(mistakes: &str) -> Result<String> {
        let mut code = [CODE.to_string()];
        parse(mistakes)?[0].apply_edits(&mut code)?;
        Ok(code.concat())
    }

    #[test]
    fn edits_are_made_in_order_and_skip_whitespace_and_comments() {
        let edits = "edits = [['b && é', 'b || c'], ['c<b', 'c <= b']]";
        let code = edited(&format!("{ENTRY}{edits}")).unwrap();
        assert_eq!(code, "if a < b || c <= b {\n}");
    }

    #[test]
    fn a_faulty_entry_is_refused_with_the_reason() {
        for (rest, expected) in [
            ("edits = [['a > b', '']]", "`a > b` is not in the reference"),
            ("edits = [['< b', '']]", "in the reference answer 2 times"),
            ("edits = [[' ', 'x']]", "replaces nothing"),
            ("edits = ['a', 'b']", "a list of pairs"),
            ("edit = ['a', 'b']", "unknown field `edit`"),
            ("", "`f.slip` does not change the reference"),
            ("base = 'starter'\n[wrong.f.z]\nearns = 'e'", "Add `mistake"),
        ] {
            let error = edited(&format!("{ENTRY}{rest}")).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
        let error = edited("version = 3").unwrap_err().to_string();
        assert!(error.contains("Update the kit"), "{error}");
    }

    #[test]
    fn version_1_still_edits_the_first_match() {
        let file = "version = 1\nwrong = [{ exercise = 'f', earns = 'e', edit = ['< b', '> b'] }]";
        assert_eq!(
            edited(file).unwrap(),
            "if a > b\n    // b && é\n    && é < b {\n}"
        );
    }
}
