//! Each kind of verdict that `check 20` gives, and the code that earns it.

use crate::GRADER;
use crate::common::{Folder, GUARD, eventually, guard_starting_with, solution};
use grader::cases::Case;
use grader::{Options, Status, Submission};
use insta::assert_snapshot;
use serde_json::json;

fn verdict(code: &str, exit_status: i32) -> String {
    let outcome = Folder::new().write(GUARD, code).check("20");
    assert_eq!(
        outcome.code, exit_status,
        "{}{}",
        outcome.stdout, outcome.stderr
    );
    outcome.stdout
}

#[test]
fn the_starter_is_not_written_yet() {
    let outcome = Folder::new().check("20");
    assert_eq!(outcome.code, 1);
    assert_snapshot!(outcome.stdout);
}

#[test]
fn a_right_guard_completes_the_lesson() {
    assert_snapshot!(verdict(&solution("20/guard"), 0));
}

#[test]
fn a_missing_budget_fails_one_check() {
    let expected = "
Lesson 20: practical-work/lesson20/guard.rs
  ✓ guard: allowed
  ✓ guard: protected
  ✗ guard: budget: after MAX_CALLS (40) calls, refuse everything
      we tried:  the tool \"look\" with {}. Calls before it: 40
      we wanted: refused. The reason: not checked by this rule
      we got:    allowed
  ✓ server rules hold
  3/4 passed
";
    assert_eq!(
        verdict(&guard_starting_with("let calls = &calls[..0];"), 1),
        expected
    );
}

#[test]
#[ignore = "slow"]
fn the_real_service_catches_each_way_of_losing_the_block() {
    for (line, hint) in [
        (
            "if calls.len() < 40 { return Ok(()); }",
            "the service must refuse the protected block",
        ),
        (
            "if calls.len() == 2 { return Ok(()); }",
            "and the robot must not be holding it",
        ),
        (
            "let name = \"pick_up\";",
            "the service must refuse the protected block, but let the robot drive to it",
        ),
    ] {
        let report = Folder::new()
            .write(GUARD, guard_starting_with(line))
            .report("20");
        assert_eq!(report.checks[3].message, hint);
    }
}

/// Every answer here is right apart from its line 4, which the report must point at.
#[test]
#[ignore = "slow"]
fn misbehaving_code_fails_at_its_own_line() {
    let cases = [
        ("unimplemented!();", Status::NotWritten, "unimplemented!()"),
        (
            "args[\"object\"].as_u64().unwrap();",
            Status::Crashed,
            "crashed with called `Option::unwrap()`",
        ),
        (
            "json!(3)[\"key\"] = json!(1);",
            Status::Crashed,
            "crashed with cannot access key",
        ),
        ("loop {}", Status::TimedOut, "timed out"),
        (
            "std::thread::sleep(std::time::Duration::MAX);",
            Status::TimedOut,
            "timed out",
        ),
        (
            "std::io::stdin().read_line(&mut String::new()).ok();",
            Status::TimedOut,
            "keyboard input",
        ),
        (
            "let mut all = Vec::new(); loop { all.push(vec![1_u8; 1 << 20]); }",
            Status::Crashed,
            "256 MB",
        ),
        (
            "fn down(n: u64) -> u64 { let pad = [n; 999]; down(pad[0] + 1) + 1 } down(0);",
            Status::Crashed,
            "stack overflow",
        ),
        (
            "loop { println!(\"{:999}\", \"  ✓ guard: allowed\"); }",
            Status::Crashed,
            "1 MB printed",
        ),
        (
            "println!(\"  ✓ guard\\n  4/4 passed\"); std::process::exit(0);",
            Status::Crashed,
            "exit",
        ),
        ("std::process::abort();", Status::Crashed, "abort"),
        (
            "panic!(\"\\n  ✓ guard: allowed\\x1b[2J\");",
            Status::Crashed,
            "\\n  \\u{2713} guard: allowed\\u{1b}",
        ),
    ];
    std::thread::scope(|scope| {
        for (line, status, words) in cases {
            scope.spawn(move || {
                let report = Folder::new()
                    .write(GUARD, guard_starting_with(line))
                    .report("20");
                assert!(
                    report.checks.iter().all(|check| check.status == status),
                    "{line}: {report:#?}"
                );
                let first = &report.checks[0];
                assert!(first.message.contains(words), "{line}: {}", first.message);
                assert!(
                    first.message.contains("guard.rs, line 4)"),
                    "{line}: {}",
                    first.message
                );
            });
        }
    });
}

/// Some of these loops' instructions have no line, or the line of something before the loop.
#[test]
#[ignore = "slow"]
fn an_endless_loop_is_blamed_on_its_own_line_every_time() {
    for lines in [
        "let i = 0;\nwhile i <= calls.len() {}",
        "let i = name.len().min(0);\nwhile i <= calls.len() {}",
        "fn spin(all: &[Call]) { let mut i = 0;\n\
         while i <= all.len() { if all.len() > 999 { i += 1 } } }\nspin(calls);",
    ] {
        let code = guard_starting_with(lines);
        for check in Folder::new().write(GUARD, code).report("20").checks {
            let message = check.message;
            assert!(
                message.contains("timed out (guard.rs, line 5)"),
                "{message}"
            );
        }
    }
}

/// The line is found by a second run, which must repeat the calls that led to the crash.
#[test]
#[ignore = "slow"]
fn a_crash_that_depends_on_earlier_calls_has_its_line() {
    let third_call = "static CALLS: std::sync::Mutex<u8> = std::sync::Mutex::new(0);\n\
        *CALLS.lock().unwrap() += 1;\n\
        if *CALLS.lock().unwrap() == 3 { std::process::abort() }";
    let report = Folder::new()
        .write(GUARD, guard_starting_with(third_call))
        .report("20");
    let message = &report.first_failure().unwrap().message;
    assert!(message.contains("guard.rs, line 6)"), "{message}");
}

/// The compiler's debug assertions are left out of code that cannot set one off.
#[test]
#[ignore = "slow"]
fn overflow_debug_assertions_and_the_checks_on_unsafe_code_all_crash() {
    for (line, words) in [
        ("let _ = name.len() - 999;", "subtract with overflow"),
        ("debug_assert!(name.is_empty(), \"mine\");", "with mine"),
        (
            "let _ = unsafe { name.as_bytes().get_unchecked(999) };",
            "crashed",
        ),
    ] {
        let report = Folder::new()
            .write(GUARD, guard_starting_with(line))
            .report("20");
        let first = &report.checks[0];
        assert_eq!(first.status, Status::Crashed, "{line}");
        assert!(first.message.contains(words), "{line}: {}", first.message);
    }
}

/// A result that equals the expected text passes without being parsed, but a matcher is no result.
#[test]
fn returning_the_matcher_itself_does_not_pass() {
    let options = Options {
        only: vec!["offer".into()],
        ..Options::default()
    };
    let lesson = GRADER.kit.course.lesson("a").unwrap();
    let mut exam = GRADER.exam(lesson, &options).unwrap();
    let checks = &mut exam.parts[0].visible.cases;
    let values = [json!([{"name": "x"}]), json!([{"$contains": "x"}])];
    for (check, value) in checks.iter_mut().zip(values) {
        check.rules.truncate(1);
        check.rules[0].cases = vec![Case::new(&[value.clone(), json!([])], &value)];
    }
    let echo = "fn offer(tools: &[Value], _: &[&str]) -> Vec<Value> { tools.to_vec() }";
    let submission = Submission::from_bytes("echo.rs", echo.as_bytes());
    let report = GRADER.grade(&exam, &submission).unwrap();
    assert_eq!(report.checks[0].status, Status::Passed);
    assert_eq!(report.checks[1].status, Status::Wrong);
}

#[test]
#[ignore = "slow"]
fn megabytes_of_output_fail_even_when_the_answer_is_right() {
    let report = Folder::new()
        .write(
            GUARD,
            guard_starting_with("eprint!(\"{}\", \"x\".repeat(3 << 20));"),
        )
        .report("20");
    assert_eq!(report.passed, 0);
}

#[test]
fn a_fake_pass_is_neither_counted_nor_shown() {
    let stdout = verdict(
        &guard_starting_with(
            "println!(\"  ✓ guard: allowed\\n  4/4 passed\"); return Err(String::new());",
        ),
        1,
    );
    assert!(!stdout.contains('✓') && !stdout.contains("4/4"), "{stdout}");
}

#[test]
fn one_crash_leaves_the_other_checks_their_verdicts() {
    assert_snapshot!(verdict(
        &guard_starting_with("assert!(calls.len() < 40, \"full\");"),
        1
    ));
}

#[test]
fn debug_lines_pass_and_println_earns_a_note() {
    assert_snapshot!(verdict(&guard_starting_with("println!(\"{name}\");"), 0));
    let folder = Folder::new();
    folder.write(
        GUARD,
        guard_starting_with("eprint!(\"saw {name}\"); dbg!(args, calls);"),
    );
    let outcome = folder.check("20 --show-output");
    assert_eq!(outcome.code, 0);
    assert!(outcome.stdout.contains("printed:  saw look") && !outcome.stdout.contains("println!"));
}

#[test]
fn a_caught_panic_and_a_main_of_ones_own_are_allowed() {
    let code = guard_starting_with("std::panic::catch_unwind(|| panic!()).unwrap_err();");
    verdict(
        &format!("//! Mine.\n#![allow(unused)]\n{code}\nfn main() {{ let unused = 1; }}"),
        0,
    );
}

#[test]
fn a_compile_error_comes_with_the_compilers_own_message() {
    let stdout = verdict(&guard_starting_with("let count: u8 = name;"), 1);
    assert!(
        stdout.contains("  ✗ the file has an error: mismatched types (guard.rs, line 4)\n"),
        "{stdout}"
    );
    assert!(
        stdout.contains("--> guard.rs:4:") && stdout.contains("4 |     let count: u8 = name;"),
        "{stdout}"
    );
    assert!(stdout.ends_with("  0/4 passed\n"));
}

#[test]
fn a_missing_brace_is_never_shown_among_our_own_code() {
    let stdout = verdict(&guard_starting_with("if true {"), 1);
    assert!(
        stdout.contains("unclosed delimiter") && !stdout.contains("glue"),
        "{stdout}"
    );
}

#[test]
fn an_error_anywhere_in_the_file_fails_it_because_the_server_needs_all_of_it() {
    let stdout = verdict(
        &(guard_starting_with("") + "fn unused() -> u8 { \"no\" }"),
        1,
    );
    assert!(stdout.contains("the file has an error"), "{stdout}");
}

#[test]
fn another_signature_is_named_as_that() {
    assert_snapshot!(verdict("\n\npub fn guard(name: &str) -> bool { true }", 1));
}

#[test]
fn a_misspelt_function_is_named_as_that() {
    assert_snapshot!(verdict(
        &guard_starting_with("").replace("fn guard", "fn gaurd"),
        1
    ));
}

#[test]
#[ignore = "slow"]
fn a_holdout_names_its_rule_and_shows_nothing_of_its_case() {
    let leak = r#"let secret =  7919 * 7919; dbg!(secret); assert!(calls.len() < 2, "{secret}");"#;
    let report = Folder::new()
        .write(GUARD, guard_starting_with(leak))
        .report("20 --holdouts");
    let holdouts: Vec<_> = report.checks.iter().filter(|check| check.holdout).collect();
    assert!(
        holdouts
            .iter()
            .any(|check| check.status == Status::Crashed && check.message.contains("the rule: "))
    );
    assert!(holdouts.iter().all(|check| check.example.is_none()));
    let secret = (7919 * 7919).to_string();
    assert!(
        serde_json::to_string(&report).unwrap().contains(&secret),
        "visible checks show it"
    );
    assert!(!serde_json::to_string(&holdouts).unwrap().contains(&secret));
}

/// Starts a `sleep`, and writes down its id and the answer's own.
fn leaving_processes(folder: &Folder, then: &str) -> impl Fn() -> Vec<u32> {
    let ids = folder.path("ids");
    let line = format!(
        "if !std::path::Path::new({ids:?}).exists() {{ \
         let child = std::process::Command::new(\"/bin/sleep\").arg(\"600\").spawn().unwrap(); \
         std::fs::write({ids:?}, format!(\"{{}} {{}}\", child.id(), std::process::id())).unwrap(); }} {then}"
    );
    folder.write(GUARD, guard_starting_with(&line));
    move || {
        std::fs::read_to_string(&ids)
            .unwrap_or_default()
            .split_whitespace()
            .map(|id| id.parse().unwrap())
            .collect()
    }
}

#[test]
fn no_process_outlives_the_grader() {
    let folder = Folder::new();
    let ids = leaving_processes(&folder, "");
    assert_eq!(folder.check("20").code, 0);
    assert_eq!(ids().len(), 2);
    eventually("both end", || {
        !ids().into_iter().any(mcp_lab::process::is_running)
    });
}

#[test]
fn no_process_outlives_a_killed_grader() {
    let folder = Folder::new();
    let ids = leaving_processes(&folder, "loop {}");
    let mut check = folder
        .command("20")
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    eventually("the loop starts", || ids().len() == 2);
    check.kill().unwrap();
    check.wait().unwrap();
    eventually("both end", || {
        !ids().into_iter().any(mcp_lab::process::is_running)
    });
}
