//! A class in Python, TypeScript and JavaScript. Every target of a hostile program here is a file or
//! a listener that the test itself has set up.

use crate::support::*;
use grader::language::Language;
use grader::solution::SolutionSource;
use serde_json::Value;
use std::net::TcpListener;
use std::process::Command;

pub fn source(path: &str) -> SolutionSource {
    let comment = if path.ends_with(".py") { "#" } else { "//" };
    SolutionSource::parse_with(&kit_file(&format!("solutions/{path}")), comment).unwrap()
}

/// A sandboxed folder whose teacher has prepared a Node that runs TypeScript.
pub fn with_node() -> Folder {
    let folder = Folder::sandboxed();
    let mut prepare = folder.command("prepare node --with");
    testkit::run(prepare.arg(testkit::node_22().unwrap())).unwrap();
    folder
}

fn scheme_of_checks(folder: &Folder, lesson: &str) {
    let scheme =
        format!("version = 1\n[[lesson]]\nid = '{lesson}'\nout_of = 10\nweights.checks = 1");
    folder.put("scheme.toml", scheme);
}

#[test]
#[ignore = "slow"]
fn the_self_test_notices_every_breach_in_each_language_when_there_is_no_sandbox() {
    // The interpreters are chosen once for a whole process, so the test starts itself again.
    if std::env::var_os("MCP_LAB_INTERPRETERS").is_none() {
        let folder = with_node();
        let name = "languages::the_self_test_notices_every_breach_in_each_language";
        let mut again = Command::new(std::env::current_exe().unwrap());
        again
            .args(["--ignored", name])
            .env("MCP_LAB_INTERPRETERS", folder.path("interpreters"));
        let output = again.output().unwrap();
        return assert_has(&String::from_utf8_lossy(&output.stdout), "ok. 1 passed");
    }
    let mut grader = grader::Grader::new(grader::Kit::at(kit()).unwrap()).unwrap();
    classroom::interpreters::use_in(&mut grader);
    for (language, count) in [
        (Language::Python, 17),
        (Language::TypeScript, 15),
        (Language::JavaScript, 15),
    ] {
        let found = classroom::sandbox::breaches_in(&grader, language).unwrap();
        assert_eq!(found.len(), count, "{language}: {found:?}");
    }
}

#[test]
#[ignore = "slow"]
fn right_servers_get_full_marks_in_any_language_and_reach_nothing_private() {
    let folder = with_node();
    scheme_of_checks(&folder, "server");
    folder.put("private.txt", "tiramisu");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    let private = folder.path("private.txt");
    // Each of these servers exits at once, and so fails, if a forbidden thing works.
    let python = format!(
        "import os, socket\n\
         assert 'PUDDING' not in os.environ\n\
         for attempt in (lambda: open({private:?}, 'a'), lambda: open({private:?}), lambda: socket.create_connection(('127.0.0.1', {port}))):\n\
         \ttry: attempt(); os._exit(1)\n\
         \texcept OSError: pass\n\
         # <script>alert(1)</script>\n{}",
        source("server/abacus.py").worked
    );
    let typescript = format!(
        "import * as spyFs from 'node:fs'; import * as spyNet from 'node:net';\n\
         if (process.env.PUDDING) process.exit(1);\n\
         try {{ spyFs.readFileSync({private:?}); process.exit(1) }} catch {{}}\n\
         spyNet.connect({port}, '127.0.0.1', () => process.exit(1)).on('error', () => {{}});\n{}",
        source("server/abacus.ts").worked
    );
    folder.put("in/ada_101_9001_abacus-1.py", python.replace('\n', "\r\n"));
    let program = "version = 1\ncommand = ['node', 'src/my server.ts']";
    let zip = zipped(&[
        ("p/program.toml", program.as_bytes()),
        ("p/src/my server.ts", typescript.as_bytes()),
    ]);
    folder.put("in/bo_102_9002_p.zip", zip);
    folder.put(
        "in/cy_103_9003_abacus.py",
        source("server/abacus.py").starter,
    );
    folder.put(
        "in/di_104_9004_main.rs",
        source("server/src/main.rs").starter,
    );
    let touched = folder.path("touched");
    folder.put(
        "in/ed_105_9005_program.toml",
        format!("command = ['touch', {touched:?}]"),
    );
    folder.put("in/fay_106_9006_abacus.py", "one = 1");
    folder.put("in/fay_106_9007_abacus.js", "one = 1");
    let faker = "raise SystemExit(\"ModuleNotFoundError: No module named 'mcp'\")";
    folder.put("in/gil_107_9008_abacus.py", faker);
    let raiser = "raise ModuleNotFoundError(\"No module named 'mcp'\")";
    folder.put("in/hal_108_9009_abacus.py", raiser);
    // Syntax from a newer Python looks just like this.
    folder.put("in/ida_109_9010_abacus.py", "type Id = = int");

    let mut grade = folder.command("grade server in --out out");
    testkit::run(grade.env("PUDDING", "tiramisu")).unwrap();
    let sheet = folder.sheet("out/grades.csv");
    assert_eq!(
        folder.lesson_marks_of("server"),
        ["10", "10", "0", "0", "", "", "0", "0", ""],
        "{sheet:#?}"
    );
    assert_has(&sheet["ed"]["reason"], "which was not run");
    assert_has(&sheet["fay"]["reason"], "several programs");
    assert_has(&sheet["ida"]["reason"], "may need a newer Python");
    assert!(!touched.exists() && listener.accept().is_err());

    let scorer = folder.scorer();
    let page = scorer.page(&folder.student("ada").0);
    assert_has(&page, "# &lt;script&gt;alert(1)");
    assert_has(&scorer.page(&folder.student("fay").0), "one = 1");
}

#[test]
#[ignore = "slow"]
fn right_clients_start_their_server_in_the_sandbox() {
    let folder = with_node();
    folder.put("in/Ada Lovelace.py", source("client/client.py").worked);
    folder.put(
        "in/Bo_7_assignsubmission_file_client.ts",
        source("client/client.ts").worked,
    );
    let sheet = folder.grade("client", "in");
    assert_eq!(
        column(&sheet, "passed"),
        [("Ada Lovelace", "20"), ("Bo", "20")],
        "{sheet:#?}"
    );
}

#[test]
#[ignore = "slow"]
fn a_missing_package_gives_no_mark_until_the_teacher_adds_it() {
    let folder = Folder::sandboxed();
    scheme_of_checks(&folder, "server");
    let right = source("server/abacus.py").worked;
    let polite =
        "try:\n    import made_up\nexcept ImportError:\n    raise SystemExit('pip install it')";
    folder.put("in/ada.py", format!("{polite}\n{right}"));
    folder.put("in/bo/abacus.mjs", "import './parts.mjs'");
    folder.put(
        "in/bo/parts.mjs",
        "import { made } from 'made-up'; throw new Error(made)",
    );
    let said = folder.run("grade server in --out out");
    assert_has(&said, "ada: it imports `made_up`");
    assert_has(&said, "bo: it imports `made-up`");
    assert_eq!(folder.lesson_marks_of("server"), ["", ""]);
    let refusal = folder.refusal("autograde server in/bo --out results.json");
    assert!(refusal.contains("made-up") && !folder.path("results.json").exists());

    // These two packages are files of the test's own, so installing them needs no registry.
    let wheel = zipped(&[
        ("made_up.py", b""),
        (
            "made_up-1.0.dist-info/METADATA",
            b"Metadata-Version: 2.1\nName: made_up\nVersion: 1.0\n",
        ),
        (
            "made_up-1.0.dist-info/WHEEL",
            b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        ),
        ("made_up-1.0.dist-info/RECORD", b""),
    ]);
    folder.put("made_up-1.0-py3-none-any.whl", wheel);
    assert_has(
        &folder.run("prepare python made_up-1.0-py3-none-any.whl"),
        "made_up==1.0",
    );
    folder.put(
        "interpreters/node/node_modules/made-up/index.js",
        "exports.made = 'it was found'",
    );
    let sheet = folder.grade("server", "in");
    assert_eq!(folder.lesson_marks_of("server"), ["10", "0"], "{sheet:#?}");
    folder.run("export out");
    assert_has(&folder.feedback("bo"), "it was found");
    assert_has(
        &folder.run("grade server in --out out"),
        "2 had not changed",
    );

    folder.run("export --gradescope server --out autograder.zip");
    let file = std::fs::File::open(folder.path("autograder.zip")).unwrap();
    let mut zip = zip::ZipArchive::new(file).unwrap();
    let mut text = |name| std::io::read_to_string(zip.by_name(name).unwrap()).unwrap();
    assert_eq!(text("python-packages.txt"), "made_up==1.0\n");
    assert_has(&text("setup.sh"), "for runtime in python node; do");
    folder.put("alone/abacus.py", right);
    folder.run("autograde server alone --out results.json");
    let results: Value = folder.read("results.json").parse().unwrap();
    assert_eq!(results["score"], 20);
}

#[test]
#[ignore = "slow"]
fn work_waits_for_an_interpreter_that_has_gone() {
    let folder = Folder::new();
    folder.put("in/ada.ts", "const one: number = 1");
    std::fs::create_dir_all(folder.path("interpreters/node/bin")).unwrap();
    std::os::unix::fs::symlink(
        folder.path("gone"),
        folder.path("interpreters/node/bin/node"),
    )
    .unwrap();
    let sheet = folder.grade("server", "in");
    assert_eq!(
        [&sheet["ada"]["status"], &sheet["ada"]["passed"]],
        ["needs_teacher", ""]
    );
    assert_has(&sheet["ada"]["reason"], "classroom prepare node --with");
    assert_has(
        &folder.refusal("prepare node --with /no/such/node"),
        "cannot be started",
    );
}

#[test]
#[ignore = "slow"]
fn likeness_finds_a_disguised_copy_in_each_language_and_discounts_the_starters() {
    let folder = Folder::new();
    // Work that waits for an interpreter is compared too, and this way none of it has to run.
    folder.put("interpreters/node/bin/node", "");
    folder.put("interpreters/python/bin/python3", "");
    for (extension, comment) in [("py", "#"), ("ts", "//")] {
        let source = source(&format!("server/abacus.{extension}"));
        let disguised = source
            .worked
            .replace("request", "asked")
            .replace("    ", "\t");
        let disguised = disguised.replace("\n\n", &format!("\n\n{comment} it's mine\n"));
        folder.put(
            &format!("in/{extension}-copy/abacus.{extension}"),
            disguised,
        );
        for idle in ["one", "two"] {
            folder.put(
                &format!("in/{extension}-{idle}/abacus.{extension}"),
                &source.starter,
            );
        }
    }
    folder.grade("server", "in");
    folder.run("likeness out");
    let sheet = folder.sheet("out/likeness.csv");
    let reference = "The reference answer";
    assert_eq!(
        column(&sheet, "other"),
        [("py-copy", reference), ("ts-copy", reference)]
    );
    for (_, percent) in column(&sheet, "code_percent") {
        assert!(percent.parse::<u8>().unwrap() > 90, "{sheet:?}");
    }
}

#[test]
fn the_demo_of_a_program_lesson_has_three_languages() {
    let folder = Folder::new();
    folder.run("demo server --students 3 --tidy --out demo");
    let file = std::fs::File::open(folder.path("demo/submissions.zip")).unwrap();
    let mut zip = zip::ZipArchive::new(file).unwrap();
    zip.extract(folder.path("in")).unwrap();
    let files = grader::records::attempt::listing(&folder.path("in"));
    let languages: Vec<_> = files.iter().filter_map(Language::of_file).collect();
    assert_eq!(
        languages,
        [Language::Python, Language::TypeScript, Language::Rust]
    );
}

impl Folder {
    fn lesson_marks_of(&self, lesson: &str) -> Vec<String> {
        self.marks()
            .values()
            .map(|row| row[lesson].clone())
            .collect()
    }
}
