//! Makes a synthetic class for a lesson whose answer is a whole program, in each of its languages.
//!
//! An ordinary student has the reference answer with one line of their own. Some have also misspelt
//! one of the protocol's words, so that they fail the stages that need it.

use super::Files;
use super::packing::{Packer, zipped};
use crate::evidence::SYNTHETIC_MARK;
use crate::script::comment_sign;
use anyhow::{Context, Result, ensure};
use grader::course::{Lesson, file_name};
use grader::language::{Language, PROGRAM_FILE, Start};
use grader::solution::SolutionSource;
use grader::{Grader, text};

/// A student misspells one of these that the answer has.
const WORDS: [&str; 8] = [
    "nextCursor",
    "isError",
    "structuredContent",
    "-32601",
    "input_required",
    "insufficient_scope",
    "code_verifier",
    "resource_metadata",
];
/// Each word that the answer has is misspelt by one student in this many.
const ONE_IN: usize = 8;

/// The reference answer in one language.
struct Answer {
    language: Language,
    /// The path of the main file, from the program's folder.
    main: String,
    code: String,
    starter: String,
    /// The other files that the answer has changed, by their paths.
    modules: Files,
}

pub fn add_students(
    packer: &mut Packer,
    grader: &Grader,
    lesson: &Lesson,
    request: &super::Request,
) -> Result<()> {
    let mut languages = vec![Language::Rust];
    languages.extend(lesson.languages.keys());
    if let Some(only) = &request.language {
        let only = Language::named(only)?;
        ensure!(
            languages.contains(&only),
            "{} has no answer in {only}",
            lesson.title
        );
        languages = vec![only];
    }
    let answers = languages
        .into_iter()
        .map(|language| Answer::read(grader, lesson, language));
    let answers = answers.collect::<Result<Vec<_>>>()?;
    for seat in 1..=request.students {
        let answer = &answers[seat % answers.len()];
        let code = answer.of_student(seat);
        let files = if request.tidy || seat % 4 == 2 {
            answer.loose_files(&code)
        } else {
            answer.zipped(&Start::of_file(&answer.main)?, &code)?
        };
        packer.add(&format!("Sample {seat:02}"), seat % 11 == 0, files)?;
    }
    if request.tidy {
        return Ok(());
    }
    for answer in &answers {
        let name = format!("Sample Untouched{}", answer.language);
        packer.add(&name, false, answer.loose_files(&answer.starter))?;
    }
    let last = &answers[answers.len() - 1];
    let command = Start::Command(["go", "run", "."].map(String::from).into());
    packer.add("Sample Gopher", false, last.zipped(&command, &last.code)?)?;
    if let [_, second, _, ..] = &answers[..] {
        let both = [
            second.loose_files(&second.code),
            last.loose_files(&last.code),
        ];
        packer.add("Sample Undecided", false, both.concat())?;
    }
    if let Some(python) = answers.iter().find(|one| one.language == Language::Python) {
        let importing = format!("import no_such_package\n{}", python.code);
        packer.add("Sample Importer", false, python.loose_files(&importing))?;
    }
    Ok(())
}

impl Answer {
    fn read(grader: &Grader, lesson: &Lesson, language: Language) -> Result<Answer> {
        let folder = grader.reference_in(lesson, language)?.folder;
        let folder = folder.context("the reference answer cannot be read")?;
        let main = folder.main.to_string_lossy().into_owned();
        let parse =
            |bytes| SolutionSource::parse_with(&text::decode(bytes)?, comment_sign(language));
        let source = parse(folder.file(&main).unwrap_or_default())?;
        let mut modules = Vec::new();
        for (path, bytes) in &folder.files {
            if *path != folder.main && Language::of_file(path) == Some(language) {
                let module = parse(bytes)?;
                if module.worked != module.starter {
                    modules.push((text::with_slashes(path), module.worked.into()));
                }
            }
        }
        Ok(Answer {
            language,
            main,
            code: source.worked,
            starter: source.starter,
            modules,
        })
    }

    /// The same seat always gives the same code, and no two give the same.
    fn of_student(&self, seat: usize) -> String {
        let mut code = self.code.clone();
        let mut words = WORDS.to_vec();
        words.retain(|word| code.contains(word));
        if let Some(word) = words.get(fastrand::Rng::with_seed(seat as u64).usize(..ONE_IN)) {
            code = code.replace(word, &word[..word.len() - 1]);
        }
        code + &match self.language {
            Language::Rust => format!("\nconst _SEAT: usize = {seat};\n"),
            Language::Python => format!("\nSEAT = {seat}\n"),
            _ => format!("\nconst SEAT = {seat};\n"),
        }
    }

    /// A starter stays as it is, or it would count as edited. The download has the mark too.
    fn marked(&self, code: &str) -> Vec<u8> {
        match self.language {
            _ if code == self.starter => code.into(),
            Language::Python => format!("{code}# {SYNTHETIC_MARK}\n").into(),
            _ => format!("{code}{SYNTHETIC_MARK}\n").into(),
        }
    }

    fn loose_files(&self, code: &str) -> Files {
        let mut files = vec![(file_name(&self.main).into(), self.marked(code))];
        let modules = self.modules.iter().filter(|_| code != self.starter);
        files.extend(modules.map(|(path, bytes)| (file_name(path).into(), bytes.clone())));
        files
    }

    fn zipped(&self, start: &Start, code: &str) -> Result<Files> {
        let declaration = start.to_toml();
        let main = self.marked(code);
        let mut files = vec![(PROGRAM_FILE, declaration.as_bytes()), (&self.main, &main)];
        files.extend(
            self.modules
                .iter()
                .map(|(path, bytes)| (path.as_str(), &bytes[..])),
        );
        Ok(vec![("my-program.zip".into(), zipped(&files)?)])
    }
}
