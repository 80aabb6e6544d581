//! Nothing in the student bundle passes an exercise when it is pasted.

use grader::compile::Target;
use grader::course::{Lesson, program_folder};
use grader::package::Package;
use grader::{Grader, Kit, Options, Submission};
use std::collections::BTreeSet;
use xtask::root;

/// Without spaces or paths, so that `serde_json::Value` is `Value`.
fn outline(target: &Target) -> String {
    let types = format!(
        "{} -> {}",
        target.parameter_types.join(","),
        target.return_type
    );
    let types = types
        .replace("serde_json::", "")
        .replace("Frames", "(Vec<Vec<u8>>, Vec<u8>)");
    types
        .replace("Handler", "fn(&Value) -> Value")
        .split_whitespace()
        .collect()
}

/// The Rust in a file: all of it, or each of a page's fences, or a notebook's cells.
fn pieces(path: &str, bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes);
    match path.rsplit('.').next() {
        Some("rs") => vec![text.into()],
        Some("ipynb") => {
            let cells = grader::source::notebook::parse(bytes).unwrap().code_cells();
            cells.into_iter().map(|cell| cell.code).collect()
        }
        _ => {
            let fences = text.split("```").skip(1).step_by(2);
            fences
                .filter_map(|fence| Some(fence.split_once('\n')?.1.into()))
                .collect()
        }
    }
}

/// Each way to paste `code` as `target`: as it is, and with any function of that type renamed.
/// A student would mend its paths, and take out the line that gives the game away.
fn pastes(code: &str, target: &Target) -> Vec<String> {
    let code = code
        .replace("crate::", "mcp_lab::")
        .replace("not_for_grading();", "");
    let signatures = code
        .match_indices("fn ")
        .filter_map(|(start, _)| Target::parse(code[start..].split_once('{')?.0).ok());
    let alike =
        signatures.filter(|other| other.name == target.name || outline(other) == outline(target));
    let renamed = alike.map(|other| {
        code.replace(
            &format!("fn {}(", other.name),
            &format!("fn {}(", target.name),
        )
    });
    renamed.collect()
}

/// The files of `package` that hold an answer, each with its exercise.
fn leaks(package: &Package) -> BTreeSet<(String, String)> {
    let grader = Grader::new(Kit::at(root()).unwrap()).unwrap();
    let files = package.0.iter().flat_map(|(path, bytes)| {
        pieces(path, bytes)
            .into_iter()
            .map(move |code| (path, code))
    });
    let files: Vec<_> = files.into_iter().collect();
    let mut found = BTreeSet::new();
    for lesson in &grader.kit.course.lessons {
        // A notebook takes only what a function needs, so the rest of a pasted file can't spoil it.
        let mut forgiving = lesson.clone();
        // The name leads to the starter, and so to an exercise's own types.
        if !lesson.is_notebook() {
            forgiving.work = "pasted.ipynb".into();
        }
        for exercise in &lesson.exercises {
            let options = Options {
                only: vec![exercise.name.clone()],
                ..Options::default()
            };
            let exam = grader.exam(&forgiving, &options).unwrap();
            let (Some(target), mut tried) = (&exam.parts[0].target, BTreeSet::new()) else {
                continue;
            };
            for (path, code) in &files {
                for paste in pastes(code, target)
                    .into_iter()
                    .filter(|paste| tried.insert(paste.clone()))
                {
                    let answer = Submission::from_bytes("pasted.rs", paste.as_bytes());
                    if grader.grade(&exam, &answer).unwrap().complete() {
                        found.insert((exercise.name.clone(), path.to_string()));
                    }
                }
            }
        }
    }
    found
}

/// The long lines that are in a program's answer and not in its starter.
fn answer_lines(kit: &Kit, lesson: &Lesson) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    for names in lesson.languages.values() {
        let source = root().join(program_folder(&lesson.worked)).join(&names[0]);
        let starter = String::from_utf8(kit.starter(lesson, &names[0]).unwrap()).unwrap();
        let source = std::fs::read_to_string(source).unwrap();
        let own = source.lines().map(str::trim).filter(|line| line.len() > 30);
        lines.extend(own.filter(|line| !starter.contains(line)).map(String::from));
    }
    lines
}

/// The files that have more of a lesson's answer than chance explains.
fn holders(package: &Package, lesson: &Lesson, answer: &BTreeSet<String>) -> Vec<String> {
    let files = package.0.iter().filter(|(path, bytes)| {
        // Any two programs may share a few lines, and a lesson's starter may build on an earlier lesson.
        let is_other_starter =
            path.contains("/starters/") && !path.starts_with(&format!("lessons/{}/", lesson.id));
        let most = if is_other_starter { 8 } else { 3 };
        let text = String::from_utf8_lossy(bytes);
        let shared = text.lines().filter(|line| answer.contains(line.trim()));
        shared.count() > most
    });
    files.map(|(path, _)| path.clone()).collect()
}

#[test]
fn the_student_bundle_has_each_languages_starter_and_none_of_its_answer() {
    let kit = Kit::at(root()).unwrap();
    let whole = Package::read(root()).unwrap();
    let for_students = whole.clone().for_students();
    for lesson in &kit.course.lessons {
        if lesson.languages.is_empty() {
            continue;
        }
        let answer = answer_lines(&kit, lesson);
        assert_eq!(holders(&for_students, lesson, &answer), [""; 0]);

        // The same search finds every answer where it is meant to be.
        let with_answers = holders(&whole, lesson, &answer);
        for names in lesson.languages.values() {
            let source = format!("{}/{}", program_folder(&lesson.worked), names[0]);
            assert!(with_answers.contains(&source), "{source}");
        }
        for path in lesson.files_in_other_languages() {
            assert!(
                for_students.0.contains_key(&lesson.stored_copy(&path)),
                "{path}"
            );
        }
    }
}

#[test]
#[ignore = "compiles some hundreds of pastes"]
fn the_student_bundle_holds_no_answer() {
    let whole = Package::read(root()).unwrap();
    assert_eq!(leaks(&whole.clone().for_students()), BTreeSet::new());

    // The same search finds every answer where they are meant to be.
    let mut references = whole;
    references.0.retain(|path, _| {
        path.starts_with("solutions/") && path.ends_with(".rs") && path.matches('/').count() == 2
    });
    let found: BTreeSet<_> = leaks(&references)
        .into_iter()
        .map(|(exercise, _)| exercise)
        .collect();
    let course = Kit::at(root()).unwrap().course;
    assert_eq!(
        found.len(),
        course
            .lessons
            .iter()
            .flat_map(|lesson| &lesson.exercises)
            .filter(|exercise| exercise.signature.is_some())
            .count()
    );
}
