//! A program lesson in Python, or started by a command. `xtask/tests/languages/` has the tests that
//! need Node or an SDK.

use crate::common::{Folder, eventually};
use grader::language::{Language, MISSING_IMPORT, switch};
use grader::{Kit, Status};
use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

const MAIN_RS: &str = "practical-work/server/src/main.rs";
const ABACUS: &str = "practical-work/server/abacus.py";
const SETTINGS: &str = "practical-work/server/program.toml";
/// This passes the first stage, and no other.
const STAGE_1: &str = r#"import json, sys
for line in sys.stdin:
    print(json.dumps({"jsonrpc": "2.0", "id": json.loads(line)["id"], "result": {}}), flush=True)
"#;

fn in_python(code: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::new();
    assert_eq!(folder.check("language server python").code, 0);
    folder.write(ABACUS, code);
    folder
}

#[track_caller]
fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "no `{words}` in:\n{text}");
}

#[test]
fn switching_there_and_back_loses_nothing() {
    let folder = in_python("# mine");
    folder.write(MAIN_RS, "// mine");
    let typescript = "practical-work/server/abacus.ts";
    assert_has(
        &folder.check("language server TS").stdout,
        "Added the starter",
    );
    folder.write(typescript, "// mine too");
    for (language, main) in [
        ("rust", MAIN_RS),
        ("python", ABACUS),
        ("python", ABACUS),
        ("typescript", typescript),
    ] {
        let said = folder.check(&format!("language server {language}")).stdout;
        assert_has(&said, &format!("{main} is graded and handed in"));
        assert!(!said.contains("Added"), "{said}");
    }
    let kept = [MAIN_RS, ABACUS, typescript].map(|file| folder.read(file));
    assert_eq!(kept, ["// mine", "# mine", "// mine too"]);
    assert!(!folder.path("practical-work/backups").exists());
    let listed = folder.check("language").stdout;
    assert_has(&listed, "Client is in Rust");
    assert_has(&listed, "language server python`");

    folder.write(SETTINGS, "command = ['go', 'run', '.']");
    let said = folder.check("language server rust").stdout;
    let backup = said
        .lines()
        .find_map(|line| line.split(" is kept in ").nth(1));
    let backup = folder.read(&format!("{}/program.toml", backup.unwrap()));
    assert_eq!(backup, "command = ['go', 'run', '.']");

    for (words, complaint) in [
        ("language 20 python", "Rust only"),
        ("language server go", "command = "),
        ("language server javascript", "no starter in JavaScript"),
        (
            "language server nowhere.py",
            "there is no practical-work/server/nowhere.py",
        ),
        ("language server ../other.py", "not inside"),
        ("server --language python", "goes with --solutions"),
    ] {
        assert_has(&folder.check(words).stderr, complaint);
    }
    assert_has(&folder.read(SETTINGS), "rust");
}

#[test]
fn reset_restores_only_the_language_in_use() {
    let folder = in_python("# mine");
    folder.write(MAIN_RS, "// mine");
    assert_has(
        &folder.check("reset server").stdout,
        "abacus.py is the starter again",
    );
    assert_has(&folder.read(ABACUS), "raise NotImplementedError");
    assert_eq!(folder.read(MAIN_RS), "// mine");

    fs::remove_file(folder.path(ABACUS)).unwrap();
    assert_has(
        &folder.check("server").stdout,
        &format!("check reset {ABACUS}"),
    );
    assert_eq!(folder.check(&format!("reset {ABACUS}")).code, 0);
    assert!(folder.path(ABACUS).exists());

    folder.write(SETTINGS, "language = python");
    assert_has(
        &folder.check("server").stdout,
        "line 1 is `language = python`",
    );
    assert_has(
        &folder.check("reset server").stderr,
        "check language server",
    );
    assert_has(&folder.check("hand-in server").stderr, "nothing was packed");
}

#[test]
fn work_that_was_never_chosen_is_named_and_the_starter_is_not_handed_in() {
    for (name, advice) in [
        ("abacus.py", "check language server python`"),
        ("server.js", "check language server javascript`"),
        ("main.go", "command = "),
    ] {
        let folder = Folder::new();
        folder.write(&format!("practical-work/server/{name}"), "mine");
        let refused = folder.check("hand-in server");
        assert_eq!(refused.code, 2);
        assert_has(&refused.stderr, advice);
        assert!(!folder.path("practical-work/hand-ins").exists());
        assert_has(&folder.check("hint server one_line").stdout, advice);
    }
    let folder = Folder::new();
    folder.write("practical-work/server/server.py", "mine");
    assert_has(&folder.check("server").stdout, "you have written server.py");
    assert_has(
        &folder.check("language server python").stdout,
        "server.py is graded",
    );
    assert!(!folder.path(ABACUS).exists());
}

#[test]
fn a_missing_interpreter_is_no_verdict() {
    let folder = in_python(STAGE_1);
    folder.write("practical-work/server/env/pyvenv.cfg", "");
    let broken = folder.check("server");
    assert_eq!((broken.code, broken.stdout.as_str()), (2, ""));
    assert_has(&broken.stderr, "Delete it, and make it again");

    folder.write(SETTINGS, "command = ['no-such-interpreter', 'x']");
    let missing = folder.check("server");
    assert_eq!(missing.code, 2);
    assert_has(&missing.stderr, "there is no program `no-such-interpreter`");
}

#[test]
#[ignore = "needs Python"]
fn each_way_that_python_stops_has_its_verdict_and_its_line() {
    let folder = in_python("");
    folder.write("practical-work/server/tools.py", "x = 1\n  y = 2\n");
    folder.write("practical-work/server/mcp.py", "");
    let in_a_task =
        "import asyncio\nasync def f():\n    raise NotImplementedError\nasyncio.run(f())";
    for (code, status, words) in [
        (
            &b"\ndef f(:\n"[..],
            Status::DoesNotCompile,
            "SyntaxError: invalid syntax (abacus.py, line 2)",
        ),
        (
            b"import tools",
            Status::DoesNotCompile,
            "unexpected indent (tools.py, line 2)",
        ),
        (
            b"\nimport nowhere.x",
            Status::DoesNotCompile,
            "`nowhere`, which is not installed (abacus.py, line 2)",
        ),
        (
            b"import mcp.server",
            Status::DoesNotCompile,
            "your own mcp.py hides the package `mcp` (abacus.py, line 1)",
        ),
        (
            b"\nx = '\xe9'",
            Status::DoesNotCompile,
            "(abacus.py, line 2)",
        ),
        (b"\xff\xfex\0", Status::DoesNotCompile, "Save it as UTF-8"),
        (
            b"import json\njson.loads('{')",
            Status::Crashed,
            "(char 1) (abacus.py, line 2)",
        ),
        (b"\n\neval('(')", Status::Crashed, "(abacus.py, line 3)"),
        (
            in_a_task.as_bytes(),
            Status::NotWritten,
            "not written yet (abacus.py, line 3)",
        ),
    ] {
        folder.write(ABACUS, code);
        let report = folder.report("server");
        let first = &report.checks[0];
        assert_has(&first.message, words);
        assert_eq!(first.status, status, "{words}");
        assert_eq!(
            first.rule.as_deref() == Some(MISSING_IMPORT),
            words.contains('`')
        );
        assert_eq!(
            report.errors.len(),
            usize::from(status == Status::DoesNotCompile)
        );
    }
}

#[test]
#[ignore = "needs Python"]
fn a_traceback_cannot_bring_a_hidden_input_into_the_report() {
    let folder = in_python("import sys\nraise KeyError('saw ' + sys.stdin.readline())");
    let report = folder.report("server --holdouts");
    for check in &report.checks {
        assert_eq!(check.message.contains("saw "), !check.holdout, "{check:?}");
        assert_eq!(check.place.is_some(), !check.holdout);
    }
}

#[test]
#[ignore = "needs Python"]
fn the_terminals_settings_change_no_verdict() {
    let shown = |code: &str| {
        let folder = in_python(code);
        let mut check = folder.command("server");
        check
            .env("PYTHONUNBUFFERED", "1")
            .env("PYTHONIOENCODING", "cp1252");
        String::from_utf8(check.output().unwrap().stdout).unwrap()
    };
    // Python on Windows ends its lines in this way.
    assert_has(
        &shown(&STAGE_1.replace("flush=True", r"end='\r\n', flush=True")),
        "✓ 1.",
    );
    assert_has(&shown(&STAGE_1.replace(", flush=True", "")), "flush stdout");
}

#[test]
#[ignore = "needs Python"]
fn the_starter_keeps_its_pipes_in_utf8_where_python_would_not() {
    let folder = Folder::new();
    folder.check("language server python");
    let body = STAGE_1
        .replace("import json, sys", "import json")
        .replace('\n', "\n    ");
    let from_the_starter = folder
        .read(ABACUS)
        .replace("raise NotImplementedError", &body);
    for (code, score) in [(from_the_starter.as_str(), "1/10"), (STAGE_1, "0/10")] {
        folder.write(ABACUS, code);
        // A command gets this setting unchanged, as it would get the code page from an app on Windows.
        let mut check = folder.command(&format!("server -- python3 {ABACUS}"));
        let output = check.env("PYTHONIOENCODING", "cp1252").output().unwrap();
        assert_has(&String::from_utf8_lossy(&output.stdout), score);
    }
}

#[test]
#[ignore = "needs Python"]
fn a_hand_in_has_the_program_and_the_score_of_what_was_packed() {
    let folder = in_python(format!(
        "import installed, tools\nopen('data.txt')\n{STAGE_1}"
    ));
    let environment = folder.path("practical-work/server/any name");
    let mut python = grader::os::command("python3");
    assert!(
        python
            .args(["-m", "venv", "--without-pip"])
            .arg(&environment)
            .status()
            .unwrap()
            .success()
    );
    let install = "import sysconfig; open(sysconfig.get_path('purelib') + '/installed.py', 'w')";
    let mut python = Command::new(grader::os::python_in(&environment));
    assert!(python.args(["-c", install]).status().unwrap().success());
    for name in [
        "tools.py",
        "data.txt",
        ".env",
        "prod.env",
        "node_modules/a.js",
        "target/a",
        "__pycache__/a",
    ] {
        folder.write(&format!("practical-work/server/{name}"), "");
    }
    let said = folder.check("hand-in server").stdout;
    assert_has(&said, "passes 1 of 10");
    assert_has(
        &said,
        "left out: .env, Cargo.toml, __pycache__/, any name/, node_modules/, prod.env, src/main.rs, target/.",
    );
    let zip = said.split("Hand in this file: ").nth(1).unwrap().trim();
    let mut zip = zip::ZipArchive::new(fs::File::open(folder.path(zip)).unwrap()).unwrap();
    let mut names: Vec<_> = zip
        .file_names()
        .filter(|name| !name.starts_with("attempt-"))
        .collect();
    names.sort();
    assert_eq!(
        names,
        [
            "abacus.py",
            "data.txt",
            "hand-in.json",
            "program.toml",
            "tools.py"
        ]
    );
    let mut settings = String::new();
    zip.by_name("program.toml")
        .unwrap()
        .read_to_string(&mut settings)
        .unwrap();
    assert_eq!(settings, folder.read(SETTINGS));

    folder.write(ABACUS, format!("open('.env')\n{STAGE_1}"));
    assert_has(&folder.check("server").stdout, "✓ 1.");
    assert_has(&folder.check("hand-in server").stdout, "passes 0 of 10");
}

#[test]
#[ignore = "needs Python"]
fn a_file_a_folder_and_a_command_are_graded_alike() {
    let folder = Folder::new();
    folder
        .write("else where/mine.py", STAGE_1)
        .write("else where/program.toml", "main = 'mine.py'");
    folder.write(
        SETTINGS,
        "version = 1\ncommand = ['python3', '../../else where/mine.py']",
    );
    for from in [
        &[][..],
        &["--from", "else where"],
        &["--from", "else where/mine.py"],
    ] {
        let output = folder.command("server").args(from).output().unwrap();
        assert_has(&String::from_utf8_lossy(&output.stdout), "1/10 passed");
    }
}

#[test]
fn a_folder_is_told_about_other_languages_only_if_it_names_none() {
    let folder = Folder::new();
    let advice = "In another language, give --from the main file";
    folder.write("elsewhere/mine.py", STAGE_1);
    assert_has(&folder.check("server --from elsewhere").stdout, advice);
    folder.write("elsewhere/program.toml", "main = 'gone.py'");
    let verdict = folder.check("server --from elsewhere").stdout;
    assert_has(&verdict, "it has no gone.py");
    assert!(!verdict.contains(advice), "{verdict}");
}

#[test]
#[ignore = "needs Python"]
fn watch_follows_every_file_but_not_what_the_program_writes() {
    let folder =
        in_python("open('runs.log', 'a').write('x')\nraise KeyError(open('data.txt').read())");
    let data = "practical-work/server/data.txt";
    folder.write(data, "first");
    let screen = fs::File::create(folder.path("screen")).unwrap();
    let mut watch = folder.command("watch server");
    let mut watch = watch.stdin(Stdio::piped()).stdout(screen).spawn().unwrap();
    let shows = |text: &str| eventually(text, || folder.read("screen").contains(text));
    shows("KeyError: 'first'");
    // A verdict that the log had set off would begin in this time.
    std::thread::sleep(std::time::Duration::from_millis(300));
    folder.write(data, "second");
    shows("KeyError: 'second'");
    assert_eq!(folder.read("practical-work/server/runs.log"), "xx");
    folder.check("language server rust");
    shows("not written yet (src/main.rs");
    watch.kill().unwrap();
    watch.wait().unwrap();
}

#[test]
fn a_teachers_own_lesson_gets_languages_from_its_files_alone() {
    let folder = Folder::new();
    let open = |languages: &str| {
        let lesson = format!(
            r#"version = 1
            title = "Echo"
            topic = "an echo"
            work = "practical-work/echo/src/main.rs"
            files = ["Cargo.toml", "questions.md"]
            package = "crates/echo"
            driver = "driver.rs"
            exercise = [{{ name = "echoes", hints = [] }}]
            [languages]
            {languages}"#
        );
        folder.write("lessons/echo/lesson.toml", lesson);
        Kit::at(&folder.path("")).map_err(|error| format!("{error:#}"))
    };
    folder.write("course.toml", "version = 2\nlessons = ['echo']");
    folder.write("solutions/echo/questions.md", "Why?\n");
    folder.write(
        "solutions/echo/echo.py",
        "# ANSWER\nprint(input())\n# STARTER\n# pass\n# END\n",
    );
    for (languages, complaint) in [
        ("python = []", "main file first"),
        ("python = ['echo.ts']", "main file first"),
        ("python = ['src/echo.py']", "no folder"),
        ("rust = ['main.rs']", "besides Rust"),
        ("go = ['echo.go']", "expected one of"),
    ] {
        assert_has(&open(languages).err().unwrap(), complaint);
    }
    let mut kit = open("python = ['echo.py']").unwrap();
    kit.work_folder = folder.path("");
    switch(&kit, &kit.course.lessons[0], Language::Python).unwrap();
    assert_eq!(folder.read("practical-work/echo/echo.py"), "pass\n");
    assert_eq!(folder.read("practical-work/echo/questions.md"), "Why?\n");
    assert!(!folder.path("practical-work/echo/Cargo.toml").exists());
}

#[test]
fn a_dictionary_that_is_printed_as_it_is_gets_the_name_of_the_function_that_it_needs() {
    let folder = in_python(STAGE_1.replace("json.dumps", "str"));
    assert_has(&folder.report("server").checks[0].message, "`json.dumps`");
}

#[test]
#[ignore = "slow"]
fn a_client_that_fails_many_stages_is_not_charged_for_the_scripted_servers_files() {
    // The limit on disk space doesn't apply to a learner's own script, so this client is in Rust.
    let client = r##"use std::io::Write;
    use std::process::{Command, Stdio, exit};
    fn main() {
        let mut command = Command::new(std::env::args().nth(1).unwrap());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let opening = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}"#;
        writeln!(server.stdin.as_mut().unwrap(), "{opening}").unwrap();
        std::thread::sleep(std::time::Duration::from_millis(300));
        exit(1)
    }"##;
    let folder = Folder::new();
    folder.write("practical-work/client/src/main.rs", client);
    let report = folder.report("client");
    assert_eq!(report.checks[8].rule.as_deref(), Some("polite"));
    for check in &report.checks {
        assert_ne!(check.rule.as_deref(), Some("disk-limit"), "{report:#?}");
    }
}

#[test]
#[ignore = "slow"]
fn a_client_that_prints_the_answer_and_waits_is_told_to_close_the_servers_input() {
    let client = r#"import json, subprocess, sys
server = subprocess.Popen([sys.argv[1]], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
def send(**message):
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    server.stdin.flush()
client = {"name": "test", "version": "1"}
send(id=1, method="initialize", params={"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
server.stdout.readline()
send(method="notifications/initialized")
send(id=2, method="tools/list")
server.stdout.readline()
send(id=3, method="tools/call", params={"name": sys.argv[2], "arguments": json.loads(sys.argv[3])})
sys.stdout.buffer.write(json.loads(server.stdout.readline())["result"]["content"][0]["text"].encode())
sys.stdout.flush()
server.wait()
"#;
    let folder = Folder::new();
    assert_eq!(folder.check("language client python").code, 0);
    folder.write("practical-work/client/client.py", client);
    let said = folder.check("client").stdout;
    assert_has(&said, "Close the server's stdin");
}
