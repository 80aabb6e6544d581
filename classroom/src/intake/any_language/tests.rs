use super::*;

const PYTHON: &str = "version = 1\nlanguage = 'python'\nmain = 'abacus.py'";
const MANIFEST: &str = r#"{"format": "mcp-lab-hand-in", "version": 1, "lesson": "client",
    "notebook": "", "attempt": "", "submission": ""}"#;

/// Says what is chosen for Server: the file that counts, and then the program's files or the question.
/// A file with the contents `starter` is that starter, and a path that begins `9:` is upload 9.
fn chosen(files: &[(&str, &str)]) -> String {
    chosen_for("server", files)
}

fn chosen_for(lesson: &str, files: &[(&str, &str)]) -> String {
    let kit = Kit::at(Kit::built_from()).unwrap();
    let lesson = kit.course.lesson(lesson).unwrap();
    let mut bundle = Bundle::default();
    for (path, text) in files {
        let (upload, path) = path.split_once(':').unwrap_or(("0", path));
        let bytes = match *text {
            "starter" => kit.starter(lesson, path).unwrap(),
            text => text.into(),
        };
        bundle.files.push(File {
            path: path.into(),
            bytes,
            upload: upload.parse().unwrap(),
            modified: 0,
        });
    }
    let choice = match choose_program(&bundle, &kit, lesson) {
        Ok(choice) => choice,
        Err((status, _)) => return format!("{status:?}"),
    };
    if let Some(question) = choice.question {
        return format!("? {question}");
    }
    let mut words = vec![format!("{}:", choice.file.path)];
    let files = choice.submission.folder.unwrap().files;
    words.extend(files.iter().map(|(path, _)| path.display().to_string()));
    words.extend(
        choice
            .passed_over
            .iter()
            .map(|name| format!("[not {name}]")),
    );
    words.extend(choice.skipped.iter().map(|line| format!("[{line}]")));
    words.join(" ")
}

#[test]
fn the_starters_modules_are_added_to_a_program_that_came_without_them() {
    let chosen = |files| chosen_for("sign-in", files);
    assert_eq!(
        chosen(&[("Ada.py", "import support")]),
        "Ada.py: sign_in.py support.py"
    );
    assert_eq!(
        chosen(&[("sign_in.ts", "import './support.ts'")]),
        "sign_in.ts: sign_in.ts support.ts"
    );
    assert_eq!(
        chosen(&[("main.rs", "mod support;")]),
        "main.rs: src/main.rs src/support.rs"
    );
    let own_package = [
        ("sign_in.py", "import support"),
        ("support/__init__.py", "1"),
    ];
    assert_eq!(
        chosen(&own_package),
        "sign_in.py: sign_in.py support/__init__.py"
    );
    // A module that is not used is neither added nor taken for the program.
    assert_eq!(chosen(&[("mine.py", "1")]), "mine.py: sign_in.py");
    assert_eq!(
        chosen(&[("mine.py", "1"), ("support.py", "2")]),
        "mine.py: mine.py support.py"
    );
}

#[test]
fn a_name_speaks_of_another_lesson_only_if_it_can_mean_nothing_else() {
    for (lesson, name, outcome) in [
        (
            "server",
            "answer_in_python.py",
            "answer_in_python.py: abacus.py",
        ),
        ("server", "signin.py", "WrongLesson"),
        ("remote", "my_sign_in.py", "WrongLesson"),
        ("remote", "server.py", "server.py: abacus.py"),
        ("sign-in", "client.py", "client.py: sign_in.py"),
    ] {
        assert_eq!(chosen_for(lesson, &[(name, "1")]), outcome);
    }
}

#[test]
fn a_lone_file_counts_under_any_name() {
    for name in [
        "abacus.py",
        "abacus (2).py",
        "Ada Lovelace.py",
        "ABACUS.PY",
        "abacus.py.txt",
        "-c.py",
    ] {
        assert_eq!(chosen(&[(name, "1")]), format!("{name}: abacus.py"));
    }
    assert_eq!(
        chosen(&[("my server.mjs", "1")]),
        "my server.mjs: abacus.mjs"
    );
    assert_eq!(chosen(&[("client.py", "1")]), "WrongLesson");
    assert_eq!(chosen(&[("abacus.py", "")]), "NoWork");
}

#[test]
fn canvas_uploads_get_their_names_back() {
    let files = [
        ("1:abacus.py", "import tools # old"),
        ("2:tools.py", "old = 1"),
        ("3:abacus-1.py", "import tools"),
        ("4:tools-1.py", "new = 1"),
    ];
    assert_eq!(
        chosen(&files),
        "abacus-1.py: abacus.py tools.py [not abacus.py (upload 1)] [tools.py: it was not graded]"
    );
    let declared = [("3:abacus-1.py", "1"), ("4:program-1.toml", PYTHON)];
    assert_eq!(chosen(&declared), "abacus-1.py: abacus.py program.toml");
}

#[test]
fn modules_tests_and_compiled_copies_are_not_programs() {
    let python = [
        ("a/run.py", "import parts"),
        ("a/parts.py", "2"),
        ("a/test_run.py", "import run"),
        ("a/.env", "KEY=1"),
    ];
    assert_eq!(chosen(&python), "a/run.py: parts.py run.py test_run.py");
    let tried = [("abacus.py", "1"), ("try_it.py", "import abacus")];
    assert_eq!(chosen(&tried), "abacus.py: abacus.py try_it.py");
    let node = [
        ("dist/index.js", "1"),
        ("package.json", "{}"),
        ("src/index.ts", "2"),
    ];
    assert_eq!(
        chosen(&node),
        "src/index.ts: dist/index.js package.json src/index.ts"
    );
}

#[test]
fn a_person_is_asked_unless_something_says_which_program_counts() {
    let both = [("a/abacus.py", "1"), ("a/src/main.rs", "2")];
    for files in [
        both,
        [("abacus.py", "1"), ("abacus.ts", "2")],
        [("a.py", "1"), ("b.py", "2")],
    ] {
        assert!(chosen(&files).starts_with("? it has several"), "{files:?}");
    }
    let declared = [both[0], both[1], ("a/program.toml", PYTHON)];
    assert_eq!(chosen(&declared), "a/abacus.py: abacus.py program.toml");
    let in_rust = [both[0], both[1], ("a/program.toml", "language = 'rust'")];
    assert_eq!(
        chosen(&in_rust),
        "a/src/main.rs: src/main.rs [a/abacus.py: it was not graded]"
    );
    let one_edited = [
        ("abacus.py", "starter"),
        ("abacus.ts", "1"),
        ("src/main.rs", "starter"),
    ];
    assert_eq!(chosen(&one_edited), "abacus.ts: abacus.ts");
}

#[test]
fn starters_raise_no_flag_and_work_beside_the_chosen_starter_does() {
    let mut files = [
        ("abacus.py", "starter"),
        ("program.toml", PYTHON),
        ("src/main.rs", "starter"),
    ];
    assert_eq!(chosen(&files), "abacus.py: abacus.py program.toml");
    files[2].1 = "fn main() {}";
    assert!(chosen(&files).ends_with("[src/main.rs: it was not graded]"));
}

#[test]
fn a_program_toml_that_cannot_be_followed_is_listed() {
    for (text, words) in [
        ("main = '../abacus.py'", "not inside"),
        ("main = 'other.py'", "which it lacks"),
        (
            "command = ['go', 'run', '.']",
            "`go run .`, which was not run",
        ),
    ] {
        let said = chosen(&[
            ("a/abacus.py", "1"),
            ("a/program.toml", text),
            ("abacus.py.pdf", ""),
        ]);
        assert!(said.starts_with('?') && said.contains(words), "{said}");
    }
}

#[test]
fn other_lessons_and_earlier_hand_ins_do_not_count() {
    let files = [
        ("b.zip/hand-in.json", MANIFEST),
        ("b.zip/main.py", "3"),
        ("b.zip/program.toml", "main = 'main.py'"),
        ("kit/classroom/src/score/keys.js", "4"),
        ("kit/practical-work/client/main.py", "5"),
        ("kit/practical-work/server/abacus.py", "1"),
        (
            "kit/practical-work/server/attempt-001/a.zip/program.toml",
            "language = 'rust'",
        ),
        (
            "kit/practical-work/server/attempt-001/a.zip/src/main.rs",
            "2",
        ),
        ("kit/practical-work/server/program.toml", PYTHON),
        ("kit/solutions/server/abacus.ts", "6"),
    ];
    let start = "kit/practical-work/server/abacus.py: abacus.py program.toml [b.zip";
    assert!(chosen(&files).starts_with(start), "{}", chosen(&files));
}
