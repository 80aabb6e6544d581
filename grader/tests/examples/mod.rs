//! `check examples`, and a learner's examples beside the checks, in a notebook and in a hand-in.

use crate::common::{
    Folder, GUARD, UNIT_A, guard_starting_with, notebook, root, solution, untouched,
};
use crate::companion::Kernel;
use grader::examples::{Assessment, Passage, Score, Written};
use grader::{Exam, Grader, Kit, Options};
use mcp_lab::ipc::companion::{Examples, Grade, HandedIn, Request};
use serde_json::json;
use std::sync::LazyLock;

const FILE: &str = "practical-work/lesson20/examples.txt";
const CALL_40: &str = r#"guard("wave", {}, [{name: "wave", args: {}}; 39]) => Ok"#;
const CALL_41_ALLOWED: &str = r#"guard("wave", {}, [{name: "wave", args: {}}; 40]) => Ok"#;
const ANCHOR: &str = r##"authorize("#top", ["#top"], []) => Err"##;

static GRADER: LazyLock<Grader> = LazyLock::new(|| Grader::new(Kit::at(root()).unwrap()).unwrap());

fn exam(lesson: &str) -> Exam<'static> {
    let lesson = GRADER.kit.course.lesson(lesson).unwrap();
    GRADER.exam(lesson, &Options::default()).unwrap()
}

fn read(exam: &Exam, text: &str) -> Written {
    Written::read(exam, &[Passage::of_file(text.as_bytes())])
}

#[track_caller]
fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "no `{wanted}` in:\n{text}");
}

#[test]
fn an_example_means_the_same_however_it_is_typed() {
    let exam = exam("20");
    for text in [
        r#"guard("é\n", {"n": [1, 1]}, [{name: "c1", args: null}]) => Ok"#,
        r#"guard("\u00e9\n", &json!({"n": [1; 2],}), &[Call { args: json!(null), name: "c1".to_string() }]) == Ok(());"#,
        "\u{feff}Version 1\r\n\r\nGuard(“\\u{e9}” + '\\n',\u{a0}{n: [1, 1]}, // why\r\n  vec![{\"name\": \"c$n\", \"args\": null}; 1])\r\n  -> ok()\r\n",
    ] {
        let written = read(&exam, text);
        assert_eq!(written.typos, [], "{text}");
        let [example] = &written.examples[..] else {
            panic!("{text}")
        };
        let calls = json!([{"name": "c1", "args": null}]);
        assert_eq!(
            example.arguments,
            [json!("é\n"), json!({"n": [1, 1]}), calls]
        );
        assert_eq!(example.expected, json!({"Ok": null}));
    }
}

#[test]
fn a_typo_is_named_with_its_line_and_costs_no_other_example() {
    let exam = exam("20");
    let deep = format!("guard(\"a\", {}", "[".repeat(100_000));
    for (typo, line, words) in [
        (r#"guard("look, {}, []) => Ok"#, 2, "no closing quote"),
        (
            r#"guard(look, {}, []) => Ok"#,
            2,
            "a text in quotes should come next",
        ),
        (
            r#"guard("look", {}) => Ok"#,
            2,
            "needs 3 arguments here, and has 2",
        ),
        (r#"guard("look", {}, [], 4) => Ok"#, 2, "and has more"),
        (r#"guard("look", {}, [] => Ok"#, 2, "`,` or `)`"),
        (r#"guard("look", {}, [])"#, 2, "`=>` and the result"),
        (
            r#"guard("look", {}, []) =>"#,
            2,
            "`Ok` or `Err(…)` should come next, but it stops",
        ),
        (
            "guard(\"look\",\n{},\n[]) => Error",
            4,
            "Did you mean `Err`?",
        ),
        (
            r#"guard("look", {}, []) => Ok please"#,
            2,
            "the end of the line",
        ),
        (r#"guard("look", {}, []) => Err(no)"#, 2, "or `any text`"),
        (
            r#"guard(any text, {}, []) => Ok"#,
            2,
            "only a result can be",
        ),
        (
            r#"guard("look", {}, [{nam: "a"}]) => Ok"#,
            2,
            "no field `nam`",
        ),
        (
            r#"guard("look", {}, [{name: "a"}]) => Ok"#,
            2,
            "`args` is missing",
        ),
        (
            r#"guard("look", {"a": 1, "a": 2}, []) => Ok"#,
            2,
            "there twice",
        ),
        (r#"guard("C:\path", {}, []) => Ok"#, 2, "for a backslash"),
        (
            r#"guard("a", [[""; 9999]; 99999999999], []) => Ok"#,
            2,
            "over 1 MB",
        ),
        (
            r#"guard("a", [1; MAX_CALLS], []) => Ok"#,
            2,
            "write the value of `MAX_CALLS`",
        ),
        (
            r#"guard("a", {"object": PROTECTED}, []) => Ok"#,
            2,
            "can't use a constant",
        ),
        (r#"gaurd("look", {}, []) => Ok"#, 2, "Did you mean `guard`?"),
        ("my second example", 2, "start it with `//`"),
        (&deep, 2, "nested over"),
    ] {
        let written = read(&exam, &format!("{CALL_40}\n{typo}\n\n{CALL_41_ALLOWED}"));
        let [found] = &written.typos[..] else {
            panic!("{typo}: {:?}", written.typos)
        };
        assert_has(&found.message, words);
        assert_eq!(found.place.line, line, "{typo}");
        let lines: Vec<_> = written
            .examples
            .iter()
            .map(|example| example.place.line)
            .collect();
        assert_eq!(lines, [1, 3 + typo.lines().count()], "{typo}");
    }
    let later = read(&exam, &format!("version 2\n{CALL_40}"));
    assert!(later.examples.is_empty());
    assert_has(&later.typos[0].message, "Update the kit");
    let many = read(&exam, &format!("{CALL_40}\n").repeat(501));
    assert_eq!((many.examples.len(), many.typos.len()), (500, 1));
}

#[test]
#[ignore = "slow"]
fn examples_are_scored_before_the_function_is_written() {
    let folder = Folder::new();
    let untouched = folder.check("examples 20");
    assert_eq!(untouched.code, 1, "{}", untouched.stderr);
    assert_has(&untouched.stdout, "catch 0 of 20 known mistakes");
    assert_eq!(folder.check("examples 20 guard --solutions").code, 0);

    let copy = r#"guard("pick_up", &json!({"object": "red block"}), &[]) => Ok(())"#;
    let open = r#"guard("pick_up", {"object": "green block", "a": 1}, []) => Err("protected!")"#;
    folder.write(
        FILE,
        [CALL_40, CALL_41_ALLOWED, copy, open, "guard(oops"].join("\n"),
    );
    let outcome = folder.check("examples 20");
    assert_eq!(outcome.code, 1);
    insta::assert_snapshot!(outcome.stdout);

    folder.write(FILE, crate::common::read("solutions/20/examples.txt"));
    let outcome = folder.check("examples 20");
    assert_eq!(outcome.code, 0, "{}", outcome.stdout);
    assert_has(&outcome.stdout, "your `guard` is not written yet");
    for (arguments, words) in [
        ("examples", "say which lesson"),
        ("examples server", "has none"),
        ("examples 20 gaurd", "It has guard"),
        ("examples 20 --holdouts", "does not go with"),
    ] {
        let refused = folder.check(arguments);
        assert_eq!(refused.code, 2);
        assert_has(&refused.stderr, words);
    }
}

fn score(lesson: &str, example: &str) -> Score {
    let exam = exam(lesson);
    let written = read(&exam, example);
    let assessment = Assessment::of(&GRADER, &exam, &written, |name| written.mentions(name));
    assessment.unwrap().functions.remove(0).score.unwrap()
}

#[test]
#[ignore = "slow"]
fn an_example_may_expect_any_of_the_words_that_the_contract_gives() {
    let expecting = |words: &str| {
        let call = r#"guard("pick_up", {"object": "green block"}, [{name: "a", args: {}}; 40])"#;
        score("20", &format!("{call} => Err(any text with {words:?})"))
    };
    let quoted = expecting("reset the room");
    assert_eq!(quoted.valid, 1);
    // Both refusals have this word, so it can't show that the rules are in the wrong order.
    let shared = expecting("the");
    assert_eq!(shared.valid, 1);
    assert!(shared.caught < quoted.caught);
    assert!(quoted.caught <= expecting("too many calls").caught);
    assert_eq!(expecting("sorry").open.len(), 1);
    assert_eq!(expecting("protected").invalid.len(), 1);
}

#[test]
#[ignore = "slow"]
fn an_example_that_is_wrong_only_in_a_point_zero_is_told_so() {
    let rule = |code: &str| {
        let result = format!(r#"{{"error": {{"code": {code}, "message": any text}}}}"#);
        let example = format!(r#"dispatch([("a", pong)], {{"method": "y"}}) => {result}"#);
        score("policy", &example).invalid.remove(0).message
    };
    assert_has(&rule("-32601.0"), "a number with `.0`");
    assert!(!rule("-32600.0").contains("`.0`"));
}

#[test]
#[ignore = "slow"]
fn the_report_says_why_an_example_and_a_function_do_not_agree() {
    let exam = exam("20");
    let report = |code: &str, example: &str| {
        let code = grader::Submission::from_bytes("guard.rs", code.as_bytes());
        let program = GRADER.compile(&exam, &code).unwrap();
        let written = read(&exam, example);
        let mut assessment = Assessment::of(&GRADER, &exam, &written, |_| true).unwrap();
        assessment.try_on(&exam, &program, &written);
        let last = assessment.functions[0].findings().pop().unwrap();
        format!("{} {}", last.text, last.details.concat())
    };
    let refusing = |words: &str| guard_starting_with(&format!("return Err({words:?}.into());"));
    let exact = CALL_41_ALLOWED.replace(
        "Ok",
        r#"Err("too many calls: ask the person to reset the room")"#,
    );
    let in_other_words = report(&refusing("too many calls!"), &exact);
    assert_has(&in_other_words, "Only the words differ");
    assert_has(&in_other_words, r#"`any text with "too many calls"`"#);
    for words in ["protected", "no"] {
        let wrong = report(&refusing(words), &exact);
        assert_has(&wrong, "Which of them follows");
        assert!(!wrong.contains("Only the words"), "{wrong}");
    }
    assert_has(
        &report(&refusing("no"), CALL_41_ALLOWED),
        "Mend the example first",
    );
    assert_has(
        &report("fn other() {}", CALL_40),
        "`guard` is not defined yet",
    );
    assert_has(
        &report(&guard_starting_with("oops;"), CALL_40),
        "`guard` does not compile",
    );
}

#[test]
#[ignore = "slow"]
fn examples_run_beside_the_checks_and_change_no_verdict() {
    let folder = Folder::new();
    folder.write(GUARD, guard_starting_with("assert!(name != \"boom\");"));
    let plain = folder.check("20").stdout;
    assert!(!plain.contains("example"), "{plain}");
    let crash = r#"guard("boom", {}, []) => Ok"#;
    folder.write(
        FILE,
        [crash, "guard(/*", CALL_41_ALLOWED, CALL_40].join("\n"),
    );
    let outcome = folder.check("20");
    assert_eq!(outcome.code, 0);
    for words in [
        "4/4 passed",
        "agrees with 1 of your 3 examples",
        "examples.txt, line 2: guard(/*",
        "your function crashed with",
        "your function returned Err(\"too many calls",
    ] {
        assert_has(&outcome.stdout, words);
    }
    assert!(folder.report("20 --holdouts").examples.is_empty());
    let packed = folder.check("hand-in 20").stdout;
    assert_has(&packed, "examples.txt, main.rs");
    assert_has(&packed, "An example can't be read");

    folder.write(FILE, "guard(\nguard(");
    assert_has(
        &folder.check("hand-in 20").stdout,
        "2 examples can't be read",
    );

    folder.write(FILE, b"\xff\xfe\xfd");
    assert_has(&folder.check("20").stdout, "4/4 passed");
    std::fs::remove_file(folder.path(FILE)).unwrap();
    assert_eq!(folder.check("20").stdout, plain);
    assert_has(
        &folder.check("examples 20").stdout,
        "write them in practical-work/lesson20/examples.txt",
    );
}

#[test]
#[ignore = "slow"]
fn a_notebook_and_its_editor_file_give_the_same_score() {
    let folder = Folder::new();
    let before = folder.report("a").passed;
    let editor_file = "practical-work/unit-a.rs";
    let opening = "lab.examples(r#\"\n";
    folder.write(
        editor_file,
        untouched(editor_file).replace(opening, &format!("{opening}{ANCHOR}\n")),
    );
    let in_editor = folder.check("examples a authorize").stdout;
    assert_has(&in_editor, "your function returned Ok(())");
    assert_eq!(folder.report("a").passed, before);

    folder.write(editor_file, untouched(editor_file));
    let cell = format!("{opening}{ANCHOR}\n\"#)");
    folder.write(UNIT_A, notebook(&[solution("a/authorize"), cell]));
    let in_notebook = folder.check("examples a authorize").stdout;
    let catches = |report: &str| {
        report
            .lines()
            .find(|line| line.contains("catch"))
            .map(String::from)
    };
    assert_eq!(catches(&in_editor), catches(&in_notebook));
    assert_has(&in_notebook, "catch 3 of 11 known mistakes");

    let mut kernel = Kernel::start(&folder, "a", &solution("a/authorize"));
    let last_row = |kernel: &mut Kernel| {
        let mut grade: Grade = kernel.ask(Request::Grade("authorize".into()));
        assert_eq!(grade.score.0, grade.score.1);
        grade.checks.pop().unwrap().message
    };
    assert_eq!(
        last_row(&mut kernel),
        "your `authorize` agrees with your example"
    );
    let shown: Examples = kernel.ask(Request::Examples(ANCHOR.replace("Err", "Ok")));
    assert_has(&shown.functions[0].1[1].text, "is invalid");
    assert_has(&last_row(&mut kernel), "disagree");
    let early: Examples = kernel.ask(Request::Examples("offer([], []) => []".into()));
    assert_has(
        &early.functions[0].1.last().unwrap().text,
        "not defined yet",
    );
    let packed: HandedIn = kernel.ask(Request::HandIn);
    assert_has(&packed.warnings.concat(), "the examples for `authorize`");
}

#[test]
#[ignore = "slow"]
fn a_copy_of_the_kit_without_answers_only_runs_the_examples() {
    let empty = tempfile::tempdir().unwrap();
    let mut kit = Kit::at(root()).unwrap();
    kit.root = empty.path().into();
    let student = Grader {
        kit,
        toolchain: GRADER.toolchain.clone(),
    };
    let exam = exam("20");
    let code = grader::Submission::from_bytes("guard.rs", guard_starting_with("").as_bytes());
    let program = GRADER.compile(&exam, &code).unwrap();
    for (text, is_complete) in [
        (&*untouched(FILE), false),
        (CALL_40, true),
        (CALL_41_ALLOWED, false),
    ] {
        let written = read(&exam, text);
        let mut assessment = Assessment::of(&student, &exam, &written, |_| true).unwrap();
        assessment.try_on(&exam, &program, &written);
        assert_eq!(assessment.is_complete(), is_complete, "{text}");
        assert_has(
            assessment.note().unwrap(),
            "comes with your class's feedback",
        );
    }
}
