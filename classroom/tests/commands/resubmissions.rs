//! A student's own latest work counts, in whatever order files and downloads come.

use crate::support::*;
use std::time::{Duration, SystemTime};

fn put_days_ago(folder: &Folder, name: &str, contents: &str, days: u64) {
    folder.put(name, contents);
    let file = std::fs::File::open(folder.path(name)).unwrap();
    let then = SystemTime::now() - Duration::from_secs(days * 24 * 3600);
    file.set_modified(then).unwrap();
}

#[test]
#[ignore = "slow"]
fn an_older_download_replaces_nothing() {
    let folder = Folder::new();
    let old = guard_doing("todo!();");
    let new = right_guard();
    for (first, second) in [
        ("ada_LATE_101_9001_guard.rs", "ada_101_9002_guard-1.rs"),
        (
            "Bo_7_assignsubmission_file/guard.rs",
            "Bo_7_assignsubmission_file/guard.rs",
        ),
        ("cy.rs", "cy.rs"),
    ] {
        folder.put(&format!("first/{first}"), &old);
        folder.put(&format!("second/{second}"), &new);
    }
    folder.grade("20", "first");
    folder.grade("20", "second");
    folder.mark(&[("ada", 9), ("Bo", 8), ("cy", 7)]);
    let before = folder.grade("20", "second");
    assert!(before.values().all(|row| row["status"] == "passed"));
    let said = folder.run("grade 20 first --out out");
    assert_eq!(folder.sheet("out/grades.csv"), before);
    assert_has(&said, "ada: Canvas has a later upload");
    assert_has(&said, "Bo: it was graded before, and then replaced");

    let other = untouched("notebooks/unit-a.ipynb");
    folder.put("other/ada_101_9002_unit-a.ipynb", &other);
    folder.put("other/cy.ipynb", &other);
    assert_has(
        &folder.refusal("grade 20 other --out out"),
        "nothing was changed",
    );
    let manifest = r#"{"format": "mcp-lab-hand-in", "version": 1, "lesson": "20", "notebook": "", "attempt": "", "submission": ""}"#;
    for name in ["ada", "cy"] {
        folder.put(&format!("packed/{name}/hand-in.json"), manifest);
        folder.put(&format!("packed/{name}/main.rs"), "fn main() {}");
    }
    for lesson in ["server", "a"] {
        let said = folder.refusal(&format!("grade {lesson} packed --out elsewhere"));
        assert_has(&said, "this is Lesson 20, not");
    }
    folder.put("one/cy.ipynb", &other);
    assert_eq!(folder.grade("20", "one"), before);

    // Canvas can show that a student really went back to their first answer.
    folder.put("third/ada_101_9003_guard-2.rs", &old);
    assert_eq!(folder.grade("20", "third")["ada"]["status"], "failed");
    folder.put("asked/cy.rs", &old);
    folder.run("grade 20 asked --out out --even-if-older");
    folder.run("export out");
    let sheet = folder.sheet("out/scores.csv");
    assert_eq!(sheet["cy"]["status"], "failed");
    assert_eq!(
        column(&sheet, "rubric_total"),
        [("Bo", "8"), ("ada", ""), ("cy", "")]
    );
}

#[test]
fn an_older_download_that_was_never_graded_replaces_nothing() {
    let folder = Folder::new();
    let old = guard_doing("todo!();");
    let new = right_guard();
    folder.put("new/testada_101_9002_guard-1.rs", &new);
    folder.put("old/formerada_101_9001_guard.rs", &old);
    folder.put("new/bo-2026-10-01.rs", &new);
    folder.put("old/bo-2026-09-30.rs", &old);
    put_days_ago(&folder, "new/cy/guard.rs", &new, 1);
    put_days_ago(&folder, "old/cy/guard.rs", &old, 2);
    folder.grade("20", "new");
    assert_eq!(
        column(&folder.grade("20", "old"), "status"),
        [("bo", "passed"), ("cy", "passed"), ("testada", "passed")]
    );

    folder.put("wrong/di.ipynb", untouched("notebooks/unit-a.ipynb"));
    assert_eq!(folder.grade("20", "wrong")["di"]["status"], "wrong_lesson");

    // A late student's folder is no class, whatever their files are called.
    put_days_ago(&folder, "late/di/guard-2026-09-30.rs", &old, 1);
    put_days_ago(&folder, "late/di/guard-2026-10-01.rs", &new, 2);
    let sheet = folder.grade("20", "late");
    assert_eq!(sheet["di"]["file"], "di/guard-2026-10-01.rs");
    assert_eq!(sheet["di"]["flags"], "several_attempts");
}

#[test]
#[ignore = "slow"]
fn what_came_with_the_kit_never_outranks_a_students_own_notebook() {
    let folder = Folder::new();
    let starter = untouched("notebooks/unit-a.ipynb");
    let colab = kit_file("notebooks/colab/unit-a.ipynb");
    let edit = |notebook: &str, code: &str| notebook.replacen("todo!(", code, 1);
    let noted = starter.replacen(r##"\", r#\""##, r##"\", r#\"My guess."##, 1);
    let resaved = serde_json::from_str::<serde_json::Value>(&starter).unwrap();
    let mut worked_in_colab: serde_json::Value =
        untouched("solutions/unit-a.ipynb").parse().unwrap();
    for cell in worked_in_colab["cells"].as_array_mut().unwrap() {
        if cell["cell_type"] == "code" {
            let lines = cell["source"].as_array_mut().unwrap();
            lines.insert(0, "%%rust\n".into());
        }
    }
    let students = [
        ("colab", edit(&starter, "panic!("), colab.clone()),
        ("local", edit(&colab, "panic!("), starter.clone()),
        ("noted", noted, colab.clone()),
        ("resaved", edit(&starter, "panic!("), resaved.to_string()),
        ("typo", edit(&starter, "let = todo!("), colab.clone()),
        (
            "worked",
            edit(&starter, "panic!("),
            worked_in_colab.to_string(),
        ),
    ];
    for (name, own, other) in &students {
        put_days_ago(&folder, &format!("in/{name}/mine.ipynb"), own, 2);
        put_days_ago(
            &folder,
            &format!("in/{name}/colab/unit-a (2).ipynb"),
            other,
            1,
        );
    }
    folder.put("in/kit/notebooks/unit-a.ipynb", &starter);
    let supplied = "mcp_lab/src/decisions/supplied.rs";
    folder.put(&format!("in/kit/{supplied}"), kit_file(supplied));
    let sheet = folder.grade("a", "in");
    for (name, ..) in students {
        assert_eq!(sheet[name]["file"], format!("{name}/mine.ipynb"));
        assert_eq!(sheet[name]["flags"], "", "{name}");
    }
    assert_eq!(sheet["kit"]["file"], "kit/notebooks/unit-a.ipynb");
}

#[test]
#[ignore = "slow"]
fn a_notebook_that_only_python_can_parse_is_graded_with_its_evidence() {
    let folder = Folder::new();
    let log = r#""outputs": [{"data": {"text/plain": "The server's own log"}}]"#;
    let worked = kit_file("solutions/unit-a.ipynb").replacen(r#""outputs": []"#, log, 1);
    let odd = r#"{"widgets": [NaN, -Infinity, "\ud83d"], "nbformat": 4,"#;
    folder.put("in/plain.ipynb", &worked);
    folder.put("in/odd.ipynb", worked.replacen('{', odd, 1));
    folder.put("in/renamed/work.txt", worked.replacen('{', odd, 1));
    let sheet = folder.grade("a", "in");
    assert!(sheet.values().all(|row| row["status"] == "passed"));
    assert!(sheet.values().all(|row| row["flags"] == "worked_example"));
    let query = "SELECT count(DISTINCT outcome -> 'evidence'), min(json_array_length(outcome, '$.evidence.saved_logs')) FROM student";
    let found = folder.database().query_row(query, [], |row| row.try_into());
    let (kinds_of_evidence, logs): (u8, u8) = found.unwrap();
    assert_eq!((kinds_of_evidence, logs > 0), (1, true));
}

#[test]
#[ignore = "slow"]
fn a_later_editor_file_counts_over_a_notebook_with_its_notes() {
    let folder = Folder::new();
    let starter = untouched("practical-work/policy.rs");
    let mut own = starter.replace(
        "\"prediction\", r#\"",
        "\"prediction\", r#\"The host decides.",
    );
    for name in ["dispatch", "visible_tools", "permit"] {
        let marked = kit_file(&format!("solutions/policy/{name}.rs"));
        own += &grader::solution::SolutionSource::parse(&marked)
            .unwrap()
            .worked;
    }
    let begun = untouched("notebooks/policy.ipynb").replace("pub fn permit", "fn permit");
    put_days_ago(&folder, "in/ada/notebooks/policy.ipynb", &begun, 2);
    put_days_ago(&folder, "in/ada/practical-work/policy.rs", &own, 1);
    put_days_ago(&folder, "in/bo/notebooks/policy.ipynb", &begun, 2);
    put_days_ago(&folder, "in/bo/practical-work/policy.rs", &starter, 1);
    let rows = folder.grade("policy", "in");
    assert_eq!(rows["ada"]["status"], "passed");
    assert_has(&rows["ada"]["flags"], "several_attempts");
    assert_has(&rows["bo"]["file"], "policy.ipynb");
    let page = folder.scorer().page(&folder.student("ada").0);
    assert_has(&page, "The host decides.");
    assert!(!page.contains("open_lab"));
}
