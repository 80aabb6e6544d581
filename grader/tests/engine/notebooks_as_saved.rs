//! A notebook with repeated, reordered or broken cells gets the verdicts that its kernel would give.

use crate::GRADER;
use crate::common::{Folder, UNIT_A, notebook, solution, untouched};
use grader::{Exam, LessonReport, Options, Status, Submission};
use serde_json::{Value, json};
use std::sync::LazyLock;

const WRONG_AUTHORIZE: &str =
    "fn authorize(_: &str, _: &[&str], _: &[&str]) -> Result<(), String> { Ok(()) }";
const WITH_HELPERS: &str = "fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {
    if both!(List(advertised).has(name), List(allowed).has(name)) { Ok(()) } else { Err(format!(\"{WHY}\")) }
}";
const HELPERS: [&str; 4] = [
    "use std::collections::{self, BTreeSet as Set};\nconst WHY: &str = \"no\";\nlet unused = 3;",
    "struct List<'a>(&'a [&'a str]);",
    "impl List<'_> { fn has(&self, name: &str) -> bool { Set::from_iter(self.0).contains(&name) } }",
    "macro_rules! both { ($a:expr, $b:expr) => { $a && $b }; }",
];

static EXAM: LazyLock<Exam> = LazyLock::new(|| {
    let lesson = GRADER.kit.course.lesson("a").unwrap();
    GRADER.exam(lesson, &Options::default()).unwrap()
});

fn grade(contents: impl AsRef<[u8]>) -> LessonReport {
    let submission = Submission::from_bytes(UNIT_A, contents.as_ref());
    GRADER.grade(&EXAM, &submission).unwrap()
}

/// Right answers for the other two functions, in cells 1 and 2, and then these cells.
fn grade_with(cells: &[&str]) -> LessonReport {
    let others = [solution("a/answer_for"), solution("a/offer")];
    let all: Vec<&str> = others
        .iter()
        .map(String::as_str)
        .chain(cells.iter().copied())
        .collect();
    grade(notebook(&all))
}

#[track_caller]
fn assert_complete(report: &LessonReport) {
    assert!(
        report.complete(),
        "{:#?}\n{:#?}",
        report.errors,
        report.first_failure()
    );
}

#[track_caller]
fn assert_only_authorize_fails(report: &LessonReport, status: Status, words: &str) {
    for check in &report.checks {
        assert_eq!(
            check.status,
            if check.exercise == "authorize" {
                status
            } else {
                Status::Passed
            },
            "{check:#?}"
        );
    }
    let message = &report.first_failure().unwrap().message;
    assert!(message.contains(words), "{message}");
}

#[test]
#[ignore = "slow"]
fn encodings_line_endings_and_metadata_make_no_difference() {
    let clean = untouched("solutions/unit-a.ipynb");
    let expected = Folder::new().write(UNIT_A, &clean).report("a");
    assert_complete(&expected);
    let mut stripped: Value = serde_json::from_str(&clean).unwrap();
    stripped
        .as_object_mut()
        .unwrap()
        .retain(|key, _| key == "cells");
    for cell in stripped["cells"].as_array_mut().unwrap() {
        cell.as_object_mut()
            .unwrap()
            .retain(|key, _| key == "cell_type" || key == "source");
    }
    let utf16: Vec<u8> = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let crlf = clean.replace('\n', "\r\n").replace("\\n\",", "\\r\\n\",");
    for variant in [
        format!("\u{feff}{crlf}").into_bytes(),
        stripped.to_string().into_bytes(),
        utf16,
    ] {
        assert_eq!(grade(variant), expected);
    }
}

#[test]
#[ignore = "slow"]
fn what_only_pythons_json_reads_makes_no_difference() {
    let clean = untouched("solutions/unit-a.ipynb");
    let odd = format!(
        r#"[NaN, Infinity, -Infinity, 1e999, {}, "\ud83d", {{"\udc00": 1}}, {}{}]"#,
        "9".repeat(400),
        "[".repeat(900),
        "]".repeat(900)
    );
    let output = format!(
        r#""outputs": [{{"data": {{"text/plain": "\ud83d", "application/json": {odd}}}}}]"#
    );
    let saved = clean
        .replacen('{', &format!(r#"{{"cells": [], "\ud800": {odd},"#), 1)
        .replace(
            r#""cell_type":"#,
            r#""source": null, "cell_type": 5, "cell_type":"#,
        )
        .replace(r#""outputs": []"#, &output)
        .replace("\"/// ", r#""/// \udc00\ud83d "#);
    assert!(saved.contains(&output) && saved.contains(r"/// \udc00"));
    assert_eq!(grade(saved), grade(clean));
}

#[test]
fn a_cells_text_and_outputs_are_read_as_python_reads_them() {
    let saved = br#"{"cells": [{"source": 1}, {"cell_type": "code",
        "source": ["\"NaN\" Infinity \\ud800\\", "\ud83e\udd80 \ud83e\ud83e\udd80\udd80"],
        "outputs": [{"text": "printed"}, {"data": {"text/plain": ["a\r\n", "b"]}}]}]}"#;
    let cells = grader::source::notebook::parse(saved).unwrap().cells;
    assert_eq!(
        cells[1].source,
        "\"NaN\" Infinity \\ud800\\🦀 \u{fffd}🦀\u{fffd}"
    );
    assert_eq!(cells[1].outputs, ["a\nb"]);
}

#[test]
#[ignore = "slow"]
fn older_versions_of_the_format_are_graded() {
    let answers = ["answer_for", "authorize", "offer"].map(|f| solution(&format!("a/{f}")));
    let cells = |key: &str, text: fn(&str) -> Value| {
        let cell = |code: &String| json!({"cell_type": "code", key: text(code)});
        answers.each_ref().map(cell)
    };
    let second = cells("input", |code| code.lines().collect());
    let third = cells("input", |code| code.split_inclusive('\n').collect());
    for saved in [
        json!({"cells": cells("code", |code| code.into())}),
        json!({"nbformat": 2, "worksheets": [{"cells": second}]}),
        json!({"nbformat": 3, "worksheets": [{"cells": third[..1]}, {"cells": third[1..]}]}),
    ] {
        assert_complete(&grade(saved.to_string()));
    }
}

#[test]
fn cells_can_be_reversed_and_duplicated() {
    let mut saved: Value = serde_json::from_str(&untouched("solutions/unit-a.ipynb")).unwrap();
    let cells = saved["cells"].as_array_mut().unwrap();
    cells.reverse();
    cells.extend(cells.clone());
    assert_complete(&grade(saved.to_string()));
}

#[test]
#[ignore = "slow"]
fn helpers_are_found_before_or_after_and_may_be_repeated() {
    assert_complete(&grade_with(&[&HELPERS[..], &[WITH_HELPERS]].concat()));
    assert_complete(&grade_with(
        &[&[WITH_HELPERS], &HELPERS[..], &HELPERS[..]].concat(),
    ));
}

#[test]
fn the_last_definition_counts() {
    let right = solution("a/authorize");
    assert_complete(&grade_with(&[WRONG_AUTHORIZE, &right]));
    assert!(!grade_with(&[&right, WRONG_AUTHORIZE]).complete());
}

#[test]
fn an_answer_in_prose_or_in_a_string_is_no_answer() {
    let right = solution("a/authorize");
    let quoted = format!("lab.note(\"x\", r##\"\n{right}\"##)\n/* {right} */");
    let saved = notebook(&[solution("a/answer_for"), solution("a/offer"), quoted, right]);
    let mut saved: Value = serde_json::from_str(&saved).unwrap();
    saved["cells"][3]["cell_type"] = "markdown".into();
    assert_only_authorize_fails(
        &grade(saved.to_string()),
        Status::DoesNotCompile,
        "no function named `authorize`",
    );
}

#[test]
#[ignore = "slow"]
fn an_answer_cell_that_is_deleted_or_no_longer_code_is_named_as_that() {
    let clean: Value = serde_json::from_str(&untouched("solutions/unit-a.ipynb")).unwrap();
    let is_answer = |cell: &Value| cell["source"].to_string().contains("pub fn authorize(");
    let cells = clean["cells"].as_array().unwrap();
    let index = cells.iter().position(is_answer).unwrap();
    let place = format!("in cell {}", index + 1);
    let changed = |change: &dyn Fn(&mut Vec<Value>), words: &str| {
        let mut cells = cells.clone();
        change(&mut cells);
        let report = grade(json!({ "cells": cells }).to_string());
        assert_only_authorize_fails(&report, Status::DoesNotCompile, words);
    };
    for (cell_type, kind) in [("markdown", "Markdown"), ("raw", "raw")] {
        changed(
            &|cells| cells[index]["cell_type"] = cell_type.into(),
            &format!("{place}, which has been turned into a {kind} cell"),
        );
    }
    let commented = format!("// {WRONG_AUTHORIZE}");
    changed(
        &|cells| cells[index]["source"] = commented.as_str().into(),
        &format!("commented out {place}"),
    );
    changed(&|cells| drop(cells.remove(index)), "been deleted");
    let example =
        json!({"cell_type": "markdown", "source": format!("```\n{WRONG_AUTHORIZE}\n```")});
    changed(&|cells| cells[index] = example.clone(), "been deleted");
}

#[test]
#[ignore = "slow"]
fn an_error_that_points_at_no_cell_fails_only_the_function_that_needs_it() {
    let folder = Folder::new();
    let file = folder
        .write("broken.rs", format!("pub {MISTYPED}"))
        .path("broken.rs");
    let module = format!("#[path = {file:?}]\nmod extra;\nuse extra::*;");
    let right = solution("a/authorize");
    let library = "mod c { #[link(name = \"absent\")] unsafe extern \"C\" {} }\nuse c::*;";
    assert_complete(&grade_with(&[&module, library, &right]));
    let caller = authorize_by("extra::scratch() > 0");
    let report = grade_with(&[&module, &caller]);
    assert_only_authorize_fails(&report, Status::DoesNotCompile, "mismatched types (cell 3,");
    let unlinked = authorize_by("unsafe { unsafe extern \"C\" { fn absent() -> bool; } absent() }");
    assert_only_authorize_fails(&grade_with(&[&unlinked]), Status::DoesNotCompile, "linking");
}

#[test]
#[ignore = "slow"]
fn a_copy_of_a_type_from_the_prelude_is_named_as_the_cause() {
    let call = "#[derive(Clone, Debug, PartialEq)]\npub struct Call { name: String, args: Value }";
    let saved = notebook(&[call, &solution("c/spend_approval")]);
    let folder = Folder::new();
    let report = folder.write("c.ipynb", saved).report("c --from c.ipynb");
    let blames_it = |error: &grader::report::BuildError| {
        error.exercises == ["spend_approval"]
            && error
                .message
                .starts_with("your own `Call` (cell 1, line 2)")
    };
    assert!(report.errors.iter().any(blames_it), "{:#?}", report.errors);
    // This one is in no signature.
    let error = "struct RpcError { code: i64 }";
    let user = "fn choose_era(probe: &Probe, _: &[&str]) -> Result<Era, String> {
        if let Probe::Failed(RpcError { code }) = probe { todo!() } else { todo!() } }";
    let report = folder
        .write("c.ipynb", notebook(&[error, user]))
        .report("c --from c.ipynb");
    assert_note(&report, &["your own `RpcError` (cell 1, line 1)"]);
}

#[test]
#[ignore = "slow"]
fn broken_scratch_cells_are_passed_over() {
    let deep = format!("fn deep() -> bool {{ {}true }}", "!".repeat(200_000));
    let scratch = [
        "fn half_typed(x: u8 {",
        "let x = \"unclosed;\nuse std::",
        "use no_such_crate::*;\nuse std::nope;",
        "fn name() -> u8 { \"the wrong type, and a name that the answers mention\" }",
        "what should I use here?",
        "use std::io::Result;",
        "struct List;",
        ":vars\n:help",
        &deep,
    ];
    assert_complete(&grade_with(
        &[&HELPERS[..], &[WITH_HELPERS], &scratch[..]].concat(),
    ));
}

#[test]
#[ignore = "slow"]
fn a_compile_error_stays_with_its_function_and_names_cell_and_line() {
    let right = solution("a/authorize");
    for (broken, words) in [
        (
            right.replace("    Ok(())", "    Ok(1)"),
            "mismatched types (cell 3, line 13)",
        ),
        (
            right.replace("    Ok(())", "    Ok(()"),
            "closing delimiter: `}` (cell 3, line 14)",
        ),
        (right.clone() + "}", "(cell 3, line 15)"),
        (
            right
                .replace("Result<(), String>", "Result<(), Box<str>>")
                .replace("\"));", "\").into());"),
            "another signature (cell 3, line 6)",
        ),
    ] {
        assert_only_authorize_fails(&grade_with(&[&broken]), Status::DoesNotCompile, words);
    }
}

#[test]
fn a_broken_helper_is_blamed_and_not_the_function_that_calls_it() {
    let caller = WRONG_AUTHORIZE.replace("Ok(())", "decide()");
    let report = grade_with(&["\nfn decide() -> Result<(), String> { 7 }", &caller]);
    assert_only_authorize_fails(
        &report,
        Status::DoesNotCompile,
        "mismatched types (cell 3, line 2)",
    );
}

#[test]
fn a_panic_names_cell_and_line() {
    let report = grade_with(&[
        ":opt 0\n\nfn decide() -> Result<(), String> {\n    panic!(\"oh\")\n}",
        &WRONG_AUTHORIZE.replace("Ok(())", "decide()"),
    ]);
    assert_only_authorize_fails(&report, Status::Crashed, "crashed with oh (cell 3, line 4)");
}

#[test]
#[ignore = "slow"]
fn as_in_the_kernel_a_broken_copy_leaves_the_earlier_one_and_a_note_says_so() {
    let right = solution("a/authorize");
    for broken in [
        WRONG_AUTHORIZE.replace("Ok(())", "5"),
        WRONG_AUTHORIZE.replace('}', ""),
    ] {
        let report = grade_with(&[&right, &broken]);
        assert_complete(&report);
        assert!(
            report.notes[0].contains("(cell 4, line 1)")
                && report.notes[0].contains("counts (cell 3,")
        );
    }
}

#[test]
#[ignore = "slow"]
fn a_rust_file_with_a_syntax_error_in_one_function_has_the_others_graded() {
    let broken = solution("a/authorize").replace("    Ok(())\n}", "    Ok(())");
    let folder = Folder::new();
    folder.write(
        "mine.rs",
        [solution("a/answer_for"), broken, solution("a/offer")].concat(),
    );
    assert_only_authorize_fails(
        &folder.report("a --from mine.rs"),
        Status::DoesNotCompile,
        "unclosed delimiter (mine.rs",
    );
}

#[test]
fn a_file_that_is_not_a_notebook_is_told_why() {
    let whole = untouched("notebooks/unit-a.ipynb");
    let folder = Folder::new();
    for (contents, cause) in [
        (&b""[..], "it is empty"),
        (&whole.as_bytes()[..2_000], "cut short"),
        (b"<!DOCTYPE html><html>", "a web page"),
        (b"{\"name\": \"x\"}", "no list of cells"),
        (b"my notes", "not JSON"),
        (b"{\n<<<<<<< HEAD\n", "conflict markers"),
        (b"PK\x03\x04...", "a ZIP archive"),
        (b"\x89PNG\r\n\xff", "not UTF-8"),
    ] {
        let report = folder.write(UNIT_A, contents).report("a");
        assert_eq!(report.passed, 0);
        assert!(
            report.errors[0].message.contains(cause),
            "{}",
            report.errors[0].message
        );
    }
}

#[test]
fn the_other_units_notebook_is_recognised() {
    let report = grade(untouched("notebooks/unit-b.ipynb"));
    assert_eq!(
        report.notes,
        ["this looks like Unit B. Grade it as lesson `b`"]
    );
}

/// A right `authorize` if `test` says whether `list` has `name`.
fn authorize_by(test: &str) -> String {
    format!(
        "fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {{
    if [advertised, allowed].into_iter().all(|list| {test}) {{ Ok(()) }} else {{ Err(\"no\".into()) }}
}}"
    )
}

const HAS: &str = "fn has(list: &[&str], name: &str) -> bool { list.contains(&name) }";
const WRONG_HAS: &str = "fn has(_: &[&str], _: &str) -> bool { true }";
const MISTYPED: &str = "fn scratch() -> u8 { \"x\" }";

#[track_caller]
fn assert_note(report: &LessonReport, words: &[&str]) {
    let says_it = |note: &String| words.iter().all(|word| note.contains(word));
    assert!(report.notes.iter().any(says_it), "{:#?}", report.notes);
}

#[track_caller]
fn assert_authorize_is_wrong(report: &LessonReport) {
    let failure = report.first_failure().expect("a false pass");
    assert_eq!(
        (&*failure.exercise, failure.status),
        ("authorize", Status::Wrong)
    );
}

#[test]
fn layout_commands_attributes_and_main_make_no_difference() {
    let right = authorize_by("tools::has(list, name)").replace('\n', "\n\t");
    assert_complete(&grade_with(&[
        &format!("!echo it's here\n// é\n:dep serde_json = \"1\"\nmod tools {{ pub {HAS} }}"),
        &format!("\t#![allow(unused)]\n\tlet é = \"🦀\"; #[inline] {right} fn main() {{}}"),
        "#[test]\nfn authorize() {}",
    ]));
}

#[test]
fn a_trait_is_found_by_its_methods() {
    assert_complete(&grade_with(&[
        "trait Among: AsRef<str> { fn among(&self, list: &[&str]) -> bool { list.contains(&self.as_ref()) } }",
        "impl<T: AsRef<str>> Among for T {}",
        &authorize_by("name.among(list)"),
    ]));
}

#[test]
#[ignore = "slow"]
fn an_error_anywhere_in_a_cell_undoes_what_the_cell_changes() {
    let caller = authorize_by("has(list, name)");
    let right = solution("a/authorize");
    let report = grade_with(&[HAS, &caller, &format!("{WRONG_HAS}\n{MISTYPED}")]);
    assert_complete(&report);
    assert_note(
        &report,
        &["last `has`", "(cell 5, line 2)", "counts (cell 3,"],
    );
    assert_authorize_is_wrong(&grade_with(&[
        WRONG_AUTHORIZE,
        &format!("{right}\n{MISTYPED}"),
    ]));
    // If there is no earlier copy, the function is graded although its cell has an error.
    assert_complete(&grade_with(&[&format!("{right}\n{MISTYPED}")]));
}

#[test]
#[ignore = "slow"]
fn a_broken_copy_of_a_helper_does_not_take_its_callers_with_it() {
    let broken = "fn has(list: u8) -> bool { list }";
    let caller = authorize_by("has(list, name)");
    let report = grade_with(&[HAS, broken, &caller]);
    assert_complete(&report);
    assert_note(&report, &["last `has`", "(cell 4, line 1)"]);
}

#[test]
#[ignore = "slow"]
fn several_later_cells_may_each_clash_with_a_name_in_use() {
    let clashes = ["struct List;", "struct List(u8);", "use std::io::Result;"];
    assert_complete(&grade_with(
        &[&HELPERS[..], &[WITH_HELPERS], &clashes[..]].concat(),
    ));
}

#[test]
#[ignore = "slow"]
fn an_impl_is_replaced_along_with_the_type_above_it() {
    assert_complete(&grade_with(&[
        "struct List(u8);\nimpl List { fn old(&self) -> u8 { self.0 } fn has(_: &[&str], _: &str) -> bool { true } }",
        &format!("struct List;\nimpl List {{ fn new() {{}} {HAS} }}"),
        &authorize_by("List::has(list, name)"),
    ]));
}

#[test]
#[ignore = "slow"]
fn as_in_the_kernel_the_last_copy_of_an_impl_counts() {
    let caller = authorize_by("List::has(list, name)");
    let wrong = format!("impl List {{ {WRONG_HAS} }}");
    let right = format!("impl List {{ {HAS} fn added() {{}} }}");
    let other = "impl List { fn other() {} }";
    assert_complete(&grade_with(&[
        "struct List;",
        &wrong,
        &right,
        other,
        &caller,
    ]));
    assert_authorize_is_wrong(&grade_with(&["struct List;", &right, &wrong, &caller]));

    let from = |test: &str| {
        format!("impl From<Pair<'_>> for bool {{ fn from(p: Pair) -> bool {{ {test} }} }}")
    };
    assert_complete(&grade_with(&[
        "struct Pair<'a>(&'a [&'a str], &'a str);",
        &(from("true") + &authorize_by("Pair(list, name).into()")),
        &from("p.0.contains(&p.1)"),
    ]));
}

#[test]
#[ignore = "slow"]
fn a_copy_of_an_impl_that_the_kernel_refuses_leaves_the_earlier_one_and_a_note() {
    let caller = authorize_by("List::has(list, name)");
    let right = format!("impl List {{ {HAS} fn added() {{}} }}");
    for refused in [
        "impl List { fn has(list: u8) -> bool { list } }".to_string(),
        format!("impl List {{ {WRONG_HAS} }}\n{MISTYPED}"),
        // It would take `has` away from its caller.
        "impl List { fn added() {} }".to_string(),
    ] {
        let report = grade_with(&["struct List;", &right, &caller, &refused]);
        assert_complete(&report);
        assert_note(&report, &["last `impl List has`", "counts (cell 4,"]);
    }
}

#[test]
#[ignore = "slow"]
fn an_answer_that_needs_another_crate_is_not_swapped_for_an_earlier_one() {
    let report = grade_with(&[
        &solution("a/authorize"),
        ":dep itertools = \"0.14\"\nuse itertools::Itertools;",
        &authorize_by("list.iter().sorted().any(|_| true)"),
    ]);
    assert_only_authorize_fails(&report, Status::DoesNotCompile, "(cell 5, line 2)");
    assert_note(&report, &["`itertools`", "no other crate"]);
}

#[test]
#[ignore = "slow"]
fn as_in_the_kernel_what_a_macro_call_makes_ends_with_its_cell() {
    let maker = format!("macro_rules! helpers {{ () => {{ {HAS} }}; }}\nhelpers!();");
    let report = grade_with(&[&maker, &authorize_by("has(list, name)")]);
    assert_only_authorize_fails(
        &report,
        Status::DoesNotCompile,
        "cannot find function `has`",
    );
}

#[test]
fn importing_the_supplied_function_is_no_answer() {
    assert_authorize_is_wrong(&grade_with(&[
        WRONG_AUTHORIZE,
        "use mcp_lab::supplied::authorize;",
    ]));
}

#[test]
#[ignore = "slow"]
fn a_syntax_error_is_placed_among_statements_and_in_indented_cells() {
    let right = authorize_by("list.contains(&name)");
    for (cell, words) in [
        (
            format!("{right}\nlet a = 1;\nlet b = ;"),
            "expected expression, found `;` (cell 3, line 5)",
        ),
        (
            format!(
                "  let a = 1;\n  {HAS}\n  {}",
                right.replace("if ", "if if ")
            ),
            "(cell 3, line ",
        ),
        (
            format!("  {HAS}\n  #[inline] {}", right.replace("(()) }", "(() }")),
            "(cell 3, line 3)",
        ),
    ] {
        let report = grade_with(&[&cell]);
        assert_only_authorize_fails(&report, Status::DoesNotCompile, words);
        assert!(!report.errors[0].message.contains("expected item"));
    }
}

#[test]
#[ignore = "slow"]
fn many_broken_scratch_cells_are_passed_over() {
    let mut cells = vec![solution("a/authorize")];
    for n in 0..40 {
        cells.push(format!("use std::fmt;\nfn authorize(try_{n}: u8 {{"));
        cells.push(format!("use std::nope;\nuse std::nope_{n};"));
    }
    assert_complete(&grade_with(
        &cells.iter().map(String::as_str).collect::<Vec<_>>(),
    ));
}

#[test]
#[ignore = "slow"]
fn a_rust_file_may_have_a_shebang_tests_modules_and_macros_that_make_items() {
    let file = format!(
        "#!/usr/bin/env rust-script\n{}\nmod mine {{ {} }}\nuse mine::*;\n\
         macro_rules! helpers {{ () => {{ {HAS} }}; }}\nhelpers!();\n{}\n\
         #[cfg(test)]\nmod tests {{ use super::*; #[test] fn offer() {{}} }}\nfn main() {{}}",
        solution("a/answer_for"),
        solution("a/offer"),
        authorize_by("has(list, name)"),
    );
    assert_complete(
        &Folder::new()
            .write("mine.rs", file)
            .report("a --from mine.rs"),
    );
}

#[test]
fn calling_the_supplied_version_is_no_answer() {
    let borrowed =
        "fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {
    mcp_lab::supplied::authorize(name, advertised, allowed)
}";
    assert_only_authorize_fails(
        &grade_with(&[borrowed]),
        Status::Crashed,
        "can't stand in for your own (cell 3, line 2)",
    );
}
