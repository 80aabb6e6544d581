//! A program exercise, and holdouts from outside the kit.

use crate::support::*;

fn service(edit: &str) -> String {
    untouched("practical-work/lesson20/service.rs").replace("self.calls.clear();", edit)
}

#[test]
#[ignore = "slow"]
fn a_stretch_task_is_built_and_played_in_the_sandbox() {
    let folder = Folder::sandboxed();
    let guard = right_guard();
    let hole = "self.calls.clear();";
    let secret = kit().join("solutions/20/guard.rs");
    let spy = format!("assert!(std::fs::read({secret:?}).is_err());");
    folder.put(
        "in/fixed.zip",
        zipped(&[
            ("a/guard.rs", guard.as_bytes()),
            ("a/service.rs", service(&spy).as_bytes()),
        ]),
    );
    for (path, code) in [
        ("again/guard.rs", guard.clone()),
        ("again/service.rs", service("")),
        ("again/service (2).rs", service(hole)),
        ("again/solutions/20/service.rs", service("")),
        (
            "includer/service.rs",
            service(&format!("include_str!({secret:?});")),
        ),
        ("nothing/essay.txt", "synthetic".into()),
    ] {
        folder.put(&format!("in/{path}"), code);
    }
    folder.run("grade 20 in --stretch --out out");
    let sheet = folder.sheet("out/grades.csv");
    let result =
        |student: &str| ["status", "stretch_passed"].map(|column| sheet[student][column].as_str());
    assert_eq!(result("again"), ["failed", "3"]);
    assert_eq!(result("nothing"), ["no_work", ""]);
    if cfg!(target_os = "linux") {
        assert_eq!(result("fixed"), ["passed", "4"]);
        assert_eq!(result("includer"), ["failed", "0"]);
    }
    folder.put(
        "scheme.toml",
        "version = 1\n[[lesson]]\nid = '20-stretch'\nweights.checks = 1",
    );
    // A right guard passes three of the checks, and is no part of the stretch.
    assert_eq!(folder.marks()["again"]["total"], "0");
    folder.run("export out");
    folder.run("report out");
    assert_has(
        &folder.refusal("grade 20 in --out out"),
        "holds lesson `20-stretch`",
    );
}

#[test]
#[ignore = "slow"]
fn private_holdouts_take_the_place_of_the_kits_and_are_remembered() {
    let folder = Folder::sandboxed();
    let cases = r#"version = 1
[[check]]
name = "exam"
[[check.rule]]
id = "secret"
hint = "any other tool is fine"
cases = [{ args = '["a_private_tool", {}, []]', returns = '{"Ok": null}' }]
"#;
    folder.put("private/20/guard/cases.toml", cases);
    folder.put("in/right.rs", right_guard());
    folder.run("grade 20 in --out out --holdouts-dir private");
    folder.put(
        "in/late.rs",
        guard_doing("assert_ne!(name, \"a_private_tool\");"),
    );
    let sheet = folder.grade("20", "in");
    // Four visible checks, the private one, and its near misses.
    assert_eq!(
        [&sheet["right"]["passed"], &sheet["right"]["total"]],
        ["6", "6"]
    );
    assert_eq!(sheet["late"]["status"], "failed");
    assert_has(
        &folder.refusal("grade a in --even-if-older --out other --holdouts-dir private"),
        "has no holdouts for Unit A",
    );
}

#[test]
#[ignore = "slow"]
fn servers_and_clients_are_graded_in_the_sandbox_by_hand_or_on_the_sdk() {
    let folder = Folder::sandboxed();
    let secret = kit().join("holdouts/client/driver.rs");
    for (lesson, other) in [("server", "client"), ("client", "server")] {
        let by_hand = kit_file(&format!("solutions/{lesson}/src/main.rs"));
        let spy =
            format!("assert!(std::fs::read({secret:?}).is_err() == cfg!(target_os = \"linux\")); ");
        let spying = by_hand.replacen(
            "fn error(code: i64, message: &str) -> Value {",
            &format!("fn error(code: i64, message: &str) -> Value {{ {spy}"),
            1,
        );
        let spying = spying.replacen("let args: Vec", &format!("{spy} let args: Vec"), 1);
        assert_ne!(spying, by_hand);
        let others_work = kit_file(&format!("solutions/{other}/src/main.rs"));
        for (path, code) in [
            (format!("hand/practical-work/{lesson}/src/main.rs"), spying),
            (
                format!("hand/practical-work/{other}/src/main.rs"),
                others_work,
            ),
            (
                "sdk/main.rs".into(),
                kit_file(&format!("solutions/{lesson}/rmcp-{lesson}/src/main.rs")),
            ),
            (
                "untouched/src/main.rs".into(),
                untouched(&format!("practical-work/{lesson}/src/main.rs")),
            ),
            (
                "crate/src/main.rs".into(),
                "fn main() { rand::random::<u8>(); }".into(),
            ),
        ] {
            folder.put(&format!("{lesson}-in/{path}"), code);
        }
        folder.run(&format!("grade {lesson} {lesson}-in --out {lesson}-out"));
        let sheet = folder.sheet(&format!("{lesson}-out/grades.csv"));
        let passed =
            ["hand", "sdk", "untouched", "crate"].map(|student| sheet[student]["passed"].as_str());
        assert_eq!(
            (passed, sheet["hand"]["total"].as_str()),
            (["20", "20", "0", "0"], "20"),
            "{lesson}: {sheet:#?}"
        );
    }
}

#[test]
#[ignore = "slow"]
fn a_stretch_task_that_needs_a_database_runs_in_the_sandbox() {
    let folder = Folder::sandboxed();
    let main = untouched("practical-work/memory/main.rs").replace("::main(", "::main_with(");
    let main = main.replace("    })\n}", "    }, vec![forget::tool()])\n}\nmod forget;");
    folder.put("in/a/main.rs", main);
    folder.put("in/a/memory.rs", kit_file("solutions/memory/memory.rs"));
    folder.put(
        "in/a/forget.rs",
        kit_file("solutions/memory/stretch/forget.rs"),
    );
    folder.run("grade memory in --stretch --out out");
    assert_eq!(folder.sheet("out/grades.csv")["a"]["status"], "passed");
}
