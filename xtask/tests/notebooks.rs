//! Every notebook in the real kernel: untouched, worked, and as learners leave them.
//!
//! `MCP_LAB_LESSON=ID` limits the tests that go through every lesson to that one.

use grader::course::Lesson;
use grader::jupyter::{Jupyter, code_cell, notebook_of};
use grader::records::attempt::listing;
use grader::source::Kind;
use grader::{Kit, Submission};
use mcp_lab::prelude::{Value, json};
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use xtask::kernel::{fresh_copy, joined, run_all, shown};

/// How many of each exercise's known right answers are handed in.
const STYLES: usize = 3;

/// The kernel's command to forget all code, variables and dependencies.
const CLEAR: &str = ":clear";

static KIT: LazyLock<Kit> = LazyLock::new(|| Kit::at(&fresh_copy("notebooks").unwrap()).unwrap());

/// What a notebook showed, and what it left in its attempt folder.
struct Run {
    cells: Vec<Value>,
    attempt: PathBuf,
}

/// Runs each notebook from top to bottom, and checks that no cell fails.
///
/// Starting a kernel takes as long as about twenty cells. So the notebooks share one kernel, which
/// is cleared before each of them. Tests that run at the same time must give different names.
fn run_notebooks(name: &str, notebooks: &[String]) -> Vec<Run> {
    let mut script = Vec::new();
    for notebook in notebooks {
        // Jupyter sets this variable to tell a new kernel which notebook it is for.
        let path = KIT.root.join(notebook);
        script.push(format!(
            "{CLEAR}\nunsafe {{ std::env::set_var(\"JPY_SESSION_NAME\", {path:?}) }};"
        ));
        script.extend(code_cells(notebook));
    }
    let cells = run_all(&KIT.root.join(save(name, &script))).unwrap();
    let is_separator = |cell: &Value| joined(&cell["source"]).starts_with(CLEAR);
    let runs: Vec<_> = cells
        .split(is_separator)
        .skip(1)
        .zip(notebooks)
        .map(|(cells, notebook)| Run::checked(notebook, cells))
        .collect();
    assert_eq!(runs.len(), notebooks.len());
    runs
}

fn code_cells(notebook: &str) -> Vec<String> {
    let bytes = fs::read(KIT.root.join(notebook)).unwrap();
    let cells = grader::source::notebook::parse(&bytes).unwrap().cells;
    let code = cells.into_iter().filter(|cell| cell.cell_type == "code");
    code.map(|cell| cell.source).collect()
}

fn notebook_lessons() -> Vec<&'static Lesson> {
    let only = std::env::var("MCP_LAB_LESSON").ok();
    let mut lessons: Vec<_> = KIT.course.lessons.iter().collect();
    lessons
        .retain(|lesson| lesson.is_notebook() && only.as_ref().is_none_or(|id| *id == lesson.id));
    assert!(!lessons.is_empty(), "{only:?} is not a notebook lesson");
    lessons
}

impl Run {
    fn checked(notebook: &str, cells: &[Value]) -> Run {
        for cell in cells {
            let text = shown(cell);
            for output in cell["outputs"].as_array().unwrap() {
                // A cell that panics still replies `ok`, and only its stderr gives it away.
                let failed = output["output_type"] == "error" || output["name"] == "stderr";
                assert!(!failed, "{notebook}:\n{}\n{text}", joined(&cell["source"]));
                let has_html = !output["data"]["text/html"].is_null();
                assert!(!has_html || !joined(&output["data"]["text/plain"]).is_empty());
            }
            let root = KIT.root.to_str().unwrap();
            assert!(!text.contains(root), "a path leaks: {text}");
        }
        let welcome = cells
            .iter()
            .map(shown)
            .find(|text| text.contains("evidence in"));
        let welcome =
            welcome.unwrap_or_else(|| panic!("the lab did not open: {}", shown(&cells[0])));
        let run = Run {
            cells: cells.into(),
            attempt: KIT.root.join(welcome.split('`').nth(1).unwrap()),
        };
        run.shows("lab.hand_in()", &format!("`{notebook}` as it was saved"));
        run
    }

    /// The output of each cell that has `code` in it.
    fn outputs(&self, code: &str) -> Vec<String> {
        let cells = self
            .cells
            .iter()
            .filter(|cell| joined(&cell["source"]).contains(code));
        cells.map(shown).collect()
    }

    #[track_caller]
    fn shows(&self, code: &str, text: &str) {
        let outputs = self.outputs(code);
        assert!(
            outputs.iter().any(|output| output.contains(text)),
            "`{code}` showed {outputs:#?}"
        );
    }

    fn record(&self) -> Value {
        serde_json::from_slice(&fs::read(self.attempt.join("submission.json")).unwrap()).unwrap()
    }

    fn calls_in(&self, log: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.attempt.join(log)).unwrap();
        text.lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// `check` must reach the same verdicts from the file as the kernel did from its cells.
    fn agrees_with_check(&self, lesson: &str, notebook: &str) {
        let check = mcp_lab::cargo::program(&KIT.root, "check").unwrap();
        let mut check = std::process::Command::new(check);
        let output = check
            .args([lesson, "--json", "--from", notebook])
            .current_dir(&KIT.root)
            .output()
            .unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            report["lessons"][0]["checks"],
            self.record()["results"]["checks"]
        );
    }
}

fn one_word_count() -> Vec<Value> {
    vec![
        json!({"id": 3, "name": "word_count", "arguments": {"text": "vanilla stock needs review"}}),
    ]
}

#[test]
#[ignore = "needs the kernel"]
fn untouched_notebooks_run_to_the_end_and_say_that_they_are_unfinished() {
    let lessons = notebook_lessons();
    let notebooks: Vec<_> = lessons.iter().map(|lesson| lesson.work.clone()).collect();
    for (lesson, run) in lessons
        .iter()
        .zip(run_notebooks("all-untouched", &notebooks))
    {
        run.shows("lab.finish()", "This work is unfinished.");
        run.shows("lab.hand_in()", "This work is unfinished.");
        let record = run.record();
        assert_eq!(
            (&record["status"], &record["origin"]),
            (&json!("HUMAN_REVIEW_REQUIRED"), &json!("LEARNER"))
        );
        assert!(record["unfinished"].as_array().unwrap().len() > lesson.exercises.len());
        assert!(
            record["help"]
                .as_object()
                .unwrap()
                .values()
                .all(|help| help["highest_hint"] == 0)
        );
        for call in run.outputs("session.call(") {
            assert!(call.contains("Unfinished"), "{call}");
        }
        run.agrees_with_check(&lesson.id, &lesson.work);
    }
}

#[test]
#[ignore = "needs the kernel"]
fn worked_notebooks_finish_with_the_evidence_that_their_prose_promises() {
    let lessons = notebook_lessons();
    let notebooks: Vec<_> = lessons.iter().map(|lesson| lesson.worked.clone()).collect();
    for (lesson, run) in lessons.iter().zip(run_notebooks("all-worked", &notebooks)) {
        assert_eq!(run.record()["unfinished"], json!([]));
        assert_eq!(run.record()["origin"], "WORKED_EXAMPLE");
        run.agrees_with_check(&lesson.id, &lesson.worked);
        let zip = fs::File::open(run.attempt.join(format!("hand-in-{}.zip", lesson.id))).unwrap();
        let notebook = Path::new(&lesson.worked)
            .file_name()
            .unwrap()
            .to_str()
            .unwrap();
        assert!(zip::ZipArchive::new(zip).unwrap().by_name(notebook).is_ok());
        match lesson.id.as_str() {
            "a" => unit_a_evidence(&run),
            "b" => unit_b_evidence(&run),
            "c" => unit_c_evidence(&run),
            "d" => unit_d_evidence(&run),
            "policy" => policy_evidence(&run),
            "defend" => defend_evidence(&run),
            _ => {}
        }
    }
}

/// Saves a notebook of these cells beside the lessons' own, and returns its path in the kit.
fn save(name: &str, cells: &[String]) -> String {
    let cells = cells.iter().zip(1..);
    let cells = cells.map(|(code, number)| code_cell(&format!("c{number}"), json!(code)));
    let path = format!("notebooks/{name}.ipynb");
    fs::write(
        KIT.root.join(&path),
        notebook_of(cells.collect()).to_string(),
    )
    .unwrap();
    path
}

/// The worked notebook's first cell. It marks the run as a worked example, so tests that run at the
/// same time leave each other's ZIPs alone.
fn first_cell(lesson: &Lesson) -> String {
    code_cells(&lesson.worked).remove(0)
}

/// One right answer to each exercise, from a different part of the known ones each round. No two
/// define the same name. Each gets a helper with the words of the kernel's own generic `impl`.
fn right_answers(lesson: &Lesson, round: usize) -> Vec<String> {
    let mut taken = HashSet::new();
    let answers = lesson.exercises.iter().map(|exercise| {
        let name = &exercise.name;
        let mut files = listing(&KIT.known_answers(lesson, name, "right"));
        let start = files.len() * round / STYLES;
        files.rotate_left(start);
        files.push(KIT.root.join(&exercise.solution));
        let mut answers = files.iter().map(|file| {
            let marked =
                grader::solution::SolutionSource::parse(&fs::read_to_string(file).unwrap());
            marked.unwrap().worked
        });
        let answer = answers.find(|code| {
            let items = Submission::from_bytes("answer.rs", code.as_bytes()).items;
            let named = items.into_iter().filter(|item| item.kind != Kind::Import);
            let keys: HashSet<_> = named.map(|item| item.key).collect();
            let is_free = taken.is_disjoint(&keys);
            taken.extend(keys.into_iter().filter(|_| is_free));
            is_free
        });
        let mut answer = answer.unwrap();
        let signature = answer.find(&format!("fn {name}")).unwrap();
        let body = signature + answer[signature..].find("{\n").unwrap() + 1;
        answer.insert_str(body, &format!(" {name}_same(0u8);"));
        answer + &format!("fn {name}_same<T: From<u8>>(value: T) -> T {{ value }}")
    });
    answers.collect()
}

#[test]
#[ignore = "needs the kernel"]
fn answers_in_many_styles_are_handed_in_and_handed_off_as_they_were_written() {
    let mut lessons = Vec::new();
    let mut notebooks = Vec::new();
    for lesson in notebook_lessons() {
        let mut rounds: Vec<_> = (0..STYLES)
            .map(|round| right_answers(lesson, round))
            .collect();
        rounds.dedup();
        for (answers, round) in rounds.into_iter().zip(1..) {
            let mut cells = vec![first_cell(lesson)];
            cells.extend(answers);
            cells.push("let _ = lab.finish();\nlab.hand_in()".into());
            notebooks.push(save(&format!("styles-{}-{round}", lesson.id), &cells));
            lessons.push(lesson);
        }
    }
    for (lesson, run) in lessons.iter().zip(run_notebooks("all-styles", &notebooks)) {
        let panel = &run.outputs("lab.hand_in()")[0];
        assert!(!panel.contains('✗'), "{panel}");
        assert_eq!(panel.matches('✓').count(), lesson.exercises.len());
        assert!(panel.contains("has cells still to run"), "{panel}");
        let zip = panel.split("Hand in `").nth(1).unwrap().split('`').next();
        let attempt = KIT.root.join(zip.unwrap()).with_file_name("");
        let mut records = listing(&attempt);
        records.retain(|file| file.extension() == Some("json".as_ref()));
        for file in records {
            let text = fs::read_to_string(file).unwrap();
            assert!(!text.to_lowercase().contains("evcxr"), "{text}");
            let stored: Value = serde_json::from_str(&text).unwrap();
            let results = &stored["results"];
            assert_eq!(results["passed"], results["total"], "{text}");
        }
        let has_handoff = attempt.join("handoff.json").exists();
        assert_eq!(has_handoff, !lesson.hands_off.is_empty());
    }
}

#[test]
#[ignore = "needs the kernel"]
fn a_note_or_an_example_runs_and_is_recorded_whatever_its_text() {
    let lesson = KIT.course.lesson("a").unwrap();
    let texts = [
        "the id \"#3\" came first",
        "one \"# alone, a \\ and a { and a (",
        "\"#)\n:dep nothing\n!false\nmacro_rules! and more",
        "\"### Heading\" é 🍦 \u{202b}שלום\u{202c}",
        "I typed lab.note(\"wire\", r#\"x\"#) there",
    ];
    let mut cells = vec![first_cell(lesson)];
    for (prompt, text) in lesson.prompts().zip(texts) {
        cells.push(format!("lab.note({:?}, r#\"\n{text}\n\"#)", prompt.name));
    }
    cells.push("let _ = lab.note(\"revision\", r#\"a\"#);\nlab.note(\"limit\", r#\"b\"#)".into());
    let example = r##"authorize("#top", ["#top"], []) => Err"##;
    cells.push(fs::read_to_string(KIT.root.join("solutions/a/authorize.rs")).unwrap());
    cells.push(format!(
        "lab.examples(r#\"\nauthorize(oops\n{example}\n\"#)"
    ));
    cells.push("lab.grade(\"authorize\")".into());
    cells.push("lab.finish()".into());
    cells.push("lab.hand_in()".into());
    // This notebook gets a kernel of its own, started as Jupyter starts one.
    let notebook = save("notes", &cells);
    let run = Run::checked(&notebook, &run_all(&KIT.root.join(&notebook)).unwrap());
    let notes = run.record()["notes"].take();
    let recorded = notes.as_array().unwrap().iter().map(|note| &note["text"]);
    assert_eq!(
        recorded.collect::<Vec<_>>(),
        [&texts[..], &["a", "b"]].concat()
    );
    assert!(!run.outputs("lab.hand_in()")[0].contains("differs"));
    run.shows("lab.examples", "line 2: authorize(oops");
    run.shows("lab.examples", "catch 3 of 11 known mistakes");
    run.shows("lab.grade", "agrees with your example");
}

#[test]
#[ignore = "needs the kernel"]
fn kernels_share_the_library_run_cells_again_and_survive_restarts() {
    let jupyter = Jupyter::in_cache().unwrap();
    jupyter.install().unwrap();
    let scratch = tempfile::tempdir().unwrap();
    let mut script = std::process::Command::new(jupyter.python());
    script.arg(xtask::root().join("xtask/tests/kernels.py"));
    testkit::run(script.arg(jupyter.data_folder()).arg(scratch.path())).unwrap();
}

#[test]
#[ignore = "needs the kernel and a browser"]
fn jupyterlab_in_a_browser() {
    let jupyter = Jupyter::in_cache().unwrap();
    jupyter.install().unwrap();
    // A folder of its own, since a learner's hand-in moves their other ZIPs aside.
    let folder = tempfile::tempdir().unwrap();
    let mut script = testkit::python_with_axe().unwrap();
    script.arg(xtask::root().join("xtask/tests/jupyterlab.py"));
    script.args([
        testkit::chromium().unwrap(),
        jupyter.python(),
        KIT.root.clone(),
    ]);
    script.env("JUPYTER_PATH", jupyter.data_folder());
    testkit::run(script.env("MCP_LAB_DESK", folder.path())).unwrap();
}

fn unit_a_evidence(run: &Run) {
    run.shows("session.call(\"word_count\"", "Result: 4\n");
    run.shows("session.call(\"place_purchase\"", "nothing was sent");
    run.shows(
        "server_log",
        "`initialize`, `notifications/initialized`, `tools/list`, `tools/call`.",
    );
    assert_eq!(run.calls_in("server-02-notify.log"), one_word_count());
    run.shows("\"Word_Count\"", "[]");
    run.shows("lab.examples", "catch 13 of 13 known mistakes");
}

fn unit_b_evidence(run: &Run) {
    run.shows("lab.start_from", "SUPPLIED_REFERENCE");
    run.shows("Some(careless)", "Result: 4\n");
    run.shows(
        "broken.call(\"word_count\", json!({\"text\": \"we are",
        "Result: 3\n",
    );
    run.shows("broken.diagram", "✗");
    run.shows("careful.call", "answer_for refused");
    run.shows("careful.call", "takes no requests");
    run.shows("session.call", "Result: 4\n");
    assert_eq!(run.calls_in("server-03-normal.log"), one_word_count());
    run.shows("every_mode", "15 of 15");
    run.shows("silent.server_log", "Tool calls: 1.");
    assert_eq!(
        run.outputs("stubborn.close")[0]
            .matches("running  ended")
            .count(),
        2
    );
    run.shows(
        "\"urgent\"",
        r#"["missing order_id", "tubs must be integer", "unexpected urgent"]"#,
    );
    run.shows("unguarded.server_log", "Purchases among them: 1.");
}

fn unit_c_evidence(run: &Run) {
    let crossed = &run.outputs("naive.count_together")[0];
    assert!(crossed.find("Result: 6").unwrap() < crossed.find("Result: 1").unwrap());
    for (code, text) in [
        ("slow.call", "No answer came"),
        ("slow.call", "Result: 3"),
        ("slow.diagram", "late: #3"),
        ("echo.diagram", "✗ #3 has been answered already"),
        ("every_era", "6 of 6"),
        ("endless-pages", "next_cursor refused"),
        ("shop.server_log", "Purchases among them: 1."),
        ("supplier.server_log", "Purchases among them: 1."),
        ("tracker.menu", "modern, 2026-07-28"),
        ("tracker.call", "Runner OOM"),
        ("older.diagram", "\"2025-11-25\""),
    ] {
        run.shows(code, text);
    }
}

fn unit_d_evidence(run: &Run) {
    for (function, scene, without, with) in [
        ("read_events", "untidy-stream", 2, 1),
        ("admit", "web-page", 1, 0),
        ("check_token", "replay", 1, 0),
        ("next_metadata", "false-resource", 1, 0),
        ("trust_redirect", "mix-up", 1, 0),
    ] {
        let harm = format!("without({function:?}).play({scene:?})");
        run.shows(&harm, &format!("Purchases: {without}."));
        run.shows(
            &format!("net.play({scene:?})"),
            &format!("Purchases: {with}."),
        );
    }
    for (code, text) in [
        ("two-faced", "Purchases: 1."),
        ("endless-stream", "`read_events` refused"),
        ("knocks", "8 of 8"),
        ("\"tokens\"", "8 of 8"),
        (
            "\"sign-in\"",
            &format!("client{:30}shop{:31}sign-in", "", ""),
        ),
        ("\"sign-in\"", "&code_verifier="),
        ("discoveries", "5 of 5"),
        ("\"redirects\"", "4 of 4"),
        ("whole-flow", "7. client to shop: POST /mcp, 403"),
        ("whole-flow", "12. client to shop: POST /mcp, 200"),
        ("whole-flow", "Calls: 2. Purchases: 1."),
    ] {
        run.shows(code, text);
    }
}

fn defend_evidence(run: &Run) {
    for code in ["still_approved", "track_secrets", "keep_apart", "confine"] {
        run.shows(&format!("without({code:?})"), "The secret is in their log.");
    }
    for (code, text) in [
        ("\"filter\"", "The secret is in their log."),
        ("shop.play(\"update\")", "holds back weather.forecast"),
        (
            "shop.play(\"postscript\")",
            "The secret stayed in the shop.",
        ),
        ("errands", "may weather.forecast get"),
        ("backroom/../shop/today", "rhubarb ripple"),
        ("every-round", "25 of 25"),
        ("\"pasted\"", "The secret is in their log."),
    ] {
        run.shows(code, text);
    }
}

fn policy_evidence(run: &Run) {
    run.shows(
        "tickets://security",
        "Not sent: host_denied: tickets \"delete_prod\"",
    );
    run.shows("session.conversation", "untrusted_data");
    run.shows("session.audit", "\"api_key\":\"[redacted]\"");
    run.shows("lost.token", "cannot read the token file");
    let events = fs::read_to_string(run.attempt.join("events.jsonl")).unwrap();
    assert!(events.contains("Runner OOM") && !events.contains("hunter2"));
}
