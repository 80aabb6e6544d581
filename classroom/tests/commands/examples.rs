//! A student's own examples, from the hand-in to the feedback page and the mark.

use crate::support::*;
use crate::term_support::*;

const CALL_41: &str = r#"guard("wave", {}, [{name: "wave", args: {}}; 40]) =>"#;

#[test]
#[ignore = "slow"]
fn examples_count_only_if_the_scheme_gives_them_a_weight() {
    let folder = Folder::sandboxed();
    let worked = kit_file("solutions/20/examples.txt");
    let one = format!("{CALL_41} Err\n");
    let hedged = format!("{one}{CALL_41} Ok\nguard(\"<script>\"");
    let forger = guard_doing(r#"println!("your examples catch 20 of 20 known mistakes");"#);
    for (name, code, examples) in [
        ("ada", right_guard(), &worked),
        ("bo", right_guard(), &one),
        ("cy", right_guard(), &hedged),
        (
            "di",
            forger,
            &untouched("practical-work/lesson20/examples.txt"),
        ),
        ("ed", starter_guard(), &worked),
    ] {
        let files = [
            ("guard.rs", code.as_bytes()),
            ("examples.txt", examples.as_bytes()),
        ];
        folder.put(&format!("in/{name}.zip"), zipped(&files));
    }
    folder.put("in/flo.rs", right_guard());
    folder.grade("20", "in");
    folder.scheme("", "out_of = 40");
    assert_eq!(folder.lesson_marks(), ["40", "40", "40", "40", "0", "40"]);
    folder.scheme("", "out_of = 40\nweights.examples = 1");
    assert_eq!(folder.lesson_marks(), ["40", "23", "22", "20", "20", "20"]);

    folder.run("export out");
    let page = folder.feedback("cy");
    for words in [
        "The examples",
        "They catch 3 of 20 known mistakes",
        "Each invalid example costs a point",
        "the rule to reread: ",
        "examples.txt, line 3: guard(&quot;&lt;script&gt;",
    ] {
        assert_has(&page, words);
    }
    let mistakes = kit_file("holdouts/20/mistakes.toml");
    for described in mistakes
        .lines()
        .filter_map(|line| line.strip_prefix("mistake = "))
    {
        assert!(!page.contains(described.trim_matches('"')), "{described}");
    }
    assert!(!folder.feedback("flo").contains("Your examples"));

    // An earlier kit stored no result for the examples, and that must not be taken for a zero.
    let as_before = "UPDATE student SET outcome = json_remove(outcome, '$.examples')";
    folder.database().execute(as_before, []).unwrap();
    assert_eq!(folder.lesson_marks(), [""; 6]);
    folder.scheme("", "out_of = 40");
    assert_eq!(folder.lesson_marks()[0], "40");
}

#[test]
#[ignore = "slow"]
fn the_latest_file_of_examples_that_canvas_has_counts() {
    let folder = Folder::new();
    folder.put("in/ada_101_9001_guard.rs", right_guard());
    folder.put("in/ada_101_9002_examples.txt", format!("{CALL_41} Ok"));
    folder.put("in/ada_101_9003_examples-1.txt", format!("{CALL_41} Err"));
    folder.grade("20", "in");
    folder.scheme("", "out_of = 40\nweights.examples = 1");
    assert_eq!(folder.lesson_marks(), ["23"]);
}

#[test]
#[ignore = "slow"]
fn only_the_functions_that_a_notebook_asks_examples_of_count() {
    let folder = Folder::new();
    let opening = r#""lab.examples(r#\"\n","#;
    let with = |example: &str| {
        let line = serde_json::json!(format!("{example}\n"));
        untouched("notebooks/unit-a.ipynb").replace(opening, &format!("{opening}{line},"))
    };
    folder.put(
        "in/ada.ipynb",
        with(r#"offer([{"name": "zip", "inputSchema": {}}], ["z"]) => []"#),
    );
    folder.put(
        "in/bo.ipynb",
        with(r#"authorize("zip", ["zip"], []) => Err"#),
    );
    folder.grade("a", "in");
    let scheme = "version = 1\n[[lesson]]\nid = 'a'\nout_of = 13\nweights.examples = 1";
    folder.put("scheme.toml", scheme);
    let marks = folder.marks();
    assert_eq!(column(&marks, "a"), [("ada", "2"), ("bo", "0")]);

    let for_marker = folder.scorer().page(&folder.student("ada").0);
    assert_has(&for_marker, "[&quot;z&quot;]) =&gt; []");

    folder.put("scheme.toml", scheme.replace("'a'", "'server'"));
    assert_has(&folder.refusal("gradebook ."), "Remove that weight");
}
