//! A mistake in a teacher's file is named, with the file and the place.

mod common;

use common::{Folder, read, root};
use grader::Kit;
use grader::course::Course;

const CASES: &str = "holdouts/a/offer/cases.toml";

#[track_caller]
fn assert_has(text: &str, wanted: &[&str]) {
    for words in wanted {
        assert!(text.contains(words), "`{words}` is not in:\n{text}");
    }
}

/// What is said of a private folder that has one file in its place, and these others.
fn complaint_about(files: &[&str]) -> Option<String> {
    let folder = Folder::new();
    for file in files.iter().chain(&["a/authorize/cases.toml"]) {
        folder.write(&format!("private/{file}"), "");
    }
    let mut kit = Kit::at(root()).unwrap();
    kit.private_holdouts = Some(folder.path("private"));
    let found = kit.holdouts(kit.course.lesson("a").unwrap(), "authorize");
    found.err().map(|error| format!("{error:#}"))
}

#[test]
fn a_private_holdout_that_would_not_be_used_is_refused() {
    for (file, advice) in [
        ("a/ofer/cases.toml", "mean a/offer/cases.toml?"),
        ("a/offer/case.toml", "mean a/offer/cases.toml?"),
        ("a/offer/cases.toml.txt", "mean a/offer/cases.toml?"),
        ("a/offer.toml", "would not be used"),
        ("b/offer/cases.toml", "mean a/offer/cases.toml?"),
        ("unit-a/offer/cases.toml", "mean a/offer/cases.toml?"),
        ("a/authorize/seed.rs", "mean a/authorize/seeded.rs?"),
        ("a/offer/seeded.rs", "no cases.toml beside it"),
        ("a/domains.rs", "mean a/domain.rs?"),
        ("sever/driver.rs", "mean server/driver.rs?"),
        ("server/paging/cases.toml", "would not be used"),
    ] {
        let complaint = complaint_about(&[file]).expect(file);
        assert_has(&complaint, &[file, advice]);
    }
}

#[test]
fn notes_backups_and_a_copy_of_the_kits_holdouts_are_no_mistake() {
    let harmless = [
        "README.md",
        "a/.DS_Store",
        "a/authorize/cases.toml~",
        "a/authorize/wrong/mine.rs",
        "offer/cases.toml",
        "server/driver.rs",
        "server/my_inputs.rs",
        "Cargo.toml",
    ];
    assert_eq!(complaint_about(&harmless), None);
    let folder = Folder::new();
    folder.write("private/a/offer/cases.toml", read(CASES));
    let mut kit = Kit::at(root()).unwrap();
    kit.require_no_stray_holdout(&root().join("holdouts"))
        .unwrap();
    kit.private_holdouts = Some(folder.path("private"));
    let public = kit.with_public_holdouts(kit.course.lesson("a").unwrap());
    assert_eq!(public, ["answer_for", "authorize"]);

    // A course from `check init` may have no holdouts, and only some of the lessons.
    kit.root = folder.path("course");
    kit.course.lessons.truncate(2);
    kit.require_no_stray_holdout(&root().join("holdouts"))
        .unwrap();
}

#[test]
fn a_case_of_the_wrong_type_is_named_by_its_file_and_rule() {
    let folder = Folder::new();
    let cases = r#"version = 1
[[check]]
name = "exam"
[[check.rule]]
id = "secret"
hint = "any other tool is fine"
cases = [
  { args = '["look", {}, []]', returns = '{"Ok": null}' },
  { args = '[7, {}, []]', returns = '{"Ok": null}' },
]
"#;
    folder.write("private/20/guard/cases.toml", cases);
    let outcome = folder.check("20 --solutions --holdouts-dir private");
    assert_eq!(outcome.code, 2, "{}", outcome.stdout);
    let place = ["private/20/guard/cases.toml", "case 2 of rule `secret`"];
    assert_has(&outcome.stderr, &place);
}

#[test]
fn a_holdout_that_the_reference_fails_is_shown_only_with_the_reference() {
    let folder = Folder::new();
    let check_with = |returns: &str, work: &str| {
        let head = "version = 1\n[[check]]\nname = 'exam'\n[[check.rule]]\nid = 'r'\nhint = 'h'";
        let cases = format!(r#"cases = [{{ args = '["zq", {{}}, []]', returns = '{returns}' }}]"#);
        folder.write("private/20/guard/cases.toml", format!("{head}\n{cases}"));
        folder.check(&format!("20 {work} --holdouts-dir private"))
    };
    let place = "private/20/guard/cases.toml: case 1 of rule `r`";
    let wrong = r#"{"Err": "no"}"#;
    let shown = check_with(wrong, "--solutions").stdout;
    let shown = shown.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_has(&shown, &[place, "guard(\"zq\"", "Err(\"no\")", "Ok(())"]);

    folder.write("mine.rs", read("solutions/20/guard.rs"));
    let learners = check_with(wrong, "--from mine.rs");
    assert_eq!((learners.code, learners.stdout.contains("zq")), (1, false));

    // A result of another type is the teacher's slip, so it is an error and not a verdict.
    let slip = check_with("null", "--from mine.rs");
    assert_eq!(slip.code, 2, "{}", slip.stdout);
    assert_has(&slip.stderr, &[place, r#"{"Ok": …} or {"Err": …}"#]);
}

#[test]
fn a_slip_in_the_course_or_a_lesson_is_named() {
    const UNIT_A: &str = "lessons/a/lesson.toml";
    for (file, right, slip, complaint) in [
        ("course.toml", "\"b\",", "\"a\",", "lists lesson `a` twice"),
        ("course.toml", "\"b\",", "\"bb\",", "lessons/bb/lesson.toml"),
        (UNIT_A, "version = 1", "", "Put `version = 1`"),
        (UNIT_A, "unit-a.ipynb", "unit-a.ipnyb", "`work` is"),
        (UNIT_A, "unit-a.ipynb", "unit-b.ipynb", "the same `work`"),
        (UNIT_A, "at = \"/Err\"", "at = \"Err\"", "with a slash"),
        (UNIT_A, "hands_off = [", "hands_off = ['x', ", "`hands_off`"),
        (UNIT_A, "with = [\"offer", "with = [\"ofer", "mean `offer`?"),
        (UNIT_A, "\"lab.offer\"", "'lab.grade(\"ofer\")'", "`runs`"),
        (UNIT_A, "\"Transfer\"", "\"Build\"", "two stages called"),
    ] {
        let text = read(file);
        assert!(text.contains(right), "{right}");
        let course = Course::read(&|path| match path == file {
            true => Some(text.replacen(right, slip, 1).into_bytes()),
            false => std::fs::read(root().join(path)).ok(),
        });
        let message = format!("{:#}", course.err().expect(slip));
        assert_has(&message, &[file, complaint]);
    }
}

#[test]
fn a_known_wrong_answer_is_graded_by_its_name() {
    let folder = Folder::new();
    let report = folder.report("a --mistake authorize.starter");
    assert!(report.passed < report.total);
    let checks = &report.checks;
    assert!(checks.iter().all(|check| check.exercise == "authorize"));
    for (arguments, complaint) in [
        ("a --mistake starter", "answer_for.starter or authorize."),
        ("a --mistake id_as_txt", "Did you mean `id_as_text`?"),
        ("a --mistake prefix --solutions", "no other work to grade"),
        ("all --mistake prefix", "needs a lesson"),
    ] {
        let outcome = folder.check(arguments);
        assert_eq!(outcome.code, 2, "{arguments}");
        assert_has(&outcome.stderr, &[complaint]);
    }
}

#[test]
fn a_fault_in_a_known_wrong_answer_is_named_with_its_file() {
    let folder = Folder::new();
    let mut kit = Kit::at(root()).unwrap();
    kit.root = folder.path("course");
    let lesson = kit.course.lesson("20").unwrap();
    let code = |exercise: &str, base: &str| {
        let entry = format!("[wrong.{exercise}.slip]\nmistake = 'm'\nearns = 'e'\nbase = '{base}'");
        folder.write(
            "course/holdouts/20/mistakes.toml",
            format!("version = 2\n{entry}"),
        );
        kit.wrong_answer(lesson, "slip")?.code(&kit, lesson)
    };
    folder.write("course/holdouts/20/guard/right/mine.rs", "fn guard() {}");
    assert_eq!(code("guard", "right/mine.rs").unwrap(), "fn guard() {}");
    for (exercise, base, complaint) in [
        ("gaurd", "right/mine.rs", "gaurd"),
        ("guard", "right/main.rs", "cannot read"),
        ("guard", "mine.rs", "its `base` is \"mine.rs\""),
        ("guard", "mine.rs", "\"starter\" or \"right/mine.rs\""),
    ] {
        let message = format!("{:#}", code(exercise, base).unwrap_err());
        assert_has(
            &message,
            &["holdouts/20/mistakes.toml", ".slip`", complaint],
        );
    }
    folder.write("course/holdouts/20/guard/wrong/old.rs", "// Mistake: m.\n");
    let message = code("guard", "right/mine.rs").unwrap_err().to_string();
    assert_has(&message, &["old.rs", "// Earns: "]);
}
